"""Times and checks the FFT rows on any peer."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Protocol

import numpy as np

from .cases import Case, Workload
from .isolation import CORES
from .method import CALLS, Action, Array, checked, held_to, time_calls
from .results import Record


class Peer(Protocol):
    """A library on its device, with a work buffer for a row's input and one for its output."""

    version: str

    def plan(self, case: Case, variant: str | None) -> Action:
        """Gives what enqueues the transform. It is called from many threads."""

    def reset(self, case: Case) -> None:
        """Fills the work buffer with the random input and, out of place, the output with NaNs."""

    def write(self, offset: int, values: Array) -> None:
        """Writes into the work buffer, at an offset in bytes."""

    def read(self, case: Case, offset: int, values: Array) -> None:
        """Reads the case's result, from an offset in bytes."""

    def finish(self) -> None:
        """Waits for the device."""


def measure(peer: Peer, workload: Workload, rows: list[Record], at_once: int) -> Iterator[Record]:
    """Plans `at_once` rows on all cores, then times them, and so on."""
    for start in range(0, len(rows), at_once):
        wave = rows[start : start + at_once]
        with ThreadPoolExecutor(CORES) as pool:
            plans = [pool.submit(peer.plan, Case.of(row), row.variant) for row in wave]
        for row in wave:
            plan = plans.pop(0)
            try:
                # A plan that failed among many, perhaps for want of memory, gets a second try.
                call = peer.plan(Case.of(row), row.variant) if plan.exception() else plan.result()
            except Exception as error:  # noqa: BLE001
                yield row.failed(error)
            else:
                yield _measure_row(peer, workload, replace(row, description=peer.version), call)


def _measure_row(peer: Peer, workload: Workload, row: Record, call: Action) -> Record:
    case = Case.of(row)
    ends = workload.ends[case]

    def reset() -> None:
        peer.reset(case)

    if case.in_place or case.is_real_inverse:
        # These use up their input, so the checked result is that of one more call.
        seconds = time_calls(call, peer.finish, row.calls or CALLS, reset)
        reset()
        for end in ends:
            peer.write(end.first * case.input.item_bytes, end.input)
        call()
        peer.finish()
    else:
        reset()
        seconds = time_calls(call, peer.finish, row.calls or CALLS)

    actual = [np.empty(end.expected.shape, case.output.dtype) for end in ends]
    for end, values in zip(ends, actual, strict=True):
        peer.read(case, end.first * case.output.item_bytes, values)
    pairs = zip(actual, (end.expected for end in ends), strict=True)
    return held_to(case.error_bound, checked(row.timed(seconds), pairs))
