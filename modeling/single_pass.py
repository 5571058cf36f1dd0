"""A member that finds spans and names their techniques from one encoding of a window."""

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import TokenClassifierOutput

from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.member_configs import RobertaSinglePassConfig
from propaganda_detection.modeling.word_techniques import RARE, word_technique_loss
from propaganda_detection.processing.text.alignment import BEGIN, INSIDE, TAGS

# The loss is a sum within a window, so that it does not depend on how windows are batched.
WORD_WEIGHT = 1 / 64
_SPAN_WEIGHT = 10 / 64


class RobertaSinglePassModel(Member):
    """Gives each token its BIO logits and a few features, from which any span can be classified.

    A span is its words' mean, its first and last word, and its length. There is no CRF, so that
    the tags can learn from a teacher's probabilities. With `word_techniques`, the features also
    say which techniques cover a word if any does, which flat tags cannot for nested spans.
    """

    config: RobertaSinglePassConfig

    def __init__(self, config: RobertaSinglePassConfig) -> None:
        super().__init__(config)
        width = config.word_features
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        self.tagger = nn.Linear(config.hidden_size, len(TAGS))
        self.features = nn.Linear(config.hidden_size, width)
        self.dense = nn.Linear(3 * width + 1, 2 * width)
        self.classifier = nn.Linear(2 * width, len(config.id2label or ()))
        if config.word_techniques:
            self.word_classifier = nn.Linear(width, self.classifier.out_features)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        tag_labels: Tensor | None = None,
        span_tokens: Tensor | None = None,
        span_labels: Tensor | None = None,
        word_labels: Tensor | None = None,
        trunk_states: Tensor | None = None,
    ) -> TokenClassifierOutput:
        """`logits` is [batch, tokens, 3 + features]: the tags' logits, then the features.

        Labels are probabilities, and zeros are padding. `tag_labels` is [batch, tokens, 3], on
        first subwords. `span_tokens` is [batch, spans, 2], the first subwords of each span's
        first and last word, and `span_labels` is [batch, spans, techniques]. `word_labels` is
        [batch, tokens, techniques]: which cover a word, if it is propaganda.
        """
        logits = self.read_out(self.encode(input_ids, attention_mask, trunk_states))
        if tag_labels is None or span_tokens is None or span_labels is None:
            return TokenClassifierOutput(logits=logits)
        tags, features = logits[..., : len(TAGS)], logits[..., len(TAGS) :]
        positions = torch.arange(input_ids.shape[1], device=input_ids.device)
        first, last = span_tokens[..., :1], span_tokens[..., 1:]
        words = (positions >= first) & (positions <= last) & tag_labels.any(dim=-1)[:, None]
        lengths = words.sum(dim=-1).clamp(min=1)
        mean, opening, closing = (
            weights.float() @ features
            for weights in (words / lengths[..., None], positions == first, positions == last)
        )
        techniques = self.classify(mean, opening, closing, lengths)
        loss = -WORD_WEIGHT * (tag_labels * tags.log_softmax(dim=-1)).sum()
        loss -= _SPAN_WEIGHT * (span_labels * techniques.log_softmax(dim=-1)).sum()
        if self.config.word_techniques and word_labels is not None:
            chances = tag_labels[..., BEGIN] + tag_labels[..., INSIDE]
            covering = self.classify_words(features)
            loss += WORD_WEIGHT * word_technique_loss(covering, word_labels, chances)
        return TokenClassifierOutput(loss=loss / len(input_ids), logits=logits)

    def read_out(self, states: Tensor, **_: Tensor | None) -> Tensor:
        states = self.dropout(states)
        return torch.cat([self.tagger(states), self.features(states)], dim=-1).float()

    def classify_words(self, features: Tensor) -> Tensor:
        """Each technique's log odds of covering a word that is propaganda, [..., techniques]."""
        logits: Tensor = self.word_classifier(features.to(self.dense.weight.dtype)).float()
        return logits + RARE

    def classify(self, mean: Tensor, first: Tensor, last: Tensor, lengths: Tensor) -> Tensor:
        """Spans' logits, [..., techniques], from [..., features] and their lengths in words."""
        spans = torch.cat([mean, first, last, lengths[..., None].float().log()], dim=-1)
        hidden = nn.functional.gelu(self.dense(spans.to(self.dense.weight.dtype)))
        logits: Tensor = self.classifier(hidden).float()
        return logits
