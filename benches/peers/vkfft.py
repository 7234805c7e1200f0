"""VkFFT on OpenCL, through pyvkfft."""

import os
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import pyopencl as cl
from pyvkfft import opencl as pyvkfft

from .c_call import CCall
from .cases import Case, Workload
from .method import summary
from .opencl import OpenClPeer, open_queue
from .results import WITH_TABLE, Record

# Where the drivers keep compiled kernels, as in cli/src/bench/planning.rs.
CACHE_VARIABLES = (
    "CUDA_CACHE_PATH",
    "AMD_COMGR_CACHE_DIR",
    "NEO_CACHE_DIR",
    "POCL_CACHE_DIR",
    "MESA_SHADER_CACHE_DIR",
)


def application(queue: cl.CommandQueue, case: Case, variant: str | None) -> Any:
    return pyvkfft.VkFFTApp(
        case.signal.shape,
        case.signal.dtype.type,
        queue,
        ndim=len(case.shape),
        inplace=case.in_place,
        norm=0,
        r2c=case.real and not case.cosine,
        dct=case.cosine or False,
        useLUT=1 if variant == WITH_TABLE else None,
    )


class Peer(OpenClPeer):
    """See `transforms.Peer`."""

    def __init__(self, setup: dict[str, Any], workload: Workload) -> None:
        super().__init__(setup, workload)
        self.version = f"VkFFT {pyvkfft.vkfft_version()}"

    def plan(self, case: Case, variant: str | None) -> CCall:
        app = application(self.queue, case, variant)
        # pyvkfft's own methods spend longer on checks than a small transform takes, which is
        # no fault of VkFFT's. So we call the C functions under them.
        library = pyvkfft._vkfft_opencl
        enqueue = library.ifft if case.inverse else library.fft
        buffers = [self.work.int_ptr, self._result(case).int_ptr]
        if case.is_real_inverse:
            # A real transform names its buffers in the forward order, whichever way it goes.
            buffers.reverse()
        return CCall(enqueue, [app.app, *buffers, self.queue.int_ptr], app)


def warm_caches(setup: dict[str, Any], row: Record) -> None:
    """Leaves the row's kernels in the driver's cache."""
    application(open_queue(setup), Case.of(row), row.variant)


def cold_plan(setup: dict[str, Any], rows: list[Record]) -> Iterator[Record]:
    """Times the plan that cli/src/bench/planning.rs times. No driver may be loaded yet."""
    with tempfile.TemporaryDirectory() as caches:
        for variable in CACHE_VARIABLES:
            os.environ[variable] = tempfile.mkdtemp(dir=caches)
        queue = open_queue(setup)
        start = time.perf_counter()
        app = application(queue, Case((1024,), batch=1024), variant=None)
        seconds = time.perf_counter() - start
        del app
    yield rows[0].timed(summary([seconds]))
