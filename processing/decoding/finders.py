"""The ways to turn word scores into spans: one finder for each `decoding` of a recipe."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from propaganda_detection.processing.decoding.boundaries import tidy_spans
from propaganda_detection.processing.decoding.edges import with_best_edges
from propaganda_detection.processing.decoding.passages import missed_passages
from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.decoding.settings import DecodingSettings
from propaganda_detection.processing.decoding.whole_spans import make_whole
from propaganda_detection.processing.rules.stacker import Features, log_odds
from propaganda_detection.processing.spans import Span, merge_overlapping, merge_within_labels
from propaganda_detection.processing.text.alignment import (
    BEGIN,
    INSIDE,
    OUTSIDE,
    TAGS,
    tags_to_spans,
)


@dataclass(frozen=True)
class Finder:
    """What the finders share. A span has a label only if it was found for that technique."""

    settings: DecodingSettings

    def propose(self, words: WordScores) -> list[Span]:
        """The taggers' joined spans, before post-processing."""
        raise NotImplementedError

    def find(self, words: WordScores) -> list[Span]:
        """The finished spans, in order of start, with an outer one first."""
        spans = self._select(words, tidy_spans(words.text, self.propose(words)))
        if self.settings.whole_spans:
            spans = make_whole(words.text, spans)
        return sorted(spans, key=lambda span: (span.start, -span.end))

    def evidence(self, words: WordScores, places: Sequence[Span]) -> Features:
        """What the stacker learns from the taggers: a found span may be no propaganda at all."""
        ranges = list(map(words.words_of, places))
        chances = [self._chances(words)[own] for own in ranges]
        starts = [words.mean_probabilities[own, BEGIN].sum() for own in ranges]
        features = {
            "found:confidence": log_odds(np.array([own.mean() for own in chances]))[:, None],
            "found:peak": log_odds(np.array([own.max() for own in chances]))[:, None],
            "found:starts": np.log(np.array(starts) + 1e-3)[:, None],
            "found:length": np.log(np.array(list(map(len, chances)), float))[:, None],
        }
        if words.covering:
            features["log_odds:words"] = log_odds(words.technique_peaks(places))
        return features

    def peak(self, words: WordScores, span: Span) -> float:
        """The chance at the span's likeliest word, which must reach `span_threshold`."""
        return float(self._chances(words)[words.words_of(span)].max())

    def _select(self, words: WordScores, spans: list[Span]) -> list[Span]:
        return [span for span in spans if self.peak(words, span) >= self.settings.span_threshold]

    def _chances(self, words: WordScores) -> np.ndarray:
        return words.chances


class ViterbiFinder(Finder):
    """The paper's: the union of each tagger's likeliest path."""

    def propose(self, words: WordScores) -> list[Span]:
        bias = self.settings.outside_bias * np.eye(len(TAGS))[OUTSIDE]
        paths = (
            words.crfs[name].best_tags(emissions + bias, words.window_edges)
            for name, emissions in words.emissions.items()
        )
        return _union(words, paths)

    def _chances(self, words: WordScores) -> np.ndarray:
        # The stacker of such a model is fitted on the emissions alone.
        return words.without_crfs.chances


class MarginalsFinder(Finder):
    """Runs of words whose chance passes a threshold, for each tagger or for their mean."""

    def propose(self, words: WordScores) -> list[Span]:
        is_mean = self.settings.ensemble == "mean"
        opinions = [words.mean_probabilities] if is_mean else words.probabilities.values()
        threshold = self.settings.word_threshold
        return _union(words, (_tags(own, 1 - own[:, OUTSIDE] > threshold) for own in opinions))


class TechniqueFinder(Finder):
    """Runs of each technique's own curve, so that spans may nest or cross."""

    def propose(self, words: WordScores) -> list[Span]:
        spans = []
        for label, covered in words.covering.items():
            curve = words.chances * covered
            if curve.max(initial=0) >= self.settings.span_threshold:
                tags = _tags(words.mean_probabilities, curve > self.settings.word_threshold)
                spans += [Span(s.start, s.end, label) for s in _union(words, [tags])]
        return spans

    def _select(self, words: WordScores, spans: list[Span]) -> list[Span]:
        kept = super()._select(words, spans)
        if self.settings.clause_ends:
            curves = {label: words.chances * own for label, own in words.covering.items()}
            least = self.settings.word_threshold
            moved = (with_best_edges(words, curves[str(s.label)], s, least) for s in kept)
            kept = tidy_spans(words.text, moved)
        if self.settings.passages:
            tags = words.mean_probabilities
            kept += missed_passages(words.text, words.encoded, tags, words.covering, kept)
        return merge_within_labels(kept)

    def peak(self, words: WordScores, span: Span) -> float:
        own = words.words_of(span)
        return float((words.chances[own] * words.covering[str(span.label)][own]).max())


FINDERS: dict[str, type[Finder]] = {
    "viterbi": ViterbiFinder,
    "marginals": MarginalsFinder,
    "techniques": TechniqueFinder,
}


def _tags(probabilities: np.ndarray, is_in_span: np.ndarray) -> np.ndarray:
    opens = probabilities[:, BEGIN] > probabilities[:, INSIDE]
    return np.where(is_in_span, np.where(opens, BEGIN, INSIDE), OUTSIDE)


def _union(words: WordScores, paths: Iterable[np.ndarray]) -> list[Span]:
    return merge_overlapping(
        s for tags in paths for s in tags_to_spans(words.encoded, tags.tolist())
    )
