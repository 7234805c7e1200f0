"""NumPy's `out` on the transforms."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
import scipy.fft
from clspectra import fft
from clspectra._functions import FUNCTIONS
from clspectra._places import Host
from clspectra._queues import Queue
from support import assert_close, noise


def on_host(x):
    return x.get() if isinstance(x, cla.Array) else x


def case(name):
    return pytest.param(name, marks=[] if name in ("fft", "irfft") else [pytest.mark.slow])


@pytest.mark.parametrize("name", [*map(case, FUNCTIONS)])
def test_an_array_like_the_result_is_written_directly(name, place, monkeypatch):
    x = noise((2, 16), "c8" if name.startswith(("fft", "ifft", "irfft", "hfft")) else "f4")
    expected = getattr(scipy.fft, name)(x)
    out = place(np.zeros_like(expected))
    for kind in (Host, Queue):
        monkeypatch.setattr(kind, "assign", None)
    assert getattr(fft, name)(place(x), out=out) is out
    assert_close(out, expected)


def test_strides_are_followed_and_gaps_kept(place):
    x, expected = noise((2, 16)), noise((40, 5), seed=1)
    whole = place(expected.copy())
    fft.fft(place(x), out=whole[35:3:-2, 1:4:2].T)
    expected[35:3:-2, 1:4:2] = on_host(fft.fft(place(x))).T
    assert np.array_equal(on_host(whole), expected)


@pytest.mark.parametrize(
    ("name", "given", "dtype"),
    [
        ("fft", "c8", "c16"),
        ("fft", "c16", "c8"),
        *(("irfft", "c8", dtype) for dtype in ("f2", "f8", "c8")),
    ],
)
def test_results_are_cast_and_broadcast(name, given, dtype, place):
    x = place(noise((1, 16), given))
    result = on_host(getattr(fft, name)(x))
    out = place(np.full((3, result.shape[1]), 7, dtype))
    getattr(fft, name)(x, out=out)
    assert np.array_equal(on_host(out), np.tile(result.astype(dtype), (3, 1)))


@pytest.mark.parametrize("start", [0, 5, 16])
def test_the_input_can_be_overlapped(start, place):
    x = noise(40)
    data = place(x.copy())
    fft.fft(data[:16], out=data[start : start + 16])
    assert_close(on_host(data)[start : start + 16], scipy.fft.fft(x[:16]))
    assert np.array_equal(on_host(data)[start + 16 :], x[start + 16 :])


def test_no_axes_and_no_items(place):
    x = noise(16)
    data, empty = place(x.copy()), place(np.zeros((0, 16), "c8"))
    fft.fftn(data, axes=(), out=data[::-1])
    assert np.array_equal(on_host(data), x[::-1])
    assert fft.fft(empty, out=empty) is empty


@pytest.mark.parametrize(
    ("shape", "dtype", "error"),
    [
        *((shape, "c8", ValueError) for shape in [(2, 15), (1, 16), (3, 16), (32,), (1, 2, 16)]),
        *(((2, 16), dtype, TypeError) for dtype in ("f8", "i8")),
    ],
)
def test_what_numpy_refuses_is_refused(shape, dtype, error, place):
    x, out = noise((2, 16)), place(np.zeros(shape, dtype))
    with pytest.raises(error):
        np.fft.fft(x, out=np.zeros(shape, dtype))
    with pytest.raises(error, match="wrong shape|cannot cast"):
        fft.fft(place(x), out=out)
    assert not on_host(out).any()


def test_out_must_be_writable_and_beside_the_input(upload):
    x = noise((2, 16))
    for given, out in [(x, upload(x)), (upload(x), x), (x, x.tolist())]:
        with pytest.raises(TypeError, match="both"):
            fft.fft(given, out=out)
    for out in (np.broadcast_to(x, x.shape), np.broadcast_to(x[0], x.shape)):
        with pytest.raises(ValueError, match="writable|read-only"):
            fft.fft(x, out=out)
    data = upload(x)
    other = cl.Context(data.context.devices)
    for dtype in ("c8", "c16"):
        with pytest.raises(ValueError, match="context"):
            fft.fft(data, out=cla.empty(cl.CommandQueue(other), x.shape, dtype))
