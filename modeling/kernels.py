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


def has_fast_int8(device: torch.device) -> bool:
    """Whether torch has a quick int8 product for the device. Elsewhere it is a plain loop."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))


def lacks_only_vnni() -> bool:
    """Whether this is an x86 processor whose quick int8 product needs oneDNN's own layout."""
    processor = torch.cpu.get_capabilities()
    return bool(processor.get("avx2")) and not processor.get("avx512_vnni")


def has_fast_bf16(device: torch.device) -> bool:
    """Whether bf16 matrix products beat fp32 ones on the device."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu":
        return False
    processor = torch.cpu.get_capabilities()
    # On Intel, only AMX helps: its AVX-512 bf16 instructions run at half the rate of fp32.
    needed = "avx512_bf16" if "AMD" in processor.get("cpu_name", "") else "amx_bf16"
    return bool(processor.get(needed))
