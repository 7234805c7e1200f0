"""Turns a request and an array's layout into a plan."""

from functools import lru_cache
from typing import NamedTuple

from . import _native
from ._arrays import (
    READABLE,
    Array,
    Dtype,
    Shape,
    complex_of,
    dense_strides,
    element_strides,
    floating,
    is_on_device,
    real_of,
    replaced,
)
from ._places import Place
from ._requests import COSINES, FROM_REAL, TO_REAL, Request
from ._steps import MOST_PLANS, Step, cached_plan

# A smaller real array is made complex on the host, which saves compiling a kernel for it.
LEAST_BYTES_LEFT_REAL = 1 << 20

STEPS = {
    "fft": ("forward",),
    "ifft": ("inverse",),
    "rfft": ("forward_real",),
    "irfft": ("complex", "inverse_real"),
    "hfft": ("complex", "conjugate", "inverse_real"),
    "ihfft": ("forward_real", "conjugate"),
    "dct": ("forward_dct",),
    "idct": ("inverse_dct",),
    "dst": ("forward_dst",),
    "idst": ("inverse_dst",),
}
# These are the other direction's transform, conjugated, so their norms change places.
HERMITIAN = ("hfft", "ihfft")
OPPOSITE_NORMS = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


class Spec(NamedTuple):
    """A plain transform of row-major items; `shape` is that of the samples."""

    function: str
    precision: str
    shape: Shape
    axes: Shape
    norm: str
    measure: bool
    type: int
    orthogonalize: bool


class Dimension(NamedTuple):
    length: int
    stride: int
    # The array's axis, if it is transformed.
    axis: int | None


cached_fft = lru_cache(MOST_PLANS)(_native.fft)


class Transform:
    """A request, ready for arrays with the place, type, shape and strides of `x`."""

    def __init__(self, request: Request, x: Array, place: Place, measure: bool = False) -> None:
        self.place = place
        computed = floating(x.dtype)
        read = computed if request.function in FROM_REAL else complex_of(computed)
        self.dtype = real_of(computed) if request.function in TO_REAL else complex_of(computed)
        if request.function in COSINES:
            read = self.dtype = computed
        wanted, self.shape = request.shapes(x.shape)

        # The type and shape to copy the input to first.
        self._staged: tuple[Dtype, Shape] | None = None
        if _is_read_where_it_lies(request, x, wanted):
            dtype, shape, strides = x.dtype, tuple(map(min, wanted, x.shape)), element_strides(x)
        else:
            is_large = not is_on_device(x) and x.nbytes >= LEAST_BYTES_LEFT_REAL
            dtype, shape, strides = computed if is_large else read, wanted, dense_strides(wanted)
            self._staged = dtype, shape

        self.plan: _native.Plan | None = None
        if 0 not in self.shape:
            is_dense = bool(self._staged) or (shape == x.shape and x.flags.c_contiguous)
            is_plain = is_dense and (dtype, shape) == (read, wanted)
            if request.function in COSINES and dtype.kind == "c":
                # The real and the imaginary parts are transformed apart, as one more axis.
                dtype, shape, strides = real_of(dtype), (*shape, 2), (*(2 * s for s in strides), 1)
            dimensions, precision = _merged(shape, strides, request.axes), real_of(computed).name
            if is_plain and request.function not in HERMITIAN:
                self.plan = cached_fft(place.device, _spec(request, precision, dimensions, measure))
            else:
                item = tuple(dimension.length for dimension in dimensions[1:])
                steps = _steps(request, dimensions, is_dense)
                self.plan = cached_plan(place.device, precision, dtype.name, item, steps)
        self.runs_in_place = (
            is_on_device(x)
            and (x.dtype, x.shape) == (self.dtype, self.shape)
            and request.function in ("fft", "ifft", *COSINES)
            and x.flags.c_contiguous
        )

    def __call__(self, x: Array, out: Array | None = None) -> Array:
        out = self.place.output(out, self.shape, self.dtype, x)
        if self.plan:
            self.place.run(
                self.plan, self.place.conform(x, *self._staged) if self._staged else x, out
            )
        return out


def _is_read_where_it_lies(request: Request, x: Array, wanted: Shape) -> bool:
    """Kernels convert, cut and pad. On the host a copy does, so that one kernel serves all."""
    if not is_on_device(x) or x.dtype not in READABLE or not x.size:
        return False
    halved = request.axes[-1]
    return request.function not in TO_REAL or x.shape[halved] >= wanted[halved]


def _merged(shape: Shape, strides: Shape, axes: Shape) -> list[Dimension]:
    """The fewest dimensions that describe the array. The first counts the items."""
    merged = [Dimension(1, 0, None)]
    for axis, (length, stride) in enumerate(zip(shape, strides, strict=True)):
        last = merged[-1]
        if axis in axes:
            merged.append(Dimension(length, stride, axis))
        elif length == 1:
            continue
        elif last.axis is None and (last.length == 1 or last.stride == length * stride):
            merged[-1] = Dimension(last.length * length, stride, None)
        else:
            merged.append(Dimension(length, stride, None))
    return merged


def _axes_of_item(request: Request, dimensions: list[Dimension]) -> Shape:
    return tuple(map([dimension.axis for dimension in dimensions[1:]].index, request.axes))


def _spec(request: Request, precision: str, dimensions: list[Dimension], measure: bool) -> Spec:
    axes = _axes_of_item(request, dimensions)
    samples = replaced(
        tuple(dimension.length for dimension in dimensions[1:]), axes, request.lengths
    )
    cosine = request.type, request.orthogonalize
    return Spec(request.function, precision, samples, axes, request.norm, measure, *cosine)


def _steps(request: Request, dimensions: list[Dimension], is_dense: bool) -> tuple[Step, ...]:
    """The transform as a pipeline, which can also convert, pad, conjugate and skip gaps."""
    norm = OPPOSITE_NORMS[request.norm] if request.function in HERMITIAN else request.norm
    steps = [Step("norm", norm), Step("axes", sizes=_axes_of_item(request, dimensions))]
    steps += [Step("lengths", sizes=request.lengths)]
    steps += [Step("orthogonalize", sizes=(int(request.orthogonalize),))]
    steps += [Step(method, sizes=(request.type,)) for method in STEPS[request.function]]
    if not is_dense:
        batch, *item = dimensions
        layout = (*(dimension.stride for dimension in item), batch.stride)
        steps += [Step("input_layout", sizes=layout), Step("batch", sizes=(batch.length,))]
    return tuple(steps)
