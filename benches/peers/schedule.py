"""Gives each peer the rows that we were timed on. Only one of them runs at a time."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from types import ModuleType
from typing import Any

from . import lattices, transforms
from .cases import Case, Workload, is_smooth
from .from_python import Batch
from .isolation import CORES, Job, load, meanwhile, shared_out
from .ours import (
    C_SECTIONS,
    CPU,
    FFT_SECTIONS,
    NAMED_ROWS,
    PYTHON,
    PYTHON_ROW,
    SIGNALS,
    build_rustfft,
)
from .results import (
    CALLBACKS,
    CLFFT,
    CUB,
    CUDA,
    CUFFT,
    CUPY,
    OURS,
    PORTABLE,
    RUST,
    RUSTFFT,
    SCIPY_ALL_CORES,
    SCIPY_ONE_CORE,
    SEPARATE,
    STAND_IN,
    TORCH,
    VKFFT,
    WITH_TABLE,
    WITHOUT_TABLE,
    Record,
    Results,
)
from .targets import CUB_SPEED_UPS, JOINT_READS, PIPELINE_SPEED_UPS, SHORT_TIME, WEIGHTED

# The peers have rows of their own in these, which need none of ours.
PEER_SECTIONS = ("copy", "planning", "pipelines", PYTHON)

# Each of these modules serves two libraries. Its peer is told whether it is the second.
SHARED_MODULES = {OURS: "c_library", PORTABLE: "c_library", CLFFT: "clfft", STAND_IN: "clfft"}

# With fewer plans, a process costs more to start than it saves.
PLANS_PER_PROCESS = 3
# Plans hold scratch memory on the device, so only so many exist at a time.
PLANS_AT_ONCE = 2 * CORES


def run_peers(results: Results, sections: set[str], peers: list[str]) -> None:
    setup, transform_rows = results.setup, _transform_rows(results, peers)
    jobs = []

    if transform_rows:
        start = time.perf_counter()
        warmers = _cache_warmers(setup, transform_rows)
        with meanwhile(warmers + [build_rustfft] * (RUSTFFT in transform_rows)):
            workload = Workload.of([Case.of(row) for row in chain(*transform_rows.values())])
        _say("references and kernels", start)

        def transform(at_once: int, module: ModuleType, rows: list[Record]) -> Iterator[Record]:
            library = rows[0].library
            options = [library in (PORTABLE, STAND_IN)] * (library in SHARED_MODULES)
            peer = module.Peer(setup, workload, *options)
            return transforms.measure(peer, workload, rows, at_once)

        for library, given in transform_rows.items():
            together, singly = partial(transform, PLANS_AT_ONCE), partial(transform, 1)
            ways = [singly] if library in (CLFFT, RUSTFFT) else [together, singly]
            jobs.append(Job(_module(library), given, *ways))

    if CUFFT in peers and "copy" in sections:
        given = [Record("copy", "copy", CUDA, bytes=setup["bytes"])]
        jobs.append(Job("cufft", given, lambda peer, rows: peer.plain_copy(setup, rows)))
    if CUFFT in peers and "pipelines" in sections:
        for variant in (SEPARATE, CALLBACKS):
            # A callback sees one element, so it cannot sum across channels in place.
            left_out = ("matrix",) if variant == CALLBACKS else ()
            kept = [name for name in PIPELINE_SPEED_UPS if not name.startswith(left_out)]
            given = [Record("pipelines", name, CUFFT, variant) for name in kept]
            jobs.append(Job("cufft_pipelines", given, lambda peer, rows: peer.measure(setup, rows)))
    if VKFFT in peers and "planning" in sections:
        given = [Record("planning", "cold", VKFFT)]
        jobs.append(Job("vkfft", given, lambda peer, rows: peer.cold_plan(setup, rows)))
    if CUB in peers and "histogram" in sections:
        counted = [row for row in results.of("histogram") if row.library == OURS]
        given = [row.same_work(CUB) for row in counted if row.name in CUB_SPEED_UPS]
        given += [Record("histogram", "read", CUDA, bytes=setup["bytes"])]
        jobs.append(Job("cub", given, lambda peer, rows: peer.measure(setup, rows)))
    for library, offered in ((CUPY, [*WEIGHTED, *JOINT_READS]), (TORCH, WEIGHTED)):
        counted = [
            row for row in results.of("histogram") if row.name in offered and library in peers
        ]
        given = [row.same_work(library) for row in counted]
        jobs.append(Job("histogram_pairs", given, lambda peer, rows: peer.measure(setup, rows)))
    if TORCH in peers:
        given = [row.same_work(TORCH) for row in results.of(SIGNALS) if row.name == SHORT_TIME]
        jobs.append(Job("stft", given, lambda peer, rows: peer.measure(setup, rows)))
    if PYTHON in sections:
        jobs += _python_jobs(results, CUFFT in peers)

    jobs += lattices.jobs(results, peers)

    for job in filter(lambda job: job.rows, jobs):
        start = time.perf_counter()
        job.run(results)
        names = ", ".join(dict.fromkeys(row.section for row in job.rows))
        _say(f"{job.rows[0].library} on {names}", start)


def warm_caches(results: Results, peers: list[str]) -> None:
    start = time.perf_counter()
    with meanwhile(_cache_warmers(results.setup, _transform_rows(results, peers))):
        pass
    _say("kernels", start)


def _transform_rows(results: Results, peers: list[str]) -> dict[str, list[Record]]:
    """Each library's rows. Ours that were only listed leave the results until they are timed."""
    listed = results.take(*C_SECTIONS)
    ours = [row for row in listed + results.of(*FFT_SECTIONS) if row.batch]
    # What is left without a batch says why a section has no rows.
    results.records += [row for row in listed if not row.batch]
    through_c = [row for row in ours if row.section in C_SECTIONS]
    on_cpu = [row for row in ours if row.section == CPU]
    fourier = [row for row in ours if not Case.of(row).cosine]
    in_cufft = [row for row in fourier if row.section != CPU]
    in_clfft = [row for row in fourier if all(map(is_smooth, Case.of(row).shape))]
    refused = [row.same_work(CLFFT) for row in fourier if row not in in_clfft and CLFFT in peers]
    results.records += [row.failed("a prime factor above 13", "skipped") for row in refused]
    rows = {
        OURS: through_c,
        PORTABLE: [row.same_work(PORTABLE) for row in through_c],
        STAND_IN: [row.same_work(STAND_IN) for row in fourier],
        CUFFT: [row.same_work(CUFFT) for row in in_cufft],
        VKFFT: [variant for row in ours for variant in _vkfft_variants(row)],
        CLFFT: [row.same_work(CLFFT) for row in in_clfft],
        RUSTFFT: [row.same_work(RUSTFFT) for row in on_cpu],
    }
    return {
        library: rows[library] for library in rows if rows[library] and library in (OURS, *peers)
    }


