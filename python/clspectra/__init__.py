"""Batched FFTs, fused FFT pipelines and histograms on any OpenCL device.

Every function takes NumPy arrays, which it streams through the device, and pyopencl arrays, which
it works on where they lie. `clspectra.fft` has the transforms, and is a backend for `scipy.fft`.
"""

from . import _drivers, _native, fft
from ._builder import CustomStep
from ._channels import Convolution
from ._convolution import fftconvolve
from ._device import Device, devices, set_device
from ._histogram import bincount, histogram, histogram2d, histogramdd
from ._native import NoDriverError
from ._pipeline import Pipeline
from ._plan import Plan, clear_cache
from ._spectrogram import spectrogram
from ._stft import istft, stft
from ._stream import FrameStream
from ._welch import csd, welch

__all__ = [
    "Convolution",
    "CustomStep",
    "Device",
    "FrameStream",
    "NoDriverError",
    "Pipeline",
    "Plan",
    "bincount",
    "clear_cache",
    "csd",
    "devices",
    "fft",
    "fftconvolve",
    "histogram",
    "histogram2d",
    "histogramdd",
    "istft",
    "set_device",
    "spectrogram",
    "stft",
    "welch",
]
__version__: str = _native.VERSION

_drivers.watch_pyopencl()
