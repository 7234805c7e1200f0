"""What fused pipelines replace: cuFFT with separate kernels between its calls, not callbacks."""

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
from .results import Record

STEPS_IN_GRAPH = 100


def measure(setup: dict[str, Any], rows: list[Record]) -> Iterator[Record]:
    open_device(setup)
    # At least the largest image, even when little input was asked for.
    values = random_values(max(setup["bytes"], 8 << 20) // 4, np.dtype("f4")).view("u1")
    # A graph cannot be captured from the default stream.
    with cupy.cuda.Stream(non_blocking=True) as stream:
        pipelines = Pipelines(values, stream)
        for row in rows:
            kind, transform = row.name.split(":", 1)
            item = Case.named(transform, batch=1)
            batch = 1 if kind == "loop" else max(setup["bytes"] // item.input.bytes, 1)
            case = replace(item, batch=batch)
            record = replace(row, bytes=case.input.bytes, batch=batch, calls=CALLS)
            yield getattr(pipelines, kind)(case, record)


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

        def call() -> None:
            plan.fft(source, result, cufft.CUFFT_FORWARD)
            cupy.multiply(result, factor, out=result)
            plan.fft(result, result, cufft.CUFFT_INVERSE)

        def expected(items: slice) -> Array:
            spectra = scipy.fft.fftn(self._given(case)[items].astype("c16"), axes=case.axes)
            return np.asarray(scipy.fft.ifftn(spectra * response, axes=case.axes, norm="forward"))

        record = record.timed(time_calls(call, self.stream.synchronize))
        return checked(record, ((result[items].get(), expected(items)) for items in case.ends()))

    def magnitude(self, case: Case, record: Record) -> Record:
        source = case.input.view(self.input)
        spectra, result = (self._nans(case.output.shape, dtype) for dtype in ("c8", "f4"))
        plan = make_plan(case, source)

        def call() -> None:
            plan.fft(source, spectra, cufft.CUFFT_FORWARD)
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
        plan = make_plan(case, image)

        def step() -> None:
            plan.fft(image, image, cufft.CUFFT_FORWARD)
            cupy.multiply(image, transfer, out=image)
            plan.fft(image, image, cufft.CUFFT_INVERSE)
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
