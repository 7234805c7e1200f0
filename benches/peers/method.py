"""How a peer is timed and judged: as cli/src/bench/timer.rs does for us."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .c_call import CCall
from .isolation import CORES
from .results import OURS, PORTABLE, Record

Array = NDArray[Any]
Action = Callable[[], object]

CALLS = 10
TIMINGS = 5
CHUNK = 1 << 18

# A peer is not held to our error bound: its result counts as wrong only this many epsilons off.
WRONG_EPSILONS = 1000


def summary(seconds: list[float]) -> dict[str, float]:
    return {"median": statistics.median(seconds), "min": min(seconds), "max": max(seconds)}


def time_calls(
    call: Action, finish: Action, calls: int = CALLS, reset: Action = lambda: None
) -> dict[str, float]:
    def seconds_per_call(count: int) -> float:
        reset()
        finish()
        start = time.perf_counter()
        if isinstance(call, CCall):
            call(count)
        else:
            for _ in range(count):
                call()
        finish()
        return (time.perf_counter() - start) / count

    seconds_per_call(1)
    return summary([seconds_per_call(calls) for _ in range(TIMINGS)])


def random_values(count: int, dtype: np.dtype[Any]) -> Array:
    """Real values in [-0.5, 0.5), the same in every run."""
    values = np.empty(count, dtype)

    def fill(start: int) -> None:
        chunk = values[start : start + CHUNK]
        np.random.default_rng(start).random(out=chunk, dtype=dtype)
        chunk -= 0.5

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(fill, range(0, count, CHUNK)))
    return values


def scalars(array: Array) -> Array:
    """Real or complex values as one line of real ones."""
    return np.ascontiguousarray(array).reshape(-1).view(array.real.dtype)


def checked(record: Record, pairs: Iterable[tuple[Array, Array]], steps: int = 1) -> Record:
    """Adds the relative L2 error over pairs of actual and expected values, after `steps` steps."""
    lines = [(scalars(actual), scalars(expected)) for actual, expected in pairs]
    chunks = [
        (actual[start : start + CHUNK], expected[start : start + CHUNK])
        for actual, expected in lines
        for start in range(0, expected.size, CHUNK)
    ]
    with ThreadPoolExecutor(CORES) as pool:
        difference, size = np.sum(list(pool.map(_squared_norms, chunks)), axis=0)
    error = math.sqrt(difference / size)
    record = replace(record, error=error if math.isfinite(error) else None)
    is_right = error <= steps * WRONG_EPSILONS * float(np.finfo(lines[0][0].dtype).eps)
    return record if is_right else record.failed(f"a wrong result, with an error of {error:.1e}")


def held_to(bound: float, record: Record) -> Record:
    """Fails a checked row of our own whose error is above `bound`."""
    if record.library in (OURS, PORTABLE) and record.error is not None and record.error > bound:
        return record.failed(f"an error of {record.error:.1e}, above {bound:.1e}")
    return record


def _squared_norms(pair: tuple[Array, Array]) -> tuple[float, float]:
    actual, expected = pair
    return float(np.square(actual - expected).sum()), float(np.square(expected).sum())
