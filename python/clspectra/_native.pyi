from collections.abc import Sequence
from typing import Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._fourier import Spec
from ._steps import Step

__all__ = [
    "VERSION",
    "Builder",
    "ConvolutionOptions",
    "Device",
    "NoDriverError",
    "Pipeline",
    "Plan",
    "Stream",
    "claim_drivers",
    "convolution",
    "devices",
    "fft",
    "finite_range",
    "histogram",
    "is_forked",
    "runs",
]

_Facts: TypeAlias = tuple[int, str, str, str, str, int, bool]
# Bytes on the host, or a cl_mem with the first and the end byte of an array.
_Memory: TypeAlias = NDArray[np.uint8] | tuple[int, int, int]
_Value: TypeAlias = float | tuple[str, _Memory]

VERSION: str

class NoDriverError(RuntimeError): ...

@final
class Device:
    @staticmethod
    def open(choice: str | None) -> Device: ...
    @staticmethod
    def of_queue(handle: int) -> Device: ...
    def zero(self, array: _Memory) -> None: ...
    def facts(self) -> _Facts: ...

@final
class Plan:
    @property
    def description(self) -> str: ...
    def sources(self) -> list[str]: ...
    def run(self, input: _Memory, output: _Memory) -> None: ...

@final
class Builder:
    def __new__(cls, device: Device, precision: str, dtype: str, shape: Sequence[int]) -> Self: ...
    def followed_by(self, steps: Sequence[Step]) -> Builder: ...
    def shape(self) -> list[int]: ...
    def build(self) -> Pipeline: ...

@final
class Pipeline:
    @property
    def output(self) -> tuple[str, list[int]]: ...
    def output_len(self, input_len: int) -> int: ...
    def plan(self, values: Sequence[tuple[str, _Value]]) -> Plan: ...
    def stream(self, values: Sequence[tuple[str, _Value]]) -> Stream: ...

@final
class Stream:
    def output_len(self, block_len: int | None) -> int: ...
    def push(self, dtype: str, block: _Memory, output: _Memory) -> None: ...
    def flush(self, output: _Memory) -> None: ...

@final
class ConvolutionOptions:
    def __new__(
        cls,
        mode: str,
        *,
        axes: Sequence[int] | None = None,
        matrix: tuple[int, int] | None = None,
        correlate: bool = False,
        tight: bool = False,
        measure: bool = False,
    ) -> Self: ...

def claim_drivers() -> None: ...
def is_forked() -> bool: ...
def runs() -> int: ...
def devices() -> list[_Facts]: ...
def fft(device: Device, spec: Spec) -> Plan: ...
def convolution(
    device: Device,
    dtype: str,
    shapes: tuple[Sequence[int], Sequence[int]],
    options: ConvolutionOptions,
    filters: _Memory,
) -> tuple[Plan, list[int]]: ...
def histogram(
    device: Device,
    edges: list[NDArray[np.uint8]],
    samples: tuple[str, list[_Memory]],
    weights: tuple[str, _Memory] | None,
    output: tuple[str, _Memory],
) -> None: ...
def finite_range(device: Device, dtype: str, samples: _Memory) -> tuple[float, float]: ...
