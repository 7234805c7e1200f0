"""Reads the arguments of scipy.fft's functions, and raises what SciPy raises for bad ones."""

import operator
import os
import sys
from typing import Any, NamedTuple

from ._arrays import Array, Shape, checked_axes, integers, replaced

FROM_REAL, TO_REAL = ("rfft", "ihfft"), ("irfft", "hfft")
COSINES = ("dct", "idct", "dst", "idst")


class Request(NamedTuple):
    # The name of the function for one axis.
    function: str
    axes: Shape
    # Of the transforms, and so on the halved axis of the samples.
    lengths: Shape
    norm: str
    # Of a cosine or sine transform.
    type: int = 0
    orthogonalize: bool = False

    def shapes(self, shape: Shape) -> tuple[Shape, Shape]:
        """The shapes of an input once it is cut or padded, and of its result."""
        whole = replaced(shape, self.axes, self.lengths)
        if max(whole) > sys.maxsize:
            raise ValueError(f"no array can have the shape {whole}")
        if self.function not in FROM_REAL + TO_REAL:
            return whole, whole
        half = replaced(whole, self.axes[-1:], [self.lengths[-1] // 2 + 1])
        return (whole, half) if self.function in FROM_REAL else (half, whole)


def along_axis(function: str, x: Array, n: Any, axis: Any, norm: Any) -> Request:
    _check_real(function, x)
    if not -x.ndim <= operator.index(axis) < x.ndim:
        raise IndexError(f"axis {axis} is out of range for an array of {x.ndim} dimensions")
    if n is None:
        n = 2 * (x.shape[axis] - 1) if function in TO_REAL else x.shape[axis]
    elif operator.index(n) == 0 and function in TO_REAL:
        # As SciPy has it.
        n = 1
    if n < 1:
        word = "Invalid" if function in TO_REAL else "invalid"
        raise ValueError(f"{word} number of data points ({n}) specified")
    return Request(function, (int(axis) % x.ndim,), (int(n),), checked_norm(norm))


def along_axes(function: str, x: Array, s: Any, axes: Any, norm: Any) -> Request:
    _check_real(function, x)
    chosen = None if axes is None else checked_axes(axes, x.ndim)
    given = None if s is None else integers(s, "shape")
    if chosen is None:
        count = x.ndim if given is None else len(given)
        if count > x.ndim:
            raise ValueError("shape requires more axes than are present")
        chosen = tuple(range(x.ndim - count, x.ndim))
    if given is None or not chosen:
        given = [-1] * len(chosen)
    if len(given) != len(chosen):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    lengths = [x.shape[axis] if n == -1 else n for n, axis in zip(given, chosen, strict=True)]
    if any(n < 1 for n in lengths):
        raise ValueError(f"invalid number of data points ({lengths}) specified")
    if not chosen and function in FROM_REAL + TO_REAL:
        raise ValueError("at least 1 axis must be transformed")
    if s is None and function in TO_REAL:
        lengths[-1] = max(2 * (lengths[-1] - 1), 1)
    return Request(function, chosen, tuple(lengths), checked_norm(norm))


def as_cosine(request: Request, type: Any, orthogonalize: Any) -> Request:
    # The library would count axes and steps that the caller never sees.
    if type == 1 and request.function in ("dct", "idct") and 1 in request.lengths:
        axis = request.axes[request.lengths.index(1)]
        raise ValueError(f"a cosine transform of type I needs at least 2 points along axis {axis}")
    is_orthogonal = request.norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    return request._replace(type=checked_type(type), orthogonalize=is_orthogonal)


def checked_type(type: Any) -> int:
    if operator.index(type) not in (1, 2, 3, 4):
        raise ValueError(f"invalid type {type}: a cosine or sine transform has type 1, 2, 3 or 4")
    return int(type)


def checked_norm(norm: Any) -> str:
    if norm not in {None, "backward", "ortho", "forward"}:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return str(norm or "backward")


def check_unused(workers: int | None, plan: object) -> None:
    if plan is not None:
        raise NotImplementedError("a precomputed plan cannot be passed: call a clspectra.Plan")
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers is not None and workers < (least := -(os.cpu_count() or 1)):
        raise ValueError(f"workers value out of range; got {workers}, the least is {least}")


def _check_real(function: str, x: Array) -> None:
    if function in FROM_REAL and x.dtype.kind == "c":
        raise TypeError("x must be a real sequence")
