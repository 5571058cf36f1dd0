"""RoBERTa's layers for training adapters on a processor: wholly in bf16, or with int8 products.

Such matrix products are so quick that autocast's conversions and the drawing of
dropout masks would take as long as they do.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from propaganda_detection.modeling.adapters import LoraLinear
from propaganda_detection.modeling.int8_products import Int8Matrix

_MASK_VALUES = 1 << 22


def quantize_frozen_weights(encoder: nn.Module) -> None:
    """Give an encoder's matrices int8 copies. All must be frozen, as they are under adapters."""
    for layer in encoder.modules():
        if isinstance(layer, LoraLinear | nn.Linear):
            vars(layer)["int8"] = Int8Matrix(layer.weight)


def are_lean(layers: Iterable[nn.Module], states: Tensor) -> bool:
    """Whether these layers' frozen weights were halved or quantized, and run on a processor."""
    first: Any = next(iter(layers), None)
    if first is None or states.device.type != "cpu":
        return False
    is_halved = first.output.dense.weight.dtype == torch.bfloat16
    return bool(_int8_of(first.output.dense)) or (is_halved and torch.is_autocast_enabled("cpu"))


def run_lean(layers: Sequence[Any], states: Tensor, attention_mask: Tensor | None) -> Tensor:
    """What the layers themselves would make of [batch, tokens, hidden]."""
    batch, tokens, hidden = states.shape
    rows = states.to(layers[0].output.dense.weight.dtype).flatten(end_dim=1)
    padding = rows.new_zeros(batch, 1, tokens)
    if attention_mask is not None:
        padding.masked_fill_(attention_mask[:, None] == 0, torch.finfo(rows.dtype).min / 2)
    with torch.autocast("cpu", enabled=False):
        for layer in layers:
            context = _attend(layer.attention.self, rows, padding)
            rows = _add_and_normalise(layer.attention.output, context, rows)
            widened = layer.intermediate.intermediate_act_fn(
                _linear(layer.intermediate.dense, rows)
            )
            rows = _add_and_normalise(layer.output, widened, rows)
    return rows.view(batch, tokens, hidden)


def _attend(attention: Any, rows: Tensor, padding: Tensor) -> Tensor:
    (batch, _, tokens), heads = padding.shape, attention.num_attention_heads
    query, key, value = (
        _linear(part, rows).view(batch, tokens, heads, -1).transpose(1, 2).flatten(end_dim=1)
        for part in (attention.query, attention.key, attention.value)
    )
    scores = torch.bmm(query * query.shape[-1] ** -0.5, key.transpose(1, 2))
    weights = (scores + padding.repeat_interleave(heads, dim=0)).softmax(dim=-1)
    context = torch.bmm(_dropped(attention.dropout, weights), value)
    return context.view(batch, heads, tokens, -1).transpose(1, 2).reshape(rows.shape)


def _add_and_normalise(output: Any, inputs: Tensor, rows: Tensor) -> Tensor:
    norm, total = output.LayerNorm, rows + _dropped(output.dropout, _linear(output.dense, inputs))
    return functional.layer_norm(total, norm.normalized_shape, norm.weight, norm.bias, norm.eps)


def _linear(layer: Any, rows: Tensor) -> Tensor:
    if not isinstance(layer, LoraLinear):
        return _frozen_product(layer, rows)
    down, up = layer.lora_down.to(rows.dtype), (layer.scale * layer.lora_up).to(rows.dtype)
    outputs: Tensor = _AdaptedProduct.apply(rows, layer, down, up)
    return outputs


def _frozen_product(layer: Any, rows: Tensor) -> Tensor:
    if matrix := _int8_of(layer):
        return matrix.forwards(rows, layer.bias)
    return functional.linear(rows, layer.weight, layer.bias.bfloat16())


def _int8_of(layer: nn.Module) -> Int8Matrix | None:
    return getattr(layer, "int8", None)


class _AdaptedProduct(torch.autograd.Function):
    """Adds the low-rank update in place in both directions, which autograd does only forwards."""

    @staticmethod
    def forward(context: Any, rows: Tensor, layer: LoraLinear, down: Tensor, up: Tensor) -> Tensor:
        narrow, context.layer = rows @ down.T, layer
        context.save_for_backward(rows, down, up, narrow)
        return _frozen_product(layer, rows).addmm_(narrow, up.T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        rows, down, up, narrow = context.saved_tensors
        (of_outputs,), layer = gradients, context.layer
        of_narrow, of_rows = of_outputs @ up, None
        if context.needs_input_grad[0]:
            matrix = _int8_of(layer)
            of_rows = matrix.backwards(of_outputs) if matrix else of_outputs @ layer.weight
            of_rows.addmm_(of_narrow, down)
        return of_rows, None, of_narrow.T @ rows, (narrow.T @ of_outputs).T


def _dropped(dropout: nn.Dropout, values: Tensor) -> Tensor:
    """Dropout whose mask is a random stretch of one long mask."""
    if not (dropout.training and dropout.p):
        return values
    count = values.numel()
    mask = _long_mask(dropout.p, 2 * max(_MASK_VALUES, 1 << count.bit_length()), values.dtype)
    start = int(torch.randint(len(mask) - count, ()))
    return values * mask[start : start + count].view(values.shape)


@cache
def _long_mask(share: float, length: int, dtype: torch.dtype) -> Tensor:
    # Its own generator, so that a resumed run has the same mask.
    kept = torch.rand(length, generator=torch.Generator().manual_seed(0)) >= share
    return (kept / (1 - share)).to(dtype)
