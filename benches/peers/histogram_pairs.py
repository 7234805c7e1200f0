"""CuPy's and PyTorch's weighted and 2-D histograms, as in cli/src/bench/histogram/pairs.rs."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import cupy
import numpy as np

from .cufft import open_device
from .isolation import Missing
from .method import CALLS, time_calls
from .results import TORCH, Record

CONSTANT = 0.4
# Both may add up in f32, in which a long sum goes far astray. This only tells a wrong call.
WRONG_ERROR = 0.9


def measure(setup: dict[str, Any], rows: list[Record]) -> Iterator[Record]:
    device = open_device(setup)
    for row in rows:
        _, shape, data, *_ = row.name.split(":")
        bins, points = int(shape.split("x")[0]), (row.bytes or 0) // 8
        is_weighted, is_uniform = row.name.endswith(":weighted"), data == "uniform"
        first = _values(points, 1, is_uniform)
        second = _values(points, 2, is_uniform or is_weighted)
        labels = (first * bins).astype("i8")
        if is_weighted:
            expected = cupy.bincount(labels, second.astype("f8"), bins)
        else:
            expected = cupy.bincount(labels * bins + (second * bins).astype("i8"), None, bins**2)

        call: Callable[[], Any]
        if row.library == TORCH:
            call = _bincount(labels.astype("i4"), second, bins)
        elif is_weighted:
            call = partial(cupy.histogram, first, bins, (0, 1), weights=second)
        else:
            call = partial(cupy.histogram2d, first, second, bins, [(0, 1), (0, 1)])
        found = call()
        found = cupy.from_dlpack(found) if row.library == TORCH else found[0].ravel()
        error = float(cupy.linalg.norm(found - expected) / cupy.linalg.norm(expected.astype("f8")))
        # With all samples in one bin, a call can take a tenth of a second.
        calls = CALLS if is_uniform else 1
        seconds = time_calls(call, device.synchronize, calls)
        timed = replace(row, error=error, calls=calls).timed(seconds)
        yield timed if error < WRONG_ERROR else timed.failed("the result is wrong")


def _values(count: int, seed: int, is_uniform: bool) -> Any:
    """Multiples of 2^-24, from 0 to 1."""
    if not is_uniform:
        return cupy.full(count, CONSTANT, "f4")
    tile = np.random.default_rng(seed).integers(0, 1 << 24, 1 << 22) / (1 << 24)
    return cupy.resize(cupy.asarray(tile.astype("f4")), count)


def _bincount(labels: Any, weights: Any, bins: int) -> Callable[[], Any]:
    """PyTorch has no weighted histogram on a GPU, so it is given the bins ready."""
    try:
        torch = importlib.import_module("torch")
    except ImportError as error:
        raise Missing(str(error)) from error
    return partial(torch.bincount, torch.from_dlpack(labels), torch.from_dlpack(weights), bins)
