"""`scipy.signal.stft` and `istft` on the device."""

import warnings
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _segments
from ._arrays import Array, DeviceArray, HostArray, complex_of, floating, real_of
from ._pipeline import Pipeline, run_cached
from ._places import beside, on_host, place_of
from ._segments import Detrend, Segments, Window

Boundary: TypeAlias = Literal["even", "odd", "constant", "zeros"]
Scaling: TypeAlias = Literal["spectrum", "psd"]

# A sample is not divided by squares of the window that come to so little.
LEAST_WEIGHT = 1e-10


def stft(
    x: ArrayLike | DeviceArray,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = False,
    return_onesided: bool = True,
    boundary: Boundary | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: Scaling = "spectrum",
) -> tuple[HostArray, HostArray, Array]:
    """The frequencies, the times and the short-time transform, as `scipy.signal.stft`.

    The transform of a pyopencl array is a pyopencl array.
    """
    signal, rate, axis = _segments.signal_of(x), _rate(scaling, fs), int(axis)
    if boundary not in (known := [*get_args(Boundary), None]):
        raise ValueError(f"Unknown boundary option '{boundary}', must be one of: {known}")
    if not signal.size:
        return np.empty(signal.shape), np.empty(signal.shape), _segments.empty_like(signal)
    _segments.check_detrend(detrend)
    signals = _segments.moved_last(signal, [axis])
    taper = _segments.taper_of(window, nperseg, signals.shape[-1])
    size = len(taper)
    points = _segments.checked_points(nfft, size)
    hop = _segments.checked_hop(noverlap, size, size // 2)
    segments = Segments(taper, hop, points, _segments.can_halve(signal, return_onesided))

    margin = size // 2 if boundary else 0
    length = signals.shape[-1] + 2 * margin
    length += (size - length) % hop % size if padded else 0
    spectra = segments.run(
        _extended(signals, boundary, margin, length),
        signal.ndim - 1,
        _segments.seeing_axis(detrend, axis),
        lambda steps: steps.scale(np.reciprocal(_segments.gain_of(taper, rate))),
    )
    times = segments.times(length, fs) - (size / 2 / fs if boundary else 0)
    return segments.frequencies(fs), times, _segments.last_moved_to(spectra, axis % signal.ndim)


def istft(
    Zxx: ArrayLike | DeviceArray,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: Scaling = "spectrum",
) -> tuple[HostArray, Array]:
    """The times and the signal that has this short-time transform, as `scipy.signal.istft`.

    The signal of a pyopencl array is a pyopencl array.
    """
    given, rate = _segments.signal_of(Zxx), _rate(scaling, fs)
    if given.ndim < 2:
        raise ValueError("Input stft must be at least 2d!")
    if abs(int(time_axis) - int(freq_axis)) in (0, given.ndim):
        raise ValueError("Must specify differing time and frequency axes!")
    spectra = _segments.moved_last(given, [time_axis, freq_axis])
    count, bins = spectra.shape[-2:]
    segments = _segments_for(bins, window, nperseg, noverlap, nfft, bool(input_onesided))

    margin = segments.size // 2
    kept = slice(margin, -margin) if boundary else slice(None)
    # More frames only repeat the middle of these.
    overlapping = min(count, 2 * segments.size // segments.hop + 3)
    if not np.all(_weights(segments, overlapping)[kept] > LEAST_WEIGHT):
        cause = "" if boundary else " Possibly due to missing boundary"
        warnings.warn(f"NOLA condition failed, STFT may not be invertible.{cause}", stacklevel=2)

    gain = segments.taper.sum() if rate is None else _segments.gain_of(segments.taper, rate)
    signals = _restored(spectra, segments, gain)
    # pyopencl miscounts a slice that ends before its start.
    start, stop, _ = kept.indices(signals.shape[-1])
    signals = signals[..., min(start, stop) : stop]
    time, frequency = int(time_axis) % given.ndim, int(freq_axis) % given.ndim
    signals = _segments.last_moved_to(signals, time - (frequency < time))
    # SciPy counts along axis 0, whichever has the samples.
    return np.arange(signals.shape[0]) / float(fs), signals


def _rate(scaling: Scaling, fs: float) -> float | None:
    if scaling not in get_args(Scaling):
        raise ValueError(f"Parameter scaling={scaling!r} not in ['spectrum', 'psd']!")
    return fs if scaling == "psd" else None


def _extended(signals: Array, boundary: Boundary | None, margin: int, length: int) -> Array:
    """With a `margin` at both ends of the last axis, and then zeros up to `length`."""
    place, own = place_of(signals), signals.shape[-1]
    if length == own:
        return signals
    dtype = _segments.computed_type(signals.dtype)
    whole = place.zeros((*signals.shape[:-1], length), dtype, signals)
    place.assign(signals, whole[..., margin : margin + own])
    if boundary == "zeros" or not margin:
        return whole
    # The end is the start of the reversed signal.
    for source, target in (
        (signals, whole[..., :margin][..., ::-1]),
        (signals[..., ::-1], whole[..., margin + own : 2 * margin + own]),
    ):
        edge = source[..., :1] if boundary == "constant" else source[..., 1 : margin + 1]
        if boundary == "odd":
            start = Pipeline(margin + 1).save("edge").crop(0, 0, 1).scale(2)
            edge = run_cached(start.subtract("edge"), source[..., : margin + 1])[..., 1:]
        place.assign(edge, target)
    return whole


def _segments_for(
    bins: int,
    window: Window,
    nperseg: int | None,
    noverlap: int | None,
    nfft: int | None,
    is_halved: bool,
) -> Segments:
    usual = 2 * (bins - 1) if is_halved else bins
    size = _segments.checked_size(usual if nperseg is None else nperseg)
    if nfft is None:
        nfft = size if is_halved and size == usual + 1 else usual
    points, hop = (
        _segments.checked_points(nfft, size),
        _segments.checked_hop(noverlap, size, size // 2),
    )
    taper = _segments.window_values(window, size)
    if len(taper) != size:
        raise ValueError(f"window must have length of {size}")
    return Segments(taper, hop, points, is_halved)


def _restored(spectra: Array, segments: Segments, gain: float) -> Array:
    """The signals along the last axis, from spectra whose last axes are times and frequencies."""
    place, (*batch, count, bins) = place_of(spectra), spectra.shape
    dtype = complex_of(floating(spectra.dtype))
    # Items are added in their order, so each has a frame of every signal.
    frames = spectra.transpose([len(batch), len(batch) + 1, *range(len(batch))])
    if frames.dtype != dtype:
        frames, given = place.empty(frames.shape, dtype, spectra), frames
        place.assign(given, frames)
    if not frames.size:
        length = max((count - 1) * segments.hop + segments.size, 0)
        return place.zeros(
            (*batch, length), real_of(dtype) if segments.is_halved else dtype, frames
        )
    steps = Pipeline((bins, *batch)).axes(0).lengths(segments.points)
    steps = steps.inverse_real() if segments.is_halved else steps.inverse()
    steps = steps.crop(0, 0, segments.size).scale(gain)

    squares, hop = np.square(segments.taper), segments.hop
    if np.bincount(np.arange(segments.size) % hop, squares, hop).min() > LEAST_WEIGHT:
        signals = run_cached(steps.weighted_overlap_add(segments.taper, hop), frames)
    else:
        # The library refuses a window that loses samples for good, where SciPy only warns.
        pieces = on_host(run_cached(steps.window(segments.taper), frames))
        sums, weights = _overlap_added(pieces, hop), _weights(segments, count)
        np.divide(sums.T, weights, out=sums.T, where=weights > LEAST_WEIGHT)
        signals = beside(sums, spectra)
    return signals.transpose([*range(1, signals.ndim), 0])


def _weights(segments: Segments, count: int) -> HostArray:
    """The squares of the window that meet each sample of so many frames."""
    squares = np.broadcast_to(np.square(segments.taper), (count, segments.size))
    return _overlap_added(squares, segments.hop)


def _overlap_added(frames: HostArray, hop: int) -> HostArray:
    count, size, *channels = frames.shape
    sums = np.zeros((max((count - 1) * hop + size, 0), *channels), frames.dtype)
    for number, frame in enumerate(frames):
        sums[number * hop : number * hop + size] += frame
    return sums
