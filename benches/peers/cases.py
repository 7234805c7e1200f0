"""The FFT rows as arrays: their shapes, their input and what they should give."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import scipy.fft

from .isolation import CORES
from .method import Array, random_values
from .results import Record

# Short transforms are checked over this many points at each end of the batch.
CHECKED_POINTS = 1 << 16
# A lattice stands for its box, whose sides are these multiples of N.
LATTICE_BOXES = {"hexagon": (1, 3), "dodecahedron": (1, 1, 4)}


def is_smooth(number: int) -> bool:
    """Whether it has no prime factor above 13."""
    return pow(math.factorial(13), number.bit_length(), number) == 0


@dataclass(frozen=True)
class Layout:
    """A whole batch in memory."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def item_bytes(self) -> int:
        return math.prod(self.shape[1:]) * self.dtype.itemsize

    @property
    def bytes(self) -> int:
        return self.shape[0] * self.item_bytes

    def view(self, memory: Any) -> Any:
        """The batch at the start of a line of bytes, NumPy's or CuPy's."""
        return memory[: self.bytes].view(self.dtype).reshape(self.shape)


@dataclass(frozen=True)
class Case:
    shape: tuple[int, ...]
    batch: int
    real: bool = False
    double: bool = False
    inverse: bool = False
    in_place: bool = False
    # Of a real row: the type of its cosine transform, or 0 for a Fourier transform.
    cosine: int = 0

    @classmethod
    def named(cls, name: str, batch: int) -> Self:
        """Reads a name that `clspectra bench` wrote, such as r32:64x64:inverse or c64:hexagon:8."""
        kind, shape, *modifiers = name.split(":")
        if shape in LATTICE_BOXES:
            shape = "x".join(str(side * int(modifiers[0])) for side in LATTICE_BOXES[shape])
        return cls(
            shape=tuple(map(int, shape.split("x"))),
            batch=batch,
            real=kind.startswith("r"),
            double=kind.endswith("64"),
            inverse="inverse" in modifiers,
            in_place="in-place" in modifiers,
            cosine=next((int(word[3:]) for word in modifiers if word.startswith("dct")), 0),
        )

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls.named(record.name, record.batch or 1)

    @property
    def scalar(self) -> np.dtype[Any]:
        return np.dtype("f8" if self.double else "f4")

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(range(1, len(self.shape) + 1))

    @property
    def signal(self) -> Layout:
        return Layout((self.batch, *self.shape), self.scalar if self.real else self.spectrum.dtype)

    @property
    def spectrum(self) -> Layout:
        if self.cosine:
            return self.signal
        width = self.shape[-1] // 2 + 1 if self.real else self.shape[-1]
        return Layout((self.batch, *self.shape[:-1], width), np.result_type(self.scalar, "c8"))

    @property
    def input(self) -> Layout:
        return self.spectrum if self.inverse else self.signal

    @property
    def output(self) -> Layout:
        return self.signal if self.inverse else self.spectrum

    @property
    def is_real_inverse(self) -> bool:
        return self.real and self.inverse

    @property
    def kind(self) -> str:
        """The transform's name in cuFFT, such as C2C or Z2D, or else one such as R-DCT2."""
        real, complex_ = "DZ" if self.double else "RC"
        if self.cosine:
            return f"{real}-DCT{self.cosine}"
        signal = real if self.real else complex_
        return f"{complex_}2{signal}" if self.inverse else f"{signal}2{complex_}"

    @property
    def error_bound(self) -> float:
        """The relative L2 error that we promise, as in cli/src/bench/fft/row.rs."""
        periods = [2 * (n - (self.cosine == 1)) if self.cosine else n for n in self.shape]
        points = math.prod(periods)
        # In f64 the reference errs as much as the result.
        allowance = (2 if self.double else 1) * (1 if is_smooth(points) else 2)
        return allowance * float(np.finfo(self.scalar).eps) * math.sqrt(max(math.log2(points), 1))

    def ends(self) -> list[slice]:
        """The items that are checked: the first and the last."""
        count = min(max(CHECKED_POINTS // math.prod(self.shape), 1), self.batch)
        last = slice(max(self.batch - count, count), self.batch)
        return [slice(0, count), last] if count < self.batch else [slice(0, count)]


@dataclass(frozen=True)
class End:
    """The checked items at one end of a batch, and their unscaled transform in f64."""

    first: int
    input: Array
    expected: Array


@dataclass(frozen=True)
class Workload:
    """The random input and the references, made once for all peers."""

    input_bytes: int
    output_bytes: int
    inputs: dict[np.dtype[Any], Array] = field(default_factory=dict)
    ends: dict[Case, list[End]] = field(default_factory=dict)

    @classmethod
    def sized_for(cls, cases: list[Case]) -> Self:
        """With no input and no references."""
        return cls(max(it.input.bytes for it in cases), max(it.output.bytes for it in cases))

    @classmethod
    def of(cls, cases: list[Case]) -> Self:
        workload = cls.sized_for(cases)
        for scalar in {case.scalar for case in cases}:
            size = max(case.input.bytes for case in cases if case.scalar == scalar)
            workload.inputs[scalar] = random_values(size // scalar.itemsize, scalar).view("u1")

        longest_first = sorted(set(cases), key=lambda case: -case.input.item_bytes)
        with ThreadPoolExecutor(CORES) as pool:
            futures = {
                case: [pool.submit(workload._end, case, items) for items in case.ends()]
                for case in longest_first
            }
        for case, ends in futures.items():
            workload.ends[case] = [end.result() for end in ends]
        return workload

    def _end(self, case: Case, items: slice) -> End:
        given = case.input.view(self.inputs[case.scalar])[items]
        if case.is_real_inverse:
            given = _hermitian(given, case)
        precise = given.astype(np.result_type(given.dtype, "f8"))
        if case.cosine:
            return End(items.start, given, scipy.fft.dctn(precise, case.cosine, axes=case.axes))
        if case.inverse:
            transform = scipy.fft.irfftn if case.real else scipy.fft.ifftn
        else:
            transform = scipy.fft.rfftn if case.real else scipy.fft.fftn
        unscaled = "forward" if case.inverse else "backward"
        expected = transform(
            precise, case.shape, case.axes, unscaled, overwrite_x=True, workers=CORES
        )
        return End(items.start, given, expected)


def _hermitian(spectra: Array, case: Case) -> Array:
    """The nearest half spectra of real data: the peers define a result for no others."""
    spectra = spectra.copy()
    leading = case.axes[:-1]
    for column in (0, -1) if case.shape[-1] % 2 == 0 else (0,):
        plane = spectra[..., column]
        opposite = np.roll(np.flip(plane, leading), 1, leading) if leading else plane
        spectra[..., column] = (plane + opposite.conj()) / 2
    return spectra
