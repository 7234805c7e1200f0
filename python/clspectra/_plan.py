"""Transforms that are planned once and run often."""

import inspect
from typing import Any, overload

from numpy.typing import ArrayLike

from . import _device, _native
from ._arrays import Array, D, DeviceArray, Dtype, HostArray, Shape, as_array, is_on_device
from ._cosines import CosinesOfAxes, CosinesOfAxis
from ._fourier import Transform, cached_fft
from ._functions import FUNCTIONS, OfAxes, OfAxis
from ._pipeline import compiled_for
from ._places import Host, forget_queues, place_of
from ._requests import Request
from ._steps import cached_plan


class Plan:
    """A function of `clspectra.fft` and its arguments, compiled for arrays such as `like`.

        plan = Plan(clspectra.fft.rfft, signals, n=2048, norm="ortho")
        plan(signals, out=spectra)

    Only the type, shape, strides and queue of `like` are used. `measure` times candidate kernels
    and keeps the fastest, which takes seconds. Any number of threads may call a plan.
    """

    def __init__(
        self,
        function: OfAxis | OfAxes | CosinesOfAxis | CosinesOfAxes,
        like: ArrayLike | DeviceArray,
        /,
        *,
        measure: bool = False,
        **arguments: Any,
    ) -> None:
        x = as_array(like)
        self._request = _request(function, x, arguments)
        if not self._request.axes:
            raise ValueError("at least 1 axis must be transformed")
        self._measure, self._dtype, self._shape = measure, x.dtype, x.shape
        self._planned = Transform(self._request, x, place_of(x), measure)
        self._latest = _layout(x), self._planned

    @property
    def output_shape(self) -> Shape:
        """Of the result for `like`."""
        return self._planned.shape

    @property
    def output_dtype(self) -> Dtype:
        return self._planned.dtype

    @overload
    def __call__(self, x: D, /, out: D | None = None) -> D: ...
    @overload
    def __call__(self, x: ArrayLike, /, out: HostArray | None = None) -> HostArray: ...
    def __call__(self, x: Array, /, out: Array | None = None) -> Array:
        """Transforms `x` into `out`, which can be `x` if the result is like it, or a new array.

        `x` has the type and shape of `like`, but may differ along axis 0 if that is not transformed.
        """
        _native.claim_drivers()
        x = as_array(x)
        layout, transform = self._latest
        if _layout(x) != layout:
            self._check(x)
            # NumPy arrays go to the plan's own device, whichever is in use by now.
            place = place_of(x) if is_on_device(x) else Host(self._planned.place.device)
            transform = Transform(self._request, x, place, self._measure)
            self._latest = _layout(x), transform
        return transform(x, out)

    def describe(self) -> str:
        """Its passes and scratch memory, for people to read."""
        plan = self._planned.plan
        return plan.description if plan else "nothing to do"

    def sources(self) -> list[str]:
        """The OpenCL C of its kernels."""
        return self._planned.plan.sources() if self._planned.plan else []

    def _check(self, x: Array) -> None:
        first = 0 if 0 in self._request.axes else 1
        if (x.dtype, x.ndim, x.shape[first:]) != (
            self._dtype,
            len(self._shape),
            self._shape[first:],
        ):
            raise ValueError(
                f"the plan is for {self._dtype} with shape {self._shape}, "
                f"not {x.dtype} with shape {x.shape}"
            )


def _request(function: object, x: Array, arguments: dict[str, Any]) -> Request:
    ours = next((ours for ours in FUNCTIONS.values() if ours.call is function), None)
    if ours is None:
        raise TypeError(f"a plan is of a function of clspectra.fft, not of {function!r}")
    _, *known = inspect.signature(ours.request).parameters
    if unknown := sorted(arguments.keys() - known):
        raise TypeError(f"a plan of {ours.call.__name__} takes {known}, not {unknown}")
    return ours.request(x, **arguments)


def _layout(x: Array) -> object:
    # Queues are compared only if the types are equal.
    return type(x), x.shape, x.strides, x.dtype, getattr(x, "queue", None)


def clear_cache() -> None:
    """Lets go of the plans, queues and devices that calls have left, and of their memory."""
    cached_fft.cache_clear()
    cached_plan.cache_clear()
    compiled_for.cache_clear()
    forget_queues()
    _device.close_all()
