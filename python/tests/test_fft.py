"""clspectra.fft against scipy.fft. Each new shape compiles a kernel, so most tests share a few."""

import inspect
import pickle

import clspectra
import numpy as np
import pyopencl.array as cla
import pytest
import scipy.fft
from clspectra import _native, fft
from clspectra._functions import FUNCTIONS
from support import assert_close, noise, outcome

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
slow = pytest.mark.slow


def contents(x):
    """Of a pyopencl array's whole buffer, gaps included."""
    if isinstance(x, cla.Array) and x.size:
        x = cla.Array(x.queue, x.base_data.size, "u1", data=x.base_data, events=x.events).get()
    return x.tobytes() if x.size else b""


def check(name, x, given=None, **arguments):
    given = x if given is None else given
    before, runs = contents(given), _native.runs()
    actual = getattr(fft, name)(given, **arguments)
    assert_close(actual, getattr(scipy.fft, name)(x, **arguments))
    assert actual.flags.c_contiguous
    assert _native.runs() > runs or not actual.size
    assert contents(given) == before


def data_for(name, shape, precision="f4"):
    is_real = name.startswith(("rfft", "ihfft"))
    return noise(shape, precision if is_real else np.promote_types(precision, "c8"))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signatures_are_scipys(name):
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    function = getattr(fft, name)
    # SciPy's dctn alone takes `orthogonalize` only by name.
    like = "dstn" if name == "dctn" else name
    out = ("out", inspect.Parameter.KEYWORD_ONLY, None)
    assert parameters(function) == [*parameters(getattr(scipy.fft, like)), out]
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("name", KINDS)
def test_norms_and_lengths(name):
    for norm in (None, "backward", "ortho", "forward"):
        for length in (3, 9, 16, 21):
            check(name, data_for(name, (2, 3, length)), n=16, norm=norm)


@pytest.mark.parametrize(
    "name",
    [
        "fftn",
        "irfftn",
        *(pytest.param(k + "n", marks=slow) for k in ("ifft", "rfft", "hfft", "ihfft")),
    ],
)
def test_axes_in_any_order(name):
    check(name, data_for(name, (2, 5, 3, 4)), s=(6, 3), axes=(-1, 1), norm="ortho")


@slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_defaults(name, place):
    x = data_for(name, (3, 4, 5), "f8")
    check(name, x, place(x))


@slow
@pytest.mark.parametrize("seed", range(40))
def test_random_calls(seed, upload):
    rng = np.random.default_rng(seed)
    name, shape = rng.choice(KINDS) + "n", rng.integers(1, 8, rng.integers(1, 5))
    axes = rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist()
    s = rng.choice([-1, 1, 2, 5, 8], len(axes)).tolist() if seed % 3 else None
    dtype = rng.choice(["f4", "f8", "i2", "f2", *([] if name in ("rfftn", "ihfftn") else ["c8"])])
    whole, order = noise(2 * shape, dtype, seed), rng.permutation(len(shape)).tolist()
    part = tuple(slice(rng.integers(2), None, rng.integers(1, 3)) for _ in shape)
    arguments = {"s": s, "axes": axes, "norm": rng.choice(["backward", "ortho", "forward"])}
    x = whole[part].transpose(order)
    check(name, x, **arguments)
    check(name, x, upload(whole)[part].transpose(order), **arguments)


@pytest.mark.parametrize("name", ["dct", "idst"])
def test_cosines_and_sines(name):
    for norm in (None, "ortho", "forward"):
        check(name, noise((2, 9), "f4"), n=6, norm=norm, orthogonalize=True)


@slow
@pytest.mark.parametrize("seed", range(24))
def test_random_cosines_and_sines(seed, upload):
    rng = np.random.default_rng(seed)
    name, shape = rng.choice(["dctn", "idctn", "dstn", "idstn"]), rng.integers(2, 6, 3)
    axes = rng.permutation(3)[: rng.integers(1, 3)].tolist()
    s = rng.choice([-1, 2, 5, 8], len(axes)).tolist() if seed % 3 else None
    whole = noise(2 * shape, rng.choice(["f4", "f8", "i2", "c8"]), seed)
    part = tuple(slice(rng.integers(2), None, rng.integers(1, 3)) for _ in shape)
    arguments = {"type": 1 + seed % 4, "s": s, "axes": axes, "norm": rng.choice([None, "ortho"])}
    check(name, whole[part], **arguments)
    check(name, whole[part], upload(whole)[part], **arguments)


