"""Gives a pipeline's steps to the library, with NumPy's habits turned into its own."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array, Dtype, Shape
from ._operands import StepArray, native_value, native_values
from ._places import Place
from ._steps import Step

JOININGS = ("mean_every", "max_every", "overlap_add", "weighted_overlap_add")
# The steps whose sizes are axes, and those of which the first is.
ALONG_AXES = ("axes", "sum_along", "mean_along", "max_along", "refined_peak")
ALONG_AN_AXIS = ("crop", "append", "multiply_matrix", "cross_products")
# Beside those with operands, the steps that can change the number of axes.
RESHAPINGS = ("sum", "peak", "refined_peak", "cross_products", *JOININGS)
# The complex types by their names in Rust. A real one is named for its kind and its bits.
COMPLEX_TYPES = {"Complex<f32>": "c8", "Complex<f64>": "c16"}


class Options(NamedTuple):
    """What the library does not count among the steps."""

    shape: Shape
    hop: int | None
    norm: str
    output: str | None = None

    def as_steps(self) -> list[Step]:
        hop = [Step("hop", sizes=(self.hop,))] if self.hop else []
        output = [Step("output", self.output)] if self.output else []
        return [Step("norm", self.norm), *hop, *output]

    def check_input(self, shape: Shape) -> None:
        if self.hop:
            if len(shape) != len(self.shape) or shape[1:] != self.shape[1:]:
                raise ValueError(f"frames of shape {self.shape} cannot be cut from shape {shape}")
        elif shape[-len(self.shape) :] != self.shape:
            raise ValueError(f"the input's shape {shape} does not end with {self.shape}")


class Compiled(NamedTuple):
    options: Options
    built: _native.Pipeline
    plan: _native.Plan
    arrays: Sequence[StepArray]
    joins_items: bool
    # Of the output.
    dtype: Dtype
    item: Shape

    def batch_of(self, x: Array) -> Shape | None:
        """The axes that count the items, unless those are frames."""
        return None if self.options.hop else x.shape[: -len(self.options.shape)]

    def check_arrays(self, batch: Shape | None, replacements: Mapping[str, Any]) -> None:
        for array in self.arrays:
            array.check(batch, replacements)

    def output_shape(self, batch: Shape | None, elements: int) -> Shape:
        if batch is None or self.joins_items:
            batch = (elements // math.prod(self.item),)
        return (*batch, *self.item)


def compile_steps(
    place: Place, precision: Dtype, dtype: Dtype, options: Options, steps: Sequence[Step]
) -> Compiled:
    start = _native.Builder(place.device, precision.name, dtype.name, options.shape)
    replay = _Replay(place, start, options.as_steps())
    try:
        for number, step in enumerate(steps):
            following = steps[number + 1 : number + 2]
            name = "".join(it.text for it in following if it.method == "named")
            replay.take(step, _label(steps, number), name)
        built = replay.builder().build()
    except (ValueError, RuntimeError) as error:
        # Rust has one method for cosine and sine transforms.
        cosine = r"step (\d+) \(`\w+_dct`\)"
        error.args = (re.sub(cosine, lambda it: _label(steps, int(it[1]) - 1), str(error)),)
        raise
    kind, item = built.output
    output = np.dtype(COMPLEX_TYPES.get(kind) or f"{kind[0]}{int(kind[1:]) // 8}")
    joins_items = any(step.method in JOININGS for step in steps)
    shape = () if replay.is_number else tuple(item)
    return Compiled(options, built, built.plan(()), replay.arrays, joins_items, output, shape)


def _label(steps: Sequence[Step], number: int) -> str:
    return f"step {number + 1} (`{steps[number].method}`)"


class _Replay:
    """Asks the library for an item's shape only where a step needs it, since that checks all."""

    def __init__(self, place: Place, start: _native.Builder, options: list[Step]) -> None:
        self._place, self._builder, self._waiting = place, start, options
        self.arrays: list[StepArray] = []
        # Whether an item is one number, for which the library has the shape (1,) and NumPy ().
        self.is_number = False
        self._saved_numbers: dict[str, bool] = {}
        self._known_rank: int | None = None

    def builder(self) -> _native.Builder:
        self._builder, self._waiting = self._builder.followed_by(self._waiting), []
        return self._builder

    def take(self, step: Step, label: str, name: str) -> None:
        """`name` is the one that the next step gives to this one's array."""
        method = step.method
        if method == "save":
            self._saved_numbers[step.text] = self.is_number
        loaded = [it for _, it in step.operands if method == "load" and isinstance(it, str)]
        makes_number = method in ("sum", "peak") or (
            method.endswith("overlap_add") and self._rank() == 1
        )
        operands = tuple((own, self._operand(it, label, own or name)) for own, it in step.operands)
        sizes, values = self._sizes(step, label), native_values(self._place, step.values)
        self._waiting.append(step._replace(sizes=sizes, values=values, operands=operands))
        if operands or method in RESHAPINGS:
            self._known_rank = None
        if loaded:
            self.is_number = self._saved_numbers.get(loaded[0], False)
        else:
            self.is_number = makes_number or (self.is_number and self._shape() == (1,))

    def _shape(self) -> Shape:
        return tuple(self.builder().shape())

    def _rank(self) -> int:
        self._known_rank = self._known_rank or len(self._shape())
        return self._known_rank

    def _operand(self, operand: Any, label: str, name: str) -> Any:
        if isinstance(operand, str):
            return operand
        array = StepArray(label, name, operand.shape, 0 if self.is_number else self._rank())
        self.arrays.append(array)
        elements: Any = native_value(self._place, operand)
        return (*elements, array.native_shape())

    def _sizes(self, step: Step, label: str) -> Sequence[int]:
        """With axes and positions counted from 0."""
        if step.method in ALONG_AXES:
            return [self._axis(axis, label) for axis in step.sizes]
        if step.method not in ALONG_AN_AXIS:
            return step.sizes
        axis, rest = self._axis(step.sizes[0], label), step.sizes[1:]
        if step.method == "crop":
            length = self._shape()[axis]
            start, stop, *_ = (*rest, length)
            rest = [at + length * (at < 0) for at in (start, stop)]
            if not 0 <= rest[0] < rest[1] <= length:
                raise ValueError(
                    f"{label}: {start}:{stop} must be some of the {length} elements "
                    f"along axis {axis}"
                )
        return [axis, *rest]

    def _axis(self, axis: int, label: str) -> int:
        if not -self._rank() <= axis < self._rank():
            raise ValueError(f"{label}: an item of shape {self._shape()} has no axis {axis}")
        return axis % self._rank()
