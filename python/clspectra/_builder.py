"""The steps of a pipeline. The library checks them, when the pipeline is first called."""

import copy
import operator
import sys
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import DeviceArray, Shape, check_on_host, checked_axes, integers, is_on_device
from ._requests import checked_type
from ._steps import Step

Operand: TypeAlias = str | ArrayLike | DeviceArray


class Builder:
    """Each step gives a new pipeline, and leaves this one as it is."""

    _shape: Shape
    _steps: tuple[Step, ...]
    # What has been compiled for these steps.
    _compiled: dict[object, Any]

    def axes(self, axes: int | Sequence[int]) -> Self:
        """The axes of an item that the next windows, transforms and shift act on; at first, all."""
        return self._then(Step("axes", sizes=checked_axes(axes, len(self._shape))))

    def lengths(self, lengths: int | Sequence[int]) -> Self:
        """The lengths of the next transforms, one for each of the axes, which zeros pad."""
        return self._then(Step("lengths", sizes=sizes(lengths, "lengths")))

    def window(self, window: str | ArrayLike) -> Self:
        """Multiplies by these values, or by boxcar, hann, hamming, blackman or flattop."""
        if isinstance(window, str):
            return self._then(Step("window", window))
        check_on_host(window=window)
        values = np.asarray(window)
        if values.ndim != 1 or not values.size or values.dtype.kind not in "biuf":
            raise ValueError("a window is a name, or a 1-D array of real values")
        return self._then(Step("window", taper=values.astype(float).tobytes()))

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

    def shift(self) -> Self:
        """Moves frequency 0 to the middle, as `fftshift`, but leaves a halved axis alone."""
        return self._then(Step("shift"))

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

    def multiply(self, operand: Operand) -> Self:
        """Multiplies by an array, or by the one that was saved under a name."""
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

    def custom(self, code: str, /, **values: ArrayLike | DeviceArray) -> Self:
        """Runs OpenCL C statements that change the element `x`, and can read `values` by name.

        Nothing checks their indices: they must stay within the arrays, and use no barrier.
        """
        kept = tuple((name, _kept(value)) for name, value in values.items())
        return self._then(Step("custom", code, values=kept))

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

    def sum(self) -> Self:
        """The sum of each item."""
        return self._then(Step("sum"))

    def peak(self) -> Self:
        """The row-major position of each real item's greatest element, as uint64."""
        return self._then(Step("peak"))

    def _by(self, method: str, number: float) -> Self:
        if np.iscomplexobj(number):
            raise TypeError(f"`{method}` takes a real number, not {number}")
        return self._then(Step(method, numbers=(float(number),)))

    def _with(self, method: str, operand: Operand) -> Self:
        if isinstance(operand, str):
            return self._then(Step(method, operand))
        kept = _kept(operand)
        if not kept.ndim:
            raise ValueError(f"`{method}` takes an array: for a number, use `scale`")
        return self._then(Step(method, values=(("", kept),)))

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
