"""Runs the installed tests of scipy.fft with our backend, and counts what the device did.

    python scipy_suite.py [--whole] [--jobs N] [arguments for pytest]

The module is also the pytest plugin that does it.
"""

import argparse
import importlib
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import clspectra
import numpy as np
import pytest
import scipy.fft
from clspectra import _native
from clspectra._functions import FUNCTIONS

# These need few kernels.
QUICK = (
    "test_backend_plan or test_invalid or test_no_axes or test_dtypes"
    " or (TestFFT and test_ifft2) or (TestFFTThreadSafe and test_rfft) or (TestRFFTSingle and definition)"
    " or (test_orthogonalize_dct1 and ortho) or (test_swapped_byte_order and dct)"
)
# One test transforms every length below this, which is better compiled by many processes.
SWEPT_LENGTHS = 512

# The files that test SciPy's own engine, and the part of it that each imports.
IMPORTED = {"test_basic.py": "", "test_real_transforms.py": ".realtransforms"}
ROUNDED_REFERENCES = r"TestSingleIFFT::test_djbfft$|transforms.py::test_definition\[\d+-3-float32"

RUNS = "runs that the native module counted"
ON_DEVICE = "calls that ran on the device"
UNEXPLAINED = "calls left to SciPy: FOR NO KNOWN CAUSE"

SPAWN = multiprocessing.get_context("spawn")

counts, counting = Counter(), threading.Lock()


class CountingBackend:
    __ua_domain__ = clspectra.fft.__ua_domain__

    @staticmethod
    def __ua_function__(method, args, kwargs):
        verdict, runs = "calls that raised an exception", _native.runs()
        try:
            result = clspectra.fft.__ua_function__(method, args, kwargs)
            if result is NotImplemented:
                verdict = declined(method, args, kwargs)
            else:
                verdict = ON_DEVICE if _native.runs() > runs else "calls with nothing to compute"
            return result
        finally:
            with counting:
                counts[verdict] += 1


def declined(method, args, kwargs):
    if method.__name__ not in FUNCTIONS:
        return "calls left to SciPy: fht"
    if kwargs.get("plan") is not None:
        return "calls left to SciPy: with a plan"
    if np.asarray(args[0]).dtype.char in "gG":
        return "calls left to SciPy: long double"
    return UNEXPLAINED


def register_backend():
    # Unlike `set_backend`, this reaches the threads that tests start.
    scipy.fft.register_backend(CountingBackend)


def pytest_configure():
    register_backend()
    # Tests want a pool's results to have our very roundings, and a forked child has no device.
    multiprocessing.Pool = partial(SPAWN.Pool, initializer=register_backend)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """The tests of SciPy's own engine import its functions, so they get the public ones instead."""
    path = collector.path
    engine = path.parent.parent.name
    if not isinstance(collector, pytest.Module) or path.name not in IMPORTED or engine == "fft":
        return (yield)
    module = importlib.import_module(f"scipy.fft.{engine}{IMPORTED[path.name]}")
    public = {name: getattr(scipy.fft, name) for name in FUNCTIONS}
    with mock.patch.multiple(module, create=True, **public):
        return (yield)


def pytest_collection_modifyitems(items):
    # Their references are NumPy's and FFTW's float32 results. Those and ours are each within the
    # tolerance of the exact one, as test_fft.py checks, but their errors can add up to more.
    excuse = pytest.mark.xfail(reason="its reference has float32's errors", raises=AssertionError)
    for item in items:
        if re.search(ROUNDED_REFERENCES, item.nodeid):
            item.add_marker(excuse)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Most of SciPy's tests are of other functions, and their passing says nothing of us."""
    runs = _native.runs()
    try:
        return (yield)
    finally:
        counts["tests that used the device"] += _native.runs() > runs


def pytest_sessionfinish(session):
    counts[RUNS] += _native.runs()
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["counts"] = dict(counts)
    elif not 0 < counts[ON_DEVICE] == counts[RUNS] or counts[UNEXPLAINED]:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    counts.update(getattr(node, "workeroutput", {}).get("counts", {}))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section(
        f"SciPy {scipy.__version__} with clspectra on {clspectra.Device().name}"
    )
    for what, count in sorted(counts.items()):
        terminalreporter.line(f"{count:7} {what}")


def compile_length(length):
    samples = np.ones(length)
    clspectra.fft.fft(samples)
    clspectra.fft.irfft(clspectra.fft.rfft(samples), length)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--whole", action="store_true", help="all tests: some 2500 kernels")
    parser.add_argument("--jobs", type=int, default=1, help="processes to share the tests among")
    options, others = parser.parse_known_args()

    if options.whole and options.jobs > 1:
        with ProcessPoolExecutor(options.jobs, SPAWN) as pool:
            list(pool.map(compile_length, range(1, SWEPT_LENGTHS)))

    paths = [
        str(Path(__file__).resolve().parent),
        *os.environ.get("PYTHONPATH", "").split(os.pathsep),
    ]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "scipy_suite", "-p", "no:cacheprovider"]
    command += ["--disable-warnings", "-rfEx"]
    command += ["--pyargs", "scipy.fft", *([] if options.whole else ["-k", QUICK])]
    command += [f"--numprocesses={options.jobs}", "--dist=worksteal"] * (options.jobs > 1)
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.call(command + others, env=environment, cwd=folder)


if __name__ == "__main__":
    sys.exit(main())
