import subprocess
import sys
import textwrap

import numpy as np
import pyopencl.array as cla


def noise(shape, dtype="c8", seed=0):
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "biu":
        return rng.integers(0, 2 if dtype.kind == "b" else 100, shape).astype(dtype)
    values = rng.standard_normal((2, *np.atleast_1d(shape)))
    return (values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)


def on_host(x):
    return x.get() if isinstance(x, cla.Array) else x


def assert_close(actual, expected, epsilons=10):
    """The same type and shape, and a relative L2 error of a few roundings."""
    actual = on_host(actual)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    error = np.linalg.norm((actual - expected).ravel())
    assert error <= epsilons * np.finfo(expected.dtype).eps * np.linalg.norm(expected.ravel())


def outcome(function, *args, **kwargs):
    """The result, or the type of the exception."""
    try:
        return function(*args, **kwargs)
    except (ValueError, TypeError, IndexError, NotImplementedError) as error:
        return type(error)


def run_python(code, environment):
    command = [sys.executable, "-P", "-c", textwrap.dedent(code)]
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
