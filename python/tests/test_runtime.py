"""Devices, threads, caches and forks."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import clspectra
import numpy as np
import pyopencl as cl
import pytest
from clspectra import _fourier, fft
from support import noise, run_python

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


def test_choosing_a_device():
    used, listed = clspectra.Device(), clspectra.devices()
    assert listed[used.index] == used == clspectra.Device(used.index) == clspectra.Device(used)
    assert clspectra.Device(used.name).name == used.name
    for device in listed:
        with device, ThreadPoolExecutor(1) as other_thread:
            assert clspectra.Device() == device
            assert other_thread.submit(clspectra.Device).result() == used
        clspectra.set_device(device.index)
        assert clspectra.Device() == device
        clspectra.set_device(None)
        assert clspectra.Device() == used
    for choice in (len(listed), -1, "no such name"):
        with pytest.raises(ValueError, match="no .*device"):
            clspectra.set_device(choice)
    with pytest.raises(TypeError, match="by its index"):
        clspectra.set_device(cl.get_platforms()[0].get_devices()[0])
    assert clspectra.Device() == used


def test_threads_agree(place):
    inputs = [noise((50, 16), seed=seed) for seed in range(8)]
    clspectra.clear_cache()

    def transform(x):
        result = fft.ifft(fft.fft(place(x)))
        return result if isinstance(result, np.ndarray) else result.get()

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(transform, inputs * 5))
    assert np.array_equal(results, list(map(transform, inputs * 5)))


def test_the_gil_is_released(context):
    """The call cannot end until another thread has run."""
    queue, x, gate = cl.CommandQueue(context), noise((2, 16)), cl.UserEvent(context)
    plan = clspectra.Plan(fft.fft, cl.array.to_device(queue, x))
    expected = plan(x)
    cl.enqueue_marker(queue, wait_for=[gate])
    opener = threading.Timer(0.2, gate.set_status, [cl.command_execution_status.COMPLETE])
    start = time.perf_counter()
    opener.start()
    assert np.array_equal(plan(x), expected)
    assert time.perf_counter() - start > 0.15


def test_the_cache_is_bounded(context):
    clspectra.clear_cache()
    x = noise((2, 16))
    for _ in range(3):
        fft.fft(x)
    assert _fourier.cached_fft.cache_info()[:2] == (2, 1)
    for _ in range(65):
        fft.fft(cl.array.to_device(cl.CommandQueue(context), x)).finish()
    assert _fourier.cached_fft.cache_info().currsize == 64


def test_child_processes_find_the_same_drivers(environment):
    code = """
    import clspectra, subprocess, sys
    listed = repr(clspectra.devices())
    child = [sys.executable, "-P", "-c", "import clspectra; print(clspectra.devices(), end='')"]
    assert subprocess.check_output(child, text=True) == listed
    """
    run_python(code, environment)


FORK = """
import gc, os, sys, warnings
import clspectra, numpy as np, pyopencl as cl, pyopencl.array as cla, scipy.fft
x = np.ones(16, "c8")

def in_child(work):
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
    else:
        work()
        sys.exit()

def refused(call):
    try:
        call()
    except RuntimeError as error:
        assert "fork" in str(error)
    else:
        raise AssertionError("no error")
"""


@needs_fork
def test_a_fork_after_use_gives_errors_and_a_clean_exit(environment):
    code = """
def transforms():
    assert clspectra.fft.fft(x)[0] == 16
in_child(transforms)

held = [clspectra.Plan(clspectra.fft.fft, x) for _ in range(2)]
held[0](x)
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
data = cla.to_device(cl.CommandQueue(context), x)
clspectra.fft.fft(data).finish()
# Releasing the array at an ordinary exit would be pyopencl's affair.
in_child(lambda: refused(lambda: clspectra.fft.fft(data)) or os._exit(0))
del data, context

def child():
    refused(lambda: held[0](x))
    refused(lambda: clspectra.fft.fft(x))
    refused(lambda: clspectra.histogram(x.real))
    refused(lambda: clspectra.Pipeline(16).forward()(x))
    refused(clspectra.devices)
    with scipy.fft.set_backend(clspectra.fft), warnings.catch_warnings(record=True) as warned:
        assert scipy.fft.fft(x)[0] == 16
    assert "fork" in str(warned[0].message)
    held.clear()
    clspectra.clear_cache()
    gc.collect()
in_child(child)
in_child(lambda: None)
transforms()
"""
    run_python(FORK + code, environment)


@needs_fork
def test_a_fork_after_pyopencl_alone_is_noticed(environment):
    code = """
cl.get_platforms()[0].get_devices()
in_child(lambda: refused(lambda: clspectra.fft.fft(x)))
"""
    run_python(FORK + code, environment)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_a_signal_stops_a_long_call(context):
    """The queue is held up, so the signal is seen after the first of several chunks."""
    queue, gate = cl.CommandQueue(context), cl.UserEvent(context)
    x = np.ones((1 << 21, 16), "c8")
    out, plan = np.zeros_like(x), clspectra.Plan(fft.fft, cl.array.empty(queue, (1, 16), "c8"))
    cl.enqueue_marker(queue, wait_for=[gate])
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    threading.Timer(0.6, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    with pytest.raises(KeyboardInterrupt):
        plan(x, out)
    assert out[-1, 0] == 0


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_a_signal_stops_a_loop_without_end(environment):
    code = """
    import os, signal, threading
    import clspectra, numpy as np, pytest
    signal.signal(signal.SIGINT, signal.default_int_handler)
    counting, x = clspectra.Pipeline(4).offset(1), np.zeros(4, "f4")
    assert (counting.repeat(100)(x) == 100).all()
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        counting.repeat(1 << 60)(x)
    assert (counting.repeat(100)(x) == 100).all()
    """
    run_python(code, environment)


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_a_handler_cannot_enter_the_library_during_a_call(environment):
    code = """
    import os, signal, threading
    import clspectra, numpy as np, pytest
    counting, x = clspectra.Pipeline(4).offset(1), np.zeros(4, "f4")
    assert (counting.repeat(100)(x) == 100).all()
    signal.signal(signal.SIGUSR1, lambda *_: counting.repeat(100)(x))
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGUSR1]).start()
    with pytest.raises(RuntimeError, match="signal's handler"):
        counting.repeat(1 << 60)(x)
    signal.raise_signal(signal.SIGUSR1)
    """
    run_python(code, environment)


@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_the_exit_is_clean_after_ctrl_c_has_left_a_compile_behind(environment):
    code = """
    import itertools, os, random, signal, threading
    import clspectra, numpy as np, pytest
    signal.signal(signal.SIGINT, signal.default_int_handler)
    clspectra.devices()
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        for n in itertools.count(random.getrandbits(30)):
            clspectra.Pipeline(1000).forward().custom(f"x.x += {n};")(np.zeros(1000, "c8"))
    """
    run_python(code, environment | {"CLSPECTRA_CACHE": "off"})


def test_the_exit_is_clean_while_a_daemon_thread_compiles(environment):
    code = """
    import itertools, random, threading, time
    import clspectra, numpy as np
    def compile_forever():
        for n in itertools.count(random.getrandbits(30)):
            clspectra.Pipeline(4).custom(f"x.x = {n};")(np.zeros(4, "f4"))
    clspectra.devices()
    threading.Thread(target=compile_forever, daemon=True).start()
    time.sleep(0.5)
    """
    run_python(code, environment | {"CLSPECTRA_CACHE": "off"})
