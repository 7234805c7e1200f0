"""Runs pipelines."""

import copy
import operator
import traceback
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import (
    READABLE,
    Array,
    D,
    DeviceArray,
    Dtype,
    HostArray,
    as_array,
    floating,
    is_on_device,
    real_of,
)
from ._builder import Builder, sizes
from ._compiling import Compiled, Options, compile_steps
from ._functions import Norm
from ._operands import native_values
from ._places import Place, dense, place_of
from ._requests import checked_norm
from ._steps import MOST_PLANS, Step
from ._stream import FrameStream

# For so many pairs of a queue and an input type.
MOST_COMPILED = 8


class Pipeline(Builder):
    """Transforms and other steps, fused into as few passes over memory as they allow.

        spectrogram = Pipeline(1024, hop=256).window("hann").forward_real().decibels(-120)
        rows = spectrogram(samples)

    `shape` is that of one item, and an input's leading axes count the items. With `hop`, the items
    are frames that start so far apart along the input's axis 0. `precision` is float32 or float64;
    by default it is the smaller one that holds the input's values. `norm` scales every transform.
    """

    def __init__(
        self,
        shape: int | Sequence[int],
        *,
        hop: int | None = None,
        norm: Norm = None,
        precision: DTypeLike | None = None,
    ) -> None:
        self._precision = None if precision is None else np.dtype(precision)
        if self._precision is not None and self._precision.char not in "fd":
            raise ValueError(f"precision must be float32 or float64, not {self._precision}")
        distance = None if hop is None else sizes(operator.index(hop), "hop")[0]
        self._options = Options(sizes(shape, "shape"), distance, checked_norm(norm))
        self._steps, self._compiled = (), {}

    def output(self, dtype: DTypeLike) -> Self:
        """Stores real results as float16, or as integers that are rounded and saturate."""
        output = np.dtype(dtype)
        if output not in READABLE:
            raise ValueError(
                f"the output cannot hold {output}: choose floats, or integers of up to 32 bits"
            )
        changed = copy.copy(self)
        changed._options = self._options._replace(output=output.name)
        return changed

    @overload
    def __call__(self, x: D, /, out: D | None = None, **values: ArrayLike | DeviceArray) -> D: ...
    @overload
    def __call__(
        self, x: ArrayLike, /, out: HostArray | None = None, **values: ArrayLike | DeviceArray
    ) -> HostArray: ...
    def __call__(self, x: Array, /, out: Array | None = None, **values: Any) -> Array:
        """Runs the steps on each item of `x`, into `out` or a new array. The first call compiles.

        `values` stand in for the named arrays and numbers, in this call alone.
        """
        x = as_array(x)
        self._options.check_input(x.shape)
        try:
            return self._run(x, out, values)
        except BaseException as error:
            # A notebook keeps the traceback, and a plan in it would keep its arrays read-only.
            traceback.clear_frames(error.__traceback__)
            raise

    def stream(
        self, like: ArrayLike | DeviceArray, /, **values: ArrayLike | DeviceArray
    ) -> FrameStream:
        """Compiles the steps for a signal that arrives in blocks with the type and queue of `like`.

        `values` stand in for the named arrays and numbers.
        """
        x, operands = as_array(like), self._device_arrays(values)
        place = place_of(x, operands)
        compiled = self._compile(place, x.dtype, place.readable(x).dtype)
        compiled.check_arrays(None, values)
        return FrameStream(place, compiled, x, values, operands)

    def _run(self, x: Array, out: Array | None, values: dict[str, Any]) -> Array:
        operands = self._device_arrays(values)
        place, given = place_of(x, operands), x.dtype
        x = dense(place, place.readable(x))
        compiled = self._compile(place, given, x.dtype)
        batch = compiled.batch_of(x)
        compiled.check_arrays(batch, values)
        built = compiled.built
        plan = built.plan(native_values(place, values.items())) if values else compiled.plan
        shape = compiled.output_shape(batch, built.output_len(x.size))
        out = place.output(out, shape, compiled.dtype, x)
        if out.size:
            place.run(plan, x, out, operands)
        return out

    def _device_arrays(self, values: dict[str, Any]) -> list[Array]:
        own = [value for step in self._steps for _, value in (*step.values, *step.operands)]
        return list(filter(is_on_device, (*own, *values.values())))

    def _compile(self, place: Place, given: Dtype, read: Dtype) -> Compiled:
        """For an input of the type `given`, which the kernels get as `read`."""
        precision = self._precision or real_of(floating(np.promote_types(given, "f4")))
        key = place.device, read, precision
        compiled: Compiled | None = self._compiled.get(key)
        if compiled is None:
            compiled = compile_steps(place, precision, read, self._options, self._steps)
            # While it holds a pyopencl array, no other call could write that one.
            if not self._device_arrays({}):
                if len(self._compiled) >= MOST_COMPILED:
                    self._compiled.clear()
                self._compiled[key] = compiled
        return compiled


def run_cached(steps: Pipeline, x: Array) -> Array:
    """Runs a pipeline that has no arrays, with the plans of earlier ones like it."""
    steps._compiled = compiled_for(steps._options, steps._steps)
    return steps(x)


@lru_cache(MOST_PLANS)
def compiled_for(options: Options, steps: tuple[Step, ...]) -> dict[object, Any]:
    return {}
