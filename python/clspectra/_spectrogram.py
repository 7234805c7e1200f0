"""`scipy.signal.spectrogram` on the device."""

from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _segments
from ._arrays import Array, DeviceArray, HostArray, is_on_device
from ._pipeline import Pipeline
from ._segments import Detrend, Segments, Window

Mode: TypeAlias = Literal["psd", "complex", "magnitude", "angle", "phase"]


def spectrogram(
    x: ArrayLike | DeviceArray,
    fs: float = 1.0,
    window: Window = ("tukey", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Literal["density", "spectrum"] = "density",
    axis: int = -1,
    mode: Mode = "psd",
) -> tuple[HostArray, HostArray, Array]:
    """The frequencies, the times and the spectra of segments, as `scipy.signal.spectrogram`.

    The spectra of a pyopencl array are a pyopencl array.
    """
    signal = _segments.signal_of(x)
    _check_options(signal, detrend, scaling, mode)
    length = signal.shape[axis]
    taper = _segments.taper_of(window, nperseg, length)
    if not signal.size:
        return np.empty(signal.shape), np.empty(signal.shape), _segments.empty_like(signal)
    points = _segments.checked_points(nfft, len(taper))
    hop = _segments.checked_hop(noverlap, len(taper), len(taper) // 8)
    segments = Segments(taper, hop, points, _segments.can_halve(signal, return_onesided))

    spectra = segments.run(
        _segments.moved_last(signal, [axis]),
        signal.ndim - 1,
        _segments.seeing_axis(detrend, axis),
        lambda steps: _finished(steps, taper, fs if scaling == "density" else None, mode),
    )
    if mode == "phase":
        spectra = np.unwrap(spectra).astype(spectra.dtype, copy=False)
    # The frequencies take the place of the samples, and the times come last.
    spectra = _segments.last_moved_to(spectra, axis % signal.ndim)
    return segments.frequencies(fs), segments.times(length, fs), spectra


def _check_options(signal: Array, detrend: Detrend, scaling: str, mode: Mode) -> None:
    if mode not in get_args(Mode):
        raise ValueError(f"unknown value for mode {mode}, must be one of {get_args(Mode)}")
    if scaling not in ("density", "spectrum"):
        raise ValueError(f"Unknown scaling: {scaling!r}")
    _segments.check_detrend(detrend)
    if is_on_device(signal) and mode == "phase":
        raise NotImplementedError("unwrapped phases need a NumPy array")


def _finished(spectra: Pipeline, taper: HostArray, rate: float | None, mode: Mode) -> Pipeline:
    """A density if there is a `rate`."""
    if mode == "psd":
        return spectra.power_spectrum() if rate is None else spectra.power_density(rate)
    if mode in ("angle", "phase"):
        return spectra.phase()
    scaled = spectra.scale(np.reciprocal(_segments.gain_of(taper, rate)))
    return scaled if mode == "complex" else scaled.magnitude()
