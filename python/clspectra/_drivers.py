"""What the process's OpenCL loaders and drivers mean for us and for its children."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from weakref import WeakSet

from . import _native

_holders: WeakSet[object] = WeakSet()


@contextlib.contextmanager
def loading() -> Iterator[None]:
    """For calls that may be the loader's first.

    Khronos's cuts this variable short in place, which would hide all drivers but one from child
    processes, and from the loader in pyopencl's wheel. Python's copy of it is still whole.
    """
    _borrow_pyopencls_loader()
    try:
        yield
    finally:
        if libraries := os.environ.get("OCL_ICD_FILENAMES"):
            os.putenv("OCL_ICD_FILENAMES", libraries)


def _borrow_pyopencls_loader() -> None:
    """Where the system has no loader, shows `_native` the one that pyopencl's wheel brings.

    The system's comes first, so that the list of devices does not depend on what was imported.
    """
    if sys.platform == "linux" and (pyopencl := sys.modules.get("pyopencl._cl")):
        try:
            ctypes.CDLL("libOpenCL.so.1")
        except OSError:
            ctypes.CDLL(pyopencl.__file__, os.RTLD_GLOBAL)


def watch_pyopencl() -> None:
    """A fork breaks pyopencl's drivers and objects just as it does ours."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_claim_running_drivers, after_in_child=_leak)


def leak_in_children(holder: object) -> None:
    """Keeps a forked child from releasing the pyopencl objects of `holder`, which can hang."""
    _holders.add(holder)


def _leak() -> None:
    for holder in _holders:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(holder))


def _claim_running_drivers() -> None:
    if "pyopencl" in sys.modules and not _native.is_forked() and any(map(_is_loaded, _drivers())):
        _native.claim_drivers()


def _drivers() -> list[str]:
    """The libraries that an OpenCL loader opens at its first call."""
    libraries = os.environ.get("OCL_ICD_FILENAMES", "").split(os.pathsep)
    vendors = Path(os.environ.get("OCL_ICD_VENDORS") or "/etc/OpenCL/vendors")
    for entry in [vendors] if vendors.suffix == ".icd" else vendors.glob("*.icd"):
        with contextlib.suppress(OSError, UnicodeError):
            libraries.append(entry.read_text().strip())
    return list(filter(None, libraries))


def _is_loaded(library: str) -> bool:
    try:
        ctypes.CDLL(library, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True
