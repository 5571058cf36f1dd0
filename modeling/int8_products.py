"""Products with a frozen matrix in int8, for training adapters on an x86 processor.

Each token has its own scale, in both directions (Wortsman et al., 2023). The few channels that
hold RoBERTa's outliers are multiplied exactly (Dettmers et al., 2022).
"""

from collections.abc import Callable

import torch
from torch import Tensor

from propaganda_detection.modeling.kernels import lacks_only_vnni

_EXACT_CHANNELS = 8
_ZERO_POINT = 128

_Product = Callable[[Tensor], Tensor]  # From the levels of [tokens, inputs] to [tokens, outputs].


class Int8Matrix:
    """A linear layer's [outputs, inputs] weights, with one step for each output."""

    def __init__(self, weight: Tensor) -> None:
        self._weight = weight.detach()
        levels, self._steps = quantize(self._weight, paired=False)
        self._forwards: _Product
        self._backwards: _Product
        if lacks_only_vnni():
            self._forwards = _paired_product(self._weight)
            self._backwards = _paired_product(self._weight.T / self._steps)
        else:
            self._forwards = lambda rows: _plain_product(rows, levels).mul_(self._steps)
            self._backwards = lambda rows: _plain_product(rows, levels.T)

    def forwards(self, rows: Tensor, bias: Tensor) -> Tensor:
        """As `linear(rows, weight, bias)`."""
        sizes = rows.abs()
        exact = sizes.amax(dim=0).topk(min(_EXACT_CHANNELS, rows.shape[1])).indices
        levels, steps = _token_levels(rows, sizes.index_fill_(1, exact, 0))
        outputs = self._forwards(levels.index_fill_(1, exact, 0))
        torch.addcmul(bias, outputs, steps, out=outputs)
        return outputs.addmm_(rows[:, exact], self._weight[:, exact].T)

    def backwards(self, gradients: Tensor) -> Tensor:
        """As `gradients @ weight`."""
        scaled = gradients * self._steps
        levels, steps = _token_levels(scaled, scaled.abs())
        return self._backwards(levels).mul_(steps)


def quantize(weight: Tensor, *, paired: bool) -> tuple[Tensor, Tensor]:
    """The [inputs, outputs] levels of a linear layer's weights, and each output's step."""
    peaks = weight.abs().amax(dim=1)
    if paired:  # Two neighbouring levels may sum to at most 128.
        peaks = peaks.maximum((weight[:, 1:] + weight[:, :-1]).abs().amax(dim=1))
    steps = peaks.clamp(min=1e-12) / 127
    return (weight.T / steps).round().to(torch.int8), steps


def _token_levels(rows: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's levels, as floats, and its step. It overwrites `sizes`, the absolute values."""
    steps = sizes.amax(dim=1, keepdim=True).clamp_(min=1e-30) / 127
    return torch.mul(rows, 1 / steps, out=sizes).round_(), steps


def _plain_product(rows: Tensor, levels: Tensor) -> Tensor:
    return torch._int_mm(rows.to(torch.int8), levels).float()


def _paired_product(weight: Tensor) -> _Product:
    """oneDNN's kernel, since torch's own is a plain loop without VNNI."""
    levels, steps = quantize(weight, paired=True)
    packed = torch.ops.onednn.qlinear_prepack(levels.T.contiguous(), None)
    matrix = packed, steps, torch.zeros_like(steps, dtype=torch.long)

    def product(rows: Tensor) -> Tensor:
        inputs = rows.add_(_ZERO_POINT).to(torch.uint8), 1.0, _ZERO_POINT
        # No bias, and no activation.
        plain_floats: tuple[object, ...] = None, 1.0, 0, torch.float32, "none", [], ""
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(*inputs, *matrix, *plain_floats)
        return outputs

    return product
