"""stft, istft, welch and csd against SciPy."""

import os
import random
import warnings

import clspectra
import numpy as np
import pytest
import scipy.signal
from support import assert_close, noise, outcome, run_python

slow = pytest.mark.slow
SEEDS = range(int(os.environ.get("CLSPECTRA_TEST_SEEDS", "12")))


def warned(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = function(*arguments, **options)
    if function.__module__.startswith("clspectra"):
        assert [str(warning) for warning in caught if warning.filename != __file__] == []
    return results, [warning.category for warning in caught]


def check(name, place, *arrays, **options):
    ours, theirs = getattr(clspectra, name), getattr(scipy.signal, name)
    (*actual_axes, actual), actual_warnings = warned(ours, *map(place, arrays), **options)
    (*axes, expected), expected_warnings = warned(theirs, *arrays, **options)
    assert actual_warnings == expected_warnings
    for actual_axis, axis in zip(actual_axes, axes, strict=True):
        np.testing.assert_allclose(actual_axis, axis, rtol=1e-14, atol=1e-14, strict=True)
    assert isinstance(actual, type(place(arrays[0])))
    # SciPy detrends half precision without widening it, and wraps integers in an odd extension.
    precise = [x.astype(np.promote_types(x.dtype, "f8")) for x in arrays]
    exact = warned(theirs, *precise, **options)[0][-1]
    assert_close(actual, exact.astype(expected.dtype), 30)


@pytest.mark.parametrize("boundary", ["zeros", "even", "constant", None])
def test_a_short_time_transform(boundary, place):
    check("stft", place, noise(101, "f4"), fs=8, nperseg=16, boundary=boundary)


def test_its_inverse(place):
    check("istft", place, noise((9, 12)), fs=8, scaling="psd")


def test_densities(place):
    x, y = noise(200, "f4") + 3, noise(190, "f4", 1)
    check("welch", place, x, fs=8, nperseg=16)
    check("csd", place, x, y, fs=8, nperseg=16, detrend=False)


def quietly(detrend):
    """pyopencl compiles its arithmetic, and warns if the driver logs anything, as NVIDIA's does."""

    def quiet(x):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Non-empty compiler output")
            return detrend(x)

    return quiet


def drawn(seed, length):
    """A shape with `length` somewhere, that axis, a type, and the options that all four have."""
    choose = random.Random(seed).choice
    shape = choose([[], [], [3], [2, 3]])
    axis = choose(range(len(shape) + 1))
    shape.insert(axis, length)
    size = choose([8, 8, 9])
    options = {
        "fs": choose([1.0, 48]),
        "window": choose(["hann", "boxcar", ("kaiser", 4), np.hamming(size)]),
        "nperseg": size,
        "noverlap": choose([None, None, 0, 6, -2]),
        "nfft": choose([None, None, 12]),
    }
    dtype = choose(["f4", "f4", "f8", "c8", "c16", "i2", "u1", "i8", "f2"])
    return choose, tuple(shape), choose([axis, axis - len(shape)]), dtype, options


@slow
@pytest.mark.parametrize("seed", SEEDS)
def test_short_time_transforms(seed, place):
    choose, shape, axis, dtype, options = drawn(seed, 20 + seed % 23)
    options |= {
        "detrend": choose([False, False, "constant", "linear", quietly(lambda it: it * it)]),
        "return_onesided": choose([True, True, False]),
        "boundary": choose(["zeros", "even", "odd", "constant", None]),
        "padded": choose([True, False]),
        "scaling": choose(["spectrum", "psd"]),
    }
    check("stft", place, noise(shape, dtype, seed), axis=axis, **options)


@slow
@pytest.mark.parametrize("seed", SEEDS)
def test_inverses(seed, place):
    choose, shape, frequency, dtype, options = drawn(seed, 1)
    shape, frequency = list(shape), frequency % len(shape)
    is_halved, points = choose([True, True, False]), options["nfft"] or options["nperseg"]
    shape[frequency] = points // 2 + 1 if is_halved else points
    time = choose(range(len(shape) + 1))
    shape.insert(time, 2 + seed % 9)
    options |= {
        "freq_axis": frequency + (time <= frequency) - choose([0, len(shape)]),
        "time_axis": time - choose([0, len(shape)]),
        "input_onesided": is_halved,
        "boundary": choose([True, False]),
        "scaling": choose(["spectrum", "psd"]),
    }
    check("istft", place, noise(shape, choose([dtype, "c8"]), seed), **options)


@slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["welch", "csd"])
def test_averages(name, seed, place):
    choose, shape, axis, dtype, options = drawn(seed, 9 + 7 * (seed % 11))
    options |= {
        "detrend": choose(
            [False, "constant", "constant", "linear", quietly(lambda it: it - it[..., :1])]
        ),
        "return_onesided": choose([True, True, False]),
        "scaling": choose(["density", "spectrum"]),
        "average": choose(["mean", "mean", "median"]),
    }
    signals = [noise(shape, dtype, seed)]
    if name == "csd":
        other = list(shape)
        other[axis] -= choose([0, 0, 5])
        signals.append(noise(other, choose([dtype, "f4"]), seed + 1))
    check(name, place, *signals, axis=axis, **options)


