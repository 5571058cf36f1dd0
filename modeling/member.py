"""What the tagger and the classifiers share: a RoBERTa encoder that can run in two halves."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import RobertaModel, RobertaPreTrainedModel
from transformers.masking_utils import create_bidirectional_mask

from propaganda_detection.modeling.adapters import (
    ADAPTER_FILE,
    adapted_encoder_state,
    merge_adapters,
    narrowed_state,
)
from propaganda_detection.modeling.lean_layers import are_lean, run_lean
from propaganda_detection.modeling.loading import quietly, reading_weights
from propaganda_detection.modeling.member_configs import MemberConfig
from propaganda_detection.modeling.pins import Pin
from propaganda_detection.modeling.sources import access_options
from propaganda_detection.processing.errors import InputError

_RUNTIME_OPTIONS = ("device_map", "attn_implementation")


class Member(RobertaPreTrainedModel):
    """A RoBERTa encoder under a head.

    The frozen lower layers, the trunk, give the same states in every epoch and for every member
    over the same encoder, so callers may compute them once and pass them as `trunk_states`.
    """

    config: MemberConfig
    config_class: type[MemberConfig]
    # The losses are means; Trainer must divide them by the accumulation steps itself.
    accepts_loss_kwargs = False
    _keys_to_ignore_on_load_unexpected = [r"^lm_head\.", r"pooler\."]  # noqa: RUF012

    def __init__(self, config: MemberConfig) -> None:
        super().__init__(config)
        self.roberta = RobertaModel(config, add_pooling_layer=False)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As usual, but adapter folders load too, and missing weights are an error.

        Only a head may be new, and only when the checkpoint is of another class, as a plain
        encoder that is about to be fine-tuned is.
        """
        source = pretrained_model_name_or_path
        wants_report = kwargs.pop("output_loading_info", False)
        folder = Path(source or "", kwargs.get("subfolder") or "")
        if source and (folder / ADAPTER_FILE).is_file():
            config = kwargs.get("config") or cls.config_class.from_pretrained(folder)
            with reading_weights(folder):
                trained = load_file(folder / ADAPTER_FILE)
            encoder = adapted_encoder_state(config, **access_options(kwargs))
            state = narrowed_state(encoder, trained) | trained
            kept = {key: kwargs[key] for key in _RUNTIME_OPTIONS if key in kwargs}
            source, kwargs = None, kept | _merged(config, state, dtype=kwargs.get("dtype"))
        with reading_weights(pretrained_model_name_or_path):
            loaded: Any = super().from_pretrained(source, *args, output_loading_info=True, **kwargs)
        model, report = loaded
        is_trained = cls.__name__ in (model.config.architectures or ())
        missing = [k for k in report["missing_keys"] if is_trained or k.startswith("roberta.")]
        if missing:
            raise InputError(f"{pretrained_model_name_or_path} lacks the weight {min(missing)}")
        if any(".lora_" in key for key in report["unexpected_keys"]):
            raise InputError(f"{source} is an unfinished run's checkpoint; let `train` finish")
        return (model, report) if wants_report else model

    @classmethod
    def from_adapted_state(cls, config: MemberConfig, state: Mapping[str, Tensor]) -> Self:
        """A plain model, from an encoder's weights, adapters and a head."""
        with quietly():
            model: Self = cls.from_pretrained(None, **_merged(config, state, dtype=None))
        return model

    @property
    def trunk_layers(self) -> list[nn.Module]:
        return list(self.roberta.encoder.layer)[: self.config.frozen_layers]

    @property
    def upper_layers(self) -> list[nn.Module]:
        return list(self.roberta.encoder.layer)[self.config.frozen_layers :]

    def trunk(self, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        """The states after the frozen layers: [batch, tokens, hidden]."""
        states = self.roberta.embeddings(input_ids=input_ids)
        return self.run_layers(self.trunk_layers, states, attention_mask)

    def share_trunk(self, other: "Member") -> bool:
        """Use the other member's frozen layers in place of these, if their weights are equal."""
        depth = self.config.frozen_layers
        if not depth or depth != other.config.frozen_layers:
            return False
        pairs = zip(self.trunk_weights(), other.trunk_weights(), strict=True)
        if not all(torch.equal(mine, theirs) for mine, theirs in pairs):
            return False
        self.roberta.embeddings = other.roberta.embeddings
        for index in range(depth):
            self.roberta.encoder.layer[index] = other.roberta.encoder.layer[index]
        return True

    def trunk_weights(self) -> list[Tensor]:
        """The weights of the embeddings and the frozen layers."""
        frozen = [self.roberta.embeddings, *self.trunk_layers]
        return [weights for module in frozen for weights in module.parameters()]

    def encode(
        self, input_ids: Tensor, attention_mask: Tensor | None, trunk_states: Tensor | None
    ) -> Tensor:
        """The last layer's states: [batch, tokens, hidden]."""
        if input_ids.dim() != 2:
            raise ValueError(f"input_ids must be [batch, tokens], not {list(input_ids.shape)}")
        if trunk_states is None:
            trunk_states = self.trunk(input_ids, attention_mask)
        return self.run_layers(self.upper_layers, trunk_states, attention_mask)

    def read_out(self, states: Tensor, **inputs: Tensor | None) -> Tensor:
        """The head: fp32 logits from the last layer's states and the other inputs of `forward`."""
        raise NotImplementedError

    def run_layers(
        self, layers: Sequence[nn.Module], states: Tensor, attention_mask: Tensor | None
    ) -> Tensor:
        """The states after some of the encoder's layers."""
        if are_lean(layers, states):
            return run_lean(layers, states, attention_mask)
        mask = create_bidirectional_mask(
            config=self.config, inputs_embeds=states, attention_mask=attention_mask
        )
        for layer in layers:
            states = layer(states, mask)
        return states


def _merged(config: MemberConfig, state: Mapping[str, Tensor], *, dtype: Any) -> dict[str, Any]:
    state = merge_adapters(state, rank=config.lora_rank, alpha=config.lora_alpha)
    config = copy.deepcopy(config)
    config.update(Pin()._asdict())
    config.lora_rank = config.lora_alpha = 0
    precision = torch.float32 if dtype in (None, "auto") else dtype
    return {"config": config, "state_dict": state, "dtype": precision}


def pad(rows: Iterable[Iterable[int]], value: int) -> Tensor:
    """Rows of unequal length as one right-padded tensor."""
    tensors = [torch.tensor(row) for row in rows]
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)


def mask_of(rows: Iterable[Sequence[int]]) -> Tensor:
    """The attention mask of rows that `pad` joins."""
    return pad(([1] * len(row) for row in rows), 0)


def longest_input(config: MemberConfig) -> int:
    """The most tokens that an encoder reads. Its positions start after the padding id."""
    return config.max_position_embeddings - (config.pad_token_id or 0) - 1
