"""A pipeline on a signal that arrives in blocks."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, overload

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, D, HostArray, Shape, as_array, is_on_device
from ._compiling import Compiled
from ._operands import native_values
from ._places import Place, dense, memory_of


class FrameStream:
    """What `Pipeline.stream` gives. Its results, joined, are those of one call on the whole signal.

        stream = gate.stream(blocks[0])
        cleaned = numpy.concatenate([*map(stream.push, blocks), stream.flush()])

    The samples of an unfinished frame, and the totals of an unfinished mean, maximum or
    overlap-add, stay on the device for the next block.
    """

    def __init__(
        self,
        place: Place,
        compiled: Compiled,
        like: Array,
        values: Mapping[str, Any],
        operands: Sequence[Array],
    ) -> None:
        self._place, self._compiled, self._operands = place, compiled, operands
        self._stream = compiled.built.stream(native_values(place, values.items()))
        # It has the type, the queue and the allocator, and keeps no block alive.
        self._like = place.empty((0,), like.dtype, like)
        # The length of an output holds only until the next block.
        self._lock = threading.RLock()

    @overload
    def push(self, block: D, /) -> D: ...
    @overload
    def push(self, block: ArrayLike, /) -> HostArray: ...
    def push(self, block: Array, /) -> Array:
        """Takes the next block, and gives the results that it completes, which can be none."""
        _native.claim_drivers()
        x, like = as_array(block), self._like
        if is_on_device(x) != is_on_device(like) or (is_on_device(x) and x.queue != like.queue):
            raise ValueError("a block must lie where `like` did: on the host, or on the same queue")
        if x.dtype != like.dtype:
            raise ValueError(f"the stream is for blocks of {like.dtype}, not {x.dtype}")
        self._compiled.options.check_input(x.shape)
        x = dense(self._place, self._place.readable(x))
        push = partial(self._stream.push, x.dtype.name, memory_of(x))
        return self._results(push, x.size, self._compiled.batch_of(x), [x])

    def flush(self) -> Array:
        """Gives an unfinished mean or maximum, or the end of an overlap-add, and starts those anew.

        The samples of an unfinished frame stay for the next block.
        """
        return self._results(self._stream.flush, None, None, [])

    def _results(
        self,
        write: Callable[["_native._Memory"], None],
        block_len: int | None,
        batch: Shape | None,
        inputs: list[Array],
    ) -> Array:
        with self._lock:
            shape = self._compiled.output_shape(batch, self._stream.output_len(block_len))
            out = self._place.empty(shape, self._compiled.dtype, self._like)
            used = filter(is_on_device, (*inputs, out, *self._operands))
            self._place.in_order(list(used), partial(write, memory_of(out)))
        return out
