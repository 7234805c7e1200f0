"""What all histograms share: which work suits the device, and handing it over."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from . import _native
from ._arrays import COUNTABLE, Array, Dtype, HostArray, is_on_device
from ._places import Host, Place, beside, memory_of, on_host

MOST_AXES = 4
MOST_BINS = 1 << 24
# From here on, bins with weights, or that outnumber the samples, cost more than the device saves.
MANY_BINS = 1 << 20
# From here on, float64 cannot tell all integers apart.
INEXACT = 1 << 53


def is_real(x: Array) -> bool:
    """Whether its type is a real one of at most 64 bits."""
    return bool(x.dtype.kind in "biuf" and x.dtype.itemsize <= 8)


def too_many_bins(bins: int, samples: Array, weights: Array | None) -> bool:
    if bins > MOST_BINS or is_on_device(samples):
        return bins > MOST_BINS
    return bins > MANY_BINS and (weights is not None or bins > samples.size)


def suits_device(axes: Sequence[HostArray], dtype: Dtype) -> bool:
    """Whether the device puts samples of `dtype` between these edges as NumPy does."""

    def suits(edges: HostArray) -> bool:
        if edges.dtype.kind not in "iuf" or edges.itemsize > 8 or len(edges) < 2:
            return False
        values = edges.astype(float, copy=False)
        has_long_integers = any(t.kind in "iu" and t.itemsize == 8 for t in (edges.dtype, dtype))
        is_within = np.abs(values[[0, -1]]) < (INEXACT if has_long_integers else np.inf)
        return bool(is_within.all() and (values[1:] > values[:-1]).all())

    return all(map(suits, axes)) and math.prod(len(edges) - 1 for edges in axes) <= MOST_BINS


def countable(
    place: Place, x: Array, dtype: Dtype | None = None, in_any_order: bool = False
) -> Array:
    """The same values without gaps, in `dtype` or their own type, if the device counts that."""
    x = place.readable(x)
    dtype = x.dtype if dtype is None or dtype not in COUNTABLE else dtype
    if in_any_order and not is_on_device(x):
        x = x.ravel("K")
    if dtype in COUNTABLE and not is_on_device(x):
        return place.conform(x, dtype)
    if (
        dtype in COUNTABLE
        and x.dtype == dtype
        and x.flags.forc
        and (in_any_order or x.flags.c_contiguous)
    ):
        return x
    return place.conform(x, np.promote_types(dtype, "f4"))


def tabulate(
    place: Place,
    arrays: Sequence[Array],
    axes: Sequence[HostArray],
    weights: Array | None,
    sum_dtype: Dtype | None,
) -> Array:
    """The counts as int64, or the sums of real weights as `sum_dtype`.

    The `arrays` are countable and alike. There is one for each axis, or one for all.
    """
    dtype = np.dtype("i8") if weights is None or sum_dtype is None else sum_dtype
    shape = tuple(len(edges) - 1 for edges in axes)
    if not arrays[0].size:
        return place.zeros(shape, dtype, arrays[0])
    result = place.empty(shape, dtype, arrays[0])
    used, typed_weights = [*arrays, result], None
    if weights is not None:
        its_place = place if is_on_device(weights) else Host(place.device)
        weights = its_place.readable(weights)
        weights = its_place.conform(weights, np.promote_types(weights.dtype, "f4"))
        used.append(weights)
        typed_weights = weights.dtype.name, memory_of(weights)
    work = partial(
        _native.histogram,
        place.device,
        [np.ascontiguousarray(edges, float).view(np.uint8) for edges in axes],
        (arrays[0].dtype.name, list(map(memory_of, arrays))),
        typed_weights,
        (dtype.name, memory_of(result)),
    )
    place.in_order(list(filter(is_on_device, used)), work)
    return result


def finite_range(place: Place, x: Array) -> tuple[float, float]:
    """Of the finite values of a countable pyopencl array. Equal ends move apart by 0.5 each way."""
    return place.in_order(
        [x], partial(_native.finite_range, place.device, x.dtype.name, memory_of(x))
    )


def ends_of(place: Place, x: Array) -> tuple[Any, Any]:
    """The least and the greatest value, or for floats a range that gives NumPy the same edges."""
    if not is_on_device(x):
        return x.min(), x.max()
    values = countable(place, x, in_any_order=True)
    low, high = finite_range(place, values)
    if x.dtype.kind != "f":
        return math.ceil(low), math.floor(high)
    if tabulate(place, [values], [np.array([low, high])], None, None).get()[0] != x.size:
        raise ValueError("autodetected range is not finite")
    return low, high


def density_of(counts: Array, axes: Sequence[HostArray]) -> Array:
    density = found = on_host(counts)
    for widths in np.ix_(*(np.diff(edges).astype(float) for edges in axes)):
        density = density / widths
    return beside(density / found.sum(), counts)
