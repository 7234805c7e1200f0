import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from clspectra import CustomStep, Pipeline, Plan, fft
from support import assert_close, noise, on_host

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
        lambda: Pipeline(16).add(x[0])(x),
        lambda: Pipeline(16).multiply(row).named("row")(x, row=row[:, None]),
        lambda: Pipeline((8, 16)).forward_real().multiply(np.ones((9, 8)))(x.real),
    ):
        with pytest.raises(ValueError, match=r"step \d \(`(multiply|divide|load|add)`\)"):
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
    "a number for each item": (
        items().sum().divide(X[:, 0, 0]).add(X[:, 0, :1]),
        X.sum((1, 2)) / X[:, 0, 0] + X[:, 0, 0],
    ),
    "a saved sum": (
        items().save("x").sum().save("sum").load("x").divide("sum").save("y").load("sum"),
        X.sum((1, 2)),
    ),
    "a sum that grows again": (items().save("x").sum().add("x"), X + X.sum((1, 2), keepdims=True)),
    "broadcast": (
        items().add(W[0]).subtract(W[:, :1]).add_scaled(X[:, :1], 3).multiply(X[:, :1, :1]),
        (X + W[0] - W[:, :1] + 3 * X[:, :1]) * X[:, :1, :1],
    ),
    "broadcast data": (items().mean_along(-2).multiply(W), X.mean(1, keepdims=True) * W),
    "clamp": (items().real_part().clamp(-1, np.inf), np.maximum(X.real, -1)),
    "threshold": (items().threshold(1).unit_phase(), X / abs(X) * (abs(X) >= 1)),
    "look_up": (
        items().magnitude().look_up(np.uint8([5, 9, 2])),
        np.interp(abs(X), range(3), [5, 9, 2]).astype("f4"),
    ),
    "crop": (items().crop(-1, 1, -2).crop(0, -3), X[:, -3:, 1:-2]),
    "append": (items().save("x").crop(1, stop=2).append(-1, "x"), np.dstack([X[..., :2], X])),
    "resample": (
        items().axes(-1).forward().resample_spectrum(9).inverse(),
        scipy.signal.resample(X, 9, axis=-1),
    ),
    "matrix": (items().multiply_matrix(-2, SQUARE[:5, :4]), SQUARE[:5, :4] @ X),
    "cross products": (
        items().cross_products(0).sum_along(-1).axes(-2).shift(),
        scipy.fft.fftshift(X @ X.conj().swapaxes(1, 2), 2)[..., None],
    ),
    "max_along": (items().power().max_along((0, -1)), (abs(X) ** 2).max((1, 2), keepdims=True)),
    "overlap_add": (items().overlap_add(4), X.reshape(12, 6)),
    "custom step": (
        items()
        .save("y")
        .custom(
            CustomStep(
                "x = twice(y[0]) + mul(w, same) * a;",
                functions="cx twice(cx z) { return z + z; }",
                operands={"w": W[:, :1], "same": "y"},
                saved="y",
            ),
            a=3,
        ),
        2 * X[:, :1, :1] + 3 * W[:, :1] * X,
    ),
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


@slow
def test_refined_peaks():
    hills = -np.square(np.arange(6, dtype="f4") - np.float32([[1.25], [3.5]])) + 7
    assert_close(Pipeline(6).refined_peak(-1)(hills), np.float32([[1.25, 7], [3.5, 7]]))


@slow
@pytest.mark.parametrize(
    ("dtype", "expected"),
    [("i1", [-128, 0, 2, 127]), ("u2", [0, 0, 2, 300]), ("f2", [-200, 0.5, 1.5, 300])],
)
def test_output_types(dtype, expected, place):
    actual = Pipeline(4).output(dtype).scale(0.5)(place(np.float32([-400, 1, 3, 600])))
    np.testing.assert_array_equal(on_host(actual), np.array(expected, dtype), strict=True)


def test_a_stream_gives_what_one_call_does(place):
    x = noise(104, "f4")
    frames = Pipeline(16, hop=8).window("hamming").forward_real().scale(1).named("gain")
    steps = frames.inverse_real().weighted_overlap_add("hamming", 8)
    whole = on_host(steps(place(x), gain=2))
    assert_close(whole, 2 * x, 30)
    stream = steps.stream(place(x[:0]), gain=2)
    parts = [*(stream.push(place(block)) for block in np.split(x, [3, 3, 40, 41])), stream.flush()]
    assert all(isinstance(part, type(place(x))) for part in parts)
    np.testing.assert_array_equal(np.concatenate([*map(on_host, parts)]), whole, strict=True)
    with pytest.raises(ValueError, match="blocks of float32, not float64"):
        stream.push(place(x.astype("f8")))
    with pytest.raises(ValueError, match="cannot be cut from"):
        stream.push(place(x.reshape(2, -1)))


@slow
def test_a_stream_of_items(place, upload):
    stream = items().multiply(upload(W)).mean_every(2).stream(place(X))
    assert stream.push(place(X[0])).shape == (0, 4, 6)
    assert_close(stream.push(place(X[1:])), W * X[:2].mean(0, keepdims=True))
    assert_close(stream.flush(), W * X[2:])
    assert stream.flush().shape == (0, 4, 6)
    with pytest.raises(ValueError, match="where `like` did"):
        items().stream(X).push(upload(X))
    with pytest.raises(ValueError, match="an array for each item"):
        items().add(X).stream(X)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (lambda it: it.forward().clamp(0, 1), r"step 2 \(`clamp`\)"),
        (lambda it: it.axes(-1).forward_dst(), r"step 2 \(`forward_dst`\)"),
        (lambda it: it.scale(2).sum_along(-3), r"step 2 \(`sum_along`\).* no axis -3"),
        (lambda it: it.scale(2).mean_along(2), r"step 2 \(`mean_along`\)"),
        (lambda it: it.power().crop(1, 2, 7), r"step 2 \(`crop`\): 2:7 .* 6 elements"),
        (lambda it: it.power().add(W[:, :5]), r"step 2 \(`add`\).* does not broadcast"),
        (lambda it: it.power().add("x").crop(-1), r"step 2 \(`add`\): no array is saved"),
        (lambda it: it.power().multiply_matrix(0, SQUARE), r"step 2 \(`multiply_matrix`\)"),
    ],
)
def test_an_error_names_the_step_as_it_was_written(steps, message):
    with pytest.raises(ValueError, match=message):
        steps(Pipeline((4, 6), hop=2, norm="ortho").output("c8"))(X[0])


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
    with pytest.raises(ValueError, match="cannot hold int64"):
        items().output(int)
    with pytest.raises(ValueError, match="use `scale` or `offset`"):
        items().add(1)
    with pytest.raises(ValueError, match="2-D array of real"):
        items().multiply_matrix(0, W)
    with pytest.raises(RuntimeError, match="missing"):
        items().custom("x = missing;")(X)


def test_a_sine_axis_beside_a_fourier_axis():
    x = noise((2, 5, 8), "f4")
    steps = Pipeline((5, 8)).axes(0).forward_dst(1).axes(1).forward_real()
    assert_close(steps(x), scipy.fft.rfft(scipy.fft.dst(x, 1, axis=1)))
