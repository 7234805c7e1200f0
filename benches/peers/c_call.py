"""A call of a library's C function, which is repeated from C."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

Arguments = ctypes.c_ssize_t * 12


class CCall:
    """The function takes integers and pointers, and returns 0 or a status for `explain`."""

    def __init__(
        self,
        function: Any,
        arguments: list[int],
        plan: object,
        explain: Callable[[int], str] = "the library's status is {}".format,
    ) -> None:
        self._function, self._arguments, self._explain = function, Arguments(*arguments), explain
        self._plan_kept_alive = plan

    def __call__(self, count: int = 1) -> None:
        if status := _loop().repeat(self._function, self._arguments, count):
            raise RuntimeError(self._explain(status))


@cache
def _loop() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("repeat.c"), Path(folder, "repeat.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
        return ctypes.CDLL(str(library))
