"""LoRA (Hu et al., 2021) on every linear layer above a member's trunk."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from propaganda_detection.modeling.encoders import encoder_state
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.modeling.member_configs import MemberConfig
from propaganda_detection.modeling.pins import Pin
from propaganda_detection.modeling.sources import encoder_folder
from propaganda_detection.processing.errors import InputError

ADAPTER_FILE = "lora.safetensors"
KEPT_UNITS = "kept_units"  # On a narrowed layer: which of the encoder's feed-forward units it has.
_DOWN, _UP = ".lora_down", ".lora_up"
_VALUES_DIGESTED_PER_TENSOR = 256
_WORDS_DIGESTED = 10_000
_PUNCTUATED = "The mayor's \"well-known\" café cost $1,200 (or 3.5%), didn't it?"


class LoraLinear(nn.Module):
    """A frozen linear layer plus a trained low-rank update, under the layer's own weight names."""

    def __init__(self, linear: nn.Linear, *, rank: int, alpha: float) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.scale = alpha / rank
        self.lora_down = nn.Parameter(torch.empty(rank, linear.in_features))
        self.lora_up = nn.Parameter(torch.zeros(linear.out_features, rank))
        nn.init.kaiming_uniform_(self.lora_down, a=math.sqrt(5))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(end_dim=-2)
        outputs = nn.functional.linear(rows, self.weight, self.bias)
        down = rows @ self.lora_down.T
        # In place: on a CPU, a second output-sized tensor costs more than the update itself.
        outputs.addmm_(down, self.lora_up.T.to(down.dtype), alpha=self.scale)
        return outputs.unflatten(0, inputs.shape[:-1])


def prepare_for_training(member: PreTrainedModel) -> None:
    """Freeze what the member's config says is frozen, and add its adapters if it has a rank."""
    config = member.config
    encoder: Any = member.base_model
    layers = encoder.encoder.layer
    if config.frozen_layers:
        encoder.embeddings.requires_grad_(False)
        layers[: config.frozen_layers].requires_grad_(False)
    if not config.lora_rank:
        return
    encoder.requires_grad_(False)
    for parent in list(layers[config.frozen_layers :].modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, nn.Linear):
                adapted = LoraLinear(child, rank=config.lora_rank, alpha=config.lora_alpha)
                setattr(parent, name, adapted)


def halve_frozen_weights(member: nn.Module) -> None:
    """Keep the frozen matrices in bf16, which autocast would redo at every step."""
    for layer in member.modules():
        if isinstance(layer, LoraLinear | nn.Linear) and not layer.weight.requires_grad:
            layer.weight.data = layer.weight.data.bfloat16()


def adapter_state(member: PreTrainedModel) -> dict[str, Tensor]:
    """What training changed. Matrices are halved in size; the CRF and biases stay fp32."""
    changed: dict[str, Tensor] = {
        n: own for n, own in member.named_parameters() if own.requires_grad
    }
    layer: Any
    for name, layer in member.named_modules():
        if hasattr(layer, KEPT_UNITS):
            changed[f"{name}.{KEPT_UNITS}"] = getattr(layer, KEPT_UNITS)
            changed |= layer.output.dense.named_parameters(f"{name}.output.dense")
    return {
        name: (tensor if tensor.dim() == 1 or "crf" in name else tensor.half()).detach().cpu()
        for name, tensor in changed.items()
    }


def kept_units(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The feed-forward units that each narrowed layer of an adapter file has, by its name."""
    suffix = f".{KEPT_UNITS}"
    return {name.removesuffix(suffix): own for name, own in stored.items() if name.endswith(suffix)}


def narrowed_state(
    encoder: Mapping[str, Tensor], stored: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """An encoder's weights, with only the feed-forward units that an adapter file keeps."""
    state = dict(encoder)
    for layer, kept in kept_units(stored).items():
        for part in ("weight", "bias"):
            first, second = f"{layer}.intermediate.dense.{part}", f"{layer}.output.dense.{part}"
            state[first], state[second] = encoder[first][kept], stored[second].float()
    return state


def encoder_digest(state: Mapping[str, Tensor]) -> str:
    """Tells one encoder's weights from another's. A sample will do, since training moves all."""
    digest = hashlib.sha256()
    for name in sorted(state):
        if name.endswith((".weight", ".bias")):
            digest.update(state[name].flatten()[:_VALUES_DIGESTED_PER_TENSOR].numpy().tobytes())
    return digest.hexdigest()[:16]


def tokenizer_digest(tokenizer: Any) -> str:
    """Of its vocabulary and of how it cuts words, since its JSON differs between libraries."""
    vocabulary = sorted(tokenizer.get_vocab().items())
    sample = vocabulary[:: len(vocabulary) // _WORDS_DIGESTED + 1]
    words = (re.sub("[^A-Za-z]", "", token) for token, _ in sample)
    text = " ".join([_PUNCTUATED, *filter(None, words)])
    ids = tokenizer(text, verbose=False)["input_ids"]
    return hashlib.sha256(json.dumps([vocabulary, ids]).encode()).hexdigest()[:16]


def pinned_encoder(name: str) -> tuple[dict[str, Tensor], dict[str, str | None]]:
    """An encoder's weights, and the fields of a member's config that pin it."""
    commit = None if Path(name).is_dir() else encoder_folder(name).name
    state, tokenizer = encoder_state(name, commit), load_tokenizer(name, commit)
    return state, Pin(name, commit, encoder_digest(state), tokenizer_digest(tokenizer))._asdict()


def adapted_encoder_state(config: MemberConfig, **access: Any) -> dict[str, Tensor]:
    """The weights that a member's adapters were trained over."""
    state = encoder_state(str(config.base_encoder), config.base_encoder_revision, **access)
    if config.base_encoder_digest not in (None, encoder_digest(state)):
        raise _changed(config, "weights")
    return state


def adapted_tokenizer(config: MemberConfig, **access: Any) -> Any:
    """The tokenizer that a member's adapters were trained with."""
    tokenizer = load_tokenizer(str(config.base_encoder), config.base_encoder_revision, **access)
    if config.base_tokenizer_digest not in (None, tokenizer_digest(tokenizer)):
        raise _changed(config, "tokenizer")
    return tokenizer


def _changed(config: MemberConfig, part: str) -> InputError:
    return InputError(
        f"the encoder {config.base_encoder} no longer has the {part} that this model was trained "
        "over; restore its files, or use a copy of the model that `save_pretrained` wrote"
    )


def merge_adapters(state: Mapping[str, Tensor], *, rank: int, alpha: float) -> dict[str, Tensor]:
    """A state with adapters as a plain one. Matrices that no adapter touches are not copied."""
    # One uncopied bias would keep the encoder's whole file mapped, once for each member.
    merged = {
        name: tensor.clone() if tensor.dim() == 1 else tensor
        for name, tensor in state.items()
        if not name.endswith((_DOWN, _UP, KEPT_UNITS))
    }
    for name, down in state.items():
        if name.endswith(_DOWN):
            layer = name.removesuffix(_DOWN)
            weight, up = merged[f"{layer}.weight"].float(), state[layer + _UP].float()
            merged[f"{layer}.weight"] = weight.addmm(up, down.float(), alpha=alpha / rank)
    return merged
