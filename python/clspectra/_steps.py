"""Pipelines as plain data, which is how the native module takes them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from . import _native

MOST_PLANS = 64


class Step(NamedTuple):
    """A method of the Rust builder, with its arguments sorted by type."""

    method: str
    text: str = ""
    numbers: Sequence[float] = ()
    sizes: Sequence[int] = ()
    values: tuple[tuple[str, Any], ...] = ()
    # The bytes of a window's or a matrix's values, in float64.
    table: bytes | None = None
    # Arrays and the names of saved ones, each with what custom code calls it.
    operands: tuple[tuple[str, Any], ...] = ()
    functions: str = ""
    saved: Sequence[str] = ()


@lru_cache(MOST_PLANS)
def cached_plan(
    device: _native.Device,
    precision: str,
    dtype: str,
    shape: tuple[int, ...],
    steps: tuple[Step, ...],
) -> _native.Plan:
    """The plan of steps that have no values."""
    return _native.Builder(device, precision, dtype, shape).followed_by(steps).build().plan(())
