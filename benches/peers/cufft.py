"""cuFFT and CUDA's own copy, through CuPy."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import cupy
import numpy as np
from cupy.cuda import cufft
from cupyx.scipy.fft import fft, get_fft_plan

from .c_call import CCall
from .cases import Case, Workload
from .from_python import Batch
from .isolation import Missing
from .method import Array, random_values, time_calls
from .results import Record

# A module's symbols include those of the libraries that it loaded, so this is CuPy's own cuFFT.
_LIBRARY = ctypes.CDLL(cufft.__file__)


def open_device(setup: dict[str, Any]) -> Any:
    """The device that we were timed on, made current in this thread."""
    if "nvidia" not in setup["vendor"].lower():
        raise Missing("the device is not NVIDIA's")
    runtime = cupy.cuda.runtime
    names = [runtime.getDeviceProperties(i)["name"] for i in range(runtime.getDeviceCount())]
    name = setup["device"].encode()
    if name not in names and len(names) != 1:
        raise Missing(f"CUDA does not find {setup['device']}")
    device = cupy.cuda.Device(names.index(name) if name in names else 0)
    device.use()
    return device


def upload(values: Array) -> Any:
    array = cupy.empty(values.shape, values.dtype)
    array.set(values)
    return array


def copy(source: Any, target: Any, size: int) -> None:
    target.data.copy_from_device_async(source.data, size)


def make_plan(case: Case, source: Any) -> Any:
    kind = "C2R" if case.is_real_inverse else "R2C" if case.real else "C2C"
    shape = case.shape if case.is_real_inverse else None
    return get_fft_plan(source, shape=shape, axes=case.axes, value_type=kind)


class Peer:
    """See `transforms.Peer`."""

    def __init__(self, setup: dict[str, Any], workload: Workload) -> None:
        self.device = open_device(setup)
        self.version = f"cuFFT {cufft.getVersion()}"
        self.inputs = {scalar: upload(values) for scalar, values in workload.inputs.items()}
        self.work = cupy.empty(workload.input_bytes, "u1")
        self.output = cupy.empty(workload.output_bytes, "u1")

    def plan(self, case: Case, variant: str | None) -> CCall:
        self.device.use()
        plan = make_plan(case, case.input.view(self.work))
        # Only the complex transforms take the direction.
        direction = cufft.CUFFT_INVERSE if case.inverse else cufft.CUFFT_FORWARD
        arguments = [plan.handle, self.work.data.ptr, self._result(case).data.ptr, direction]
        return CCall(getattr(_LIBRARY, f"cufftExec{case.kind}"), arguments, plan)

    def reset(self, case: Case) -> None:
        if not case.in_place:
            self.output.data.memset_async(0xFF, case.output.bytes)
        copy(self.inputs[case.scalar], self.work, case.input.bytes)

    def write(self, offset: int, values: Array) -> None:
        self.work[offset : offset + values.nbytes].set(values.reshape(-1).view("u1"))

    def read(self, case: Case, offset: int, values: Array) -> None:
        self._result(case)[offset : offset + values.nbytes].get(out=values.reshape(-1).view("u1"))

    def finish(self) -> None:
        self.device.synchronize()

    def _result(self, case: Case) -> Any:
        return self.work if case.in_place else self.output


def plain_copy(setup: dict[str, Any], rows: list[Record]) -> Iterator[Record]:
    device = open_device(setup)
    values = random_values(setup["bytes"] // 4, np.dtype("f4"))
    source, target = upload(values), cupy.empty(values.shape, values.dtype)
    seconds = time_calls(lambda: copy(source, target, values.nbytes), device.synchronize)
    record = rows[0].timed(seconds)
    same = np.array_equal(target.get(), values)
    yield record if same else record.failed("the copy differs from its source")


def from_numpy(setup: dict[str, Any], batch: Batch, rows: list[Record]) -> Iterator[Record]:
    """As CuPy's users write it, into a new array or, beside our plan, into an old one."""
    open_device(setup)

    def transform(out: Array | None) -> Any:
        return fft(cupy.asarray(batch.input), overwrite_x=True).get(out=out)

    for row in rows:
        out = batch.blank() if row.name.endswith("plan") else None
        yield batch.time_on_host(row, partial(transform, out))


def warm_caches(setup: dict[str, Any], row: Record) -> None:
    """Reads CUDA's large libraries from the disk."""
    open_device(setup)
    case = replace(Case.of(row), batch=1)
    make_plan(case, cupy.empty(case.input.shape, case.input.dtype))
