"""Convolution across channels, with a matrix of filters."""

from typing import Literal, overload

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
    floating,
    is_on_device,
)
from ._convolution import Mode, plan_convolution
from ._places import Host, place_of


class Convolution:
    """M outputs from N inputs through M x N filters, compiled for arrays such as `like`.

        demagnetise = Convolution(tensor, magnetisation, mode="same")
        field = demagnetise(magnetisation)

    `filters` has the shape (M, N, *taps) and a signal (..., N, *samples), with as many axes of
    samples as of taps. Output i is the sum over j of input j convolved with `filters[i, j]`. `mode`
    and `correlate` are as in `scipy.signal`, and "circular" wraps the signal around.

    Only the type, shape and queue of `like` are used. The plan keeps the filters' spectra, and any
    number of threads may call it. `tight` pads as little as is fast for this one shape, and
    `measure` times candidate kernels and keeps the fastest.
    """

    def __init__(
        self,
        filters: ArrayLike | DeviceArray,
        like: ArrayLike | DeviceArray,
        /,
        mode: Mode | Literal["circular"] = "full",
        *,
        correlate: bool = False,
        tight: bool = False,
        measure: bool = False,
    ) -> None:
        taps, x = as_array(filters), as_array(like)
        if taps.ndim < 3:
            raise ValueError(
                f"the matrix of filters needs the shape (outputs, inputs, *taps), not {taps.shape}"
            )
        outputs, inputs, *tap_shape = taps.shape
        self._item: Shape = x.shape[-1 - len(tap_shape) :]
        if x.ndim <= len(tap_shape) or self._item[0] != inputs:
            raise ValueError(
                f"a matrix of filters with shape {taps.shape} takes {inputs} channels on axis "
                f"{-1 - len(tap_shape)}, but the signal's shape is {x.shape}"
            )
        if is_on_device(taps) and not is_on_device(x):
            raise TypeError("the filters are a pyopencl array, so the signal must be one too")
        self._dtype: Dtype = np.promote_types(floating(x.dtype), floating(taps.dtype))
        self._place, self._queue = place_of(x), getattr(x, "queue", None)
        options = _native.ConvolutionOptions(
            mode, matrix=(outputs, inputs), correlate=correlate, tight=tight, measure=measure
        )
        shapes = self._item[1:], tuple(tap_shape)
        self._plan, results = plan_convolution(self._place, self._dtype, shapes, taps, options)
        self._results: Shape = (outputs, *results)

    @overload
    def __call__(self, x: D, /, out: D | None = None) -> D: ...
    @overload
    def __call__(self, x: ArrayLike, /, out: HostArray | None = None) -> HostArray: ...
    def __call__(self, x: Array, /, out: Array | None = None) -> Array:
        """Convolves `x` into `out` or a new array. Its leading axes may differ from `like`'s."""
        _native.claim_drivers()
        x = as_array(x)
        batch, item = x.shape[: -len(self._item)], x.shape[-len(self._item) :]
        if item != self._item or not np.can_cast(x.dtype, self._dtype, "same_kind"):
            raise ValueError(
                f"the convolution is for {self._dtype} whose shape ends in {self._item}, "
                f"not {x.dtype} with shape {x.shape}"
            )
        if is_on_device(x) and (self._queue is None or x.queue != self._queue):
            raise ValueError(
                "a pyopencl array must have the queue that the convolution was made for"
            )
        place = self._place if is_on_device(x) else Host(self._place.device)
        x = place.conform(x, self._dtype)
        out = place.output(out, batch + self._results, self._dtype, x)
        if out.size:
            place.run(self._plan, x, out)
        return out

    def describe(self) -> str:
        """Its passes and scratch memory, for people to read."""
        return self._plan.description
