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