def test_type_one_needs_two_points():
    with pytest.raises(ValueError, match="type I needs at least 2 points along axis 2"):
        fft.dct(np.ones((3, 5, 1)), type=1)


def test_any_layout():
    x = noise((6, 32))
    unaligned = np.frombuffer(b"\0" + x[:, :16].tobytes(), "c8", offset=1).reshape(6, 16)
    read_only = np.broadcast_to(x[0, :16], (4, 16))
    swapped = x[:, :16].astype(x.dtype.newbyteorder())
    for given in (
        x[::-2, ::2],
        np.asfortranarray(x[:, 16:]),
        unaligned,
        read_only,
        swapped,
        x[1, 1:17],
    ):
        check("fft", given)


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i8", "f2", "f4", ">f8", "c16"])
def test_types(dtype):
    check("fft", noise((2, 16), dtype))


def test_lists():
    assert_close(fft.fft([[1] * 16]), scipy.fft.fft([[1] * 16]))


@slow
@pytest.mark.parametrize("name", ["fft", "ifft", "irfft", "hfft"])
def test_large_real_input(name):
    check(name, noise((20_000, 16), "f4"))


@slow
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((3146,), None),
        ((4394,), None),
        ((46349,), None),
        ((34, 38), None),
        ((3, 1, 2, 2), (2, 3)),
        ((4096, 2), (0,)),
        ((1, 1), None),
        ((2,) * 12, None),
        ((2,) * 12, (1, 3, 5, 7, 9)),
    ],
)
def test_awkward_shapes(shape, axes):
    check("fftn", noise(shape), axes=axes)


@slow
@pytest.mark.parametrize("power", range(2, 14))
def test_the_ramps_that_scipy_checks_against_float32(power):
    """What scipy_suite.py's first excused test covers, with its tolerance and an exact reference."""
    ramp = np.arange(2**power)
    for given in (ramp.astype("c8"), ramp):
        np.testing.assert_allclose(fft.ifft(given), np.fft.ifft(ramp), rtol=1e-5, atol=1e-4)


@slow
@pytest.mark.parametrize("length", [2, 3, 4, 8, 12, 15, 16, 17, 32, 64, 128, 256, 512, 1024])
def test_the_sines_that_scipy_checks_against_float32(length):
    """Likewise for the second."""
    exact = scipy.fft.dst(np.arange(length, dtype="f8"), type=3)
    actual = fft.dst(np.arange(length, dtype="f4"), type=3)
    np.testing.assert_allclose(actual, exact, rtol=0, atol=1e-7 * exact.max())


def test_real_transforms_keep_to_themselves():
    rows = np.stack([np.ones(16, "f4"), np.full(16, np.nan, "f4")])
    assert fft.rfft(rows)[0].tolist() == [16] + [0] * 8
    spectrum = np.array([1 + 100j] + [0] * 8, "c8")
    assert fft.irfft(spectrum, norm="forward").tolist() == [1] * 16


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
def test_empty_arrays(name, place):
    for shape, arguments in [((0, 16), {}), ((2, 0, 16), {}), ((2, 0), {"n": 16})]:
        x = data_for(name, shape)
        check(name, x, place(x), **arguments)


@slow
def test_a_half_spectrum_of_one_point():
    check("irfft", noise(3), n=0)
    check("irfftn", noise((3, 1)))


def test_no_axes_give_the_input():
    x = np.arange(4)
    assert fft.fftn(x, axes=()) is x
    assert fft.ifftn(np.float32(2)) == 2


REFUSED = [
    ("fft", [], {}),
    ("fft", 1.0, {}),
    ("fft", [1], {"n": 0}),
    ("fft", [1], {"n": 2.0}),
    ("fft", [1], {"n": 2**70}),
    ("fft", [1], {"axis": 1}),
    ("fft", [1], {"axis": -2, "n": 2}),
    ("fft", [1], {"axis": 0.0}),
    ("fft", [1], {"norm": "both"}),
    ("fft", [1], {"workers": 0}),
    ("fft", [1], {"workers": -100_000}),
    ("fft", [1], {"plan": "some"}),
    ("fft", ["text"], {}),
    ("rfft", [1j], {}),
    ("ihfft2", [[1j]], {}),
    ("irfft", [1], {}),
    ("hfft", [], {}),
    ("fft2", [1], {}),
    ("fftn", [[]], {}),
    ("fftn", [[1]], {"axes": (0, -2)}),
    ("fftn", [[1]], {"axes": (0.5,)}),
    ("fftn", [[1]], {"s": (1, 1, 1)}),
    ("fftn", [[1]], {"s": (1, 1), "axes": 0}),
    ("fftn", [[1]], {"s": (1, -2)}),
    ("fftn", [[1]], {"s": (1, None)}),
    ("rfftn", [1], {"axes": ()}),
    ("irfftn", [1], {"axes": ()}),
    ("dct", [1], {"type": 5}),
    ("dst", [1], {"type": 2.0}),
    ("dst", [], {}),
    ("dctn", [[1]], {"s": (1, 1, 1)}),
]


