"""The choice of CPU kernels."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def cpu_kernels(*, fp32: bool) -> Iterator[None]:
    """Leave oneDNN out of fp32 work, where it only supplies a GELU that is several times slower.

    Half-precision matrix products need it. The previous setting returns on exit.
    """
    enabled = torch.backends.mkldnn.enabled
    torch.backends.mkldnn.enabled = enabled and not fp32  # type: ignore[assignment]
    try:
        yield
    finally:
        torch.backends.mkldnn.enabled = enabled


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the device has bf16 instructions. Emulated, bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