@slow
def test_broadcast_signals(place, upload):
    x, y = noise((2, 1, 40), "f4"), noise((3, 40), "f4", 1)
    check("csd", place, x, y, nperseg=8)
    expected = scipy.signal.csd(x, y, nperseg=8)[1]
    assert_close(clspectra.csd(x, upload(y), nperseg=8)[1].get(), expected, 30)
    same = place(y)
    assert_close(clspectra.csd(same, same, nperseg=8)[1], scipy.signal.csd(y, y, nperseg=8)[1], 30)


@slow
@pytest.mark.parametrize("length", [1, 2, 8])
def test_signals_shorter_than_a_segment(length, place):
    x = noise(length, "f4")
    check("stft", place, x, boundary="odd")
    check("welch", place, x, detrend=False)


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 5, 2)])
def test_empty_signals(shape, place):
    x, y = np.empty(shape, "f4"), np.empty(shape, "f4")
    for name, signals in ("stft", [x]), ("welch", [x]), ("csd", [x, y]):
        actual = getattr(clspectra, name)(*map(place, signals))
        expected = getattr(scipy.signal, name)(*signals)
        assert [(it.shape, it.dtype) for it in actual] == [(it.shape, it.dtype) for it in expected]


@pytest.mark.parametrize("shape", [(0, 5, 3), (9, 0)])
def test_empty_transforms(shape, place):
    check("istft", place, np.empty(shape, "c8"))


@slow
def test_a_new_length_compiles_nothing(environment, tmp_path):
    code = """
        import os, pathlib, clspectra, numpy as np, pyopencl as cl, pyopencl.array as cla
        from clspectra._copies import cached_copier
        queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        def compiled(length):
            for x in np.ones(length, "f4"), np.ones((3, length), "f4"):
                for given in x, cla.to_device(queue, x):
                    clspectra.istft(clspectra.stft(given, nperseg=8, boundary="odd")[2])
                    clspectra.welch(given, nperseg=8)
                    clspectra.csd(given, given + 1, nperseg=8)
            queue.finish()
            kernels = set(pathlib.Path(os.environ["CLSPECTRA_CACHE"]).rglob("*"))
            return kernels, cached_copier.cache_info().misses
        first = compiled(50)
        assert len(first[0]) > 4 and first == compiled(77) == compiled(1001)
    """
    run_python(code, environment | {"CLSPECTRA_CACHE": str(tmp_path)})


SHARED_MISTAKES = [
    {"scaling": "log"},
    {"nperseg": 0},
    {"nperseg": 8, "nfft": 4},
    {"nperseg": 8, "noverlap": 8},
    {"window": "bay"},
    {"window": np.ones((2, 2))},
    {"window": np.ones(4), "nperseg": 5},
]
SIGNAL_MISTAKES = [{"detrend": "cubic"}, {"axis": 2}, {"window": np.ones(999), "nperseg": None}]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, it) for name in ("stft", "istft", "welch", "csd") for it in SHARED_MISTAKES),
        *((name, it) for name in ("stft", "welch", "csd") for it in SIGNAL_MISTAKES),
        ("stft", {"boundary": "wrap"}),
        ("istft", {"time_axis": -2}),
        ("istft", {"nperseg": 12}),
        ("welch", {"average": "mode"}),
        ("welch", {"fs": 0}),
        ("csd", {"axis": 0}),
    ],
)
def test_refusals(name, options):
    arrays = [np.ones((5, 600)), np.ones((5, 700))][: 1 + (name == "csd")]
    with pytest.raises(outcome(getattr(scipy.signal, name), *arrays, **options)):
        getattr(clspectra, name)(*arrays, **options)
