"""Work on pyopencl's arrays: on their queue, and in order with their events."""

import contextlib
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

from . import _drivers, _native
from ._arrays import READABLE, Array, Dtype, Shape, dense_strides, element_strides, real_of
from ._copies import cached_copier, compiling_quietly, enqueue_copy
from ._places import Place, T, memory_of
from ._steps import Step, cached_plan

MOST_QUEUES = 16

_COMPLETE = cl.command_execution_status.COMPLETE
_NO_ROOM = (
    cl.status_code.INVALID_BUFFER_SIZE,
    cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE,
    cl.status_code.OUT_OF_HOST_MEMORY,
)


class Queue(Place):
    def __init__(self, queue: cl.CommandQueue) -> None:
        self._queue = self._ordered = queue
        self._context = queue.context
        if queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
            # Plans need a queue that keeps their order. The arrays' events join the two.
            self._ordered = cl.CommandQueue(self._context, queue.device)
        with _drivers.loading():
            self.device = _native.Device.of_queue(self._ordered.int_ptr)
        self._latest: cl.Event | None = None
        _drivers.leak_in_children(self)

    def empty(self, shape: Shape, dtype: Dtype, like: Array) -> Array:
        try:
            return cla.Array(self._queue, shape, dtype, allocator=like.allocator)
        except cl.Error as error:
            if error.code not in _NO_ROOM:
                raise
            raise MemoryError(f"the device has no room for {dtype} of shape {shape}") from error

    def zeros(self, shape: Shape, dtype: Dtype, like: Array) -> Array:
        result = self.empty(shape, dtype, like)
        if result.size:
            # The library's fill avoids the faults of drivers' own.
            self.in_order([result], partial(self.device.zero, memory_of(result)))
        return result

    def conform(self, x: Array, dtype: Dtype, shape: Shape | None = None) -> Array:
        shape = x.shape if shape is None else shape
        if x.dtype == dtype and x.shape == shape and x.flags.c_contiguous:
            return x
        common = tuple(map(min, shape, x.shape))
        result = (self.empty if common == shape else self.zeros)(shape, dtype, x)
        if 0 in common:
            return result
        x = self.readable(x)
        steps = (
            Step("input_layout", sizes=(0, *element_strides(x), 0)),
            Step("output_layout", sizes=(0, *dense_strides(shape), result.size)),
            Step("batch", sizes=(1,)),
            *[Step("complex")] * (dtype.kind == "c"),
        )
        plan = cached_plan(self.device, real_of(dtype).name, x.dtype.name, (1, *common), steps)
        self.run(plan, x, result)
        return result

    def rolled(self, x: Array, shifts: Sequence[int]) -> Array:
        result = self.empty(x.shape, x.dtype, x)
        self._copy(x, result, shifts)
        return result

    def assign(self, x: Array, out: Array) -> None:
        self._copy(x, out, [0] * x.ndim)

    def _copy(self, x: Array, out: Array, shifts: Sequence[int]) -> None:
        if out.context != self._context:
            raise ValueError("`out` belongs to another context than the input")
        if x.context != self._context:
            raise ValueError("the pyopencl arrays belong to different contexts")
        if out.size:
            self.in_order([x, out], partial(enqueue_copy, self._ordered, x, out, shifts))

    def can_write(self, out: Array, x: Array, in_place: bool) -> bool:
        if x.base_data is not None and x.base_data == out.base_data:
            return in_place and x.offset == out.offset
        return not out.offset % out.dtype.itemsize

    def readable(self, x: Array) -> Array:
        if x.dtype in READABLE:
            return x
        if x.dtype.kind == "b":
            return view(x, x.shape, x.strides, np.dtype("u1"))
        if x.dtype.kind not in "iu" or not x.dtype.isnative or not x.flags.forc:
            raise TypeError(f"cannot read this pyopencl array of {x.dtype}: convert it to floats")
        with compiling_quietly():
            converted = self.in_order([x], lambda: x.astype(np.float64, self._ordered))
        return converted.with_queue(self._queue)

    def in_order(self, arrays: Sequence[Array], work: Callable[[], T]) -> T:
        queue, latest = self._ordered, self._latest
        earlier = [(array.events, event) for array in arrays for event in tuple(array.events)]
        running = [
            event
            for _, event in earlier
            if event is not latest and event.command_execution_status != _COMPLETE
        ]
        if running:
            # A driver may hold back another queue's work until that queue is flushed.
            for other in {event.command_queue for event in running} - {None}:
                other.flush()
            cl.enqueue_marker(queue, wait_for=running)
        result = work()
        done = self._latest = cl.enqueue_marker(queue)
        queue.flush()

        # `done` stands for the earlier events, so the lists stay short without the waits of
        # `add_event`. Views share their list. Dropping the event of a transfer would wait for it.
        for array in arrays:
            if done not in array.events:
                array.events.append(done)
        for events, event in earlier:
            if type(event) is cl.Event or event not in running:
                with contextlib.suppress(ValueError):
                    events.remove(event)
        return result

    def run(self, plan: _native.Plan, x: Array, out: Array, operands: Sequence[Array] = ()) -> None:
        self.in_order((x, out, *operands), partial(plan.run, memory_of(x), memory_of(out)))


@lru_cache(MOST_QUEUES)
def place_for(queue: cl.CommandQueue) -> Queue:
    return Queue(queue)


def forget() -> None:
    place_for.cache_clear()
    cached_copier.cache_clear()


def view(x: Array, shape: Shape, strides: Shape, dtype: Dtype | None = None) -> Array:
    """The memory of `x` from its first element on, with strides in bytes."""
    return cla.Array(
        x.queue,
        shape,
        x.dtype if dtype is None else dtype,
        allocator=x.allocator,
        data=x.base_data,
        offset=x.offset,
        strides=strides,
        events=x.events,
    )


def upload(values: Array, like: Array) -> Array:
    return cla.to_device(like.queue, values, like.allocator)
