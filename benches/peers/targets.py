"""The project's targets. All but the section `cpu`'s are set for an NVIDIA H100 and 512 MiB."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from .ours import C_SECTIONS, COSINES, CPU, LATTICE, PYTHON, SIGNALS
from .results import (
    CLFFT,
    CUB,
    CUDA,
    CUFFT,
    CUPY,
    ONE_THREAD,
    OURS,
    PORTABLE,
    RUST,
    RUSTFFT,
    SCIPY_ONE_CORE,
    STAND_IN,
    TORCH,
    VKFFT,
    WITH_TABLE,
    Record,
    Results,
)

PEERS = (CUFFT, VKFFT)
FASTER_PEER = "the faster peer"
# By the section, our side and its rival. The other means and worst rows are shown with no target.
MEAN_SPEED_UPS = {
    **{("suite", OURS, peer): 1.43 for peer in PEERS},
    **{("suite", PORTABLE, peer): 1.29 for peer in PEERS},
    **{("random", OURS, peer): 1.15 for peer in PEERS},
    ("programs", OURS, FASTER_PEER): 1.5,
    ("single", OURS, FASTER_PEER): 1.05,
    (COSINES, OURS, VKFFT): 1.4,
    ("suite", STAND_IN, CLFFT): 4.0,
    ("suite", STAND_IN, OURS): 1 / 1.03,
}
WORST_SPEED_UPS = {
    ("suite", OURS, FASTER_PEER): 0.97,
    ("suite", OURS, PORTABLE): 1 / 1.03,
    ("programs", OURS, FASTER_PEER): 1.0,
    (COSINES, OURS, VKFFT): 1 / 1.05,
    ("suite", STAND_IN, CLFFT): 1.0,
}
SMALL_SINGLE = "c32:1024"
MOST_COPIES = {
    **{f"c32:{n}": 1.05 for n in (8, 16, 64, 256, 1024, 4096, 100, 1000, 1080, 1920, 2187)},
    **{f"c64:{n}": 1.05 for n in (256, 1000, 1024)},
    **{f"c32:{shape}": 1.12 for shape in (8192, 16384, 5005, "32x32", "64x64")},
    **{f"r32:{shape}:dct2": 1.15 for shape in ("8x8", 256, 1024)},
}
CUFFT_SPEED_UPS = {"c32:256x256": 1.3, "c32:512x512": 1.3}
PIPELINE_SPEED_UPS = {
    "convolve:c32:1024": 2.5,
    "convolve:c32:4096": 1.9,
    "convolve:c32:512x512": 1.5,
    "convolve:c32:1024x1024": 1.5,
    "magnitude:r32:1024": 2.2,
    "loop:c32:256x256": 1 / 1.1,
    "loop:c32:512x512": 1.2,
    "loop:c32:1024x1024": 1.5,
    "matrix:r32:128x128x128": 1.5,
}
SHORT_TIME = "stft:r32:1024"
# A row, the plainer one that it is set against, and how many times as long it may take.
SIGNAL_COSTS = [("mel:r32:1024", "power:r32:1024", 1.5), ("bank:c32:1024", "fft:c32:1024", 1.6)]
PLAN_MILLISECONDS = {"warm-disk": 20.0, "same-process": 1.0}
HISTOGRAMS = [
    f"{kind}:{data}"
    for kind in ("u8:256", "rgb8:256", "u16:4096", "u16:65536", "f32:256", "f32:2048")
    for data in ("uniform", "constant", "photo")
]
CUB_SPEED_UPS = {
    **dict.fromkeys(HISTOGRAMS, 1 / 1.05),
    "u8:256:uniform": 1.25,
    "u8:256:uniform:1280x1024": 1.0,
}
WEIGHTED = [
    f"f32:{bins}:{data}:weighted" for data in ("uniform", "constant") for bins in (256, 4096)
]
JOINT_READS = {
    f"f32:{bins}x{bins}:{data}": reads
    for data in ("uniform", "constant")
    for bins, reads in ((64, 1.25), (256, 1.7))
}
CPU_SPEED_UPS = {VKFFT: 3.0, CLFFT: 3.0, RUSTFFT: 0.5}
# Over RustFFT on one thread, with pinned transfers.
LATTICE_SPEED_UPS = {"c64:hexagon:2048": 12, "c64:dodecahedron:128": 16}
LARGE_LATTICE = "c64:hexagon:8192"

RELATIONS = {">": operator.gt, ">=": operator.ge, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Target:
    figure: str
    value: float | None
    relation: str
    limit: float | None
    # A mean or a worst case says nothing of the rows that it lacks.
    rows_lacking: int = 0

    def verdict(self) -> str:
        if self.value is None:
            return "not measured"
        if self.limit is None:
            lacking = self.rows_lacking
            return f"INCOMPLETE: {lacking} of the rows lacking" if lacking else ""
        verdict = "met" if RELATIONS[self.relation](self.value, self.limit) else "MISSED"
        if self.rows_lacking:
            return f"INCOMPLETE: {self.rows_lacking} of the rows lacking, {verdict} on the rest"
        return verdict


def targets(results: Results) -> Iterator[Target]:
    """The targets that bear on the sections in the results."""
    yield from _whole_sections(results)
    yield from _stand_in(results)
    for section in ("rows", "suite", COSINES, "pipelines"):
        yield from _single_rows(results, section)
    if results.of(SIGNALS):
        yield from _signals(results)
    if results.of("planning"):
        yield from _planning(results)
    if results.of("histogram"):
        yield from _histograms(results)
    if results.of(LATTICE):
        yield from _lattices(results)
    if results.of(CPU):
        yield from _cpu(results)
    if results.of(PYTHON):
        yield from _python(results)


def _whole_sections(results: Results) -> Iterator[Target]:
    for section in filter(results.of, C_SECTIONS):
        has_both_sides = PORTABLE in results.peers(section)
        # cuFFT has no cosine transforms.
        rivals = (VKFFT,) if section == COSINES else (FASTER_PEER, *PEERS)
        for side in (OURS, PORTABLE) if has_both_sides else (OURS,):
            for rival in rivals:
                yield _mean_speed_up(results, section, side, rival)
            yield _worst_speed_up(results, section, side, rivals[0])
        if has_both_sides:
            yield _worst_speed_up(results, section, OURS, PORTABLE)
    if results.of("single"):
        ratio = results.speed_up("single", SMALL_SINGLE, VKFFT)
        yield Target(f"single {SMALL_SINGLE}: speed over {VKFFT}'s", ratio, ">=", 0.95)
    if results.of("suite"):
        yield from _errors(results)


def _stand_in(results: Results) -> Iterator[Target]:
    for section in C_SECTIONS:
        for rival in (CLFFT, OURS) if STAND_IN in results.peers(section) else ():
            yield _mean_speed_up(results, section, STAND_IN, rival)
            yield _worst_speed_up(results, section, STAND_IN, rival)


def _mean_speed_up(results: Results, section: str, side: str, rival: str) -> Target:
    ratios, lacking = _speed_ups(results, section, side, rival)
    title, key = _identity(results, section, side, rival)
    mean = _mean([*ratios.values()])
    return Target(f"{title}, geometric mean", mean, ">=", MEAN_SPEED_UPS.get(key), lacking)


def _worst_speed_up(results: Results, section: str, side: str, rival: str) -> Target:
    ratios, lacking = _speed_ups(results, section, side, rival)
    title, key = _identity(results, section, side, rival)
    worst = min(ratios, key=ratios.__getitem__, default="none")
    figure = f"{title}, worst row ({worst})"
    return Target(figure, ratios.get(worst), ">=", WORST_SPEED_UPS.get(key), lacking)


def _identity(
    results: Results, section: str, side: str, rival: str
) -> tuple[str, tuple[str, str, str]]:
    """A figure's title, and the key of its target."""
    side = PORTABLE if side == OURS and results.setup.get("portable") else side
    rows = section if side == OURS else f"{section}, {side}"
    theirs = "the portable plan" if rival == PORTABLE else rival
    return f"{rows}: speed over {theirs}'s", (section, side, rival)