def _module(library: str) -> str:
    return SHARED_MODULES.get(library, library.lower())


def _python_jobs(results: Results, with_cupy: bool) -> list[Job]:
    setup, in_rust = results.setup, results.best(NAMED_ROWS, PYTHON_ROW, OURS)
    on_device, on_host = ["pyopencl:plan", "pyopencl:function"], ["numpy:function", "numpy:plan"]
    for name in on_device:
        results.add(replace(in_rust, section=PYTHON, name=name, library=RUST))
    if not in_rust.batch:
        return []
    batch = Batch(in_rust)

    def rows(names: list[str], library: str) -> list[Record]:
        return [replace(in_rust.same_work(library), section=PYTHON, name=name) for name in names]

    ours, cupy = rows(on_device + on_host, OURS), rows(on_host * with_cupy, CUPY)
    scipy = rows(on_host[:1], SCIPY_ONE_CORE) + rows(on_host[:1], SCIPY_ALL_CORES)
    return [
        Job("package", ours, lambda side, rows: side.measure(setup, batch, rows)),
        Job("cufft", cupy, lambda peer, rows: peer.from_numpy(setup, batch, rows)),
        Job("from_python", scipy, lambda peer, rows: peer.measure(batch, rows)),
    ]


def _vkfft_variants(row: Record) -> list[Record]:
    # In f64, pyvkfft cannot switch the table off.
    variants = [WITH_TABLE] if Case.of(row).double else [WITHOUT_TABLE, WITH_TABLE]
    return [row.same_work(VKFFT, variant) for variant in variants]


def _cache_warmers(
    setup: dict[str, Any], rows: dict[str, list[Record]]
) -> list[Callable[[], object]]:
    """Processes, not threads, because some drivers compile one program at a time in each."""

    def warm(row: Record) -> None:
        load(_module(row.library)).warm_caches(setup, row)

    # Portable plans come last, when the kernels that they share with the default ones are there.
    libraries = (OURS, VKFFT, CLFFT, PORTABLE)
    compiled = [row for library in libraries for row in rows.get(library, [])]
    count = min(CORES, len(compiled) // PLANS_PER_PROCESS)
    warmers = shared_out([partial(warm, row) for row in compiled], count)
    return warmers + [partial(warm, row) for row in rows.get(CUFFT, [])[:1]]


def _say(what: str, start: float) -> None:
    print(f"{what}: {time.perf_counter() - start:.1f} s", flush=True)
