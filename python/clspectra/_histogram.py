"""NumPy's histograms on the device."""

import builtins
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, DeviceArray, HostArray, as_array, check_on_host, is_on_device
from ._binning import (
    MOST_AXES,
    MOST_BINS,
    countable,
    density_of,
    ends_of,
    finite_range,
    is_real,
    suits_device,
    tabulate,
    too_many_bins,
)
from ._places import place_of

Samples = ArrayLike | DeviceArray


def histogram(
    a: Samples,
    bins: int | str | ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: Samples | None = None,
) -> tuple[Array, HostArray]:
    """The counts, or the sums of the weights, and the edges, as `numpy.histogram`.

    The result for a pyopencl array is a pyopencl array. Each sum is exact until it is rounded once.
    NumPy itself takes weights that are not float32 or float64, edges that are infinite or repeated,
    samples that float64 does not hold, and a NumPy array in very many bins.
    """
    check_on_host(bins=bins, range=range)
    samples = as_array(a)
    place, dtype, weights = place_of(samples), samples.dtype, _beside(samples, weights)
    if weights is not None and weights.shape != samples.shape:
        raise ValueError("weights should have the same shape as a.")

    def by_numpy(bins: Any) -> tuple[Array, HostArray]:
        _check_numpy_can(samples)
        counts, edges = np.histogram(samples, bins, range, density, weights)
        return counts, edges

    if not is_real(samples) or (weights is not None and weights.dtype not in ("f4", "f8")):
        return by_numpy(bins)
    if isinstance(bins, int | np.integer) and too_many_bins(int(bins), samples, weights):
        return by_numpy(bins)
    is_fitted = is_on_device(samples) and range is None and np.ndim(bins) == 0 and samples.size > 0
    if not is_on_device(samples):
        edges = np.histogram_bin_edges(samples, bins, range, weights)
    elif isinstance(bins, str):
        return by_numpy(bins)
    else:
        samples = countable(place, samples, in_any_order=weights is None)
        limits: Any = range
        if is_fitted:
            # Without weights, the counts will show whether all samples are finite.
            ends = finite_range(place, samples) if weights is None else ends_of(place, samples)
            # NumPy computes the edges in the samples' own type of float.
            limits = tuple(map(dtype.type, ends)) if dtype.kind == "f" else ends
        edges = np.histogram_bin_edges(np.empty(0, dtype), bins, limits)
    if not suits_device([edges], dtype):
        return by_numpy(edges if isinstance(bins, str) else bins)

    samples = countable(place, samples, in_any_order=weights is None)
    counts = tabulate(
        place, [samples], [edges], weights, None if weights is None else weights.dtype
    )
    if is_fitted and weights is None and counts.get().sum() != samples.size:
        raise ValueError("autodetected range is not finite")
    return (density_of(counts, [edges]) if density else counts), edges


def histogramdd(
    sample: Samples | Sequence[Samples],
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Samples | None = None,
) -> tuple[Array, list[HostArray]]:
    """The histogram of points and the edges along each axis, as `numpy.histogramdd`.

    `sample` has a row for each point, or is a sequence with an array for each axis. The device
    takes up to four axes. The result for pyopencl arrays is a pyopencl array.
    """
    check_on_host(bins=bins, range=range)
    arrays = _arrays_of(sample)
    first = arrays[0]
    place, weights = place_of(first), _beside(first, weights)
    axes, points = (first.shape[1] if first.ndim == 2 else len(arrays)), len(first)
    if weights is not None and weights.shape != (points,):
        raise ValueError(f"there are {points} points, but the weights have shape {weights.shape}")

    def by_numpy() -> tuple[Array, list[HostArray]]:
        _check_numpy_can(first)
        given: Any = first if first.ndim == 2 else arrays
        counts, edges = np.histogramdd(given, bins, range, density, weights)
        return counts, list(edges)

    if not 1 <= axes <= MOST_AXES or not all(map(is_real, [*arrays, *_listed(weights)])):
        return by_numpy()
    dtype = np.result_type(*(array.dtype for array in arrays))

    # NumPy checks the arguments and finds the edges, from two points that span the same range.
    corners = np.zeros((2 if points else 0, axes), dtype)
    for axis in builtins.range(axes):
        if points and _is_fitted(axis, bins, range):
            column = first[:, axis] if first.ndim == 2 else arrays[axis]
            corners[:, axis] = ends_of(place, column)
    edges = list(np.histogramdd(corners, bins, range)[1])
    if not suits_device(edges, dtype) or too_many_bins(
        math.prod(len(along) - 1 for along in edges), first, weights
    ):
        return by_numpy()

    common = (
        dtype if all(array.dtype == dtype for array in arrays) else np.promote_types(dtype, "f4")
    )
    arrays = [countable(place, array, common) for array in arrays]
    counts = tabulate(place, arrays, edges, weights, np.dtype("f8"))
    return (density_of(counts, edges) if density else place.readable(counts)), edges


