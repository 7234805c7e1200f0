"""Copies between pyopencl arrays of any strides, which can roll the axes and convert to floats."""

import math
import threading
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import lru_cache

import numpy as np
import pyopencl as cl

from . import _drivers
from ._arrays import Array, Dtype, real_of

MOST_KERNELS = 64
GROUP_SIZE = 256
MOST_GROUPS = 1 << 16

_WORDS = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}
_FLOATS = {"float16": "half", "float32": "float", "float64": "double"}

_KERNEL = """
kernel void copy(global const uchar *input, long input_offset,
                 global uchar *output, long output_offset, long size{parameters}) {{
    for (long element = get_global_id(0); element < size; element += get_global_size(0)) {{
        global const uchar *from = input + input_offset;
        global uchar *to = output + output_offset;
        {index} rest = element, place;
        {walk}
        {move}
    }}
}}
"""
_PARAMETERS = ", long length_{0}, long start_{0}, long from_stride_{0}, long to_stride_{0}"
_AXIS = """
        place = rest % ({index})length_{0};
        rest /= ({index})length_{0};
        to += place * to_stride_{0};
        place += start_{0};
        from += (place < length_{0} ? place : place - length_{0}) * from_stride_{0};
"""


def compiling_quietly() -> AbstractContextManager[None]:
    """Intel's and NVIDIA's compilers log their successes, which pyopencl takes for a warning."""
    return warnings.catch_warnings(action="ignore", category=cl.CompilerWarning)


class Copier:
    """The kernel for so many axes, with the statement that moves one element."""

    def __init__(self, context: cl.Context, axes: int, index: str, move: str) -> None:
        parameters = "".join(map(_PARAMETERS.format, range(axes)))
        walk = "".join(_AXIS.format(axis, index=index) for axis in reversed(range(axes)))
        source = _KERNEL.format(parameters=parameters, index=index, walk=walk, move=move)
        with compiling_quietly():
            self.kernel = cl.Kernel(cl.Program(context, source).build(), "copy")
        # A kernel has one set of arguments for all threads.
        self.lock = threading.Lock()
        _drivers.leak_in_children(self)


cached_copier = lru_cache(MOST_KERNELS)(Copier)


def enqueue_copy(queue: cl.CommandQueue, x: Array, out: Array, shifts: Sequence[int]) -> None:
    """`out[...] = np.roll(x, shifts, all axes)`. The two share no memory, and `x` can broadcast."""
    _check_in_buffer(x)
    _check_in_buffer(out)
    axes = [
        (length, -shift % length, from_stride * (own > 1), to_stride)
        for own, length, shift, from_stride, to_stride in zip(
            x.shape, out.shape, shifts, x.strides, out.strides, strict=True
        )
        if length > 1
    ]
    steps = (stride for axis in axes for stride in axis[2:])
    alignment = math.gcd(x.offset, out.offset, *steps, max(_WORDS))
    if x.dtype == out.dtype:
        move = _moving_bits(x.dtype.itemsize, math.gcd(alignment, x.dtype.itemsize))
    else:
        move = _converting(x.dtype, out, queue.device)
    # A GPU divides 32 bits far faster than 64.
    copier = cached_copier(queue.context, len(axes), "uint" if out.size < 2**31 else "long", move)
    numbers = map(np.int64, (out.offset, out.size, *(number for axis in axes for number in axis)))
    items = GROUP_SIZE * min(-(-out.size // GROUP_SIZE), MOST_GROUPS)
    with copier.lock:
        copier.kernel.set_args(x.base_data, np.int64(x.offset), out.base_data, *numbers)
        cl.enqueue_nd_range_kernel(queue, copier.kernel, (items,), None)


def _moving_bits(size: int, word_size: int) -> str:
    word, count = _WORDS[word_size], size // word_size
    each = f"((global {word} *)to)[k] = ((global const {word} *)from)[k];"
    return f"for (int k = 0; k < {count}; k++) {each}"


def _converting(dtype: Dtype, out: Array, device: cl.Device) -> str:
    if out.dtype.char not in "efdFD" or not out.dtype.isnative:
        raise NotImplementedError(f"the device cannot convert {dtype} to the {out.dtype} of `out`")
    target = _FLOATS[real_of(out.dtype).name]
    if target == "double" and not device.double_fp_config:
        raise NotImplementedError(f"{device.name} has no double precision for `out`")
    if math.gcd(out.offset, *out.strides) % real_of(out.dtype).itemsize:
        raise ValueError(f"`out` must be aligned to convert to its {out.dtype}")
    parts = f"((global {target} *)to)"
    if target == "half":
        return f"vstore_half({_reading(dtype, 0)}, 0, {parts});"
    real = f"{parts}[0] = {_reading(dtype, 0)};"
    imaginary = f"{parts}[1] = {_reading(dtype, 1) if dtype.kind == 'c' else 0};"
    return real + imaginary if out.dtype.kind == "c" else real


def _reading(dtype: Dtype, part: int) -> str:
    """For the types that a pipeline reads."""
    if dtype.kind in "iu":
        word = _WORDS[dtype.itemsize]
        source = word if dtype.kind == "u" else word.removeprefix("u")
    else:
        source = _FLOATS[real_of(dtype).name]
    values = f"((global const {source} *)from)"
    return f"vload_half(0, {values})" if source == "half" else f"{values}[{part}]"


def _check_in_buffer(x: Array) -> None:
    if not isinstance(x.base_data, cl.MemoryObjectHolder):
        raise TypeError("a pyopencl array must lie in a buffer, not in SVM")
    reaches = [(length - 1) * stride for length, stride in zip(x.shape, x.strides, strict=True)]
    start = x.offset + sum(min(reach, 0) for reach in reaches)
    end = x.offset + sum(max(reach, 0) for reach in reaches) + x.dtype.itemsize
    if start < 0 or end > x.base_data.size:
        raise ValueError(f"an array cannot use bytes {start} to {end} of its buffer")
