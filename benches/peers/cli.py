"""The command line of scripts/compare."""

import argparse
import os
import sys
import time
from pathlib import Path

from . import ours
from .results import (
    CLFFT,
    CUB,
    CUFFT,
    CUPY,
    OURS,
    PORTABLE,
    RUSTFFT,
    STAND_IN,
    TORCH,
    VKFFT,
    CompareError,
    Results,
)
from .tables import markdown

PEERS = {
    peer.lower(): peer
    for peer in (CUFFT, VKFFT, CUB, CUPY, TORCH, CLFFT, RUSTFFT, PORTABLE, STAND_IN)
}


def main() -> int:
    arguments = _parser().parse_args()
    try:
        return int(arguments.command(arguments))
    except ModuleNotFoundError as error:
        print(f"compare: {error}; docs/benchmarks.md lists what to install", file=sys.stderr)
    except (CompareError, OSError) as error:
        print(f"compare: {error}", file=sys.stderr)
    return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Sets clspectra beside its peers and a plain copy."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="time everything, and write JSON and Markdown")
    run.set_defaults(command=_run)
    run.add_argument(
        "work", nargs="*", metavar="SECTION|ROW", help="default: all but `cpu` and `python`"
    )
    run.add_argument("--out", type=Path, default=ours.ROOT / "target/compare", metavar="FOLDER")
    run.add_argument("--program", type=Path, help="a built clspectra; default: build it")
    run.add_argument("--library", type=Path, help="its C library; default: the one beside it")
    run.add_argument("--skip", action="append", default=[], choices=PEERS, help="leave a peer out")
    run.add_argument("--device", help="an index, or part of a name; default: the best device")
    run.add_argument("--mib", type=int, default=512, help="the size of each row's input")
    run.add_argument("--seed", type=int, default=1, help="for the section `random`")
    run.add_argument("--photo", type=Path, metavar="PPM", help="for the section `histogram`")
    run.add_argument("--portable", action="store_true", help="use no vendor capabilities")
    run.add_argument("--warm", action="store_true", help="only compile the transforms' kernels")

    tables = commands.add_parser("tables", help="print saved results as Markdown")
    tables.set_defaults(command=_tables)
    tables.add_argument("results", type=Path, metavar="JSON")

    plot = commands.add_parser("plot", help="draw saved results")
    plot.set_defaults(command=_plot)
    plot.add_argument("results", type=Path, metavar="JSON")
    plot.add_argument("svg", type=Path, metavar="SVG")
    plot.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")

    build = commands.add_parser(
        "build", help="build clspectra and RustFFT's side, and print their paths"
    )
    build.set_defaults(command=_build)
    return parser


def _run(arguments: argparse.Namespace) -> bool:
    """Returns whether any of our own rows failed. A missed target is not a failure."""
    from .schedule import PEER_SECTIONS, run_peers, warm_caches

    program = arguments.program.resolve() if arguments.program else ours.build()
    known = ours.sections(program)
    offered = [name for name in dict.fromkeys([*known, *PEER_SECTIONS]) if name != ours.NAMED_ROWS]
    usual = [name for name in offered if name not in (ours.CPU, ours.PYTHON)]
    implied = [ours.PYTHON_ROW] * (ours.PYTHON in arguments.work)
    work = list(dict.fromkeys(["copy", *(arguments.work or usual), *implied]))
    if unknown := [name for name in work if name not in offered and not ours.is_row(name)]:
        raise CompareError(f"no section is called {unknown[0]}: choose from {', '.join(offered)}")
    sections = set(map(ours.section_of, work))
    our_work = [name for name in work if ours.section_of(name) in known]
    library = (arguments.library or program.with_name(ours.C_LIBRARY)).resolve()
    if sections.intersection(ours.C_SECTIONS) and not library.exists():
        raise CompareError(f"{library} is not there: give the C library's path with --library")
    peers = [peer for key, peer in PEERS.items() if key not in arguments.skip]
    peers = [peer for peer in peers if not (peer == PORTABLE and arguments.portable)]
    flags = [f"--size={arguments.mib}MiB", f"--seed={arguments.seed}"]
    flags += [f"--device={arguments.device}"] * bool(arguments.device)
    flags += [f"--photo={arguments.photo}"] * bool(arguments.photo)
    flags += ["--portable"] * arguments.portable
    if arguments.warm and not (our_work := [name for name in work if name in ours.C_SECTIONS]):
        raise CompareError(f"--warm takes the sections {', '.join(ours.C_SECTIONS)}")
    os.environ["CLSPECTRA_PORTABLE"] = str(int(arguments.portable))

    arguments.out.mkdir(parents=True, exist_ok=True)
    path = arguments.out / "results.json"
    if path.exists():
        path.replace(path.with_name("previous.json"))
    start = time.perf_counter()
    results = ours.run(program, our_work, flags, path)
    print(f"{OURS}: {time.perf_counter() - start:.1f} s", flush=True)
    results.setup["c_library"] = str(library)
    results.setup["stand_in"] = str(library.with_name(ours.STAND_IN_LIBRARY))
    if arguments.warm:
        warm_caches(results, peers)
        return False

    run_peers(results, sections, peers)
    report = markdown(results)
    path.with_suffix(".md").write_text(report)
    print(f"\n{report}\n{time.perf_counter() - start:.0f} s in all; saved in {arguments.out}")
    own = [it for it in results.records if it.library in (OURS, PORTABLE)]
    own += [it for it in results.records if it.library == STAND_IN and it.status != "missing"]
    return any(it.status != "ok" for it in own)


def _tables(arguments: argparse.Namespace) -> bool:
    print(markdown(Results.load(arguments.results)), end="")
    return False


def _plot(arguments: argparse.Namespace) -> bool:
    from .plot import draw

    results = Results.load(arguments.results)
    results.records = results.of(*arguments.sections or results.sections())
    draw(results, arguments.svg)
    return False


def _build(arguments: argparse.Namespace) -> bool:
    program = ours.build()
    libraries = map(program.with_name, (ours.C_LIBRARY, ours.STAND_IN_LIBRARY))
    print(program, *libraries, ours.build_rustfft(), sep="\n")
    return False
