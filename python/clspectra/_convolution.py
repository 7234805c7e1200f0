"""`scipy.signal.fftconvolve` on the device."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    Array,
    D,
    DeviceArray,
    Dtype,
    HostArray,
    Shape,
    as_array,
    checked_axes,
    floating,
    is_on_device,
)
from ._places import Host, Place, memory_of, place_of

Mode: TypeAlias = Literal["full", "same", "valid"]
Axes: TypeAlias = int | Sequence[int] | None


@overload
def fftconvolve(
    in1: D, in2: ArrayLike | DeviceArray, mode: Mode = "full", axes: Axes = None
) -> D: ...
@overload
def fftconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: Mode = "full", axes: Axes = None
) -> HostArray: ...
def fftconvolve(in1: Array, in2: Array, mode: Mode = "full", axes: Axes = None) -> Array:
    """The convolution of two arrays, as `scipy.signal.fftconvolve`.

    If `in1` is a pyopencl array, so is the result, and `in2` can be of either kind.
    """
    signal, taps = as_array(in1), as_array(in2)
    if is_on_device(taps) and not is_on_device(signal):
        raise TypeError("in2 is a pyopencl array, so in1 must be one too")
    if signal.ndim != taps.ndim:
        raise ValueError("in1 and in2 should have the same dimensionality")
    place = place_of(signal)
    if not signal.size or not taps.size:
        return place.empty((0,), np.dtype("f8"), signal)
    if mode not in ("full", "same", "valid"):
        raise ValueError("acceptable mode flags are 'valid', 'same', or 'full'")
    convolved = _convolved_axes(signal.shape, taps.shape, axes)
    shape = signal.shape

    # Where the signal is repeated, `same` keeps only its product with the middle of the filter.
    if any(m > n == 1 for n, m in zip(shape, taps.shape, strict=True) if mode == "same"):
        middle = [slice((m - 1) // 2, (m + 1) // 2) for m in taps.shape]
        taps = taps[
            tuple(at if n == 1 else slice(None) for n, at in zip(shape, middle, strict=True))
        ]
    if not convolved and not is_on_device(signal):
        return signal * taps
    # The larger one is streamed, or cut into frames.
    if mode != "same" and taps.size > signal.size and is_on_device(taps) == is_on_device(signal):
        signal, taps = taps, signal

    dtype = np.promote_types(floating(signal.dtype), floating(taps.dtype))
    signal = place.conform(signal, dtype)
    # The leading axes along which there is one filter count the signals.
    first = next((axis for axis, m in enumerate(taps.shape) if m > 1), signal.ndim - 1)
    shapes = signal.shape[first:] or (1,), taps.shape[first:] or (1,)
    options = _native.ConvolutionOptions(mode, axes=[axis - first for axis in convolved])
    plan, item = plan_convolution(place, dtype, shapes, taps, options)
    result = place.empty((*signal.shape[:first], *item)[: signal.ndim], dtype, signal)
    place.run(plan, signal, result)
    return result


def plan_convolution(
    place: Place,
    dtype: Dtype,
    shapes: tuple[Shape, Shape],
    taps: Array,
    options: _native.ConvolutionOptions,
) -> tuple[_native.Plan, list[int]]:
    """A plan for a signal and a filter of these shapes, and the shape of its result."""
    taps = (place if is_on_device(taps) else Host(place.device)).conform(taps, dtype)
    return place.in_order(
        [taps] if is_on_device(taps) else [],
        lambda: _native.convolution(place.device, dtype.name, shapes, options, memory_of(taps)),
    )


def _convolved_axes(signal: Shape, taps: Shape, axes: Axes) -> list[int]:
    listed = range(len(signal)) if axes is None else checked_axes(axes, len(signal))
    if axes is not None and not listed:
        raise ValueError("when provided, axes cannot be empty")
    pairs = list(zip(signal, taps, strict=True))
    if any(n != m and min(n, m) > 1 for axis, (n, m) in enumerate(pairs) if axis not in listed):
        raise ValueError(f"incompatible shapes for in1 and in2: {signal} and {taps}")
    return sorted(axis for axis in listed if min(pairs[axis]) > 1)
