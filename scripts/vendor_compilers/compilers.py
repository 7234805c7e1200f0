"""Runs each chip's compiler, from where scripts/vendor-compilers put it, and reads its report."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

Command = list[str | Path]

DRIVERS = Path(os.environ["DRIVERS"])
OLD_INTEL = DRIVERS / "intel-opencl-icd/usr"
# The newer Debian's programs need its C library, and so start through its dynamic linker.
NEW = DRIVERS / "forky"
LIBRARIES = NEW / "usr/lib/x86_64-linux-gnu"
START: Command = [LIBRARIES / "ld-linux-x86-64.so.2", "--library-path", LIBRARIES]
RESOURCES = NEW / "usr/lib/llvm-21/lib/clang/21"

OLD_CLANG: Command = ["clang-15", "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"]
NEW_CLANG: Command = [*START, NEW / "usr/lib/llvm-21/bin/clang", "-resource-dir", RESOURCES]
OLD_OCLOC: Command = [
    "env",
    f"LD_LIBRARY_PATH={OLD_INTEL}/lib/x86_64-linux-gnu",
    OLD_INTEL / "bin/ocloc",
]
NEW_OCLOC: Command = [*START, *NEW.glob("usr/bin/ocloc*")]
PTXAS = DRIVERS / "cuda-nvcc-tools/bin/ptxas"

STANDARD = "-cl-std=CL1.2"
TO_ASSEMBLY = [STANDARD, "-O3", "-S", "-fintegrated-cc1"]


@dataclass(frozen=True)
class Report:
    """What a compiler said of one source. Of several kernels in it, the figures are the worst."""

    text: str
    compiled: bool = True
    spills: bool = False


def run(command: Command, folder: str | Path, errors: int = subprocess.PIPE) -> tuple[bool, str]:
    """Whether it succeeded, and all that it printed. In one pipe, a warning could split a line."""
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, check=False)
    return result.returncode == 0, (result.stdout + (result.stderr or b"")).decode(errors="replace")


def numbers_after(label: str, text: str) -> list[int]:
    return [int(number) for number in re.findall(re.escape(label) + r"\s*(\d+)", text)]


def amd(clang: Command, chip: str, source: Path) -> Report:
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    compiled, output = run([*clang, *target, *TO_ASSEMBLY, "-o-", source], source.parent)
    if not compiled:
        return Report(output, compiled=False)
    # Clang 21 also reports on a copy of each kernel for other kernels to call, which never runs.
    output = re.sub(r"^; Function info:\n(;.*\n)*", "", output, flags=re.MULTILINE)
    registers, local, scratch, spilled = (
        max(numbers_after(label, output))
        for label in ("; NumVgprs:", "; LDSByteSize:", "; ScratchSize:", ".vgpr_spill_count:")
    )
    waves = min(numbers_after("; Occupancy:", output))
    text = f"{registers:3} registers, {waves:2} waves, {local:5} bytes local"
    text += f", {scratch} bytes of scratch" if scratch else ""
    return Report(text, spills=scratch > 0 or spilled > 0)


def intel(ocloc: Command, chip: str, source: Path) -> Report:
    options = ["-device", chip, "-options", STANDARD, "--format", "zebin", "-file", "kernel.cl"]
    with TemporaryDirectory() as folder:
        Path(folder, "kernel.cl").write_text(source.read_text())
        compiled, output = run([*ocloc, "compile", *options], folder)
        if not compiled:
            return Report(output, compiled=False)
        (binary,) = Path(folder).glob("*.bin")
        # It describes its kernels in YAML, and lists memory that stands in for registers.
        description = binary.read_text(errors="replace")
    scratch = sum(map(int, re.findall(r"usage: +\w+_space\s+size: +(\d+)", description)))
    text = f"SIMD {min(numbers_after('simd_size:', description)):2}"
    text += f", {max(numbers_after('grf_count:', description))} registers"
    text += f", {scratch} bytes of scratch" if scratch else ""
    return Report(text, spills=scratch > 0 or "spilled" in output)


def nvidia(chip: str, source: Path) -> Report:
    """Clang copies our PTX unread, so NVIDIA's assembler follows it.

    The driver has its own front end and built-in functions, so spills here are not its spills.
    """
    ptx = source.with_suffix(".ptx")
    built_ins = NEW / "usr/lib/clc/nvptx64--nvidiacl.bc"
    target = ["-target", "nvptx64-unknown-nvidiacl", f"-march={chip}", "-fgnu-keywords"]
    link: Command = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", built_ins]
    translate: Command = [*NEW_CLANG, *target, *link, *TO_ASSEMBLY, "-o", ptx, source]
    compiled, output = run(translate, source.parent)
    if compiled:
        # Unlike the driver, it refuses an array of over 48 KiB in local memory.
        ptx.write_text(re.sub(r"(\.shared .*)\[\d+\]", r"\1[1024]", ptx.read_text()))
        assemble: Command = [PTXAS, "--verbose", f"--gpu-name={chip}", "-o", os.devnull, ptx]
        compiled, output = run(assemble, source.parent)
    if not compiled:
        return Report(output, compiled=False)
    return Report(f"{max(numbers_after('Used', output)):3} registers")


def cpu(chip: str, source: Path) -> Report:
    target = ["-target", "x86_64-linux-gnu", f"-march={chip}"]
    options = [*TO_ASSEMBLY, "-o", os.devnull]
    compiled, output = run([*NEW_CLANG, *target, *options, source], source.parent)
    return Report("" if compiled else output, compiled)


def mesa_report(output: str) -> Report:
    private = max(numbers_after("CL_KERNEL_PRIVATE_MEM_SIZE:", output), default=None)
    if private is None:
        return Report(output[-4000:], compiled=False)
    # Radeonsi is silent about code that this process has already compiled.
    text = "as an earlier kernel"
    if statistics := "".join(re.findall(r"^Shader Stats:.*", output, re.MULTILINE)):
        registers = max(map(int, re.findall(r"\d VGPRS: (\d+)", statistics)))
        text = f"{registers:3} registers, {min(numbers_after('Max Waves:', statistics)):2} waves"
        if spilled := max(numbers_after("Spilled VGPRs:", statistics)):
            text += f", {spilled} registers spilled"
    text += f", {private} bytes private" if private else ""
    return Report(text, spills=private > 0)


def mesa(chip: str, sources: list[Path]) -> list[Report]:
    """Rusticl and radeonsi, over a library of Mesa's that pretends to be the kernel's driver."""
    with TemporaryDirectory() as vendors:
        Path(vendors, "only.icd").write_text(f"{LIBRARIES}/libRusticlOpenCL.so.1\n")
        settings = [
            f"OCL_ICD_VENDORS={vendors}",
            "RUSTICL_ENABLE=radeonsi",
            "RUSTICL_FEATURES=fp64",
            f"AMDGPU_GPU_ID={chip.removeprefix('mesa-')}",
            "AMD_DEBUG=cs,asm,stats",
            "MESA_SHADER_CACHE_DISABLE=true",
        ]
        pretence: Command = ["--preload", LIBRARIES / "libamdgpu_noop_drm_shim.so"]
        program: Command = [sys.executable, "-u", Path(__file__).with_name("opencl_build.py")]
        options = f"{STANDARD} -I{RESOURCES.relative_to(NEW)}/include"
        command: Command = ["env", *settings, *START, *pretence, *program, options, *sources]
        # Only their order tells which source the statistics are of.
        _, output = run(command, NEW, errors=subprocess.STDOUT)
    *finished, rest = re.split(r"^Done with .*\n", output, flags=re.MULTILINE)
    reports = [mesa_report(part) for part in finished]
    if unfinished := sources[len(finished) :]:
        reports.append(Report(f"Mesa stopped.\n{rest[-4000:]}", compiled=False))
        reports += mesa(chip, unfinished[1:]) if unfinished[1:] else []
    return reports


# Mesa takes seconds to start, so a compiler is given several sources at once.
Compiler = Callable[[str, list[Path]], list[Report]]


def in_turn(compile_one: Callable[[str, Path], Report]) -> Compiler:
    return lambda chip, sources: [compile_one(chip, source) for source in sources]


# src/engine/offline.rs has the limits of each.
COMPILERS: dict[str, Compiler] = {
    **dict.fromkeys(["gfx90a", "gfx1030"], in_turn(partial(amd, OLD_CLANG))),
    **dict.fromkeys(["gfx942", "gfx1100", "gfx1201"], in_turn(partial(amd, NEW_CLANG))),
    **dict.fromkeys(["mesa-navi31", "mesa-gfx1201"], mesa),
    **dict.fromkeys(["tgllp", "dg2"], in_turn(partial(intel, OLD_OCLOC))),
    **dict.fromkeys(["mtl", "lnl", "bmg"], in_turn(partial(intel, NEW_OCLOC))),
    "sm_90": in_turn(nvidia),
    "x86-64-v3": in_turn(cpu),
}
