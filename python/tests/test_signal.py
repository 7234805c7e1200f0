"""fftconvolve, spectrogram and histogram against SciPy and NumPy."""

import clspectra
import numpy as np
import pyopencl.array as cla
import pytest
import scipy.signal
from clspectra import _native
from support import assert_close, noise, outcome

slow = pytest.mark.slow


def test_the_centre_of_an_even_filter(place):
    signal, taps = np.float32([-1, 2, 3, -2, 0, 1, 2]), np.float32([2, 4, -1, 1])
    actual = clspectra.fftconvolve(place(signal), place(taps), "same")
    assert_close(actual, np.float32([0, 15, 5, -9, 7, 6, 7]))


def test_new_lengths_share_kernels(monkeypatch):
    planned, sources = _native.convolution, set()

    def recorded(*arguments):
        plan, shape = planned(*arguments)
        sources.update(plan.sources())
        return plan, shape

    monkeypatch.setattr(_native, "convolution", recorded)
    taps = noise(9, "f4")
    # The shortest change places with the filter.
    for length in range(2, 9):
        x = noise(length, "f4", 1)
        assert_close(clspectra.fftconvolve(x, taps), np.convolve(x, taps))
    # One kernel for the filter and one for the signal.
    assert len(sources) == 2


@slow
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("shapes", "dtypes", "axes"),
    [
        ([(449,), (1,)], "f4 f4", None),
        ([(4,), (9,)], "i8 f4", None),
        ([(39, 17), (3, 4)], "f4 c8", None),
        ([(5, 20), (1, 4)], "f2 f4", -1),
        ([(1, 20), (4, 5)], "f8 f8", None),
        ([(3, 6, 2), (3, 7, 1)], "f4 f4", [1]),
        ([(20_000,), (31,)], "f4 f4", None),
    ],
)
def test_convolutions(shapes, dtypes, axes, mode, upload):
    a, b = (
        noise(shape, dtype, seed)
        for seed, (shape, dtype) in enumerate(zip(shapes, dtypes.split(), strict=True))
    )
    dtype = scipy.signal.fftconvolve(a, b, mode, axes).dtype
    precise = [x.astype(np.promote_types(dtype, "f8")) for x in (a, b)]
    expected = scipy.signal.fftconvolve(*precise, mode, axes).astype(dtype)
    for pair in [(a, b), (upload(a), b), (upload(a), upload(b))]:
        assert_close(clspectra.fftconvolve(*pair, mode, axes), expected)


@pytest.mark.parametrize(
    "arguments",
    [
        (2, 3),
        ([], [1]),
        ([1, 2], [3]),
        ([1], [[1]]),
        ([1, 2], [1, 2], "half"),
        ([1, 2], [1, 2], "full", ()),
        ([1, 2], [1, 2], "full", 1),
        (np.ones((2, 3)), np.ones((3, 2)), "valid"),
        (np.ones((2, 3)), np.ones((3, 2)), "full", 0),
    ],
)
def test_convolutions_at_the_margins(arguments):
    expected = outcome(scipy.signal.fftconvolve, *arguments)
    np.testing.assert_array_equal(outcome(clspectra.fftconvolve, *arguments), expected, strict=True)


def check_spectrogram(x, place, **options):
    *actual_axes, actual = clspectra.spectrogram(place(x), **options)
    *axes, expected = scipy.signal.spectrogram(x, **options)
    np.testing.assert_allclose(np.concatenate(actual_axes), np.concatenate(axes), rtol=1e-14)
    assert isinstance(actual, type(place(x)))
    assert_close(actual, expected, 30)


def test_a_spectrogram(place):
    check_spectrogram(noise(200, "f4") + 3, place, fs=8.0, nperseg=16)


@slow
@pytest.mark.filterwarnings("ignore:Input data is complex", "ignore:nperseg")
@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        (1000, "i2", {}),
        (20, "i8", {}),
        (99, "c8", {"nperseg": 10, "detrend": "linear", "mode": "complex"}),
        (99, "f8", {"nperseg": 10, "nfft": 15, "detrend": "linear", "scaling": "spectrum"}),
        (
            99,
            "f4",
            {"window": np.hanning(8), "noverlap": -3, "mode": "magnitude", "detrend": False},
        ),
        (99, "f4", {"window": "hann", "nperseg": 8, "return_onesided": False}),
        (99, "c16", {"nperseg": 8, "mode": "angle", "scaling": "spectrum"}),
        ((3, 50), "f4", {"nperseg": 8, "noverlap": 6}),
        ((2, 50, 3), "i2", {"nperseg": 8, "axis": -2, "mode": "complex", "scaling": "spectrum"}),
    ],
)
def test_spectrograms(shape, dtype, options, place):
    check_spectrogram(noise(shape, dtype), place, **options)


