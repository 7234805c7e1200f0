"""Makes the cosine and sine transforms of `clspectra.fft`."""

from typing import Any, Protocol, cast, overload

from numpy.typing import ArrayLike

from ._arrays import Array, D, HostArray, as_array
from ._functions import Function, Integers, Norm, named, run
from ._requests import Request, along_axes, along_axis, as_cosine, check_unused


class CosinesOfAxis(Protocol):
    __name__: str

    @overload
    def __call__(
        self,
        x: D,
        type: int = ...,
        n: int | None = ...,
        axis: int = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        orthogonalize: bool | None = ...,
        *,
        out: D | None = ...,
    ) -> D: ...
    @overload
    def __call__(
        self,
        x: ArrayLike,
        type: int = ...,
        n: int | None = ...,
        axis: int = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        orthogonalize: bool | None = ...,
        *,
        out: HostArray | None = ...,
    ) -> HostArray: ...


class CosinesOfAxes(Protocol):
    __name__: str

    @overload
    def __call__(
        self,
        x: D,
        type: int = ...,
        s: Integers | None = ...,
        axes: Integers | None = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        orthogonalize: bool | None = ...,
        *,
        out: D | None = ...,
    ) -> D: ...
    @overload
    def __call__(
        self,
        x: ArrayLike,
        type: int = ...,
        s: Integers | None = ...,
        axes: Integers | None = ...,
        norm: Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        orthogonalize: bool | None = ...,
        *,
        out: HostArray | None = ...,
    ) -> HostArray: ...


def of_axis(kind: str, summary: str) -> CosinesOfAxis:
    def request(
        x: Array,
        type: Any = 2,
        n: Any = None,
        axis: Any = -1,
        norm: Any = None,
        orthogonalize: Any = None,
    ) -> Request:
        return as_cosine(along_axis(kind, x, n, axis, norm), type, orthogonalize)

    def call(
        x: Any,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
    ) -> Array:
        check_unused(workers, None)
        x = as_array(x)
        return run(request(x, type, n, axis, norm, orthogonalize), x, overwrite_x, out)

    return cast(CosinesOfAxis, named(Function(call, request), kind, summary))


def of_axes(kind: str) -> CosinesOfAxes:
    def request(
        x: Array,
        type: Any = 2,
        s: Any = None,
        axes: Any = None,
        norm: Any = None,
        orthogonalize: Any = None,
    ) -> Request:
        return as_cosine(along_axes(kind, x, s, axes, norm), type, orthogonalize)

    def call(
        x: Any,
        type: int = 2,
        s: Integers | None = None,
        axes: Integers | None = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
    ) -> Array:
        check_unused(workers, None)
        x = as_array(x)
        return run(request(x, type, s, axes, norm, orthogonalize), x, overwrite_x, out)

    summary = f"The N-D form of `{kind}`"
    return cast(CosinesOfAxes, named(Function(call, request), f"{kind}n", summary))
