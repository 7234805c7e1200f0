"""The transforms of `scipy.fft` on an OpenCL device. The module is also a backend for SciPy:

with scipy.fft.set_backend(clspectra.fft):
    spectra = scipy.fft.rfft(signals)
"""

from . import _backend, _cosines, _functions
from ._frequencies import fftfreq, fftshift, ifftshift, next_fast_len, rfftfreq

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

fft = _functions.of_axis("fft", "The discrete Fourier transform")
ifft = _functions.of_axis("ifft", "The inverse of `fft`")
rfft = _functions.of_axis("rfft", "The half spectrum of real samples")
irfft = _functions.of_axis("irfft", "The inverse of `rfft`")
hfft = _functions.of_axis("hfft", "The real spectrum of half a Hermitian signal")
ihfft = _functions.of_axis("ihfft", "The inverse of `hfft`")

fft2 = _functions.of_axes("fft", "2")
ifft2 = _functions.of_axes("ifft", "2")
rfft2 = _functions.of_axes("rfft", "2")
irfft2 = _functions.of_axes("irfft", "2")
hfft2 = _functions.of_axes("hfft", "2")
ihfft2 = _functions.of_axes("ihfft", "2")

fftn = _functions.of_axes("fft", "n")
ifftn = _functions.of_axes("ifft", "n")
rfftn = _functions.of_axes("rfft", "n")
irfftn = _functions.of_axes("irfft", "n")
hfftn = _functions.of_axes("hfft", "n")
ihfftn = _functions.of_axes("ihfft", "n")

dct = _cosines.of_axis("dct", "The discrete cosine transform")
idct = _cosines.of_axis("idct", "The inverse of `dct`")
dst = _cosines.of_axis("dst", "The discrete sine transform")
idst = _cosines.of_axis("idst", "The inverse of `dst`")

dctn = _cosines.of_axes("dct")
idctn = _cosines.of_axes("idct")
dstn = _cosines.of_axes("dst")
idstn = _cosines.of_axes("idst")

__ua_domain__ = "numpy.scipy.fft"
__ua_function__ = _backend.dispatch
