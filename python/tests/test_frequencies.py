"""Shifts, frequencies and fast lengths against NumPy's and SciPy's."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
import scipy.fft
from clspectra import fft

SHIFTS = ["fftshift", "ifftshift"]


def any_bits(shape, dtype):
    """NaNs of every kind among them."""
    count = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(np.random.default_rng(0).bytes(count), dtype).reshape(shape).copy()


def assert_same(actual, expected):
    actual = actual.get() if isinstance(actual, cla.Array) else actual
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", SHIFTS)
@pytest.mark.parametrize("axes", [None, 0, -1, (3, 0), [1], (), (0, 0), np.int64(2)])
def test_shifts_along_any_axes(name, axes, place):
    x = any_bits((5, 1, 4, 7), "f4")
    given = place(x)
    result = getattr(fft, name)(given, axes)
    assert type(result) is type(given)
    assert_same(result, getattr(np.fft, name)(x, axes))
    assert_same(given, x)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", ">i4", "u8", "f8", "c8", "c16", "u1,u2"])
def test_a_shift_keeps_every_bit(dtype, upload):
    x = any_bits((3, 5, 4), dtype)
    assert_same(fft.fftshift(upload(x)), np.fft.fftshift(x))


def test_shifts_of_views(upload):
    x = any_bits((6, 7, 9), "f4")
    for view in (lambda a: a.T, lambda a: a[1:, ::-2, 2::3], lambda a: a[::-1, 3], lambda a: a[:0]):
        assert_same(fft.ifftshift(view(upload(x))), np.fft.ifftshift(view(x)))
    data = upload(x)
    repeated = cla.Array(data.queue, (3, 5), "f4", data=data.data, strides=(0, 4), offset=1)
    expected = np.tile(np.frombuffer(x.tobytes()[1:21], "f4"), (3, 1))
    assert_same(fft.fftshift(repeated), np.fft.fftshift(expected))


def test_a_shift_of_more_elements_than_work_items(upload):
    x = any_bits((3, 2401, 2403), "i1")
    assert_same(fft.fftshift(upload(x)), np.fft.fftshift(x))


def test_a_shift_returns_before_its_input_is_ready(context, upload):
    x, gate = np.arange(5, dtype="f4"), cl.UserEvent(context)
    real, data, writer = upload(x), upload(0 * x), cl.CommandQueue(context)
    try:
        data.add_event(cl.enqueue_copy(writer, data.data, real.data, wait_for=[gate]))
        result = fft.fftshift(data)
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert result.get().tolist() == [3, 4, 0, 1, 2]


def test_threads_share_the_kernel(upload):
    arrays = [np.arange(n, dtype="f4") for n in range(2, 200)]
    with ThreadPoolExecutor(4) as pool:
        for x, result in zip(arrays, pool.map(fft.fftshift, map(upload, arrays)), strict=True):
            assert_same(result, np.fft.fftshift(x))


def test_shifts_that_are_refused(upload):
    data = upload(np.zeros(4, "f4"))
    with pytest.raises(IndexError, match="axis -2"):
        fft.fftshift(data, -2)
    with pytest.raises(ValueError, match="bytes 0 to 20"):
        fft.fftshift(cla.Array(data.queue, 5, "f4", data=data.data))
    with pytest.raises(ValueError, match="no queue"):
        fft.fftshift(data.with_queue(None))


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies(name, queue):
    ours, numpys = getattr(fft, name), getattr(np.fft, name)
    for n in (1, 8, 9):
        assert_same(ours(n), numpys(n))
        assert_same(ours(n, 0.1, xp=np, device="cpu"), numpys(n, 0.1))
        on_device = ours(n, d=0.1, device=queue)
        assert on_device.queue is queue
        assert_same(on_device, numpys(n, 0.1))
    with pytest.raises(ValueError, match="integer"):
        ours(2.5, device=queue)
    with pytest.raises(ValueError, match="leave out `xp`"):
        ours(8, device=queue, xp=np)


def test_fast_lengths():
    for target in (0, 1, 13, 1009, 4099, 93059):
        assert fft.next_fast_len(target) == scipy.fft.next_fast_len(target)
        assert fft.next_fast_len(target, real=True) == scipy.fft.next_fast_len(target, real=True)
    with pytest.raises(ValueError, match="positive"):
        fft.next_fast_len(-1)
