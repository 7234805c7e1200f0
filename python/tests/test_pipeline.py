import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from clspectra import Pipeline, Plan, fft
from support import assert_close, noise

slow = pytest.mark.slow


def test_a_filter_with_named_values(place, upload):
    x, mask, other = noise((2, 3, 16)), noise(16, seed=1), noise(16, seed=2)
    steps = Pipeline(16).forward().multiply(mask).named("mask").inverse().scale(2).named("gain")

    def filtered(mask):
        return scipy.fft.ifft(scipy.fft.fft(x) * mask)

    assert_close(steps(place(x), mask=upload(other), gain=3), 3 * filtered(other))
    assert_close(steps(place(x), mask=other), 2 * filtered(other))
    assert_close(pickle.loads(pickle.dumps(steps))(place(x)), 2 * filtered(mask))
    data = place(x.copy())
    assert_close(steps(data, out=data), 2 * filtered(mask))
    with pytest.raises(ValueError, match="nothing in the pipeline is called"):
        steps(data, gian=1)


def test_a_pyopencl_operand_is_read_where_it_lies(place, upload):
    x, mask = noise((2, 16)), noise(16, seed=1)
    operand = upload(mask)
    steps = Pipeline(16).multiply(operand)
    assert_close(steps(place(x)), x * mask)
    # The exception stays alive, as the last one does in a notebook.
    with pytest.raises(ValueError, match="overlaps") as kept:
        steps(operand, out=operand)
    Plan(fft.fft, operand)(operand, out=operand)
    del kept
    assert_close(steps(place(x)), x * scipy.fft.fft(mask))


def test_operands_of_the_right_size_and_the_wrong_shape():
    x, row = noise((2, 8, 16)), noise(16)
    for call in (
        lambda: Pipeline(16).multiply(row[:, None])(x),
        lambda: Pipeline(16).divide(x.transpose(1, 0, 2))(x),
        lambda: Pipeline((8, 16)).load(x[0].T)(x),
        lambda: Pipeline(16, hop=1).multiply(row[:, None])(row),
        lambda: Pipeline(16).multiply(row).named("row")(x, row=row[:, None]),
        lambda: Pipeline((8, 16)).forward_real().multiply(np.ones((9, 8)))(x.real),
    ):
        with pytest.raises(ValueError, match="do not broadcast"):
            call()


@slow
def test_welch(place):
    x = noise(1000, "i2")
    steps = Pipeline(64, hop=32).window("hann").forward_real().power_density(8).mean_every()
    expected = scipy.signal.welch(x.astype("f8"), 8, nperseg=64, detrend=False)[1]
    assert_close(steps(place(x)), expected[None].astype("f4"))
    assert steps(place(x[:63])).shape == (0, 33)


def items():
    return Pipeline((4, 6))


X, W = noise((3, 4, 6)), noise((4, 6), seed=1)
PADDED, SQUARE = noise((5, 6)), noise((6, 6), "f4")
F = scipy.fft.fft2(X)
STEPS = {
    "shift": (items().forward().shift().magnitude(), abs(scipy.fft.fftshift(F, (1, 2)))),
    "lengths": (items().axes(-1).lengths(8).inverse().conjugate(), scipy.fft.ifft(X, 8).conj()),
    "real": (items().real_part().forward_real().inverse_real().complex(), X.real + 0j),
    "norm": (Pipeline((4, 6), norm="forward").forward().phase(), np.angle(F)),
    "decibels": (items().offset(9).decibels(-99), 20 * np.log10(abs(X + 9 + 9j))),
    "max": (
        items().power().max_every(2).power_decibels(3),
        np.maximum(20 * np.log10(np.stack([abs(X[:2]).max(0), abs(X[2])])), 3),
    ),
    "spectrum": (items().forward().power_spectrum(), abs(F / 24) ** 2),
    "operands": (items().multiply_conjugate(W).divide(X).divide_conjugate(X), W.conj() / X.conj()),
    "saved": (items().save("x").load(W).multiply("x"), X * W),
    "loop": (items().scale(5).begin_repeat().multiply(W).repeat(3), 5 * X * W**3),
    "custom": (items().custom("x *= a * w[index[1]];", a=2, w=W.real[0]), 2 * X * W.real[0]),
    "padded operand": (
        items().axes(0).lengths(5).forward().multiply(PADDED),
        scipy.fft.fft(X, 5, 1) * PADDED,
    ),
    "halved operands": (
        items().real_part().forward_real().multiply(W[None, :, :4]).inverse_real().multiply(X.real),
        scipy.fft.irfft2(scipy.fft.rfft2(X.real) * W[:, :4]) * X.real,
    ),
    "restored operand": (
        items().axes(0).inverse_real().multiply(SQUARE),
        scipy.fft.irfft(X, axis=1) * SQUARE,
    ),
    "sum": (items().sum(), X.sum((1, 2))),
}


@slow
@pytest.mark.parametrize("name", STEPS)
def test_steps(name, place):
    steps, expected = STEPS[name]
    assert_close(steps(place(X)), expected)


@slow
def test_peaks():
    expected = abs(X).reshape(3, -1).argmax(1).astype("u8")
    np.testing.assert_array_equal(items().magnitude().peak()(X), expected, strict=True)


@slow
def test_types_and_strides(place):
    x = noise((4, 12), "i8")
    assert_close(Pipeline(12).scale(2)(place(x)), 2.0 * x)
    assert_close(Pipeline(12, precision="f4").scale(2)(place(x)), (2 * x).astype("f4"))
    assert_close(Pipeline(6).scale(2)(place(x.astype("u1"))[:, ::2]), (2 * x[:, ::2]).astype("f4"))


def test_refusals():
    with pytest.raises(ValueError, match="does not end with"):
        items().forward()(X[..., :5])
    with pytest.raises(ValueError, match="needs real data"):
        items().forward_real()(X)
    with pytest.raises(ValueError, match="no window is called"):
        items().window("bay")(X)
    with pytest.raises(ValueError, match="a window is a name"):
        items().window(("tukey", 0.25))
    with pytest.raises(TypeError, match="a real number"):
        items().scale(np.complex64(1j))
    with pytest.raises(TypeError, match="a name must be"):
        items().save(3)
    with pytest.raises(ValueError, match="another name"):
        items().scale(2).named("out")
    with pytest.raises(TypeError, match="integer"):
        items().repeat((1, 2))
    with pytest.raises(ValueError, match="must be positive"):
        Pipeline((4, -1))
    with pytest.raises(ValueError, match="precision"):
        Pipeline(4, precision="i4")
    with pytest.raises(RuntimeError, match="missing"):
        items().custom("x = missing;")(X)


def test_a_sine_axis_beside_a_fourier_axis():
    x = noise((2, 5, 8), "f4")
    steps = Pipeline((5, 8)).axes(0).forward_dst(1).axes(1).forward_real()
    assert_close(steps(x), scipy.fft.rfft(scipy.fft.dst(x, 1, axis=1)))
