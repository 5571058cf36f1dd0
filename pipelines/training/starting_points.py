"""The weights that a member starts training from."""

from pathlib import Path
from typing import Any

from safetensors.torch import load_file

from propaganda_detection.modeling.adapters import prepare_for_training
from propaganda_detection.modeling.member import Member
from propaganda_detection.pipelines.training.recipe import Recipe


def new_member(kind: Any, recipe: Recipe, labels: Any, source: Path | None) -> Member:
    member = kind.from_pretrained(
        recipe.encoder,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        base_encoder=recipe.encoder,
        frozen_layers=recipe.frozen_layers,
        lora_rank=recipe.lora_rank,
        lora_alpha=recipe.lora_alpha,
        hidden_dropout_prob=recipe.dropout,
        attention_probs_dropout_prob=recipe.dropout,
    )
    prepare_for_training(member)
    if source:
        state = {k: v for k, v in load_file(source / "lora.safetensors").items() if k.startswith("roberta.")}
        member.load_state_dict(state, strict=False)
    return member