@slow
@pytest.mark.filterwarnings("ignore:Input data is complex")
def test_unwrapped_phases_of_host_arrays_only(upload):
    x = noise((2, 99), "c16")
    check_spectrogram(x, np.asarray, nperseg=8, mode="phase")
    with pytest.raises(NotImplementedError, match="NumPy array"):
        clspectra.spectrogram(upload(x), nperseg=8, mode="phase")


@slow
@pytest.mark.parametrize("axis", [0, 1, 2, -1, -2, -3])
def test_the_axis_that_a_detrend_function_sees(axis, place):
    def detrend(segments):
        return segments - segments.mean(axis, keepdims=True)

    check_spectrogram(noise((20, 21, 22), "f8"), place, nperseg=8, axis=axis, detrend=detrend)


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "loud"},
        {"scaling": "log"},
        {"detrend": "cubic"},
        {"noverlap": 256},
        {"nfft": 8},
        {"nperseg": 0},
        {"window": np.ones(400)},
        {"window": np.ones(4), "nperseg": 5},
        {"axis": 1},
    ],
)
def test_refused_spectrograms(options):
    with pytest.raises(outcome(scipy.signal.spectrogram, np.ones(300), **options)):
        clspectra.spectrogram(np.ones(300), **options)


def check_histogram(x, given, *arguments):
    runs = _native.runs()
    counts, edges = clspectra.histogram(given, *arguments)
    assert isinstance(counts, type(given))
    assert _native.runs() > runs or not x.size
    expected = np.histogram(x, *arguments)
    np.testing.assert_array_equal(edges, expected[1], strict=True)
    counts = counts.get() if isinstance(counts, cla.Array) else counts
    np.testing.assert_array_equal(counts, expected[0], strict=True)


def test_histograms_of_samples_on_edges(place):
    edges = np.linspace(np.float32(-0.7), np.float32(1.3), 11)
    x = np.concatenate([edges, np.nextafter(edges, 9), np.nextafter(edges, -9)])
    check_histogram(x, place(x), 10, (-0.7, 1.3))
    check_histogram(x, place(x))
    check_histogram(x, place(x), 10, None, True)
    check_histogram(x[:0], place(x[:0]))


@slow
@pytest.mark.parametrize(
    ("x", "arguments"),
    [
        (np.int32([2, 6, 7, 2, 3, 0, 2, 2, 6, 999]), (7, (0, 12))),
        (np.arange(65536, dtype="u2"), (65536,)),
        (np.int8([-60, -1, 10, 63]), (4, (-60, 64))),
        (np.float64([0.999, 1, 1.001, 1.099, 1.1, 1.101]), (10, (0.9, 1.1))),
        (np.int64([0, 1, 2]), (2, (0, 2))),
        (np.float32([3.3, 3.3]), ()),
        (np.float32([np.nan, np.inf, 1]), (2, (0, 2))),
        (noise((30, 40), "f2"), ()),
        (noise((30, 40), "f8").T, ([-1, 0, 0.1, 3],)),
        (noise((30, 40), "u1"), ([0, 1, 50, 300], None, True)),
    ],
)
def test_histograms(x, arguments, place):
    check_histogram(x, place(x), *arguments)


@slow
def test_the_histogram_of_a_region(place):
    x = noise((30, 40), "u1")
    check_histogram(x[3:19, 5:13], place(x)[3:19, 5:13])


@slow
def test_estimated_bins():
    x = noise(1000, "f4")
    check_histogram(x, x, "auto")


def test_histograms_that_numpy_counts(upload):
    x = np.array([1, 2**60, 2**60 + 1])
    for options in (
        {"weights": [1, 2, 3]},
        {"bins": [0, 1, 1, np.inf]},
        {"bins": [0, 2**60 + 1, 2**61]},
    ):
        np.testing.assert_array_equal(
            clspectra.histogram(x, **options)[0], np.histogram(x, **options)[0]
        )
    with pytest.raises(NotImplementedError, match="weights of float32"):
        clspectra.histogram(upload(x), weights=x)


def test_a_few_samples_in_very_many_bins_stay_on_the_host():
    x, before = np.arange(9.0), clspectra._native.runs()
    counts, _ = clspectra.histogram(x, 1 << 21)
    assert clspectra._native.runs() == before
    assert np.array_equal(counts, np.histogram(x, 1 << 21)[0])


def test_refused_histograms(place):
    x = np.float32([0, 1, np.nan])
    for arguments in [(), (0, (0, 1)), (2, (1, 0)), ([1, 0],), (2.5, (0, 1))]:
        with pytest.raises(outcome(np.histogram, x, *arguments)):
            clspectra.histogram(place(x), *arguments)
