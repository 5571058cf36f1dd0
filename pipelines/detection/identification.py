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
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.pipelines.detection.batching import Runner, softmax
from propaganda_detection.processing.spans import Span, merge_overlapping, merge_within_labels
from propaganda_detection.processing.text.alignment import (
    OUTSIDE,
    TAGS,
    likely_tags,
    tags_to_spans,
    technique_spans,
)
from propaganda_detection.processing.text.boundaries import tidy_spans
from propaganda_detection.processing.text.encoding import EncodedText
from propaganda_detection.processing.text.passages import missed_passages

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
    """What the taggers made of an article. Each one's `probabilities` are [words, tags].

    For decoding by technique, `covering` has each technique's chance of covering each word, if
    that word is propaganda.
    """

    article: Article
    emissions: Emissions
    probabilities: dict[str, np.ndarray]
    covering: dict[str, np.ndarray] = field(default_factory=dict)

    def confidence(self, span: Span) -> float:
        """The taggers' mean probability that a word of the span is propaganda."""
        first, last = self.article.encoded.words_of(span)
        return 1 - float(self.mean_probabilities[first:last, OUTSIDE].mean())

    def peak(self, span: Span) -> float:
        """That probability for the span's likeliest word, of its technique if decoded by that."""
        words = slice(*self.article.encoded.words_of(span))
        chances = 1 - self.mean_probabilities[words, OUTSIDE]
        if self.covering:
            chances *= self.covering[str(span.label)][words]
        return float(chances.max())

    def technique_peaks(self, span: Span) -> np.ndarray:
        """The span's peak with each technique as its label."""
        words = slice(*self.article.encoded.words_of(span))
        covering = np.stack([chances[words] for chances in self.covering.values()])
        return np.asarray((covering * (1 - self.mean_probabilities[words, OUTSIDE])).max(axis=1))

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
            _covering(model, article) if model.config.decoding == "techniques" else {},
        )
        for article, own in zip(articles, emissions, strict=True)
    ]


def decode_spans(
    model: PropagandaDetector, taggings: Sequence[Tagging], names: Iterable[str], floor: float = 0
) -> list[list[Span]]:
    """The named taggers' joined spans, per article, before post-processing.

    Spans that are decoded by technique may overlap, and each has the label that it was found for.
    To save time, a technique is skipped where it never reaches `floor`.
    """
    config, names = model.config, list(names)
    if config.decoding == "techniques":
        return [_by_technique(t, names, config.word_threshold, floor) for t in taggings]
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
    floor = model.config.span_threshold
    joined = decode_spans(model, taggings, model.taggers, floor)
    return [
        sorted(_finish(tagging, spans, floor), key=lambda span: (span.start, -span.end))
        for tagging, spans in zip(taggings, joined, strict=True)
    ]


def _finish(tagging: Tagging, spans: Sequence[Span], floor: float) -> list[Span]:
    text, encoded = tagging.article.text, tagging.article.encoded
    kept = [span for span in tidy_spans(text, spans) if tagging.peak(span) >= floor]
    if not tagging.covering:
        return kept
    passages = missed_passages(text, encoded, tagging.mean_probabilities, tagging.covering, kept)
    return merge_within_labels([*kept, *passages])


@torch.inference_mode()
def _covering(model: PropagandaDetector, article: Article) -> dict[str, np.ndarray]:
    labels = model.config.labels
    opinions = [
        member.classify_words(torch.from_numpy(article.word_features[name]).to(member.device))
        for name, member in model.taggers.items()
        if isinstance(member, RobertaSinglePassModel) and name in article.word_features
    ]
    chances = torch.stack(opinions).sigmoid().mean(0) if opinions else torch.zeros(0, len(labels))
    return dict(zip(labels, chances.cpu().numpy().T, strict=True))


def _by_technique(
    tagging: Tagging, names: Sequence[str], threshold: float, floor: float
) -> list[Span]:
    mean = np.mean([tagging.probabilities[name] for name in names], axis=0)
    chances = 1 - mean[:, OUTSIDE]
    covering = {k: v for k, v in tagging.covering.items() if (v * chances).max(initial=0) >= floor}
    return technique_spans(tagging.article.encoded, mean, covering, threshold)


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
