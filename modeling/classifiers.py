"""The two technique classification models. Both read `[CLS] span [SEP] sentence`."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import SequenceClassifierOutput

from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.member_configs import RobertaSpanConfig, RobertaSpanLengthConfig


class RobertaSpanForSequenceClassification(Member):
    """The paper's plain classifier: a softmax layer over the CLS token."""

    config: RobertaSpanConfig

    def __init__(self, config: RobertaSpanConfig) -> None:
        super().__init__(config)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        self.classifier = nn.Linear(config.hidden_size, len(config.id2label or ()))
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        span_length: Tensor | None = None,
        labels: Tensor | None = None,
        trunk_states: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """`logits` is [batch, techniques]. `span_length` is accepted and not used."""
        return _output(self.read_out(self.encode(input_ids, attention_mask, trunk_states)), labels)

    def read_out(self, states: Tensor, **_: Tensor | None) -> Tensor:
        logits: Tensor = self.classifier(self.dropout(states[:, 0])).float()
        return logits


class RobertaSpanLengthForSequenceClassification(Member):
    """CLS, the mean of the other tokens and the span's length, then a dense layer (Figure 2).

    Unlike in the paper, the length enters as a logarithm, so that it cannot swamp the states.
    """

    config: RobertaSpanLengthConfig

    def __init__(self, config: RobertaSpanLengthConfig) -> None:
        super().__init__(config)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        self.dense = nn.Linear(2 * config.hidden_size + 1, config.hidden_size)
        self.classifier = nn.Linear(config.hidden_size, len(config.id2label or ()))
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        span_length: Tensor | None = None,
        labels: Tensor | None = None,
        trunk_states: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """`span_length` is [batch], in words. `logits` is [batch, techniques]."""
        if span_length is None or span_length.shape != input_ids.shape[:1]:
            raise ValueError("span_length must hold each span's length in words, as [batch]")
        states = self.encode(input_ids, attention_mask, trunk_states)
        real = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        return _output(self.read_out(states, attention_mask=real, span_length=span_length), labels)

    def read_out(self, states: Tensor, **inputs: Any) -> Tensor:
        weights = inputs["attention_mask"][:, 1:, None].to(states.dtype)
        mean = (states[:, 1:] * weights).sum(dim=1) / weights.sum(dim=1).clamp(min=1)
        length = inputs["span_length"][:, None].float().log1p().to(states.dtype)
        features = torch.cat([self.dropout(states[:, 0]), self.dropout(mean), length], dim=1)
        logits: Tensor = self.classifier(self.dropout(self.dense(features).tanh())).float()
        return logits


def _output(logits: Tensor, labels: Tensor | None) -> SequenceClassifierOutput:
    loss = None if labels is None else nn.functional.cross_entropy(logits, labels)
    return SequenceClassifierOutput(loss=loss, logits=logits)
