"""What fused pipelines replace: cuFFT with kernels between its calls, or with callbacks in them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cupy
import numpy as np
import scipy.fft
from cupy.cuda import cufft

from .cases import Case
from .cufft import copy, make_plan, open_device, upload
from .method import CALLS, Array, checked, random_values, time_calls
from .results import CALLBACKS, Record

STEPS_IN_GRAPH = 100

# The callbacks. Each gets one array of its own, and POINTS is the size of an item.
LOAD_PRODUCT = """
__device__ float2 on_load(void *data, unsigned long long offset, void *array, void *shared) {
    float2 value = ((float2 *)data)[offset], factor = ((const float2 *)array)[offset % POINTS];
    float2 product = {value.x * factor.x - value.y * factor.y,
                      value.x * factor.y + value.y * factor.x};
    return product;
}
"""
STORE_MAGNITUDE = """
__device__ void on_store(
    void *data, unsigned long long offset, float2 value, void *array, void *shared) {
    ((float *)array)[offset] = sqrtf(value.x * value.x + value.y * value.y);
}
"""

CHANNELS = 3
# In place. Each thread takes one frequency of every channel, so each array is read once.
MIX = """
extern "C" __global__ void mix(float2 *spectra, const float2 *__restrict__ matrix, int points) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= points) return;
    float2 x[CHANNELS];
    for (int j = 0; j < CHANNELS; j++) x[j] = spectra[j * points + at];
    for (int i = 0; i < CHANNELS; i++) {
        float2 sum = {0, 0};
        for (int j = 0; j < CHANNELS; j++) {
            const float2 weight = matrix[(i * CHANNELS + j) * points + at];
            sum.x += x[j].x * weight.x - x[j].y * weight.y;
            sum.y += x[j].x * weight.y + x[j].y * weight.x;
        }
        spectra[i * points + at] = sum;
    }
}
""".replace("CHANNELS", str(CHANNELS))
MIX_THREADS = 256


def measure(setup: dict[str, Any], rows: list[Record]) -> Iterator[Record]:
    open_device(setup)
    # At least the largest item, even when little input was asked for.
    values = random_values(max(setup["bytes"], 24 << 20) // 4, np.dtype("f4")).view("u1")
    # A graph cannot be captured from the default stream.
    with cupy.cuda.Stream(non_blocking=True) as stream:
        pipelines = Pipelines(values, stream)
        for row in rows:
            kind, transform = row.name.split(":", 1)
            item = Case.named(transform, batch=1)
            is_alone = kind in ("loop", "matrix")
            batch = 1 if is_alone else max(setup["bytes"] // item.input.bytes, 1)
            case = replace(item, batch=CHANNELS if kind == "matrix" else batch)
            record = replace(row, bytes=case.input.bytes, batch=batch, calls=CALLS)
            yield getattr(pipelines, kind)(case, record)


def _plan_with_callbacks(case: Case, source: Any, **callbacks: tuple[str, Any]) -> Any:
    """`load` and `store` are each a callback's text and its array."""
    options = {}
    for name, (text, array) in callbacks.items():
        options[f"cb_{name}"] = text.replace("POINTS", f"{math.prod(case.shape)}u")
        options |= {f"cb_{name}_name": f"on_{name}", f"cb_{name}_data": array.data}
    with cupy.fft.config.set_cufft_callbacks(**options, cb_ver="jit"):
        if len(case.shape) > 1:
            return make_plan(case, source)
        # For one axis, CuPy 14's get_fft_plan knows only the older kind of callback.
        manager = cupy.fft.config.get_current_callback_manager()
        kind = getattr(cufft, f"CUFFT_{case.kind}")
        arguments = ("Plan1d", (case.shape[0], kind, case.batch))
        return manager.create_plan(manager.set_callbacks(kind), arguments)


