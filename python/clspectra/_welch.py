"""`scipy.signal.welch` and `csd` on the device."""

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _segments
from ._arrays import Array, DeviceArray, HostArray, is_on_device
from ._pipeline import Pipeline
from ._places import beside, on_host, place_of
from ._segments import Detrend, Segments, Window

Scaling: TypeAlias = Literal["density", "spectrum"]
Average: TypeAlias = Literal["mean", "median"]


def welch(
    x: ArrayLike | DeviceArray,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Scaling = "density",
    axis: int = -1,
    average: Average = "mean",
) -> tuple[HostArray, Array]:
    """The frequencies and the average power of segments, as `scipy.signal.welch`.

    The power of a pyopencl array is a pyopencl array.
    """
    options = fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling, axis, average
    return _averaged([_segments.signal_of(x)], *options)


def csd(
    x: ArrayLike | DeviceArray,
    y: ArrayLike | DeviceArray,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Scaling = "density",
    axis: int = -1,
    average: Average = "mean",
) -> tuple[HostArray, Array]:
    """The frequencies and the average of `conj(X) * Y` over segments, as `scipy.signal.csd`.

    If `x` or `y` is a pyopencl array, so is the result.
    """
    options = fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling, axis, average
    return _averaged(list(map(_segments.signal_of, [x] if y is x else [x, y])), *options)


def _averaged(
    given: list[Array],
    fs: float,
    window: Window,
    nperseg: int | None,
    noverlap: int | None,
    nfft: int | None,
    detrend: Detrend,
    return_onesided: bool,
    scaling: Scaling,
    axis: int,
    average: Average,
) -> tuple[HostArray, Array]:
    """Of one signal, or of a pair."""
    like = next(filter(is_on_device, given), given[0])
    if len(given) == 1 and not like.size:
        return np.empty(like.shape), _segments.empty_like(like)
    each = [_segments.moved_last(signal, [axis]) for signal in given]
    try:
        batch = np.broadcast_shapes(*(signal.shape[:-1] for signal in each))
    except ValueError as error:
        raise ValueError("x and y cannot be broadcast together.") from error
    axis, lengths = int(axis) % (len(batch) + 1), [signal.shape[-1] for signal in each]
    if not all(signal.size for signal in each):
        nothing = np.empty((*batch[:axis], min(lengths), *batch[axis:]))
        return nothing, beside(nothing, like)

    _check_options(fs, detrend, scaling, average)
    taper = _segments.taper_of(window, nperseg, max(lengths), stacklevel=4)
    points = _segments.checked_points(nfft, len(taper))
    hop = _segments.checked_hop(noverlap, len(taper), len(taper) // 2)
    is_halved = bool(return_onesided) and all(signal.dtype.kind != "c" for signal in each)
    segments = Segments(taper, hop, points, is_halved)
    count, factors = segments.count(max(lengths)), _factors(segments, fs, scaling)

    def finish(spectra: Pipeline) -> Pipeline:
        steps = spectra.window(factors)
        steps = steps.power() if len(each) == 1 else steps.cross_products(1)
        if average == "mean":
            # One plan serves a lone signal of any length.
            steps = steps.mean_every(count if batch else None)
        return steps if len(each) == 1 else steps.crop(1, 1).crop(2, 0, 1)

    signals = each[0] if len(each) == 1 else _paired(each, (*batch, max(lengths)), like)
    detrend = partial(_each_detrended, detrend, len(batch)) if callable(detrend) else detrend
    powers = segments.run(signals, len(batch), detrend, finish)
    if average == "median":
        powers = beside(_median(on_host(powers).reshape(*batch, count, len(factors))), like)
    powers = _segments.last_moved_to(powers.reshape(*batch, len(factors)), axis)
    return segments.frequencies(fs), powers


def _check_options(fs: float, detrend: Detrend, scaling: Scaling, average: Average) -> None:
    if scaling not in get_args(Scaling):
        raise ValueError(f"Parameter scaling={scaling!r} not in ['density', 'spectrum']!")
    if average not in get_args(Average):
        raise ValueError(f"Parameter average={average!r} must be 'median' or 'mean'!")
    if not fs > 0:
        raise ValueError(f"Sampling frequency fs={fs!r} must be positive!")
    _segments.check_detrend(detrend)


def _factors(segments: Segments, fs: float, scaling: Scaling) -> HostArray:
    """For each frequency's amplitude. A half spectrum also counts the negative frequencies."""
    gain = _segments.gain_of(segments.taper, fs if scaling == "density" else None)
    factors = np.ones(segments.points // 2 + 1 if segments.is_halved else segments.points)
    if segments.is_halved:
        factors[1 : (segments.points + 1) // 2] = np.sqrt(2)
    return factors / gain


def _paired(pair: list[Array], shape: tuple[int, ...], like: Array) -> Array:
    """Both signals, broadcast and padded with zeros to `shape`, as the channels on a last axis."""
    place = place_of(like)
    both = place.zeros((*shape, 2), _segments.computed_type(*(it.dtype for it in pair)), like)
    for channel, signal in enumerate(pair):
        if not is_on_device(signal):
            signal = beside(signal.astype(both.dtype, copy=False), like)
        source = signal[(None,) * (len(shape) - signal.ndim) + (...,)]
        place.assign(source, both[..., : signal.shape[-1], channel])
    return both


def _each_detrended(
    function: Callable[[HostArray], HostArray], axis: int, segments: HostArray
) -> HostArray:
    """As in SciPy, the function gets one segment at a time, with its samples on the last axis."""
    counted_first = np.moveaxis(segments, (axis, axis + 1), (0, -1))
    for segment in counted_first:
        is_pair = segment.ndim > axis + 1
        for signals in np.moveaxis(segment, -2, 0) if is_pair else [segment]:
            signals[...] = function(signals)
    return segments


def _median(powers: HostArray) -> HostArray:
    """Along axis -2, of each part alone, and scaled to estimate the mean of noise."""
    # The expected median of n exponential samples is 1 - 1/2 + 1/3 ... up to an odd n.
    terms = np.arange(1, powers.shape[-2] + powers.shape[-2] % 2)
    bias = float(np.sum((-1.0) ** (terms + 1) / terms))
    medians: HostArray = np.median(powers.view(powers.real.dtype), axis=-2) / bias
    return medians.view(powers.dtype)
