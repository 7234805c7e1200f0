"""clFFT and our stand-in for it, through the same calls."""

import ctypes
import itertools
import operator
import os
import weakref
from ctypes import byref, c_float, c_size_t, c_void_p
from typing import Any

from .c_call import CCall
from .cases import Case, Workload
from .isolation import Missing
from .opencl import OpenClPeer
from .results import Record

# The header's constants.
COMPLEX, HERMITIAN, REAL = 1, 3, 5
SINGLE, DOUBLE = 1, 2
IN_PLACE, OUT_OF_PLACE = 1, 2
FORWARD, BACKWARD = -1, 1


class Peer(OpenClPeer):
    """See `transforms.Peer`."""

    def __init__(self, setup: dict[str, Any], workload: Workload, is_ours: bool) -> None:
        if not is_ours:
            # clFFT mixes pointer types, which Intel's compiler for CPUs refuses by default.
            options = "-Wno-incompatible-pointer-types"
            os.environ.setdefault("OPENCL_PROGRAM_COMPILE_OPTIONS", options)
        try:
            self.library = ctypes.CDLL(setup["stand_in"] if is_ours else "libclFFT.so.2")
        except OSError as error:
            raise Missing(str(error)) from error
        super().__init__(setup, workload)
        self._call("Setup", None)
        version = [ctypes.c_uint() for _ in range(3)]
        self._call("GetVersion", *map(byref, version))
        self.version = "clFFT " + ".".join(str(part.value) for part in version)
        if is_ours:
            self.version = f"clspectra {setup['version']}, as {self.version}"

    def plan(self, case: Case, variant: str | None) -> CCall:
        plan, rank, context = c_size_t(), len(case.shape), c_void_p(self.queue.context.int_ptr)
        sizes, direction = c_size_t * rank, BACKWARD if case.inverse else FORWARD
        self._call("CreateDefaultPlan", byref(plan), context, rank, sizes(*case.shape[::-1]))
        weakref.finalize(plan, self.library.clfftDestroyPlan, byref(c_size_t(plan.value)))
        layouts = (REAL, HERMITIAN) if case.real else (COMPLEX, COMPLEX)
        self._call("SetLayout", plan, *(layouts[::-1] if case.inverse else layouts))
        self._call("SetPlanPrecision", plan, DOUBLE if case.double else SINGLE)
        self._call("SetResultLocation", plan, IN_PLACE if case.in_place else OUT_OF_PLACE)
        self._call("SetPlanScale", plan, direction, c_float(1))
        self._call("SetPlanBatchSize", plan, c_size_t(case.batch))
        distances = []
        for side, array in (("In", case.input), ("Out", case.output)):
            *strides, distance = itertools.accumulate(array.shape[:0:-1], operator.mul, initial=1)
            self._call(f"SetPlan{side}Stride", plan, rank, sizes(*strides))
            distances.append(c_size_t(distance))
        self._call("SetPlanDistance", plan, *distances)
        handles = [c_void_p(it.int_ptr) for it in (self.queue, self.work, self._result(case))]
        self._call("BakePlan", plan, 1, byref(handles[0]), None, None)
        queue, *buffers = map(ctypes.addressof, handles)
        arguments = [plan.value, direction, 1, queue, 0, 0, 0, *buffers, 0]
        return CCall(self.library.clfftEnqueueTransform, arguments, (plan, handles))

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, f"clfft{function}")(*arguments):
            raise RuntimeError(f"clfft{function}'s status is {status}")


def warm_caches(setup: dict[str, Any], row: Record) -> None:
    """Leaves the original's kernels for the row in the driver's cache."""
    case = Case.of(row)
    Peer(setup, Workload.sized_for([case]), is_ours=False).plan(case, row.variant)
