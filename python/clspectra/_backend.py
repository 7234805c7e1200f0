"""Takes the calls of `scipy.fft` that the device can run, and hands the others back."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._arrays import is_on_device
from ._functions import FUNCTIONS

# With this, SciPy answers another library's array with one of the same kind.
KEEPS_FOREIGN_ARRAYS = bool(os.environ.get("SCIPY_ARRAY_API"))


def dispatch(method: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    function = FUNCTIONS.get(method.__name__)
    if function is None:
        return NotImplemented
    x = args[0] if args else kwargs.get("x")
    if is_on_device(x):
        # SciPy could do nothing with it.
        return function.call(*args, **kwargs)
    if KEEPS_FOREIGN_ARRAYS and hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray):
        return NotImplemented
    if _native.is_forked():
        message = 'OpenCL does not survive a fork, so SciPy runs this: start processes with "spawn"'
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        return NotImplemented
    try:
        return function.call(*args, **kwargs)
    except (NotImplementedError, MemoryError, _native.NoDriverError):
        return NotImplemented
