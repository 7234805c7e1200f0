"""Makes the functions of `clspectra.fft`, which differ only in their kind and their axes."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, D, Dtype, HostArray, Shape, as_array
from ._fourier import Transform
from ._places import check_beside, place_of
from ._requests import Request, along_axes, along_axis, check_unused

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = int | Sequence[int]

DOC = """{summary}, as `scipy.fft.{name}`.

A pyopencl array gives a pyopencl array, once the work is enqueued. `overwrite_x` lets one that is
like its result be transformed in place. `workers` is checked but has no effect. Any `plan` is refused.
`out` takes the result, as in `numpy.fft`: it can have any strides, and any type of the same kind.
"""


class OfAxis(Protocol):
    __name__: str

    @overload
    def __call__(
        self,
        x: D,
        n: int | None = ...,
        axis: int = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        *,
        plan: None = ...,
        out: D | None = ...,
    ) -> D: ...
    @overload
    def __call__(
        self,
        x: ArrayLike,
        n: int | None = ...,
        axis: int = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        *,
        plan: None = ...,
        out: HostArray | None = ...,
    ) -> HostArray: ...


class OfAxes(Protocol):
    __name__: str

    @overload
    def __call__(
        self,
        x: D,
        s: Integers | None = ...,
        axes: Integers | None = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        *,
        plan: None = ...,
        out: D | None = ...,
    ) -> D: ...
    @overload
    def __call__(
        self,
        x: ArrayLike,
        s: Integers | None = ...,
        axes: Integers | None = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        *,
        plan: None = ...,
        out: HostArray | None = ...,
    ) -> HostArray: ...


class Function(NamedTuple):
    call: Callable[..., Array]
    # Takes the input, and the function's arguments for the lengths, the axes and the norm.
    request: Callable[..., Request]


FUNCTIONS: dict[str, Function] = {}


def of_axis(kind: str, summary: str) -> OfAxis:
    def request(x: Array, n: Any = None, axis: Any = -1, norm: Any = None) -> Request:
        return along_axis(kind, x, n, axis, norm)

    def call(
        x: Any,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
    ) -> Array:
        check_unused(workers, plan)
        x = as_array(x)
        return run(request(x, n, axis, norm), x, overwrite_x, out)

    return cast(OfAxis, named(Function(call, request), kind, summary))


def of_axes(kind: str, suffix: Literal["2", "n"]) -> OfAxes:
    usual = (-2, -1) if suffix == "2" else None

    def request(x: Array, s: Any = None, axes: Any = usual, norm: Any = None) -> Request:
        return along_axes(kind, x, s, axes, norm)

    def call(
        x: Any,
        s: Integers | None = None,
        axes: Integers | None = usual,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
    ) -> Array:
        check_unused(workers, plan)
        x = as_array(x)
        return run(request(x, s, axes, norm), x, overwrite_x, out)

    summary = f"The {suffix.upper()}-D form of `{kind}`"
    return cast(OfAxes, named(Function(call, request), kind + suffix, summary))


def named(function: Function, name: str, summary: str) -> object:
    call = function.call
    call.__name__ = call.__qualname__ = name
    call.__module__ = "clspectra.fft"
    call.__doc__ = DOC.format(summary=summary, name=name)
    FUNCTIONS[name] = function
    return call


def run(request: Request, x: Array, overwrite_x: bool, out: Array | None = None) -> Array:
    if out is not None:
        return _run_into(request, x, out)
    if not request.axes:
        return x
    transform = Transform(request, x, place_of(x))
    return transform(x, x if overwrite_x and transform.runs_in_place else None)


def _run_into(request: Request, x: Array, out: Array) -> Array:
    check_beside(out, x)
    place = place_of(x)
    if not request.axes:
        _check_takes(out, x.shape, x.dtype, ())
        # The copy keeps `out` apart from `x`.
        place.assign(place.rolled(x, [0] * x.ndim), out)
        return out
    transform = Transform(request, x, place)
    _check_takes(out, transform.shape, transform.dtype, request.axes)
    is_like = (out.shape, out.dtype) == (transform.shape, transform.dtype)
    if is_like and out.flags.c_contiguous and place.can_write(out, x, transform.runs_in_place):
        return transform(x, out)
    place.assign(transform(x), out)
    return out


def _check_takes(out: Array, shape: Shape, dtype: Dtype, axes: Shape) -> None:
    """NumPy's rules: a result is cast within its kind, and broadcast along axes other than `axes`."""
    if out.ndim != len(shape) or any(
        length != out.shape[axis] and (length != 1 or axis in axes)
        for axis, length in enumerate(shape)
    ):
        raise ValueError(f"output array has wrong shape: {out.shape}, for a result of {shape}")
    if not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"cannot cast a result of {dtype} to the {out.dtype} of `out`")