def histogram2d(
    x: Samples,
    y: Samples,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Samples | None = None,
) -> tuple[Array, HostArray, HostArray]:
    """The histogram of pairs and the edges along both axes, as `numpy.histogram2d`."""
    check_on_host(bins=bins)
    if operator.length_hint(bins) > 2:
        bins = [bins, bins]
    counts, (x_edges, y_edges) = histogramdd([x, y], bins, range, density, weights)
    return counts, x_edges, y_edges


def bincount(x: Samples, /, weights: Samples | None = None, minlength: int = 0) -> Array:
    """How often each label occurs, or the sum of its weights, as `numpy.bincount`.

    The result for a pyopencl array is a pyopencl array. Each sum is exact until it is rounded once.
    """
    labels = as_array(x)
    place, weights = place_of(labels), _beside(labels, weights)
    if labels.ndim != 1:
        raise ValueError(f"the labels must be a 1-D array, but have shape {labels.shape}")
    if weights is not None and weights.shape != labels.shape:
        raise ValueError("The weights and list don't have the same length.")
    if labels.size and labels.dtype.kind not in "biu":
        raise TypeError(f"the labels must be integers, not {labels.dtype}")
    least, greatest = ends_of(place, labels) if labels.size else (0, -1)
    if least < 0 or operator.index(minlength) < 0:
        raise ValueError("neither the labels nor `minlength` may be negative")
    bins = max(int(greatest) + 1, operator.index(minlength))
    if not all(map(is_real, _listed(weights))) or too_many_bins(bins, labels, weights):
        _check_numpy_can(labels)
        return np.bincount(labels, weights, minlength)

    if labels.dtype.itemsize == 8 and not is_on_device(labels):
        labels = labels.astype("i4")
    edges = np.arange(bins + 1) - 0.5
    return tabulate(place, [countable(place, labels)], [edges], weights, np.dtype("f8"))


def _listed(weights: Array | None) -> list[Array]:
    return [] if weights is None else [weights]


def _beside(samples: Array, weights: Any) -> Array | None:
    """The weights as an array, which can be pyopencl's only if the samples are."""
    if not is_on_device(samples):
        check_on_host(weights=weights)
    return None if weights is None else as_array(weights)


def _check_numpy_can(samples: Array) -> None:
    if is_on_device(samples):
        raise NotImplementedError(
            "a pyopencl array's histogram needs real samples, weights of float32 or float64, and "
            f"up to {MOST_AXES} axes with up to {MOST_BINS} bins in all, given as a number or "
            "between finite, distinct edges: else use `array.get()`"
        )


def _arrays_of(sample: Any) -> list[Array]:
    """One array with a row for each point, or a 1-D array for each axis."""
    if isinstance(sample, list | tuple) and sample and np.shape(sample[0]):
        arrays = list(map(as_array, sample))
    elif len(getattr(sample, "shape", ())) == 2:
        return [as_array(sample)]
    else:
        arrays = [sample if is_on_device(sample) else np.atleast_1d(sample)]
    if len(set(map(is_on_device, arrays))) > 1:
        raise TypeError("the arrays of all axes must be NumPy's, or all pyopencl's")
    if any(array.ndim != 1 or array.shape != arrays[0].shape for array in arrays):
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise ValueError(f"the arrays of all axes must be 1-D and of the same length, not {shapes}")
    return arrays


def _is_fitted(axis: int, bins: Any, range: Any) -> bool:
    """Whether the edges along an axis depend on the samples. NumPy refuses lists that are short."""

    def along(argument: Any) -> Any:
        return argument[axis] if axis < operator.length_hint(argument) else argument

    return along(range) is None and np.ndim(along(bins)) == 0