def _speed_ups(
    results: Results, section: str, side: str, rival: str
) -> tuple[dict[str, float], int]:
    """By the row, and how many rows are lacking. Of two peers, one that failed is the slower."""
    peers = PEERS if rival == FASTER_PEER else (rival,)
    ratios, lacking = {}, 0
    for name in results.names(section):
        if rival == CLFFT and results.best(section, name, rival).status == "skipped":
            continue
        if found := [it for peer in peers if (it := results.speed_up(section, name, peer, side))]:
            ratios[name] = min(found)
        is_absent = any(results.best(section, name, peer).status == "missing" for peer in peers)
        lacking += is_absent or not found
    return ratios, lacking


def _errors(results: Results) -> Iterator[Target]:
    names = [name for name in results.names("suite") if name.startswith(("c32", "r32"))]
    ours = {name: results.best("suite", name, OURS) for name in names}
    rivals = {peer: [results.best("suite", name, peer) for name in names] for peer in PEERS}
    with_table = [r for r in results.of("suite") if r.variant == WITH_TABLE and r.name in ours]
    rivals[f"{VKFFT} {WITH_TABLE}"] = with_table
    for rival, records in rivals.items():
        pairs = [(_error(ours[record.name]), _error(record)) for record in records]
        both = [pair for pair in pairs if all(pair)]
        our_mean, their_mean = (_mean([pair[side] for pair in both]) for side in (0, 1))
        figure, ratio = f"suite: mean f32 error, against {rival}", None
        if our_mean and their_mean:
            figure, ratio = f"{figure} ({our_mean:.1e} / {their_mean:.1e})", our_mean / their_mean
        yield Target(figure, ratio, "<", 1, len(names) - len(both))


