"""The arrays and numbers that a pipeline's steps read."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

import numpy as np

from . import _native
from ._arrays import READABLE, Array, Shape, as_array, is_on_device
from ._places import Host, Place, dense, memory_of


@dataclass(frozen=True)
class StepArray:
    """An operand's last axes meet those of an item, and any others meet the batch."""

    # What errors call its step, and the keyword that replaces it.
    label: str
    name: str
    shape: Shape
    # Of an item at its step.
    rank: int

    def split(self, shape: Shape) -> tuple[Shape, Shape]:
        first = max(len(shape) - self.rank, 0)
        return shape[:first], shape[first:]

    def native_shape(self) -> Shape:
        """The library has one axis for the batch, and no item without an axis."""
        outer, own = self.split(self.shape)
        return (math.prod(outer), *(own or (1,))) if outer else own

    def check(self, batch: Shape | None, replacements: Mapping[str, Any]) -> None:
        """The library sees only sizes, so it would take a transposed array. It counts frames."""
        given = np.shape(replacements[self.name]) if self.name in replacements else self.shape
        outer, own = map(_trimmed, self.split(given))
        if own != _trimmed(self.split(self.shape)[1]):
            raise ValueError(
                f"{self.label}: `{self.name}` has the shape {given}, but replaces {self.shape}"
            )
        each = outer[:1] if batch is None else batch
        # One number for each item can also come as a column.
        if outer not in ((), _trimmed(each), _trimmed(each + (1,) * (self.rank == 0))):
            raise ValueError(
                f"{self.label}: the shape {given} has {outer} before an item's {self.rank} axes, "
                f"which must be all 1 or those of {'the frames' if batch is None else batch}: "
                "to broadcast along some axes of the batch, put them in the pipeline's shape"
            )


def _trimmed(shape: Shape) -> Shape:
    return tuple(dropwhile(lambda length: length == 1, shape))


def native_values(place: Place, values: Iterable[tuple[str, Any]]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, native_value(place, as_array(value))) for name, value in values)


def native_value(place: Place, x: Array) -> "_native._Value":
    if is_on_device(x):
        if x.dtype not in READABLE or not x.flags.c_contiguous:
            raise ValueError(
                "a step's pyopencl array must be C-contiguous, and not of 64-bit integers"
            )
    elif x.ndim:
        host = Host(place.device)
        x = dense(host, host.readable(x))
    elif x.dtype.kind == "c":
        raise TypeError(f"a step's number must be real, not {x}")
    else:
        return float(x)
    return x.dtype.name, memory_of(x)
