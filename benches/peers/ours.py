"""Builds and runs `clspectra bench`."""

import json
import shutil
import subprocess
from pathlib import Path

from .results import OURS, CompareError, Record, Results

ROOT = Path(__file__).resolve().parents[2]
NAMED_ROWS = "rows"
CPU = "cpu"
PYTHON = "python"
# What the section `python` transforms, and is set against.
PYTHON_ROW = "c32:1024"
LATTICE = "lattice"
COSINES = "cosines"
SIGNALS = "signals"
# `clspectra bench` only lists the rows of these. They are timed through the C interface.
C_SECTIONS = ("suite", "random", "programs", "single", COSINES)
FFT_SECTIONS = (NAMED_ROWS, *C_SECTIONS, CPU)
C_LIBRARY = "libclspectra_capi.so"
STAND_IN_LIBRARY = "libclspectra_clfft.so"


def build() -> Path:
    """Gives the command, and leaves the C libraries beside it."""
    command = ["cargo", "build", "--release", "--package=clspectra-cli", "--package=clspectra-capi"]
    command += ["--package=clspectra-clfft", "--message-format", "json-render-diagnostics"]
    try:
        output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        message = f"cannot build clspectra ({error}); --program takes a built one"
        raise CompareError(message) from error
    built = (json.loads(line).get("executable") for line in output.splitlines())
    return next(Path(path) for path in built if path)


def build_rustfft() -> Path:
    folder = ROOT / "target/rustfft_threads"
    library = folder / "release/librustfft_threads.so"
    if library.exists() and not shutil.which("cargo"):
        return library
    command = ["cargo", "build", "--quiet", "--release", "--locked", f"--target-dir={folder}"]
    try:
        subprocess.run(command, cwd=Path(__file__).with_name(folder.name), check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise CompareError(f"cannot build RustFFT's side ({error})") from error
    return library


def sections(program: Path) -> list[str]:
    try:
        return subprocess.check_output([program, "bench", "--list"], text=True).split()
    except (OSError, subprocess.CalledProcessError) as error:
        raise CompareError(f"cannot run {program}: {error}") from error


def is_row(work: str) -> bool:
    return ":" in work


def section_of(work: str) -> str:
    """The section that a name on the command line asks for."""
    return NAMED_ROWS if is_row(work) else work


def run(program: Path, work: list[str], flags: list[str], path: Path) -> Results:
    """Starts the program again after a crash, for as long as that gets further."""
    tried, flags = 0, flags + [f"--untimed={section}" for section in C_SECTIONS]
    while True:
        command = [str(program), "bench", *work, *flags, "--json", str(path)]
        status = subprocess.run(command + ["--resume"] * bool(tried), check=False).returncode
        if not path.exists():
            raise CompareError(f"clspectra bench ended with status {status} and no results")
        results = Results.load(path)
        tried_before, tried = tried, sum(r.status != "pending" for r in results.records)
        work = [name for name in work if not _is_finished(results, section_of(name))]
        if not work or tried == tried_before:
            break
    for section in dict.fromkeys(map(section_of, work)):
        if not results.of(section):
            cause = f"clspectra bench ended with status {status}"
            results.add(Record(section, "every row", OURS).failed(cause))
    return results


def _is_finished(results: Results, section: str) -> bool:
    records = results.of(section)
    is_pending = any(record.status == "pending" for record in records)
    return bool(records) and (section in C_SECTIONS or not is_pending)
