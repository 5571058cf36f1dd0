"""The span identification model."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torchcrf import CRF
from transformers import initialization
from transformers.modeling_outputs import TokenClassifierOutput

from propaganda_detection.modeling.member import Member
from propaganda_detection.modeling.member_configs import RobertaCrfConfig
from propaganda_detection.modeling.word_techniques import RARE, word_technique_loss
from propaganda_detection.processing.text.alignment import BEGIN, IGNORED, INSIDE, OUTSIDE, TAGS

# Finite, because an infinite penalty turns into NaN on padding.
_OUTSIDE_TO_INSIDE_PENALTY = -6.0
# The CRF's likelihood pays mostly at a span's two ends, and the techniques at every word of it.
TECHNIQUE_WEIGHT = 0.25


@dataclass
class TaggerOutput(TokenClassifierOutput):
    """With techniques, `covering` is their log odds: [batch, tokens, techniques]."""

    covering: Tensor | None = None


class RobertaCrfForTokenClassification(Member):
    """RoBERTa and a CRF over each word's first subword (Chernyavskiy et al., 2020, Figure 1).

    Unlike in the paper, the CRF starts out knowing that I-PROP does not follow O. If the
    config names `techniques`, a second head learns which of them cover a word of a span.
    """

    config: RobertaCrfConfig
    _keep_in_fp32_modules_strict = ["crf"]  # noqa: RUF012

    def __init__(self, config: RobertaCrfConfig) -> None:
        config.id2label = dict(enumerate(TAGS))
        config.label2id = {tag: index for index, tag in enumerate(TAGS)}
        super().__init__(config)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)
        self.classifier = nn.Linear(config.hidden_size, len(TAGS))
        if config.techniques:
            self.word_classifier = nn.Linear(config.hidden_size, len(config.techniques))
        self.crf = CRF(len(TAGS), batch_first=True)
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, CRF):
            module.float()  # The rule above covers only weights that a checkpoint holds.
            transitions = torch.zeros(len(TAGS), len(TAGS))
            transitions[OUTSIDE, INSIDE] = _OUTSIDE_TO_INSIDE_PENALTY
            initialization.copy_(module.transitions, transitions)
            initialization.zeros_(module.start_transitions)
            initialization.zeros_(module.end_transitions)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        first_subword_mask: Tensor | None = None,
        labels: Tensor | None = None,
        trunk_states: Tensor | None = None,
        covered: Tensor | None = None,
    ) -> TaggerOutput:
        """Emissions as `logits`, [batch, tokens, 3], and the mean loss per sequence.

        The masks and labels are [batch, tokens]. Tokens labelled -100 do not reach the CRF.
        Labels may also be probabilities, [batch, tokens, 3], which the CRF's marginals learn.
        Tokens whose probabilities have no positive sum are then left out. `covered` is
        [batch, tokens, techniques]: which cover each word. With "label" in that name, Trainer
        would skip the metrics of any data that lacks it.
        """
        outputs = self.read_out(self.encode(input_ids, attention_mask, trunk_states))
        logits, covering = outputs[..., : len(TAGS)].contiguous(), outputs[..., len(TAGS) :]
        loss = None
        if labels is not None and labels.is_floating_point():
            emissions, mask, order = _pack_words(logits, labelled_words(labels))
            targets = labels.gather(1, order[..., None].expand_as(emissions)).clamp(min=0)
            loss = -(targets * self._log_marginals(emissions, mask)).sum() / len(labels)
        elif labels is not None:
            words = labelled_words(labels)
            if first_subword_mask is not None:
                words = words & first_subword_mask.bool()
            emissions, mask, order = _pack_words(logits, words)
            tags = labels.gather(1, order).clamp(min=0)
            likelihood = self.crf(emissions, tags, mask, reduction="none")
            loss = -(likelihood * words.any(dim=1)).mean()
        if not self.config.techniques:
            return TaggerOutput(loss=loss, logits=logits)
        if loss is not None and labels is not None and covered is not None:
            errors = word_technique_loss(covering, covered, _chances(labels))
            weight = 1.0 if labels.is_floating_point() else TECHNIQUE_WEIGHT
            loss = loss + weight * errors / len(labels)
        return TaggerOutput(loss=loss, logits=logits, covering=covering)

    def read_out(self, states: Tensor, **_: Tensor | None) -> Tensor:
        """The emissions, then the log odds of any techniques."""
        states = self.dropout(states)
        logits = [self.classifier(states).float()]
        if self.config.techniques:
            logits.append(self.word_classifier(states).float() + RARE)
        return torch.cat(logits, dim=-1)

    def log_marginals(self, logits: Tensor, words: Tensor) -> Tensor:
        """The tags' log probabilities, [words, tags], of the tokens in a mask."""
        emissions, mask, _ = _pack_words(logits, words)
        return self._log_marginals(emissions, mask)[mask]

    def _log_marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The forward-backward algorithm, on packed words."""
        steps, scores = self.crf.transitions, emissions.unbind(dim=1)
        end = self.crf.end_transitions.expand_as(scores[0])
        before, after = [self.crf.start_transitions + scores[0]], [end]
        for own in scores[1:]:
            before.append((before[-1][..., None] + steps).logsumexp(dim=1) + own)
        for word in range(len(scores) - 1, 0, -1):
            rest = (steps + (scores[word] + after[-1])[:, None]).logsumexp(dim=2)
            after.append(rest.where(mask[:, word, None], end))
        return (torch.stack(before, dim=1) + torch.stack(after[::-1], dim=1)).log_softmax(dim=-1)

    @torch.no_grad()
    def decode(
        self, logits: Tensor, first_subword_mask: Tensor, *, outside_bias: float = 0.0
    ) -> list[list[int]]:
        """The likeliest tags of each sequence, one per word. A negative bias finds more spans."""
        words = first_subword_mask.bool()
        emissions, mask, _ = _pack_words(logits.float(), words)
        emissions[..., OUTSIDE] += outside_bias
        paths = self.crf.decode(emissions, mask)
        return [path[:count] for path, count in zip(paths, words.sum(dim=1).tolist(), strict=True)]


def labelled_words(labels: Tensor) -> Tensor:
    """The tokens that reach the CRF, [batch, tokens], from tags or their probabilities."""
    return labels.sum(dim=-1) > 0 if labels.is_floating_point() else labels != IGNORED


def _chances(labels: Tensor) -> Tensor:
    """Each token's chance of being a word of a span, from tags or their probabilities."""
    if labels.is_floating_point():
        return labels[..., [BEGIN, INSIDE]].clamp(min=0).sum(dim=-1)
    return ((labels == BEGIN) | (labels == INSIDE)).float()


def _pack_words(logits: Tensor, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Move first subwords to the left, since `torchcrf` is silently wrong on a mask with holes.

    A sequence without words keeps one step, which `torchcrf` demands and callers discard.
    """
    if words.shape != logits.shape[:2]:
        raise ValueError(f"the mask is {list(words.shape)}, the tokens {list(logits.shape[:2])}")
    counts = words.sum(dim=1).clamp(min=1)
    order = words.int().argsort(dim=1, descending=True, stable=True)[:, : int(counts.max())]
    mask = torch.arange(order.shape[1], device=order.device) < counts[:, None]
    return logits.gather(1, order[..., None].expand(-1, -1, logits.shape[-1])), mask, order
