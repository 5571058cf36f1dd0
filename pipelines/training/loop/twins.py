"""Twins: examples with their names swapped, which a member must judge as it does the originals.

The penalty is counterfactual logit pairing (Garg et al., 2019), on probabilities.
"""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

import torch
from torch import Tensor

from propaganda_detection.modeling.member import Member, longest_input, mask_of, pad
from propaganda_detection.modeling.single_pass import WORD_WEIGHT, RobertaSinglePassModel
from propaganda_detection.modeling.tagger import (
    TECHNIQUE_WEIGHT,
    RobertaCrfForTokenClassification,
    labelled_words,
)
from propaganda_detection.processing.text.alignment import OUTSIDE, TAGS
from propaganda_detection.processing.text.encoding import TextEncoder
from propaganda_detection.processing.text.swaps import swap_names

_INPUTS = {"input_ids", "attention_mask", "span_length"}


def twin_disagreement(
    member: Member, encoder: TextEncoder, batch: Mapping[str, Tensor], outputs: Any
) -> Tensor:
    """How far a batch's outputs are from its twins', on the scale of the member's loss."""
    config, logits = member.config, _all_logits(outputs)
    room = longest_input(config)
    rows, twins, places = [], [], []
    lengths = batch["attention_mask"].sum(dim=1).tolist()
    for row, (padded, length) in enumerate(zip(batch["input_ids"].tolist(), lengths, strict=True)):
        twin = encoder.rewritten(ids := padded[:length], lambda text: swap_names(text).text)
        if twin != ids and len(twin) <= room:
            rows.append(row)
            twins.append(twin)
            places.append(counterparts(ids, twin) + [0] * (len(padded) - length))
    if not rows:
        return logits.new_zeros(())
    own = {name: column[rows] for name, column in batch.items()}
    originals = {name: own[name] for name in own.keys() & _INPUTS}
    swapped = originals | {
        "input_ids": pad(twins, config.pad_token_id or 0).to(logits.device),
        "attention_mask": mask_of(twins).to(logits.device),
    }
    has_dropout = config.hidden_dropout_prob or config.attention_probs_dropout_prob
    ours = _without_dropout(member, originals) if has_dropout else logits[rows]
    theirs = _without_dropout(member, swapped)
    if logits.dim() == 3:
        theirs = theirs.take_along_dim(torch.tensor(places, device=logits.device)[..., None], dim=1)
    return _disagreement(member, own, ours, theirs) / len(logits)


def counterparts(ids: Sequence[int], twin: Sequence[int]) -> list[int]:
    """For each token, its place in the twin. A name's tokens go to those of the other name."""
    return [
        min(new + step, max(new, new_end - 1))
        for _, old, old_end, new, new_end in SequenceMatcher(None, ids, twin, False).get_opcodes()
        for step in range(old_end - old)
    ]


def _without_dropout(member: Member, inputs: Mapping[str, Tensor | None]) -> Tensor:
    """Its noise would outweigh the names, and a CRF escapes that penalty by finding nothing."""
    was_training = member.training
    try:
        return _all_logits(member.eval()(**inputs))
    finally:
        member.train(was_training)


def _all_logits(outputs: Any) -> Tensor:
    return torch.cat([outputs[name] for name in ("logits", "covering") if name in outputs], dim=-1)


def _disagreement(
    member: Member, batch: Mapping[str, Tensor], ours: Tensor, theirs: Tensor
) -> Tensor:
    if isinstance(member, RobertaCrfForTokenClassification):
        words, tags = labelled_words(batch["labels"]), len(TAGS)
        first, second = (member.log_marginals(own[..., :tags], words) for own in (ours, theirs))
        techniques = _of_techniques(first, ours[words][:, tags:], theirs[words][:, tags:])
        return (_divergence(first, second) + TECHNIQUE_WEIGHT * techniques).sum()
    if isinstance(member, RobertaSinglePassModel):
        return WORD_WEIGHT * _by_word(member, ours, theirs)[batch["tag_labels"].any(-1)].sum()
    return _divergence(ours, theirs).sum()


def _by_word(member: RobertaSinglePassModel, ours: Tensor, theirs: Tensor) -> Tensor:
    tags = len(TAGS)
    divergence = _divergence(ours[..., :tags], theirs[..., :tags])
    if not member.config.word_techniques:
        return divergence
    first, second = (member.classify_words(own[..., tags:]) for own in (ours, theirs))
    return divergence + _of_techniques(ours[..., :tags], first, second)


def _of_techniques(tags: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """The divergence of two sets of log odds, as far as a word is propaganda by its tags."""
    chances = 1 - tags.detach().softmax(dim=-1)[..., OUTSIDE]
    return chances * ((first.sigmoid() - second.sigmoid()) * (first - second)).sum(dim=-1)


def _divergence(first: Tensor, second: Tensor) -> Tensor:
    """The Kullback-Leibler divergences of two sets of logits, both ways."""
    first, second = first.log_softmax(dim=-1), second.log_softmax(dim=-1)
    return ((first.exp() - second.exp()) * (first - second)).sum(dim=-1)
