"""Our own side of the transforms, through the C interface as the peers are."""

import ctypes
import math
import os
import weakref
from ctypes import byref, c_int32, c_uint64, c_void_p
from typing import Any

from .c_call import CCall
from .cases import Case, Workload
from .opencl import OpenClPeer
from .results import PORTABLE, Record

# The header's constants. A transform is found by its name in cuFFT.
TRANSFORMS = {"C2C": 41, "R2C": 42, "C2R": 44, "Z2Z": 105, "D2Z": 106, "Z2D": 108}
TRANSFORMS |= {f"R-DCT{n}": 0x1FF + n for n in (1, 2, 3, 4)}
TRANSFORMS |= {f"D-DCT{n}": 0x23F + n for n in (1, 2, 3, 4)}
FORWARD, INVERSE = -1, 1


class Peer(OpenClPeer):
    """See `transforms.Peer`."""

    def __init__(self, setup: dict[str, Any], workload: Workload, portable: bool) -> None:
        super().__init__(setup, workload)
        os.environ["CLSPECTRA_PORTABLE"] = str(int(portable or setup["portable"]))
        self.version = f"clspectra {setup['version']}, through its C interface"
        self.library = ctypes.CDLL(setup["c_library"])
        self._call("set_device_from_queue", c_void_p(self.queue.int_ptr))

    def plan(self, case: Case, variant: str | None) -> CCall:
        plan, rank, no_gaps = c_uint64(), len(case.shape), (None, 0, 0)
        shape, kind = (c_int32 * rank)(*case.shape), TRANSFORMS[case.kind]
        self._call("plan_many", byref(plan), rank, shape, *no_gaps, *no_gaps, kind, case.batch)
        weakref.finalize(plan, self.library.clspectra_destroy, c_uint64(plan.value))
        arguments = [plan.value, self.queue.int_ptr]
        arguments += [self.work.int_ptr, 0, math.prod(case.input.shape)]
        arguments += [self._result(case).int_ptr, 0, math.prod(case.output.shape)]
        arguments += [INVERSE if case.inverse else FORWARD, 0, 0, 0]
        return CCall(self.library.clspectra_enqueue, arguments, plan, self._explain)

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, f"clspectra_{function}")(*arguments):
            raise RuntimeError(self._explain(status))

    def _explain(self, status: int) -> str:
        message = ctypes.create_string_buffer(512)
        self.library.clspectra_last_error(message, c_uint64(len(message)))
        return f"status {status}: {message.value.decode()}"


def warm_caches(setup: dict[str, Any], row: Record) -> None:
    """Leaves the row's kernels in the caches. Some are compiled only for their first launch."""
    case = Case.of(row)
    peer = Peer(setup, Workload.sized_for([case]), portable=row.library == PORTABLE)
    peer.plan(case, row.variant)()
    peer.finish()
