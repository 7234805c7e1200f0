"""Runs each peer in a process of its own, so that its crash or hang costs one row.

The processes are forked, to share the input and the references. No driver survives a fork, so
this process never loads one: only the children import the peers' modules.
"""

import contextlib
import importlib
import multiprocessing
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import ModuleType

from .results import Record, Results

CORES = len(os.sched_getaffinity(0))
MOST_STARTS = 4
PATIENCE_SECONDS = 90

Work = Callable[[ModuleType, list[Record]], Iterator[Record]]

_FORK = multiprocessing.get_context("fork")


class Missing(Exception):
    """The peer cannot run here."""


@dataclass(frozen=True)
class Job:
    """Rows for a peer: `work` takes its module and the rows, and yields them done, in order.

    A first crash may come from any row being planned, or from planning on many threads. So it
    blames no row, and `careful_work`, which takes one row at a time, takes over.
    """

    module: str
    rows: list[Record]
    work: Work
    careful_work: Work | None = None

    def run(self, results: Results) -> None:
        rows = list(self.rows)
        if self.careful_work and (cause := self._run_until_crash(self.work, rows, results)):
            print(f"{rows[0].library} goes on one row at a time, after {cause!r}", flush=True)
        for _ in range(MOST_STARTS):
            if cause := self._run_until_crash(self.careful_work or self.work, rows, results):
                results.add(rows.pop(0).failed(cause))
        for row in rows:
            results.add(row.failed("not tried: the peer crashed too often"))

    def _run_until_crash(self, work: Work, rows: list[Record], results: Results) -> str | None:
        """Moves rows into the results. If any are left, it returns why."""
        if not rows:
            return None
        receiver, sender = _FORK.Pipe(duplex=False)
        child = _FORK.Process(target=self._serve, args=(work, rows, sender))
        child.start()
        sender.close()
        try:
            while rows:
                if not receiver.poll(PATIENCE_SECONDS):
                    return f"no result in {PATIENCE_SECONDS} s"
                answer: Record | str = receiver.recv()
                if isinstance(answer, str):
                    return answer
                results.add(answer)
                rows.pop(0)
        except EOFError:
            child.join()
            return f"the peer ended with status {child.exitcode}"
        finally:
            _stop(child)
        return None

    def _serve(self, work: Work, rows: list[Record], sender: Connection) -> None:
        try:
            for record in work(load(self.module), rows):
                sender.send(record)
        except Missing as cause:
            for row in rows:
                sender.send(row.failed(str(cause), "missing"))
        except Exception as error:  # noqa: BLE001
            # The device may be unusable now, so the other rows get a new process.
            sender.send(f"{type(error).__name__}: {error}")


def load(module: str) -> ModuleType:
    try:
        return importlib.import_module(f".{module}", __package__)
    except (ImportError, OSError) as error:
        raise Missing(str(error)) from error


@contextlib.contextmanager
def meanwhile(tasks: list[Callable[[], object]]) -> Iterator[None]:
    """Runs each task in a process while the block runs, and waits for them after it."""
    children = [_FORK.Process(target=_try, args=(task,)) for task in tasks]
    for child in children:
        child.start()
    try:
        yield
        for child in children:
            child.join(PATIENCE_SECONDS)
    finally:
        for child in children:
            _stop(child)


def shared_out(tasks: list[Callable[[], object]], processes: int) -> list[Callable[[], object]]:
    """Tasks for `meanwhile`, each of which does the next of `tasks` until none is left."""
    taken = _FORK.Value("i", 0)

    def take() -> int:
        with taken.get_lock():
            taken.value += 1
            return int(taken.value) - 1

    def work() -> None:
        while (index := take()) < len(tasks):
            _try(tasks[index])

    return [work] * processes


def _try(task: Callable[[], object]) -> None:
    # These tasks only warm caches: what fails in one fails again, and is reported, when timed.
    with contextlib.suppress(Exception):
        task()


def _stop(child: BaseProcess) -> None:
    child.kill()
    child.join()
