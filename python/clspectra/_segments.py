"""What the functions of `scipy.signal` share: windowed, detrended segments and their spectra."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Dtype, HostArray, check_on_host, floating, is_on_device
from ._builder import CustomStep
from ._pipeline import Pipeline, run_cached
from ._places import beside, dense, on_host, place_of

Window: TypeAlias = str | tuple[Any, ...] | ArrayLike
Detrend: TypeAlias = Literal["constant", "linear", False] | Callable[[HostArray], HostArray] | None


@dataclass(frozen=True)
class Segments:
    """How a signal is cut and transformed."""

    taper: HostArray
    hop: int
    points: int
    is_halved: bool

    @property
    def size(self) -> int:
        return len(self.taper)

    def count(self, length: int) -> int:
        return (length - self.size) // self.hop + 1

    def times(self, length: int, fs: float) -> HostArray:
        """Of the segments' middles."""
        return (self.size / 2 + self.hop * np.arange(self.count(length))) / float(fs)

    def frequencies(self, fs: float) -> HostArray:
        return (np.fft.rfftfreq if self.is_halved else np.fft.fftfreq)(self.points, 1 / fs)

    def cut(self, signals: Array, axis: int) -> Array:
        """A view in which `axis` makes way for two: the segments, and their samples."""
        shape, strides = list(signals.shape), list(signals.strides)
        shape[axis : axis + 1] = self.count(shape[axis]), self.size
        strides.insert(axis, self.hop * strides[axis])
        if not is_on_device(signals):
            return np.lib.stride_tricks.as_strided(signals, shape, strides, writeable=False)
        from ._queues import view

        return view(signals, tuple(shape), tuple(strides))

    def run(
        self, signals: Array, axis: int, detrend: Detrend, finish: Callable[[Pipeline], Pipeline]
    ) -> Array:
        """Runs the steps that `finish` adds on the segments' spectra.

        Any axes before `axis` count signals, and any after it are channels of one item. A function
        as `detrend` gets all the segments as they are cut.
        """
        item = (self.size, *signals.shape[axis + 1 :])
        if axis == 0 and not callable(detrend):
            frames = Pipeline(item, hop=self.hop)
        elif callable(detrend):
            dtype = computed_type(signals.dtype)
            segments = np.array(self.cut(on_host(signals), axis), dtype)
            frames, signals = Pipeline(item), beside(np.asarray(detrend(segments), dtype), signals)
        else:
            frames, signals = Pipeline(item), self.cut(signals, axis)
        steps = self._detrended(frames.axes(0), detrend).window(self.taper).lengths(self.points)
        steps = steps.forward_real() if self.is_halved else steps.forward()
        return run_cached(finish(steps), signals)

    def _detrended(self, frames: Pipeline, detrend: Detrend) -> Pipeline:
        if not detrend or callable(detrend):
            return frames
        level = frames.save("x").mean_along(0).save("mean").load("x").subtract("mean")
        if detrend.startswith("c") or self.size == 1:
            return level
        ramp = 2 * np.arange(self.size) - (self.size - 1.0)
        slopes = level.save("level").window(ramp / np.square(ramp).sum()).sum_along(0)
        code = f"x -= slope * (real)(2 * index[0] - {self.size - 1});"
        untilt = CustomStep(code, operands={"slope": "slope"})
        return slopes.save("slope").load("level").custom(untilt)


def signal_of(x: object) -> Array:
    """The device converts a type that kernels cannot read only while the array has no gaps."""
    return place_of(x).readable(x) if is_on_device(x) else np.asarray(x)


def computed_type(*dtypes: Dtype) -> Dtype:
    """`scipy.signal` gives single precision wherever that holds the input."""
    return floating(np.result_type(*dtypes, np.float32))


def gain_of(taper: HostArray, rate: float | None) -> float:
    """What a window does to a tone's magnitude, or with a `rate` to the root of a density."""
    return float(abs(taper.sum()) if rate is None else np.sqrt(rate * np.square(taper).sum()))


def taper_of(window: Window, nperseg: int | None, length: int, stacklevel: int = 3) -> HostArray:
    """For a signal of `length`, to which a named window is shortened."""
    if isinstance(window, str | tuple):
        size = 256 if nperseg is None else checked_size(nperseg)
        if size > length:
            message = f"nperseg = {size} is greater than input length, using nperseg = {length}"
            warnings.warn(message, stacklevel=stacklevel)
        return window_values(window, min(size, length))
    values = window_values(window, length)
    if len(values) > length:
        raise ValueError("window is longer than input signal")
    if nperseg is not None and int(nperseg) != len(values):
        raise ValueError("value specified for nperseg is different from length of window")
    return values


def window_values(window: Window, size: int) -> HostArray:
    """A named window has this `size`."""
    if isinstance(window, str | tuple):
        # Importing it takes most of a second.
        from scipy.signal import get_window

        return np.asarray(get_window(window, size))
    check_on_host(window=window)
    values = np.asarray(window)
    if values.ndim != 1:
        raise ValueError("window must be 1-D")
    if values.dtype.kind == "c":
        raise ValueError("window must be real")
    return values.astype(float)


def checked_size(nperseg: int) -> int:
    if int(nperseg) < 1:
        raise ValueError("nperseg must be a positive integer")
    return int(nperseg)


def checked_points(nfft: int | None, size: int) -> int:
    if nfft is not None and nfft < size:
        raise ValueError("nfft must be greater than or equal to nperseg.")
    return size if nfft is None else int(nfft)


def checked_hop(noverlap: int | None, size: int, usual_overlap: int) -> int:
    hop = size - (usual_overlap if noverlap is None else int(noverlap))
    if hop < 1:
        raise ValueError("noverlap must be less than nperseg.")
    return hop


def check_detrend(detrend: Detrend) -> None:
    if detrend and not callable(detrend) and detrend not in ("constant", "c", "linear", "l"):
        raise ValueError("Trend type must be 'linear' or 'constant'.")


def can_halve(signal: Array, return_onesided: bool) -> bool:
    if return_onesided and signal.dtype.kind == "c":
        warnings.warn("Input data is complex, switching to return_onesided=False", stacklevel=3)
    return bool(return_onesided) and signal.dtype.kind != "c"


def seeing_axis(detrend: Detrend, axis: int) -> Detrend:
    """As in SciPy, a function finds the samples of a segment along `axis`, as it was given."""
    if not callable(detrend):
        return detrend
    return lambda segments: np.moveaxis(detrend(np.moveaxis(segments, -1, axis)), axis, -1)


def moved_last(x: Array, axes: Sequence[int]) -> Array:
    """A view with these axes after the others."""
    counted = [np.lib.array_utils.normalize_axis_index(int(axis), x.ndim) for axis in axes]
    return x.transpose([*(axis for axis in range(x.ndim) if axis not in counted), *counted])


def last_moved_to(x: Array, axis: int) -> Array:
    """A result whose last axis goes to the place `axis`."""
    order = list(range(x.ndim - 1))
    order.insert(axis, x.ndim - 1)
    moved = x.transpose(order)
    # pyopencl's own operations need an array with no gaps.
    return dense(place_of(moved), moved) if is_on_device(x) and not moved.flags.forc else moved


def empty_like(signal: Array) -> Array:
    return beside(np.empty(signal.shape), signal)
