"""What the tagger and the classifiers share: a RoBERTa encoder that can run in two halves."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from transformers import RobertaModel, RobertaPreTrainedModel
from transformers.masking_utils import create_bidirectional_mask

from propaganda_detection.modeling.member_configs import MemberConfig


class Member(RobertaPreTrainedModel):
    """A RoBERTa encoder under a head.

    The frozen lower layers, the trunk, give the same states in every epoch and for every member
    over the same encoder, so callers may compute them once and pass them as `trunk_states`.
    """

    config: MemberConfig
    # The losses are means; Trainer must divide them by the accumulation steps itself.
    accepts_loss_kwargs = False
    _keys_to_ignore_on_load_unexpected = [r"^lm_head\.", r"pooler\."]  # noqa: RUF012

    def __init__(self, config: MemberConfig) -> None:
        super().__init__(config)
        self.roberta = RobertaModel(config, add_pooling_layer=False)

    def trunk(self, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        """The states after the frozen layers: [batch, tokens, hidden]."""
        layers = self.roberta.encoder.layer[: self.config.frozen_layers]
        return self._run(layers, self.roberta.embeddings(input_ids=input_ids), attention_mask)

    def encode(
        self, input_ids: Tensor, attention_mask: Tensor | None, trunk_states: Tensor | None
    ) -> Tensor:
        """The last layer's states: [batch, tokens, hidden]."""
        if input_ids.dim() != 2:
            raise ValueError(f"input_ids must be [batch, tokens], not {list(input_ids.shape)}")
        if trunk_states is None:
            trunk_states = self.trunk(input_ids, attention_mask)
        layers = self.roberta.encoder.layer[self.config.frozen_layers :]
        return self._run(layers, trunk_states, attention_mask)

    def _run(
        self, layers: Iterable[nn.Module], states: Tensor, attention_mask: Tensor | None
    ) -> Tensor:
        mask = create_bidirectional_mask(
            config=self.config, inputs_embeds=states, attention_mask=attention_mask
        )
        for layer in layers:
            states = layer(states, mask)
        return states


def pad(rows: Iterable[Iterable[int]], value: int) -> Tensor:
    """Rows of unequal length as one right-padded tensor."""
    tensors = [torch.as_tensor(row) for row in rows]
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)
