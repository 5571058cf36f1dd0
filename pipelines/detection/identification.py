"""Span identification: tag every word with each tagger, then join and tidy the spans."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.member import Member, pad
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.pipelines.detection.batching import Runner, softmax
from propaganda_detection.processing.spans import Span, merge_overlapping
from propaganda_detection.processing.text.alignment import (
    OUTSIDE,
    TAGS,
    likely_tags,
    tags_to_spans,
)
from propaganda_detection.processing.text.boundaries import tidy_spans
from propaganda_detection.processing.text.encoding import EncodedText

_WINDOWS_AT_ONCE = 512
_NO_WORDS = np.zeros((0, len(TAGS)))

Emissions = dict[str, list[np.ndarray]]  # By member, [words, tags] for each window.


@dataclass(frozen=True)
class Article:
    """A text and its one encoding. Single-pass members add their [words, features] as they read."""

    text: str
    encoded: EncodedText
    word_features: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Tagging:
    """What the taggers made of an article. Each one's `probabilities` are [words, tags]."""

    article: Article
    emissions: Emissions
    probabilities: dict[str, np.ndarray]

    def confidence(self, span: Span) -> float:
        """The taggers' mean probability that a word of the span is propaganda."""
        first, last = self.article.encoded.words_of(span)
        return 1 - float(self.mean_probabilities[first:last, OUTSIDE].mean())

    def peak(self, span: Span) -> float:
        """That probability for the span's likeliest word."""
        first, last = self.article.encoded.words_of(span)
        return 1 - float(self.mean_probabilities[first:last, OUTSIDE].min())

    @cached_property
    def mean_probabilities(self) -> np.ndarray:
        return np.asarray(np.mean(list(self.probabilities.values()), axis=0))


def read_windows(
    members: Mapping[str, Member], runner: Runner, articles: Sequence[Article]
) -> list[Emissions]:
    """Run members over every window, with batches that span articles."""
    emissions: list[Emissions] = [{name: [] for name in members} for _ in articles]
    windows = (
        (own, article, window)
        for own, article in zip(emissions, articles, strict=True)
        for window in runner.encoder.windows(article.encoded)
    )
    while group := list(islice(windows, _WINDOWS_AT_ONCE)):
        rows = [{"input_ids": window.input_ids} for _, _, window in group]
        for name, all_ in runner.logits(members, rows).items():
            for (own, article, window), logits in zip(group, all_, strict=True):
                words = logits[np.flatnonzero(window.first_subword_mask)]
                own[name].append(words[:, : len(TAGS)].copy())
                if (features := words[:, len(TAGS) :]).size:
                    if not window.first:
                        shape = len(article.encoded.starts), features.shape[1]
                        article.word_features[name] = np.empty(shape, np.float32)
                    article.word_features[name][window.first : window.last] = features
    return emissions


def tag_articles(
    model: PropagandaDetector, runner: Runner, articles: Sequence[Article]
) -> list[Tagging]:
    """Run the taggers."""
    emissions = read_windows(model.taggers, runner, articles)
    streams = {
        name: _probabilities(model, name, [window for own in emissions for window in own[name]])
        for name in model.taggers
    }
    return [
        Tagging(
            article,
            own,
            {n: np.concatenate([_NO_WORDS, *islice(streams[n], len(own[n]))]) for n in streams},
        )
        for article, own in zip(articles, emissions, strict=True)
    ]


def decode_spans(
    model: PropagandaDetector, taggings: Sequence[Tagging], names: Iterable[str]
) -> list[list[Span]]:
    """The named taggers' joined spans, per article, before post-processing."""
    config, names = model.config, list(names)
    if config.decoding == "viterbi":
        by_tagger = [_viterbi_tags(model, name, taggings) for name in names]
    else:
        groups = [names] if config.ensemble == "mean" else [[name] for name in names]
        by_tagger = [
            [
                likely_tags(np.mean([t.probabilities[n] for n in group], 0), config.word_threshold)
                for t in taggings
            ]
            for group in groups
        ]
    return [
        merge_overlapping(s for tags in own for s in tags_to_spans(tagging.article.encoded, tags))
        for tagging, own in zip(taggings, zip(*by_tagger, strict=True), strict=True)
    ]


def find_spans(model: PropagandaDetector, taggings: Sequence[Tagging]) -> list[list[Span]]:
    """The finished spans of each article: tidied, and without the weakest."""
    joined = decode_spans(model, taggings, model.taggers)
    floor = model.config.span_threshold
    return [
        [span for span in tidy_spans(tagging.article.text, spans) if tagging.peak(span) >= floor]
        for tagging, spans in zip(taggings, joined, strict=True)
    ]


def _probabilities(
    model: PropagandaDetector, name: str, windows: Sequence[np.ndarray]
) -> Iterator[np.ndarray]:
    tagger = model.taggers[name]
    # The stacker of a model that decodes by Viterbi was fitted on the emissions alone.
    if model.config.decoding == "viterbi" or not isinstance(
        tagger, RobertaCrfForTokenClassification
    ):
        yield from map(softmax, windows)
        return
    for logits, words in _padded(windows, model.device):
        marginals = tagger.marginals(logits, words).cpu().numpy()
        yield from (row[:n] for row, n in zip(marginals, words.sum(dim=1).tolist(), strict=True))


def _viterbi_tags(
    model: PropagandaDetector, name: str, taggings: Sequence[Tagging]
) -> list[list[int]]:
    windows = [window for tagging in taggings for window in tagging.emissions[name]]
    paths = (
        path
        for batch in _padded(windows, model.device)
        for path in model.taggers[name].decode(*batch, outside_bias=model.config.outside_bias)
    )
    return [
        [tag for path in islice(paths, len(t.emissions[name])) for tag in path] for t in taggings
    ]


def _padded(windows: Sequence[np.ndarray], device: torch.device) -> Iterator[tuple[Tensor, Tensor]]:
    for start in range(0, len(windows), _WINDOWS_AT_ONCE):
        batch = [torch.tensor(window) for window in windows[start : start + _WINDOWS_AT_ONCE]]
        words = pad(([1] * len(window) for window in batch), 0)
        yield nn.utils.rnn.pad_sequence(batch, batch_first=True).to(device), words.to(device)
