"""Convolution across channels against SciPy."""

import clspectra
import numpy as np
import pytest
import scipy.signal
from support import assert_close, noise


def summed(function, x, filters, mode):
    """Of a batch of signals, in double precision."""
    dtype = np.promote_types(x.dtype, filters.dtype)
    x, filters = (array.astype(np.promote_types(dtype, "f8")) for array in (x, filters))

    def output(signal, row):
        return sum(function(*pair, mode, "direct") for pair in zip(signal, row, strict=True))

    return np.array([[output(signal, row) for row in filters] for signal in x]).astype(dtype)


def test_a_matrix_of_filters(place):
    x, filters = noise((2, 3, 20), "f4"), noise((2, 3, 5), "f4", 1)
    plan = clspectra.Convolution(place(filters), place(x), "same")
    expected = summed(scipy.signal.convolve, x, filters, "same")
    assert_close(plan(place(x)), expected)
    out = place(np.zeros((2, 20), "f4"))
    assert plan(place(x[1]), out) is out
    assert_close(out, expected[1])
    assert plan(place(x[:0])).shape == (0, 2, 20)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("signal", "matrix", "dtypes", "correlate"),
    [
        ((1, 3, 6, 5, 7), (3, 3, 2, 3, 4), "f8 f4", False),
        ((2, 1, 9, 12), (4, 1, 3, 2), "f4 c8", True),
        ((1, 2, 5000), (1, 2, 17), "c8 c8", False),
    ],
)
def test_modes_and_types(signal, matrix, dtypes, correlate, mode):
    x, filters = map(noise, (signal, matrix), dtypes.split(), (0, 1))
    plan = clspectra.Convolution(filters, x, mode, correlate=correlate, tight=correlate)
    function = scipy.signal.correlate if correlate else scipy.signal.convolve
    assert_close(plan(x), summed(function, x, filters, mode))


@pytest.mark.slow
def test_a_circular_convolution():
    x, filters = noise((3, 4, 6), "f4"), noise((2, 3, 4, 6), "f4", 1)
    spectra = np.fft.rfft2(filters.astype("f8")) * np.fft.rfft2(x.astype("f8"))
    expected = np.fft.irfft2(spectra.sum(axis=1)).astype("f4")
    assert_close(clspectra.Convolution(filters, x, "circular")(x), expected)


def test_mistakes_are_named(upload):
    x, filters = noise((3, 20), "f4"), noise((2, 3, 5), "f4")
    for arguments, words in [
        ((filters[0], x), r"\(outputs, inputs, \*taps\)"),
        ((filters, x[:2]), "takes 3 channels on axis -2"),
        ((filters, x[0]), "takes 3 channels on axis -2"),
        ((filters[:0], x), "needs an output and an input"),
        ((filters, x, "half"), "mode must be"),
    ]:
        with pytest.raises(ValueError, match=words):
            clspectra.Convolution(*arguments)
    plan = clspectra.Convolution(filters, x, "same")
    for other, words in [(x[:, 1:], "ends in"), (x * 1j, "complex"), (upload(x), "queue")]:
        with pytest.raises(ValueError, match=words):
            plan(other)
