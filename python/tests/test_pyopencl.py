"""pyopencl arrays: where they lie, and the order of work on them."""

import time
from functools import partial

import clspectra
import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest
import scipy.fft
from clspectra import _native, fft
from clspectra._queues import place_for
from support import assert_close, noise, run_python

COMPLETE = cl.command_execution_status.COMPLETE


def test_offsets_are_kept_to(upload):
    x, y = noise(40), noise(40, seed=1)
    source, target, runs = upload(x), upload(y), _native.runs()
    clspectra.Plan(fft.fft, source[1:17])(source[1:17], out=target[3:19])
    result = target.get()
    assert_close(result[3:19], scipy.fft.fft(x[1:17]))
    assert np.array_equal(np.delete(result, slice(3, 19)), np.delete(y, slice(3, 19)))
    assert _native.runs() == runs + 1


def test_a_cut_leaves_a_dense_start(upload):
    x = noise(40)
    assert_close(fft.fft(upload(x), 16), scipy.fft.fft(x, 16))


def test_strided_and_padded_integers_take_one_run(upload):
    x, runs = noise((6, 24), "i2"), _native.runs()
    assert_close(fft.rfft(upload(x)[1::2, 3::2], 16), scipy.fft.rfft(x[1::2, 3::2], 16))
    assert _native.runs() == runs + 1


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["?", "i8", "u4", "f2"])
def test_types(dtype, upload):
    x = noise((2, 16), dtype)
    assert_close(fft.rfft(upload(x)), scipy.fft.rfft(x))


def test_the_input_is_overwritten_only_if_allowed(upload):
    x = noise((2, 16))
    data = upload(x)
    assert fft.fft(data).queue is data.queue
    assert np.array_equal(data.get(), x)
    assert fft.fft(data, overwrite_x=True) is data
    assert_close(data, scipy.fft.fft(x))


def test_results_come_from_the_inputs_allocator(queue):
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    x = noise((2, 16))
    data = cla.to_device(queue, x, pool)
    result = fft.fft(data)
    assert pool.active_blocks == 2
    assert_close(result, scipy.fft.fft(x))


@pytest.mark.parametrize("out_of_order", [False, True])
def test_order_follows_the_events(context, upload, out_of_order):
    """A write on one queue is held up; a transform on a second and a read on a third must wait."""
    flags = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE * out_of_order
    flags &= context.devices[0].queue_properties
    writer, reader = cl.CommandQueue(context), cl.CommandQueue(context)
    x = noise((2, 16))
    real, data = upload(x), upload(0 * x).with_queue(cl.CommandQueue(context, properties=flags))
    plan = clspectra.Plan(fft.fft, data)
    out = plan(data)
    out.finish()

    gate = cl.UserEvent(context)
    try:
        data.add_event(cl.enqueue_copy(writer, data.data, real.data, wait_for=[gate]))
        writer.flush()
        for _ in range(30):
            plan(data, out)
        time.sleep(0.1)
        assert len(out.events) == 1
        assert out.events == data.events
        assert out.events[0].command_execution_status > COMPLETE
    finally:
        gate.set_status(COMPLETE)
    assert_close(out.get(reader), scipy.fft.fft(x))


def test_a_queue_that_is_waited_for_is_flushed(context, upload, monkeypatch):
    x, flushed, flush = noise(16), [], cl.CommandQueue.flush
    monkeypatch.setattr(cl.CommandQueue, "flush", lambda q: flushed.append(q) or flush(q))
    data, writer, gate = upload(x), cl.CommandQueue(context), cl.UserEvent(context)
    plan = clspectra.Plan(fft.fft, data)
    try:
        data.events += [gate, cl.enqueue_marker(writer, wait_for=[gate])]
        out = plan(data)
        assert writer in flushed
    finally:
        gate.set_status(COMPLETE)
    assert_close(out, scipy.fft.fft(x))


def test_padding_is_zeroed_without_the_drivers_fill(upload, monkeypatch):
    x = noise(10)
    data = upload(x)
    monkeypatch.delattr(cl, "enqueue_fill_buffer")
    padded = place_for(data.queue).conform(data, x.dtype, (16,))
    assert np.array_equal(padded.get(), np.pad(x, (0, 6)))


def test_arguments_that_must_be_on_the_host(upload):
    x = np.arange(16, dtype="f4")
    for function, name in [
        (partial(clspectra.histogram, x), "bins"),
        (partial(clspectra.histogram, x), "range"),
        (partial(clspectra.histogram, x), "weights"),
        (partial(clspectra.spectrogram, x), "window"),
        (clspectra.Pipeline(16).window, "window"),
    ]:
        with pytest.raises(TypeError, match=f"`{name}` cannot be a pyopencl array"):
            function(**{name: upload(x)})


def test_refusals(upload):
    data = upload(noise(32))
    with pytest.raises(ValueError, match="overlaps the input"):
        clspectra.Plan(fft.fft, data[:16])(data[:16], data[8:24])
    with pytest.raises(ValueError, match="no queue"):
        fft.fft(data.with_queue(None))
    with pytest.raises(ValueError, match="not negative"):
        fft.fft(data[::-1])
    with pytest.raises(ValueError, match="offset of 4 bytes"):
        fft.fft(cla.Array(data.queue, 16, "c8", data=data.data, offset=4))
    with pytest.raises(ValueError, match="bytes 0 to 384"):
        fft.fft(cla.Array(data.queue, (3, 16), "c8", data=data.data))
    with pytest.raises(MemoryError, match="no room|out of memory"):
        fft.fft(cla.Array(data.queue, (2**36, 16), "c8", data=data.data, strides=(0, 8)))
    other = cl.Context(data.context.devices)
    foreign = cla.empty(cl.CommandQueue(other), 16, "c8")
    with pytest.raises(ValueError, match="another device or context"):
        clspectra.Plan(fft.fft, data[:16])(data[:16], foreign)


@pytest.mark.slow
def test_a_compilers_log_is_no_warning(environment):
    code = """
        import warnings, clspectra, numpy as np, pyopencl as cl, pyopencl.array as cla
        warnings.simplefilter("error", cl.CompilerWarning)
        queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        x = cla.to_device(queue, np.arange(4, dtype="i8"))
        empty = cla.empty(queue, 0, "f4")
        print(clspectra.fft.fftshift(x).get(), clspectra.fft.fft(x).get()[0])
        print(clspectra.histogram(empty, 2, (0, 1))[0].get())
    """
    # Defining a name twice makes any compiler log something.
    logging = {"PYOPENCL_BUILD_OPTIONS": "-DTWICE=1 -DTWICE=2", "PYOPENCL_NO_CACHE": "1"}
    assert run_python(code, environment | logging) == "[2 3 0 1] (6+0j)\n[0 0]\n"
