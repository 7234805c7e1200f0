"""CUB's histograms, and a plain read. The input is made as in cli/src/bench/histogram/data.rs."""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from .cufft import open_device, upload
from .isolation import Missing
from .method import CALLS, Array, time_calls
from .results import Record

UNIFORM_TILE_PIXELS = 1 << 22
CONSTANT_COLOUR = (90, 120, 200)
# Each kind's sample type, its channels, and the bits in its range.
KINDS = {
    "u8": ("u1", 1, 8),
    "rgb8": ("u1", 3, 8),
    "u16": ("u2", 1, 16),
    "f32": ("f4", 1, 24),
}


def measure(setup: dict[str, Any], rows: list[Record]) -> Iterator[Record]:
    device = open_device(setup)
    library = _build(device.compute_capability)
    for row in rows:
        if row.name == "read":
            yield _read(library, row)
        else:
            yield _histogram(library, row, setup.get("photo"))


def _build(architecture: str) -> ctypes.CDLL:
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        raise Missing("nvcc is not installed")
    with tempfile.TemporaryDirectory() as folder:
        built, source = f"{folder}/cub.so", Path(__file__).with_suffix(".cu")
        flags = ["-O3", f"-arch=sm_{architecture}", "-shared", "-Xcompiler", "-fPIC"]
        if subprocess.run([nvcc, *flags, source, "-o", built], check=False).returncode:
            raise Missing("nvcc could not build cub.cu")
        return ctypes.CDLL(built)


def _photo(path: str) -> Array:
    """The pixels of a binary PPM file, which `clspectra bench` has already checked."""
    file = Path(path).read_bytes()
    width, height = map(int, file.split(maxsplit=3)[1:3])
    return np.frombuffer(file[-3 * width * height :], "u1").reshape(-1, 3)


def _tile(data: str, channels: int, photo: str | None) -> Array:
    """Pixels, with each sample a fraction of 2^32."""
    if data == "uniform":
        return np.random.default_rng(1).integers(0, 1 << 32, (UNIFORM_TILE_PIXELS, channels), "u4")
    pixels = _photo(photo) if photo and data == "photo" else np.tile(CONSTANT_COLOUR, (4096, 1))
    if channels == 1:
        return np.asarray((pixels @ np.array([[19595], [38470], [7471]]) + 32768) << 8, "u4")
    return np.asarray(pixels.astype("u4") << 24)


def _histogram(library: ctypes.CDLL, row: Record, photo: str | None) -> Record:
    kind, bins_text, data = row.name.split(":")[:3]
    (dtype, channels, bits), bins = KINDS[kind], int(bins_text)
    pixels = (row.bytes or 0) // np.dtype(dtype).itemsize // channels
    fractions = _tile(data, channels, photo)
    levels = fractions >> (32 - bits)
    tile = (levels / (1 << bits) if kind == "f32" else levels).astype(dtype)
    repeats, rest = divmod(pixels, len(tile))
    samples = cupy.tile(upload(tile.reshape(-1)), repeats + 1)
    counts = cupy.empty((channels, bins), "u4")

    function, scratch_bytes = getattr(library, kind), ctypes.c_size_t()
    arguments = (
        ctypes.byref(scratch_bytes),
        _pointer(samples),
        pixels,
        _pointer(counts),
        bins,
    )
    function(None, *arguments)
    scratch = cupy.empty(max(scratch_bytes.value, 1), "u1")
    address = _pointer(scratch)
    seconds = time_calls(lambda: function(address, *arguments), _finish, row.calls or CALLS)

    expected = [
        repeats * np.bincount(line, minlength=bins) + np.bincount(line[:rest], minlength=bins)
        for line in fractions.T.astype("i8") * bins >> 32
    ]
    return _judged(row.timed(seconds), np.array_equal(counts.get(), expected))


def _read(library: ctypes.CDLL, row: Record) -> Record:
    size = row.bytes or 0
    tile = _tile("uniform", 1, None)[: 1 << 18, 0]
    words, sums = cupy.tile(upload(tile), size // tile.nbytes), cupy.zeros(1024, "u4")
    arguments = (_pointer(words), ctypes.c_size_t(size), _pointer(sums))
    library.plain_read(*arguments)
    difference = int(sums.get().sum()) - int(tile.sum()) * (size // tile.nbytes)
    seconds = time_calls(lambda: library.plain_read(*arguments), _finish)
    return _judged(row.timed(seconds), difference % (1 << 32) == 0)


def _judged(row: Record, is_right: bool) -> Record:
    return row if is_right else row.failed("the result differs from the host's")


def _pointer(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.data.ptr)


def _finish() -> None:
    cupy.cuda.Device().synchronize()
