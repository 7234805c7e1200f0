"""Plans cases for absent chips, compiles their kernels and reports.

It fails if a kernel does not compile, or if one in single precision keeps registers in memory on
AMD's or Intel's GPUs. Unless chips or cases are named, it also fails if a file of cl/ is in no kernel.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, product
from pathlib import Path

from compilers import COMPILERS, Report

# Beside the benchmarks' suite, which has Rader's and Bluestein's lengths. A real transform is
# planned in both directions.
CASES = """
    c32:79 r32:1001 r32:1009 r32:20000 r64:1024 c32:32768x32768
    few:4096 few:65536 few:512x512 few:1080x1920 few:64x64x64
    hexagon:100 hexagon:2048 dodecahedron:30 dodecahedron:128
    dct2:8x8 dct2:1000 dct2:1024 dct2:512x512 dct2:65536 dst2:135 dst2:94x6 dct4:1024
    dct1:1025 dct1:1001 dct64:64x64
    spectrogram:1024 halves:1024 steps:1024 loop:512x512 callbacks:1024 callbacks:262144
    filter:1000 filter:4096 filter:65536 convolution:4096 convolution:512x512
    periodic:5001 matrix:3x3x128x128x128 matrix:8x64x4096 matrix64:64x64x1024
    gate:1024 mel:400 mel:1024 bank:4x1024 bank:8x65536 resample:1024
    reduction:sum reduction:max reduction:products reduction64:sum reduction64:max
    overlap:1024x256x1 overlap:800x320x2 overlap64:4096x100x0
    histogram:u8:256 histogram:i8:256 histogram:luma:256 histogram:rgba:256 histogram:rgb16:1000
    histogram:u16:4096 histogram:u16:65536 histogram:i32:2097152
    histogram:f32:1000 histogram:f32:uneven histogram:f64:1000 histogram:f64:uneven
    histogram:f32:64x64 histogram:u8:256x256 histogram:f64:10xunevenx10x10 histogram:rgb16:8x8x8
    histogram:f32:1000:f32 histogram:u16:65536:squares histogram:f64:64x64:f64
    histogram:rgba:256:f32 histogram:u8:256:equalize histogram:f32:1000:equalize
    slabs:box slabs:hexagon slabs:dodecahedron slabs64:hexagon
    fill:1 fill:2 fill:4 fill:8 fill:16 probe:local profile:all profile64:all
"""

# Chips, and the cases for each of them. On the H100, 512x512 is a relay and its loop a chain.
QUICK = {
    "gfx90a gfx1030 tgllp dg2": "c32:1024 c32:1080 c32:127 c32:64x64 histogram:luma:256",
    "gfx1100 bmg": "c32:1024 dct1:17x17 spectrogram:1024 histogram:luma:256",
    "gfx942 gfx1201 mtl lnl mesa-gfx1201": "c32:1080",
    "dg2": "hexagon:2048",
    "gfx1030 mesa-navi31": "c32:256x256",
    "mesa-navi31": """c32:1024 c32:127 r32:1024 dct2:8x128 halves:256 hexagon:100 reduction:sum
        convolution:100 histogram:luma:256 histogram:f32:64x64:squares histogram:u8:256:equalize
        slabs:hexagon fill:16 probe:local profile:all callbacks:256 gate:64 mel:256
        overlap:400x160x1""",
    "sm_90": "c32:16384 c32:512x512 loop:512x512 matrix:128x128x1024",
    "x86-64-v3": "r32:256 dct2:8x8 histogram:i32:2097152",
}

SOURCES_AT_ONCE = 8

Job = tuple[str, str]


def suite() -> list[str]:
    """The transforms that the benchmarks compare."""
    source = Path("cli/src/bench/fft/shapes.rs").read_text()
    (rows,) = re.findall(r'const SUITE: &str = "(.*?)"', source, re.DOTALL)
    return list(rows.split())


def write_sources(jobs: list[Job], folder: Path) -> list[Path]:
    """Each file is named after its chip, its case and its place among the case's kernels."""
    build = ["--quiet", "--workspace", "--locked", "--features", os.environ["FEATURES"], "--lib"]
    test = ["--ignored", "--exact", "engine::offline::write_sources"]
    settings = {"JOBS": "\n".join(map(" ".join, jobs)), "FOLDER": str(folder)}
    command = ["cargo", "test", *build, "--", *test]
    if subprocess.run(command, env=os.environ | settings, check=False).returncode:
        sys.exit("error: the kernels' sources could not be written.")
    return [path for chip, case in jobs for path in sorted(folder.glob(f"{chip} {case} *.cl"))]


def chip_of(source: Path) -> str:
    return source.stem.split()[0]


def count_failures(sources: list[Path]) -> int:
    """Compiles them, and prints a line for each."""
    batches = []
    for of_chip in (list(group) for _, group in groupby(sources, chip_of)):
        starts = range(0, len(of_chip), SOURCES_AT_ONCE)
        batches += [of_chip[start : start + SOURCES_AT_ONCE] for start in starts]

    def compile_batch(batch: list[Path]) -> list[Report]:
        return COMPILERS[chip_of(batch[0])](chip_of(batch[0]), batch)

    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = (report for batch in pool.map(compile_batch, batches) for report in batch)
        for source, report in zip(sources, reports, strict=True):
            is_double = "#define DOUBLE_PRECISION 1" in source.read_text()
            fails = not report.compiled or (report.spills and not is_double)
            failures += fails
            print(f"{source.stem:40} {'FAILED' if fails else 'ok':6} {report.text}", flush=True)
    return failures


def forgotten_files(sources: list[Path]) -> list[Path]:
    texts = [source.read_text() for source in sources]
    files = {path: path.read_text() for path in Path("cl").rglob("*.cl")}
    return [path for path, file in files.items() if not any(file in text for text in texts)]


def main() -> int:
    parser = argparse.ArgumentParser(
        "scripts/vendor-compilers",
        description=__doc__,
        epilog=f"Chips:\n    {' '.join(COMPILERS)}\n\nCases, beside the benchmarks' suite:{CASES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--quick", action="store_true", help="only a sample")
    choice.add_argument("names", nargs="*", default=[], help="only these chips, or these cases")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the sources here")
    arguments = parser.parse_args()

    cases = [name for name in arguments.names if ":" in name] or suite() + CASES.split()
    chips = [name for name in arguments.names if ":" not in name] or list(COMPILERS)
    if unknown := [chip for chip in chips if chip not in COMPILERS]:
        parser.error(f"there is no chip {unknown[0]}. The chips are {', '.join(COMPILERS)}.")
    jobs = list(product(chips, cases))
    if arguments.quick:
        jobs = [job for row in QUICK.items() for job in product(row[0].split(), row[1].split())]

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(arguments.keep or temporary).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        sources = write_sources(jobs, folder)
        failures = count_failures(sources)
        forgotten = [] if arguments.names else forgotten_files(sources)
    print(f"{len(sources) - failures} of {len(sources)} sources passed.")
    for path in forgotten:
        print(f"error: no case compiles {path}.")
    return 1 if failures or forgotten or not sources else 0


if __name__ == "__main__":
    sys.exit(main())