class Pipelines:
    def __init__(self, values: Array, stream: Any) -> None:
        self.values = values
        self.input = upload(values)
        self.stream = stream

    def convolve(self, case: Case, record: Record) -> Record:
        """Circular convolution with one filter, whose spectrum is ready and holds the scale."""
        phases = np.random.default_rng(1).random(case.shape)
        response = (np.exp(2j * np.pi * phases) / math.prod(case.shape)).astype("c8")
        source, factor = case.input.view(self.input), upload(response)
        result, plan = self._nans(case.output.shape, "c8"), make_plan(case, source)
        is_fused = record.variant == CALLBACKS
        back = _plan_with_callbacks(case, source, load=(LOAD_PRODUCT, factor)) if is_fused else plan

        def call() -> None:
            plan.fft(source, result, cufft.CUFFT_FORWARD)
            if not is_fused:
                cupy.multiply(result, factor, out=result)
            back.fft(result, result, cufft.CUFFT_INVERSE)

        def expected(items: slice) -> Array:
            spectra = scipy.fft.fftn(self._given(case)[items].astype("c16"), axes=case.axes)
            return np.asarray(scipy.fft.ifftn(spectra * response, axes=case.axes, norm="forward"))

        record = record.timed(time_calls(call, self.stream.synchronize))
        return checked(record, ((result[items].get(), expected(items)) for items in case.ends()))

    def matrix(self, case: Case, record: Record) -> Record:
        """Circular convolution of real fields, the case's items, with a matrix of ready spectra."""
        taps = np.random.default_rng(1).standard_normal((CHANNELS, *case.input.shape), "f4")
        response = scipy.fft.rfftn(taps, case.shape, norm="forward", workers=-1)
        source, matrix = case.input.view(self.input), upload(response)
        spectra, result = self._nans(case.output.shape, "c8"), self._nans(source.shape, "f4")
        plan, back = make_plan(case, source), make_plan(replace(case, inverse=True), spectra)
        mix, points = cupy.RawKernel(MIX, "mix"), math.prod(spectra.shape[1:])
        grid, arguments = math.ceil(points / MIX_THREADS), (spectra, matrix, np.int32(points))

        def call() -> None:
            plan.fft(source, spectra, cufft.CUFFT_FORWARD)
            mix((grid,), (MIX_THREADS,), arguments)
            back.fft(spectra, result, cufft.CUFFT_INVERSE)

        record = record.timed(time_calls(call, self.stream.synchronize))
        given = scipy.fft.rfftn(self._given(case).astype("f8"), case.shape, workers=-1)
        sums = (response * given).sum(axis=1)
        expected = scipy.fft.irfftn(sums, case.shape, norm="forward", workers=-1)
        return checked(record, [(result.get(), expected)])

    def magnitude(self, case: Case, record: Record) -> Record:
        source = case.input.view(self.input)
        spectra, result = (self._nans(case.output.shape, dtype) for dtype in ("c8", "f4"))
        if is_fused := record.variant == CALLBACKS:
            plan = _plan_with_callbacks(case, source, store=(STORE_MAGNITUDE, result))
        else:
            plan = make_plan(case, source)

        def call() -> None:
            plan.fft(source, spectra, cufft.CUFFT_FORWARD)
            if not is_fused:
                cupy.abs(spectra, out=result)

        def expected(items: slice) -> Array:
            return np.asarray(abs(scipy.fft.rfft(self._given(case)[items].astype("f8"))))

        record = record.timed(time_calls(call, self.stream.synchronize))
        return checked(record, ((result[items].get(), expected(items)) for items in case.ends()))

    def loop(self, case: Case, record: Record) -> Record:
        """One step on one image (forward, multiply, inverse, multiply), in a CUDA graph.

        The step moves the image by a pixel and turns its phase by a radian, so that the result of
        many steps is known without computing them.
        """
        shape, width = case.input.shape, case.shape[-1]
        shift = np.exp(-2j * np.pi * np.arange(width) / width) / math.prod(case.shape)
        transfer = upload(np.broadcast_to(shift, shape).astype("c8", order="C"))
        screen = upload(np.full(shape, np.exp(1j), "c8"))
        image = upload(self._given(case))
        plan = back = make_plan(case, image)
        if is_fused := record.variant == CALLBACKS:
            # Planning fails with a load and a store together, so the screen starts the step.
            plan = _plan_with_callbacks(case, image, load=(LOAD_PRODUCT, screen))
            back = _plan_with_callbacks(case, image, load=(LOAD_PRODUCT, transfer))

        def step() -> None:
            plan.fft(image, image, cufft.CUFFT_FORWARD)
            if not is_fused:
                cupy.multiply(image, transfer, out=image)
            back.fft(image, image, cufft.CUFFT_INVERSE)
            if not is_fused:
                cupy.multiply(image, screen, out=image)

        # Kernels are compiled at their first use, which must not fall within the capture.
        step()
        self.stream.synchronize()
        self.stream.begin_capture()
        for _ in range(STEPS_IN_GRAPH):
            step()
        graph = self.stream.end_capture()
        seconds = time_calls(lambda: graph.launch(self.stream), self.stream.synchronize)
        record = record.timed({name: time / STEPS_IN_GRAPH for name, time in seconds.items()})

        copy(self.input, image, case.input.bytes)
        graph.launch(self.stream)
        moved = np.roll(self._given(case).astype("c16"), STEPS_IN_GRAPH, axis=-1)
        expected = moved * np.exp(1j * STEPS_IN_GRAPH)
        return checked(record, [(image.get(), expected)], STEPS_IN_GRAPH)

    def _given(self, case: Case) -> Array:
        return np.asarray(case.input.view(self.values))

    @staticmethod
    def _nans(shape: tuple[int, ...], dtype: str) -> Any:
        array = cupy.empty(shape, dtype)
        array.data.memset_async(0xFF, array.nbytes)
        return array
