"""The functions of `clspectra.fft` that order, name and count frequencies."""

import sys
from typing import Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, D, HostArray, integers, is_on_device
from ._functions import Integers
from ._places import place_of


@overload
def fftshift(x: D, axes: Integers | None = None) -> D: ...
@overload
def fftshift(x: ArrayLike, axes: Integers | None = None) -> HostArray: ...
def fftshift(x: Array, axes: Integers | None = None) -> Array:
    """Moves frequency 0 to the middle, as `numpy.fft.fftshift`. A pyopencl array stays on its device."""
    return _shifted(x, axes, 1) if is_on_device(x) else np.fft.fftshift(x, axes)


@overload
def ifftshift(x: D, axes: Integers | None = None) -> D: ...
@overload
def ifftshift(x: ArrayLike, axes: Integers | None = None) -> HostArray: ...
def ifftshift(x: Array, axes: Integers | None = None) -> Array:
    """The inverse of `fftshift`, from which it differs for odd lengths."""
    return _shifted(x, axes, -1) if is_on_device(x) else np.fft.ifftshift(x, axes)


def fftfreq(n: int, d: float = 1.0, device: Any = None, *, xp: Any = None) -> Array:
    """The frequencies of `fft` for `n` samples that are `d` apart, as `scipy.fft.fftfreq`.

    With a pyopencl queue as `device`, the result is a pyopencl array.
    """
    return _frequencies("fftfreq", n, d, device, xp)


def rfftfreq(n: int, d: float = 1.0, device: Any = None, *, xp: Any = None) -> Array:
    """As `fftfreq`, for `rfft`."""
    return _frequencies("rfftfreq", n, d, device, xp)


def next_fast_len(target: int, real: bool = False) -> int:
    """The length to pad `target` samples to, which is that of `scipy.fft.next_fast_len`."""
    # Importing it takes longer than importing this whole package.
    import scipy.fft

    return int(scipy.fft.next_fast_len(target, real))


def _shifted(x: Array, axes: Integers | None, sign: int) -> Array:
    shifts = [0] * x.ndim
    for axis in range(x.ndim) if axes is None else integers(axes, "axes"):
        if not -x.ndim <= axis < x.ndim:
            raise IndexError(f"axis {axis} is out of range for an array of {x.ndim} dimensions")
        shifts[axis] += sign * (x.shape[axis] // 2)
    return place_of(x).rolled(x, shifts)


def _frequencies(name: str, n: int, d: float, device: Any, xp: Any) -> Array:
    # Whoever has a queue has imported the module.
    if not isinstance(device, getattr(sys.modules.get("pyopencl"), "CommandQueue", ())):
        return getattr((xp or np).fft, name)(n, d=d, device=device)
    if xp is not None:
        raise ValueError("a pyopencl queue as `device` gives a pyopencl array: leave out `xp`")
    _native.claim_drivers()
    from pyopencl.array import to_device

    return to_device(cast(Any, device), getattr(np.fft, name)(n, d))