@pytest.mark.parametrize(("name", "x", "arguments"), REFUSED)
def test_exceptions_are_scipys(name, x, arguments):
    with pytest.raises(outcome(getattr(scipy.fft, name), x, **arguments)):
        getattr(fft, name)(x, **arguments)


class TestBackend:
    def test_runs_on_the_device(self):
        x, runs = noise((2, 16)), _native.runs()
        with scipy.fft.set_backend(fft, only=True):
            actual = scipy.fft.ifft(x=x, norm="ortho", workers=2)
        assert _native.runs() == runs + 1
        assert_close(actual, scipy.fft.ifft(x, norm="ortho"))

    def test_takes_pyopencl_arrays(self, upload):
        x = noise((2, 16))
        with scipy.fft.set_backend(fft):
            actual = scipy.fft.fft(upload(x))
        assert_close(actual.get(), scipy.fft.fft(x))

    def test_falls_back(self):
        x, runs = noise(16, "f8"), _native.runs()
        with scipy.fft.set_backend(fft):
            actual = scipy.fft.fft(x.astype(np.longdouble))
        assert actual.dtype == np.clongdouble
        assert fft.__ua_function__(scipy.fft.fht, (x, 1.0, 0.0), {}) is NotImplemented
        assert _native.runs() == runs or np.finfo(np.longdouble).bits == 64

    @slow
    def test_serves_other_modules(self):
        from scipy.signal import hilbert

        x, runs = noise(16, "f8"), _native.runs()
        with scipy.fft.set_backend(fft):
            actual = hilbert(x)
        assert _native.runs() == runs + 2
        assert_close(actual, hilbert(x))


class TestPlan:
    def test_runs_again_and_on_other_batches(self, place):
        plan = clspectra.Plan(fft.rfft, place(noise((5, 16), "f4")), norm="ortho")
        assert (plan.output_shape, plan.output_dtype) == ((5, 9), "c8")
        assert "forward_real" in plan.describe()
        assert "kernel" in plan.sources()[0]
        for seed, rows in enumerate((5, 5, 2, 0)):
            x, out = noise((rows, 16), "f4", seed), place(np.full((rows, 9), np.nan, "c8"))
            assert plan(place(x), out) is out
            assert_close(out, scipy.fft.rfft(x, norm="ortho"))

    def test_in_place(self, place):
        x = noise((5, 16))
        data = place(x.copy())
        clspectra.Plan(fft.fft, data)(data, out=data)
        assert_close(data, scipy.fft.fft(x))

    def test_takes_either_kind_of_array(self, upload):
        x = noise((5, 16))
        plan = clspectra.Plan(fft.fft, upload(x))
        for given in (x, upload(x), np.asfortranarray(x)):
            assert_close(plan(given), scipy.fft.fft(x))

    def test_refusals(self, upload):
        x = noise((5, 16))
        plan, frozen = clspectra.Plan(fft.fft, x), np.zeros_like(x)
        frozen.flags.writeable = False
        for wrong in (x[:, :8], x.astype("c16"), x[0]):
            with pytest.raises(ValueError, match="the plan is for complex64"):
                plan(wrong)
        for out in (x[:4].copy(), x.astype("c16"), np.asfortranarray(x), frozen):
            with pytest.raises(ValueError, match="`out` must be"):
                plan(x, out)
        with pytest.raises(TypeError, match="both"):
            plan(x, upload(x))
        for foreign in (np.sin, np.fft.fft):
            with pytest.raises(TypeError, match="a function of"):
                clspectra.Plan(foreign, x)
        with pytest.raises(TypeError, match=r"takes \['n', 'axis', 'norm'\], not \['axes'\]"):
            clspectra.Plan(fft.fft, x, axes=1)

    @slow
    def test_measured(self):
        x = noise((4, 64))
        assert_close(clspectra.Plan(fft.fft, x, measure=True)(x), scipy.fft.fft(x))

    def test_outlives_the_cache(self):
        x = noise((5, 16))
        plan = clspectra.Plan(fft.fft, x)
        clspectra.clear_cache()
        assert np.array_equal(plan(x), fft.fft(x))
