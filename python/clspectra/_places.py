"""Where an array lies decides how it is made, copied and handed to a plan."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from . import _device, _native
from ._arrays import READABLE, Array, Dtype, HostArray, Shape, floating, is_on_device

T = TypeVar("T")


class Place(ABC):
    """The host, or a pyopencl queue, with the device that works on the arrays there."""

    device: _native.Device

    @abstractmethod
    def empty(self, shape: Shape, dtype: Dtype, like: Array) -> Array:
        """A new array, from the allocator of `like`."""

    @abstractmethod
    def zeros(self, shape: Shape, dtype: Dtype, like: Array) -> Array:
        """As `empty`, filled with zeros."""

    @abstractmethod
    def conform(self, x: Array, dtype: Dtype, shape: Shape | None = None) -> Array:
        """`x` in row-major order and `dtype`, cut or padded to `shape`; itself if it is so."""

    @abstractmethod
    def rolled(self, x: Array, shifts: Sequence[int]) -> Array:
        """A copy of `x`, with each axis rolled by its shift."""

    @abstractmethod
    def assign(self, x: Array, out: Array) -> None:
        """Broadcasts and converts `x` into `out`, which has any strides and other memory."""

    @abstractmethod
    def can_write(self, out: Array, x: Array, in_place: bool) -> bool:
        """Whether a plan that reads `x` can write the C-contiguous `out`."""

    @abstractmethod
    def readable(self, x: Array) -> Array:
        """`x`, or a copy in float64 if plans cannot read its type."""

    @abstractmethod
    def in_order(self, arrays: Sequence[Array], work: Callable[[], T]) -> T:
        """Does `work` after earlier work on the pyopencl arrays, and before later work on them."""

    @abstractmethod
    def run(self, plan: _native.Plan, x: Array, out: Array, operands: Sequence[Array] = ()) -> None:
        """Runs a plan that also reads the pyopencl arrays `operands`."""

    def output(self, out: Array | None, shape: Shape, dtype: Dtype, like: Array) -> Array:
        """`out` if it suits the result, or a new array if it is None."""
        if out is None:
            return self.empty(shape, dtype, like)
        check_beside(out, like)
        if out.shape != shape or out.dtype != dtype or not out.flags.c_contiguous:
            raise ValueError(f"`out` must be a C-contiguous array of {dtype} with shape {shape}")
        return out


@dataclass(frozen=True)
class Host(Place):
    device: _native.Device

    def empty(self, shape: Shape, dtype: Dtype, like: Array) -> Array:
        # The threads that copy the result in are the first to touch its pages.
        return np.empty(shape, dtype)

    def zeros(self, shape: Shape, dtype: Dtype, like: Array) -> Array:
        return np.zeros(shape, dtype)

    def conform(self, x: Array, dtype: Dtype, shape: Shape | None = None) -> Array:
        if shape is not None and shape != x.shape:
            common = tuple(map(slice, map(min, shape, x.shape)))
            x = x[common]
            if x.shape != shape:
                padded = np.zeros(shape, dtype)
                padded[common] = x
                return padded
        x = np.asarray(x, dtype, order="C")
        return x if x.flags.aligned else x.copy()

    def rolled(self, x: Array, shifts: Sequence[int]) -> Array:
        return np.roll(x, shifts, range(x.ndim)) if any(shifts) else x.copy()

    def assign(self, x: Array, out: Array) -> None:
        np.copyto(out, x)

    def can_write(self, out: Array, x: Array, in_place: bool) -> bool:
        return bool(out.flags.aligned)

    def readable(self, x: Array) -> Array:
        native = x.dtype.newbyteorder("=")
        return x.astype(native if native in READABLE else floating(native), copy=False)

    def in_order(self, arrays: Sequence[Array], work: Callable[[], T]) -> T:
        for array in arrays:
            array.finish()
        return work()

    def run(self, plan: _native.Plan, x: Array, out: Array, operands: Sequence[Array] = ()) -> None:
        if not (out.flags.writeable and out.flags.aligned):
            raise ValueError("`out` must be writable and aligned")
        source = x.copy() if np.may_share_memory(x, out) else x
        self.in_order(operands, partial(plan.run, memory_of(source), memory_of(out)))


def dense(place: Place, x: Array) -> Array:
    """`x`, or a row-major copy. Unlike `conform`, this compiles nothing for a new shape."""
    if is_on_device(x) and not x.flags.c_contiguous:
        return place.rolled(x, [0] * x.ndim)
    return place.conform(x, x.dtype)


def on_host(x: Array) -> HostArray:
    return np.asarray(dense(place_of(x), x).get() if is_on_device(x) else x)


def beside(values: HostArray, like: Array) -> Array:
    """`values` where `like` lies."""
    if not is_on_device(like):
        return values
    from ._queues import upload

    return upload(np.asarray(values, order="C"), like)


def check_beside(out: object, x: Array) -> None:
    if not (is_on_device(out) if is_on_device(x) else isinstance(out, np.ndarray)):
        raise TypeError("`out` and the input must both be NumPy's arrays, or both pyopencl's")


def place_of(x: Array, operands: Sequence[Array] = ()) -> Place:
    """A NumPy array goes to the queue of the pyopencl `operands`, or else to the device in use."""
    _native.claim_drivers()
    if is_on_device(x):
        return _queue_of(x)
    return Host(_queue_of(operands[0]).device if operands else _device.opened(_device.current()))


def memory_of(x: Array) -> "_native._Memory":
    """The bytes of a contiguous NumPy array, or those that a pyopencl array reaches over."""
    if isinstance(x, np.ndarray):
        return np.asarray(x).reshape(-1).view(np.uint8)
    if not x.size:
        return np.empty(0, np.uint8)
    try:
        handle = x.base_data.int_ptr
    except AttributeError:
        raise TypeError("a pyopencl array must lie in a buffer, not in SVM") from None
    reach = x.nbytes
    if not x.flags.c_contiguous:
        steps = zip(x.shape, x.strides, strict=True)
        reach = x.dtype.itemsize + sum((length - 1) * stride for length, stride in steps)
    return handle, x.offset, x.offset + reach


def forget_queues() -> None:
    if queues := sys.modules.get(f"{__package__}._queues"):
        queues.forget()


def _queue_of(x: Array) -> Place:
    # This imports pyopencl, which only those who use it have.
    from ._queues import place_for

    if x.queue is None:
        raise ValueError("the pyopencl array has no queue: give it one with `with_queue`")
    return place_for(x.queue)
