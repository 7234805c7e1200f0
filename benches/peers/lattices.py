"""The section `lattice`. The peers transform the bare box, and are not charged for index maps."""

from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType

from . import transforms
from .cases import Case, Workload
from .isolation import Job, meanwhile
from .ours import LATTICE, build_rustfft
from .results import CUFFT, OURS, RUSTFFT, Record, Results


def jobs(results: Results, peers: list[str]) -> list[Job]:
    """The large hexagon only has to run, and the peers get no transfers."""
    ours = [row for row in results.of(LATTICE) if row.library == OURS and row.time]
    most_bytes = results.setup["bytes"]
    rows = [row for row in ours if (row.bytes or 0) <= most_bytes and ":pinned" not in row.name]
    doubles = [row for row in rows if Case.of(row).double and ":box" not in row.name]
    on_device = [row.same_work(CUFFT) for row in rows if CUFFT in peers]
    on_host = [replace(row.same_work(RUSTFFT), calls=1) for row in doubles if RUSTFFT in peers]
    if not on_device and not on_host:
        return []
    with meanwhile([build_rustfft] * bool(on_host)):
        workload = Workload.of([Case.of(row) for row in on_device + on_host])

    def measure(peer: ModuleType, given: list[Record]) -> Iterator[Record]:
        return transforms.measure(peer.Peer(results.setup, workload), workload, given, 1)

    return [Job("cufft", on_device, measure), Job("rustfft_box", on_host, measure)]
