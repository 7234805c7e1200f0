"""Weights, several axes and labels, against NumPy and against exact sums."""

import math

import clspectra
import numpy as np
import pyopencl.array as cla
import pytest
from clspectra import _native
from support import noise, outcome

slow = pytest.mark.slow


def on_host(x):
    return x.get() if isinstance(x, cla.Array) else x


def check(name, place, *arrays, weights=None, **options):
    """The weights are such that NumPy's own sums are exact."""
    placed = [list(map(place, x)) if isinstance(x, list) else place(x) for x in arrays]
    runs, placed_weights = _native.runs(), None if weights is None else place(weights)
    found = getattr(clspectra, name)(*placed, weights=placed_weights, **options)
    expected = getattr(np, name)(*arrays, weights=weights, **options)
    assert _native.runs() > runs or not np.size(arrays[0])
    if name == "histogramdd":
        found, expected = [found[0], *found[1]], [expected[0], *expected[1]]
    elif name == "bincount":
        found, expected = [found], [expected]
    assert isinstance(found[0], type(place(np.zeros(1))))
    for ours, numpys in zip(found, expected, strict=True):
        np.testing.assert_array_equal(on_host(ours), numpys, strict=True)


def eighths(shape, dtype="f4"):
    return (noise(shape, "i4", seed=1) - 30).astype(dtype) / 8


def test_weights_and_two_axes(place):
    x, y = noise(1000, "f4"), noise(1000, "f4", seed=2)
    check("histogram", place, x, weights=eighths(1000), range=(-1, 2))
    check("histogram2d", place, x, y, range=[(-1, 2), (0, 1)])


@slow
def test_each_sum_is_the_nearest_float(place):
    labels = noise(20_000, "u1") % 31
    for dtype in "f4", "f8":
        weights = (noise(20_000, "f8") * 10.0 ** (labels - 15.0)).astype(dtype)
        exact = [math.fsum(weights[labels == label]) for label in range(31)]
        assert on_host(clspectra.bincount(place(labels), place(weights))).tolist() == exact


@slow
def test_denormals_and_weights_that_are_not_finite(place):
    x = np.arange(12.0)
    check("histogram2d", place, x * 5e-324, x, bins=3, weights=x * 5e-324)
    check("bincount", place, np.int32([0, 3, 3, 1]), weights=np.array([np.nan, np.inf, 1, -0.0]))


@slow
def test_weights_follow_their_samples_in_any_order_of_memory(place, upload):
    x, weights = noise((30, 40), "f8"), eighths((30, 40), "f8")
    check("histogram", place, np.asfortranarray(x), weights=weights, density=True)
    check("histogram", place, x, weights=np.asfortranarray(weights))
    mixed, _ = clspectra.histogram(upload(x), weights=weights)
    assert np.array_equal(mixed.get(), np.histogram(x, weights=weights)[0])


@slow
def test_points(place):
    x, y, rows = noise(500, "f4"), noise(500, "i2"), noise((500, 3), "f8")
    check("histogram2d", place, x, y, bins=[4, [0, 1, 50, 99]], weights=noise(500, "u1"))
    check("histogram2d", place, y, y, bins=[0, 10, 70], density=True)
    check("histogram2d", place, np.full(9, 3.3, "f4"), x[:9], bins=3)
    check("histogram2d", place, np.full(9, 7), np.arange(9), bins=3)
    check("histogram2d", place, x[:0], x[:0])
    check("histogram2d", place, x, x, bins=np.array(3))
    check("histogramdd", place, rows, bins=(2, 3, 4), range=[None, (0, 1), None])
    check("histogramdd", place, [x, x, -x, x * x], bins=3, weights=eighths(500))
    check("histogramdd", place, x)


@slow
def test_labels(place):
    check("bincount", place, noise(500, "i8"), weights=eighths(500))
    check("bincount", place, noise(500, "u1"), minlength=300)
    check("bincount", place, np.int16([5, 5]))
    check("bincount", place, np.array([True, False, True]))
    check("bincount", place, np.int32([]), minlength=2)


def test_what_is_left_to_numpy(upload):
    rows = noise((50, 5), "f4")
    assert np.array_equal(clspectra.histogramdd(rows, 2)[0], np.histogramdd(rows, 2)[0])
    assert clspectra.bincount([1 << 21], [0.5])[-1] == 0.5
    assert clspectra.bincount([]).shape == (0,)
    with pytest.raises(NotImplementedError, match="up to 4 axes"):
        clspectra.histogramdd(upload(rows), 2)


@slow
def test_refusals_are_numpys(place):
    x, labels = np.float32([0, 1, np.nan]), np.int32([1, 0, 2])
    for name, arrays, options in [
        ("histogram", [x[:2]], {"weights": x}),
        ("histogram", [x], {"weights": x}),
        ("histogram2d", [x, x], {}),
        ("histogram2d", [labels, labels[:2]], {}),
        ("histogram2d", [labels, labels], {"bins": [2, 1, 0]}),
        ("histogram2d", [labels, labels], {"weights": x[:2]}),
        ("histogramdd", [labels[:, None]], {"bins": [2, 2]}),
        ("bincount", [-labels], {}),
        ("bincount", [x], {}),
        ("bincount", [labels], {"minlength": -1}),
        ("bincount", [labels], {"weights": x[:2]}),
    ]:
        with pytest.raises(outcome(getattr(np, name), *arrays, **options)):
            getattr(clspectra, name)(*map(place, arrays), **options)
