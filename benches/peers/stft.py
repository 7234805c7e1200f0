"""PyTorch's short-time transform and its inverse, on the frames of cli/src/bench/signals/mod.rs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from .cufft import open_device
from .method import checked, random_values, time_calls
from .results import Record

FRAME, HOP = 1024, 256


def measure(setup: dict[str, Any], rows: list[Record]) -> Iterator[Record]:
    device = open_device(setup)
    for row in rows:
        samples = random_values((row.bytes or 0) // 4, np.dtype("f4"))
        signal = torch.from_numpy(samples).cuda(device.id)
        call = partial(_round_trip, signal, torch.hamming_window(FRAME, device=signal.device))
        seconds = time_calls(call, device.synchronize)
        yield checked(row.timed(seconds), [(call().cpu().numpy(), samples)])


def _round_trip(signal: Any, window: Any) -> Any:
    """With no gain between the two calls, and with no padding, which would cost it a copy."""
    spectra = torch.stft(signal, FRAME, HOP, window=window, center=False, return_complex=True)
    return torch.istft(spectra, FRAME, HOP, window=window, center=False)
