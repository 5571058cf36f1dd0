"""Products with a frozen matrix in int8, for training adapters on a processor with VNNI.

Each token has its own scale, in both directions (Wortsman et al., 2023). The few channels that
hold RoBERTa's outliers are multiplied exactly (Dettmers et al., 2022).
"""

import torch
from torch import Tensor

_EXACT_CHANNELS = 8


class Int8Matrix:
    """A linear layer's [outputs, inputs] weights, with one step for each output."""

    def __init__(self, weight: Tensor) -> None:
        self._weight = weight.detach()
        self._levels, steps = _quantized(self._weight, self._weight.abs())
        self._steps = steps.flatten()

    def forwards(self, rows: Tensor, bias: Tensor) -> Tensor:
        """As `linear(rows, weight, bias)`."""
        sizes = rows.abs()
        exact = sizes.amax(dim=0).topk(min(_EXACT_CHANNELS, rows.shape[1])).indices
        levels, steps = _quantized(rows, sizes.index_fill_(1, exact, 0), exact)
        outputs = torch._int_mm(levels, self._levels.T).float().mul_(steps)
        torch.addcmul(bias, outputs, self._steps, out=outputs)
        return outputs.addmm_(rows[:, exact], self._weight[:, exact].T)

    def backwards(self, gradients: Tensor) -> Tensor:
        """As `gradients @ weight`."""
        scaled = gradients * self._steps
        levels, steps = _quantized(scaled, scaled.abs())
        return torch._int_mm(levels, self._levels).float().mul_(steps)


def _quantized(
    rows: Tensor, sizes: Tensor, left_out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Each row's levels and step. `sizes` are the absolute values, and serve as scratch space."""
    steps = sizes.amax(dim=1, keepdim=True).clamp_(min=1e-30) / 127
    levels = torch.mul(rows, 1 / steps, out=sizes).round_()
    if left_out is not None:
        levels.index_fill_(1, left_out, 0)
    return levels.to(torch.int8), steps
