"""The weights that a member starts training from: a plain encoder, or a trained member."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from safetensors.torch import load_file
from torch import Tensor

from propaganda_detection.modeling.adapters import (
    ADAPTER_FILE,
    KEPT_UNITS,
    adapted_encoder_state,
    kept_units,
    narrowed_state,
    pinned_encoder,
    prepare_for_training,
)
from propaganda_detection.modeling.encoders import encoder_architecture
from propaganda_detection.modeling.loading import quietly
from propaganda_detection.modeling.member import Member, longest_input
from propaganda_detection.modeling.member_configs import MemberConfig, RobertaCrfConfig
from propaganda_detection.modeling.storage import load_member, member_config
from propaganda_detection.modeling.word_techniques import RARE
from propaganda_detection.pipelines.training.recipe import Recipe
from propaganda_detection.processing.errors import InputError

_SPECIAL_TOKENS_IN_A_PAIR = 4
_LORA_ALPHA = 32.0
_PARTS = ("weight", "bias")
_ONE_ROW_PER_LABEL = {
    f"{head}.{part}" for head in ("classifier", "word_classifier") for part in _PARTS
}

M = TypeVar("M", bound=Member)


def check_lengths(recipe: Recipe, architecture: dict[str, Any]) -> None:
    """Refuse inputs that are longer than the encoder can read."""
    config, lengths = MemberConfig(**architecture), recipe.lengths
    limit = longest_input(config)
    needed = max(lengths.window + 2, lengths.span + lengths.sentence + _SPECIAL_TOKENS_IN_A_PAIR)
    if needed > limit:
        raise InputError(f"the recipe's lengths need {needed} tokens; the encoder reads {limit}")


def new_member(
    kind: type[M], recipe: Recipe, labels: Sequence[str], source: Path | None, **head: Any
) -> M:
    """A member that is ready to train, from the recipe's encoder or the member in `source`.

    It goes on with the source's adapters if they have the recipe's shape, and so stays small.
    """
    architecture = encoder_architecture(str(source or recipe.encoder))
    config = kind.config_class(
        **architecture,
        **head,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        lora_rank=recipe.lora_rank,
        lora_alpha=_LORA_ALPHA,
        hidden_dropout_prob=recipe.dropout,
        attention_probs_dropout_prob=recipe.dropout,
    )
    config.num_hidden_layers = min(
        recipe.layers or config.num_hidden_layers, config.num_hidden_layers
    )
    config.frozen_layers = int(recipe.frozen_share * config.num_hidden_layers)
    trained: dict[str, Tensor] = {}
    if source is None:
        state, pin = pinned_encoder(recipe.encoder)
        config.update(pin if recipe.lora_rank and not Path(recipe.encoder).is_dir() else {})
    elif (earlier := member_config(source)).base_encoder and _shape(earlier) == _shape(config):
        state, trained = adapted_encoder_state(earlier), load_file(source / ADAPTER_FILE)
        config.update(earlier.pin)
    else:
        with quietly():
            trained = load_member(source).state_dict()
        state = {name: tensor for name, tensor in trained.items() if name.startswith("roberta.")}
    with quietly():
        member: M = kind.from_pretrained(
            None, config=config, state_dict=narrowed_state(state, trained)
        )
    _note_kept_units(member, trained)
    prepare_for_training(member)
    if source:
        member.load_state_dict(_inherited(member, member_config(source), trained), strict=False)
    return member


def _note_kept_units(member: Member, stored: dict[str, Tensor]) -> None:
    layers = dict(member.named_modules())
    for name, kept in kept_units(stored).items():
        if name in layers:  # The recipe may keep fewer layers.
            layers[name].register_buffer(KEPT_UNITS, kept)


def _shape(config: MemberConfig) -> tuple[int, float, int]:
    return config.lora_rank, config.lora_alpha, config.frozen_layers


def _inherited(
    member: Member, earlier: MemberConfig, trained: dict[str, Tensor]
) -> dict[str, Tensor]:
    """The encoder always. From a member of the same class the head too, for shared labels.

    A CRF tagger takes its emissions from a single-pass member's tags.
    """
    if earlier.model_type != member.config.model_type:
        inherited = {name: part for name, part in trained.items() if name.startswith("roberta.")}
        if isinstance(member.config, RobertaCrfConfig) and "tagger.weight" in trained:
            inherited |= {f"classifier.{part}": trained[f"tagger.{part}"] for part in _PARTS}
        return inherited
    own = dict(member.named_parameters())
    inherited = {name: tensor for name, tensor in trained.items() if name in own}
    for name in inherited.keys() & _ONE_ROW_PER_LABEL:
        inherited[name] = own[name].detach().clone()
        if name == "word_classifier.bias":
            # New labels start with an even share, or a short run would find no span of theirs.
            inherited[name].fill_(-math.log(max(len(own[name]) - 1, 1)) - RARE)
        rows = _rows(earlier, name)
        for label, row in _rows(member.config, name).items():
            if label in rows:
                inherited[name][int(row)] = trained[name][rows[label]]
    return inherited


def _rows(config: MemberConfig, weight: str) -> dict[str, Any]:
    """Each label's row in a head. A CRF tagger has one head for tags and one for techniques."""
    if isinstance(config, RobertaCrfConfig) and weight.startswith("word_classifier"):
        return {label: row for row, label in enumerate(config.techniques or ())}
    return config.label2id or {}
