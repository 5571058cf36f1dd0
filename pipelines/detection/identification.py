"""Span identification: tag every word with each seed, then join and tidy the spans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import nn

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.member import pad
from propaganda_detection.pipelines.detection.batching import run_members, softmax
from propaganda_detection.processing.spans import Span, merge_overlapping
from propaganda_detection.processing.text.alignment import OUTSIDE, tags_to_spans
from propaganda_detection.processing.text.boundaries import tidy_spans
from propaganda_detection.processing.text.encoding import EncodedText, TextEncoder

_WINDOWS_PER_DECODE = 512


@dataclass(frozen=True)
class Article:
    """A text and its one encoding."""

    text: str
    encoded: EncodedText


@dataclass(frozen=True)
class Tagging:
    """What the taggers made of an article: each one's emissions, [words, tags], per window."""

    article: Article
    emissions: dict[str, list[np.ndarray]]

    def confidence(self, span: Span) -> float:
        """The taggers' mean probability that a word of the span is propaganda."""
        first, last = self.article.encoded.words_of(span)
        return float(self._word_confidence[first:last].mean())

    @cached_property
    def _word_confidence(self) -> np.ndarray:
        words = np.stack([np.concatenate(windows) for windows in self.emissions.values()])
        return np.asarray(1 - softmax(words)[..., OUTSIDE].mean(axis=0))


def tag_articles(
    model: PropagandaDetector, encoder: TextEncoder, articles: Sequence[Article], batch_size: int
) -> list[Tagging]:
    """Run the taggers, with batches that span articles."""
    windows = [list(encoder.windows(article.encoded)) for article in articles]
    rows = [{"input_ids": window.input_ids} for own in windows for window in own]
    logits = {
        name: iter(all_) for name, all_ in run_members(model.taggers, rows, batch_size).items()
    }
    return [
        Tagging(
            article,
            {
                name: [next(stream)[np.flatnonzero(window.first_subword_mask)] for window in own]
                for name, stream in logits.items()
            },
        )
        for article, own in zip(articles, windows, strict=True)
    ]


def decode_spans(
    model: PropagandaDetector, taggings: Sequence[Tagging], names: Iterable[str], bias: float
) -> list[list[Span]]:
    """The union of the named taggers' spans, per article, before post-processing."""
    spans: list[list[Span]] = [[] for _ in taggings]
    for name in names:
        windows = [torch.tensor(w) for tagging in taggings for w in tagging.emissions[name]]
        paths: list[list[int]] = []
        for start in range(0, len(windows), _WINDOWS_PER_DECODE):
            batch = windows[start : start + _WINDOWS_PER_DECODE]
            logits = nn.utils.rnn.pad_sequence(batch, batch_first=True).to(model.device)
            words = pad(([1] * len(window) for window in batch), 0).to(model.device)
            paths += model.taggers[name].decode(logits, words, outside_bias=bias)
        remaining = iter(paths)
        for own, tagging in zip(spans, taggings, strict=True):
            tags = [tag for path in islice(remaining, len(tagging.emissions[name])) for tag in path]
            own += tags_to_spans(tagging.article.encoded, tags)
    return [merge_overlapping(own) for own in spans]


def find_spans(
    model: PropagandaDetector, taggings: Sequence[Tagging], bias: float
) -> list[list[Span]]:
    """The finished spans of each article."""
    union = decode_spans(model, taggings, model.taggers, bias)
    return [tidy_spans(t.article.text, spans) for t, spans in zip(taggings, union, strict=True)]