def _single_rows(results: Results, section: str) -> Iterator[Target]:
    speed_ups = CUFFT_SPEED_UPS | PIPELINE_SPEED_UPS
    for name in results.names(section):
        if name in MOST_COPIES:
            yield Target(f"{name}: copies", results.copies(section, name), "<=", MOST_COPIES[name])
        if name in speed_ups:
            ratio = results.speed_up(section, name, CUFFT)
            yield Target(f"{name}: speed over {CUFFT}'s", ratio, ">=", speed_ups[name])


def _signals(results: Results) -> Iterator[Target]:
    ratio = results.speed_up(SIGNALS, SHORT_TIME, TORCH)
    yield Target(f"{SHORT_TIME}: speed over {TORCH}'s", ratio, ">=", 3.5)
    for name, plainer, limit in SIGNAL_COSTS:
        whole, part = (results.best(SIGNALS, row, OURS).time for row in (name, plainer))
        yield Target(f"{name}: time over {plainer}'s", whole and part and whole / part, "<=", limit)


def _planning(results: Results) -> Iterator[Target]:
    ratio = results.speed_up("planning", "cold", VKFFT)
    yield Target(f"planning, cold: speed over {VKFFT}'s", ratio, ">=", 1)
    for name, limit in PLAN_MILLISECONDS.items():
        seconds = results.best("planning", name, OURS).time
        yield Target(f"planning, {name}: ms", seconds and seconds * 1e3, "<=", limit)


def _histograms(results: Results) -> Iterator[Target]:
    def time(name: str, library: str) -> float | None:
        return results.best("histogram", name, library).time

    ratios = {name: results.speed_up("histogram", name, CUB) for name in CUB_SPEED_UPS}
    large = [ratios[name] for name in HISTOGRAMS]
    figure = f"histogram: speed over {CUB}'s, geometric mean"
    yield Target(figure, _mean(large), ">=", 1.5, large.count(None))
    for name, limit in CUB_SPEED_UPS.items():
        yield Target(f"histogram {name}: speed over {CUB}'s", ratios[name], ">=", limit)
    few_bins = {name: 1.3 for name in HISTOGRAMS if int(name.split(":")[1]) <= 4096}
    for name, limit in (few_bins | JOINT_READS).items():
        ours, read = time(name, OURS), time("read", CUDA)
        yield Target(f"histogram {name}: reads", ours and read and ours / read, "<=", limit)
    for name in WEIGHTED:
        over = [results.speed_up("histogram", name, peer) for peer in (CUPY, TORCH)]
        figure = f"histogram {name}: speed over the faster of {CUPY} and {TORCH}"
        yield Target(figure, min(filter(None, over), default=None), ">=", 1.5, over.count(None))
    ours, host = time("luma:1280x1024", OURS), time("luma:1280x1024:host", ONE_THREAD)
    figure = f"histogram luma:1280x1024: speed over {ONE_THREAD}'s"
    yield Target(figure, ours and host and host / ours, ">=", 30)


def _lattices(results: Results) -> Iterator[Target]:
    for name, limit in LATTICE_SPEED_UPS.items():
        ratio = results.speed_up(LATTICE, name, CUFFT)
        yield Target(f"{name}: time over {CUFFT}'s for the box", ratio and 1 / ratio, "<=", 1.3)
        host = results.best(LATTICE, name, RUSTFFT).time
        for row, least in ((name, 40), (f"{name}:pinned", limit)):
            ours = results.best(LATTICE, row, OURS).time
            figure = f"{row}: speed over one thread of {RUSTFFT}'s"
            yield Target(figure, ours and host and host / ours, ">=", least)
    large = results.best(LATTICE, LARGE_LATTICE, OURS)
    is_right = None if large.status in ("missing", "skipped") else large.status == "ok"
    yield Target(f"{LARGE_LATTICE}: right results", is_right, ">=", 1)


def _cpu(results: Results) -> Iterator[Target]:
    names = [name for name in results.names(CPU) if name.startswith("c32")]
    for peer, limit in CPU_SPEED_UPS.items():
        ratios = [results.speed_up(CPU, name, peer) for name in names]
        figure = f"{CPU}: speed over {peer}'s, geometric mean"
        yield Target(figure, _mean(ratios), ">=", limit, ratios.count(None))
    for name in ("u8:256:uniform", "u8:256:constant"):
        ours = results.best(CPU, name, OURS).time
        host = results.best(CPU, f"{name}:host", ONE_THREAD).time
        yield Target(
            f"{CPU} {name}: speed over {ONE_THREAD}'s", ours and host and host / ours, ">=", 1
        )


def _python(results: Results) -> Iterator[Target]:
    ratio = results.speed_up(PYTHON, "pyopencl:plan", RUST)
    yield Target(f"{PYTHON} pyopencl:plan: time over Rust's", ratio and 1 / ratio, "<=", 1.03)
    for peer in (CUPY, SCIPY_ONE_CORE):
        ratio = results.speed_up(PYTHON, "numpy:function", peer)
        yield Target(f"{PYTHON} numpy:function: speed over that of {peer}", ratio, ">", 1)


def _error(record: Record) -> float | None:
    return record.error if record.status == "ok" else None


def _mean(values: Sequence[float | None]) -> float | None:
    return geometric_mean(filter(None, values)) if any(values) else None
