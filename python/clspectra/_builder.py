"""The steps of a pipeline. The library checks them, when the pipeline is first called."""

import copy
import operator
import sys
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import DeviceArray, HostArray, Shape, check_on_host, integers, is_on_device
from ._requests import checked_type
from ._steps import Step

Operand: TypeAlias = str | ArrayLike | DeviceArray
Axes: TypeAlias = int | Sequence[int]


@dataclass(frozen=True)
class CustomStep:
    """OpenCL C statements for `Pipeline.custom`, with more for them to use.

    `functions` has definitions for them to call. Each of `operands` gives them the matching element
    of an array, or of a saved one, as `multiply` would take it. Each name in `saved` gives them a
    pointer to this item's array that was saved under it.
    """

    code: str
    _: KW_ONLY
    functions: str = ""
    operands: Mapping[str, Operand] = field(default_factory=dict)
    saved: str | Sequence[str] = ()


class Builder:
    """Each step gives a new pipeline, and leaves this one as it is.

    Axes are those that an item has at that step, and negative ones count from its last.
    """

    _steps: tuple[Step, ...]
    # What has been compiled for these steps.
    _compiled: dict[object, Any]

    def axes(self, axes: Axes) -> Self:
        """The axes that later windows, transforms, resampling and shift act on; at first, all."""
        return self._along("axes", axes)

    def lengths(self, lengths: int | Sequence[int]) -> Self:
        """The lengths of the next transforms, one for each of the axes, which zeros pad."""
        return self._then(Step("lengths", sizes=sizes(lengths, "lengths")))

    def window(self, window: str | ArrayLike) -> Self:
        """Multiplies by these values, or by boxcar, hann, hamming, blackman or flattop."""
        return self._then(_with_window("window", window))

    def forward(self) -> Self:
        """The forward transform. Of real data it gives the whole spectrum."""
        return self._then(Step("forward"))

    def inverse(self) -> Self:
        """The inverse transform."""
        return self._then(Step("inverse"))

    def forward_real(self) -> Self:
        """From real data to its half spectrum, halved on the last of the axes."""
        return self._then(Step("forward_real"))

    def inverse_real(self) -> Self:
        """From a half spectrum to real data."""
        return self._then(Step("inverse_real"))

    def forward_dct(self, type: int = 2) -> Self:
        """The cosine transform of real data, as `scipy.fft.dctn` with the pipeline's norm."""
        return self._then(Step("forward_dct", sizes=(checked_type(type),)))

    def inverse_dct(self, type: int = 2) -> Self:
        """Undoes `forward_dct` of the same type."""
        return self._then(Step("inverse_dct", sizes=(checked_type(type),)))

    def forward_dst(self, type: int = 2) -> Self:
        """The sine transform of real data, as `scipy.fft.dstn` with the pipeline's norm."""
        return self._then(Step("forward_dst", sizes=(checked_type(type),)))

    def inverse_dst(self, type: int = 2) -> Self:
        """Undoes `forward_dst` of the same type."""
        return self._then(Step("inverse_dst", sizes=(checked_type(type),)))

    def resample_spectrum(self, samples: int | Sequence[int]) -> Self:
        """Gives the spectrum of the same signal at so many samples along each of the axes.

        Between a forward and an inverse transform, this is `scipy.signal.resample`.
        """
        return self._then(Step("resample_spectrum", sizes=sizes(samples, "samples")))

    def shift(self) -> Self:
        """Moves frequency 0 to the middle, as `fftshift`, but leaves a halved axis alone."""
        return self._then(Step("shift"))

    def crop(self, axis: int, start: int = 0, stop: int | None = None) -> Self:
        """Keeps `start:stop` along `axis`. Unlike a slice's, they must lie within it."""
        given = (axis, start) if stop is None else (axis, start, stop)
        return self._then(Step("crop", sizes=tuple(map(operator.index, given))))

    def append(self, axis: int, name: str) -> Self:
        """Puts the array that was saved under `name` after the data, along `axis`."""
        return self._then(Step("append", _name(name), sizes=(operator.index(axis),)))

    def multiply_matrix(self, axis: int, matrix: ArrayLike) -> Self:
        """Replaces each vector x along `axis` by `matrix @ x`. Zeros at a row's ends are free."""
        check_on_host(matrix=matrix)
        rows = np.asarray(matrix)
        table = _table(rows, 2, "a matrix is a 2-D array of real values")
        given = operator.index(axis), rows.shape[1]
        return self._then(Step("multiply_matrix", sizes=given, table=table))

    def cross_products(self, axis: int) -> Self:
        """Replaces the channels x along `axis` by two axes, which hold `x[i] * conj(x[j])`."""
        return self._along("cross_products", operator.index(axis))

    def conjugate(self) -> Self:
        """The complex conjugate."""
        return self._then(Step("conjugate"))

    def real_part(self) -> Self:
        """Drops the imaginary part."""
        return self._then(Step("real_part"))

    def complex(self) -> Self:
        """Marks real data as complex."""
        return self._then(Step("complex"))

    def magnitude(self) -> Self:
        """The absolute value."""
        return self._then(Step("magnitude"))

    def power(self) -> Self:
        """The square of the magnitude."""
        return self._then(Step("power"))

    def phase(self) -> Self:
        """The angle in radians."""
        return self._then(Step("phase"))

    def unit_phase(self) -> Self:
        """Divides by the magnitude, and leaves 0 as it is. Of real data this is the sign."""
        return self._then(Step("unit_phase"))

    def clamp(self, least: float, most: float) -> Self:
        """Keeps real data from `least` to `most`, either of which can be infinite."""
        return self._by("clamp", least, most)

    def threshold(self, level: float) -> Self:
        """Gives 0 for the elements whose magnitude is less than `level`."""
        return self._by("threshold", level)

    def look_up(self, table: ArrayLike | DeviceArray) -> Self:
        """Replaces real data by `numpy.interp(x, range(len(table)), table)`."""
        kept = _kept(table)
        if kept.ndim != 1:
            raise ValueError(f"`look_up` takes a 1-D array, not the shape {kept.shape}")
        return self._then(Step("look_up", values=(("", kept),)))

    def power_spectrum(self) -> Self:
        """The power, scaled for the window as by SciPy's `scaling="spectrum"`."""
        return self._then(Step("power_spectrum"))

    def power_density(self, sample_rate: float) -> Self:
        """The power per unit of frequency, as by SciPy's `scaling="density"`."""
        return self._by("power_density", sample_rate)

    def scale(self, factor: float) -> Self:
        """Multiplies by a real number."""
        return self._by("scale", factor)

    def offset(self, offset: float) -> Self:
        """Adds a real number, to both parts of complex data."""
        return self._by("offset", offset)

    def decibels(self, floor: float) -> Self:
        """20 log10 of the magnitude, and no less than `floor`."""
        return self._by("decibels", floor)

    def power_decibels(self, floor: float) -> Self:
        """10 log10 of data that is a power already, and no less than `floor`."""
        return self._by("power_decibels", floor)

    def add(self, operand: Operand) -> Self:
        """Adds an array, or the one that was saved under a name. Either broadcasts as in NumPy."""
        return self._with("add", operand)

    def subtract(self, operand: Operand) -> Self:
        """Subtracts an array."""
        return self._with("subtract", operand)

    def add_scaled(self, operand: Operand, factor: float) -> Self:
        """Adds an array times a real number."""
        return self._with("add_scaled", operand, factor)

    def multiply(self, operand: Operand) -> Self:
        """Multiplies by an array."""
        return self._with("multiply", operand)

    def multiply_conjugate(self, operand: Operand) -> Self:
        """Multiplies by the conjugate of an array."""
        return self._with("multiply_conjugate", operand)

    def divide(self, operand: Operand) -> Self:
        """Divides by an array."""
        return self._with("divide", operand)

    def divide_conjugate(self, operand: Operand) -> Self:
        """Divides by the conjugate of an array."""
        return self._with("divide_conjugate", operand)

    def load(self, operand: Operand) -> Self:
        """Replaces the data by an array."""
        return self._with("load", operand)

    def save(self, name: str) -> Self:
        """Keeps the data for later steps of the same call."""
        return self._then(Step("save", _name(name)))

    def custom(self, code: str | CustomStep, /, **values: ArrayLike | DeviceArray) -> Self:
        """Runs OpenCL C statements that change the element `x`, and can read `values` by name.

        Nothing checks their indices: they must stay within the arrays, and use no barrier.
        """
        given = code if isinstance(code, CustomStep) else CustomStep(code)
        saved = [given.saved] if isinstance(given.saved, str) else given.saved
        step = Step(
            "custom",
            given.code,
            values=tuple((name, _kept(value)) for name, value in values.items()),
            operands=tuple((_name(name), _operand(it)) for name, it in given.operands.items()),
            functions=given.functions,
            saved=tuple(map(_name, saved)),
        )
        return self._then(step)

    def named(self, name: str) -> Self:
        """Lets a call replace the array or number of the step before, as the keyword `name`."""
        if name == "out":
            raise ValueError("`out` is the keyword for a call's result: choose another name")
        return self._then(Step("named", _name(name)))

    def begin_repeat(self) -> Self:
        """Leaves the steps so far out of the loop that `repeat` closes."""
        return self._then(Step("begin_repeat"))

    def repeat(self, count: int) -> Self:
        """Runs the steps so far `count` times."""
        return self._then(Step("repeat", sizes=sizes(operator.index(count), "count")))

    def mean_every(self, items: int | None = None) -> Self:
        """The mean of every so many items, or of all. The last can be of fewer."""
        return self._then(Step("mean_every", sizes=_group(items)))

    def max_every(self, items: int | None = None) -> Self:
        """As `mean_every`, for the maximum of real data."""
        return self._then(Step("max_every", sizes=_group(items)))

    def overlap_add(self, hop: int) -> Self:
        """Adds the items into one signal, in which they start `hop` apart along axis 0."""
        return self._then(Step("overlap_add", sizes=sizes(operator.index(hop), "hop")))

    def weighted_overlap_add(self, window: str | ArrayLike, hop: int) -> Self:
        """Undoes the pipeline's `hop` and a `window`, as `scipy.signal.istft` does."""
        step = _with_window("weighted_overlap_add", window)
        return self._then(step._replace(sizes=sizes(operator.index(hop), "hop")))

    def sum(self) -> Self:
        """The sum of each item."""
        return self._then(Step("sum"))

    def sum_along(self, axes: Axes) -> Self:
        """The sums along these axes, which stay with length 1, as by NumPy's `keepdims`."""
        return self._along("sum_along", axes)

    def mean_along(self, axes: Axes) -> Self:
        """As `sum_along`, for the means."""
        return self._along("mean_along", axes)

    def max_along(self, axes: Axes) -> Self:
        """As `sum_along`, for the maxima of real data."""
        return self._along("max_along", axes)

    def peak(self) -> Self:
        """The row-major position of each real item's greatest element, as uint64."""
        return self._then(Step("peak"))

    def refined_peak(self, axes: Axes) -> Self:
        """The peak of real data along these axes, between its samples.

        They make way for one last axis, with the peak's position along each and then its value.
        """
        return self._along("refined_peak", axes)

    def _along(self, method: str, axes: Axes) -> Self:
        return self._then(Step(method, sizes=tuple(integers(axes, "axes"))))

    def _by(self, method: str, *numbers: float) -> Self:
        return self._then(Step(method, numbers=_real(method, numbers)))

    def _with(self, method: str, operand: Operand, *numbers: float) -> Self:
        operands = (("", _operand(operand)),)
        return self._then(Step(method, numbers=_real(method, numbers), operands=operands))

    def _then(self, step: Step) -> Self:
        longer = copy.copy(self)
        longer._steps = (*self._steps, step)
        return longer

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle has the steps, and compiles for itself."""
        return vars(self) | {"_compiled": {}}


def sizes(value: Any, name: str) -> Shape:
    listed = tuple(integers(value, name))
    if not listed or not all(0 < size <= sys.maxsize for size in listed):
        raise ValueError(f"{name} must be positive, not {value}")
    return listed


def _group(items: int | None) -> Shape:
    return sizes(sys.maxsize if items is None else operator.index(items), "items")


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {name!r}")
    return name


def _kept(value: object) -> Any:
    """A NumPy array is uploaded at some later call, so it is copied now."""
    return value if is_on_device(value) else np.array(value)


def _operand(operand: Operand) -> Any:
    kept = operand if isinstance(operand, str) else _kept(operand)
    if not isinstance(kept, str) and not kept.ndim:
        raise ValueError("an operand is an array or a name: for a number, use `scale` or `offset`")
    return kept


def _real(method: str, numbers: Sequence[float]) -> tuple[float, ...]:
    for number in numbers:
        if np.iscomplexobj(number):
            raise TypeError(f"`{method}` takes a real number, not {number}")
    return tuple(map(float, numbers))


def _with_window(method: str, window: str | ArrayLike) -> Step:
    if isinstance(window, str):
        return Step(method, window)
    check_on_host(window=window)
    rule = "a window is a name, or a 1-D array of real values"
    return Step(method, table=_table(np.asarray(window), 1, rule))


def _table(values: HostArray, ndim: int, rule: str) -> bytes:
    if values.ndim != ndim or not values.size or values.dtype.kind not in "biuf":
        raise ValueError(rule)
    return values.astype(float).tobytes()
