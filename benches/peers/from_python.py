"""The section `python`: what its sides share, and SciPy's side."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import scipy.fft

from .cases import Case
from .isolation import CORES
from .method import Array, checked, held_to, random_values, time_calls
from .results import SCIPY_ONE_CORE, Record


class Batch:
    """The input of a row, and its whole transform in f64."""

    def __init__(self, row: Record) -> None:
        layout = Case.of(row).input
        self.input: Array = layout.view(random_values(layout.bytes // 4, np.dtype("f4")).view("u1"))
        self._expected = scipy.fft.fft(self.input.astype("c16"), overwrite_x=True, workers=CORES)

    def blank(self) -> Array:
        return np.full_like(self.input, np.nan)

    def time_on_host(self, row: Record, call: Callable[[], Array]) -> Record:
        """One call to a timing. The result before it is freed off the clock."""
        results: list[Array] = []
        seconds = time_calls(lambda: results.append(call()), lambda: None, 1, results.clear)
        return self.checked(replace(row, calls=1).timed(seconds), results[0])

    def checked(self, row: Record, actual: Array) -> Record:
        return held_to(Case.of(row).error_bound, checked(row, [(actual, self._expected)]))


def measure(batch: Batch, rows: list[Record]) -> Iterator[Record]:
    for row in rows:
        workers = 1 if row.library == SCIPY_ONE_CORE else CORES
        row = replace(row, description=f"SciPy {scipy.__version__}, workers={workers}")
        yield batch.time_on_host(row, partial(scipy.fft.fft, batch.input, workers=workers))
