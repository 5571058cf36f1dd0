"""Fewer feed-forward units in a trained member, with the others refitted to do their work.

This is optimal brain surgery (Hassibi and Stork, 1993) on whole units, a layer at a time.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from propaganda_detection.modeling.adapters import KEPT_UNITS, LoraLinear
from propaganda_detection.modeling.member import Member

# A token counts by its gradient, against the batch's mean. This much keeps calm text in view.
_LEAST_TOKEN_WEIGHT = 0.3
_UNIT_DAMPING, _OUTPUT_DAMPING = 0.003, 0.2
_SHARE_DROPPED_AT_ONCE = 0.04


@dataclass
class _Moments:
    """Sums of outer products over tokens: of a layer's units and a 1, and of its gradients."""

    units: Tensor
    gradients: Tensor


def narrow(member: Member, batches: Iterable[Mapping[str, Tensor]], units: int) -> None:
    """Keep that many units in each layer: those that the loss on the batches needs most."""
    layers: list[Any] = list(member.roberta.encoder.layer)
    for layer, moments in zip(layers, _measure(member, layers, batches), strict=True):
        _narrow_layer(layer, moments, units)
    member.config.intermediate_size = units


def _measure(
    member: Member, layers: list[Any], batches: Iterable[Mapping[str, Tensor]]
) -> list[_Moments]:
    width, hidden = member.config.intermediate_size + 1, member.config.hidden_size
    sums = [_Moments(torch.zeros(width, width), torch.zeros(hidden, hidden)) for _ in layers]
    seen: list[tuple[Tensor, Tensor]] = []

    def record(_: nn.Module, inputs: tuple[Tensor], outputs: Tensor) -> None:
        seen.append((inputs[0].detach(), outputs.requires_grad_()))

    hooks = [layer.output.dense.register_forward_hook(record) for layer in layers]
    for batch in batches:
        loss, tokens = member.eval()(**batch).loss, batch["attention_mask"].bool()
        gradients = torch.autograd.grad(loss, [outputs for _, outputs in seen])
        for moments, (inputs, _), padded in zip(sums, seen, gradients, strict=True):
            gradient = padded[tokens]
            sizes = gradient.norm(dim=1, keepdim=True)
            weights = sizes / sizes.mean().clamp(min=1e-30) + _LEAST_TOKEN_WEIGHT
            rows = nn.functional.pad(inputs[tokens], (0, 1), value=1) * weights.sqrt()
            moments.units.addmm_(rows.T, rows)
            moments.gradients.addmm_(gradient.T, gradient)
        seen.clear()
    for hook in hooks:
        hook.remove()
    return sums


@torch.no_grad()
def _narrow_layer(layer: Any, moments: _Moments, units: int) -> None:
    first, second = layer.intermediate.dense, layer.output.dense
    weight = second.weight
    if isinstance(second, LoraLinear):
        weight = weight + second.scale * second.lora_up @ second.lora_down
    kept, refitted = _drop_units(torch.cat([weight, second.bias[:, None]], dim=1), moments, units)
    second.weight.data, second.bias.data = refitted[:, :-1].clone(), refitted[:, -1].clone()
    first.weight.data, first.bias.data = first.weight[kept], first.bias[kept]
    if isinstance(second, LoraLinear):
        first.lora_up.data, second.lora_down.data = first.lora_up[kept], second.lora_down[:, kept]
        second.lora_up.zero_()  # The refitted matrix holds what this adapter had learnt.
    earlier = getattr(layer, KEPT_UNITS, None)
    layer.register_buffer(KEPT_UNITS, kept if earlier is None else earlier[kept])


def _drop_units(weight: Tensor, moments: _Moments, units: int) -> tuple[Tensor, Tensor]:
    """The units that stay, and their refitted columns. The last column, the bias, always stays."""
    inverse = _damped(moments.units, _UNIT_DAMPING).inverse()
    sensitivity, weight = _damped(moments.gradients, _OUTPUT_DAMPING), weight.double()
    kept = torch.arange(weight.shape[1])
    while (spare := len(kept) - 1 - units) > 0:
        costs = (sensitivity @ weight * weight).sum(dim=0) / inverse.diag()
        costs[-1] = torch.inf
        order = costs.argsort()
        # Units that repeat one another each look cheap, so only a few go at a time.
        count = min(max(int(_SHARE_DROPPED_AT_ONCE * len(kept)), 1), spare)
        gone, rest = order[:count], order[count:].sort().values
        moves = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, rest])
        weight = weight[:, rest] - weight[:, gone] @ moves
        inverse = inverse[rest][:, rest] - inverse[rest][:, gone] @ moves
        kept = kept[rest]
    return kept[:-1], weight.float()


def _damped(moments: Tensor, share: float) -> Tensor:
    level = (share * moments.diag().median()).clamp(min=1e-12)
    return moments.double() + level * torch.eye(len(moments))
