"""Everything in a model that is not a neural network, as one frozen value."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from propaganda_detection.processing.decoding import levels
from propaganda_detection.processing.decoding.finders import FINDERS, Finder
from propaganda_detection.processing.decoding.judge import Case, Judge
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores, places_of
from propaganda_detection.processing.decoding.settings import DecodingSettings
from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import Rules
from propaganda_detection.processing.rules.stacker import Weights, stack
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Span


@dataclass(frozen=True, kw_only=True)
class Decoder:
    """Finds spans in word scores, and labels them from span scores.

    `stackers` has one set of weights for "given" spans and one for spans "found" in raw text.
    """

    labels: Sequence[str]
    settings: DecodingSettings = field(default_factory=DecodingSettings)
    tables: RuleTables = field(default_factory=RuleTables)
    stackers: Mapping[str, Weights] = field(default_factory=dict)

    def with_settings(self, **changes: Any) -> "Decoder":
        return replace(self, settings=replace(self.settings, **changes))

    @property
    def finder(self) -> Finder:
        return FINDERS[self.settings.decoding](self.settings)

    @property
    def judge(self) -> Judge:
        settings = self.settings
        return Judge(
            rules=Rules(labels=self.labels, tables=self.tables, constants=settings.rule_constants),
            stackers=self.stackers,
            further_threshold=settings.further_technique_threshold,
        )

    def find(self, words: WordScores) -> list[Span]:
        """The candidates for the classifiers."""
        return self.finder.find(words)

    def given_case(
        self, text: str, spans: Sequence[Span], scores: SpanScores, language: str | None = None
    ) -> Case:
        """What the judge needs to name given spans. Any labels that they have are ignored."""
        places = places_of(spans)
        return Case(
            spans=[Span(span.start, span.end) for span in spans],
            evidence=SpanEvidence(text, places, language),
            posteriors=scores.about(places),
        )

    def found_case(
        self,
        words: WordScores,
        spans: Sequence[Span],
        scores: SpanScores,
        language: str | None = None,
    ) -> Case:
        """What the judge needs to name and score the spans that `find` gave."""
        case = self.given_case(words.text, spans, scores, language)
        from_taggers = self.finder.evidence(words, case.evidence.spans)
        posteriors = {n: p for n, p in case.posteriors.items() if n not in self.settings.given_only}
        return replace(case, spans=spans, posteriors=posteriors, from_taggers=from_taggers)

    def sentence_chances(self, words: WordScores) -> np.ndarray:
        """[sentences]: the chance that each holds any propaganda."""
        return stack(self.settings.sentence_weights, levels.sentence_features(words))

    def start_chances(self, words: WordScores) -> np.ndarray:
        """[words]: the chance that a span starts there. Overlapping spans count as one."""
        return stack(self.settings.start_weights, levels.start_features(words))

    def technique_shares(self, words: WordScores, case: Case, scores: np.ndarray) -> np.ndarray:
        """[words, techniques], from the found case and the judge's scores for it."""
        if self.settings.decoding == "techniques":
            return levels.curve_shares(words)
        return levels.score_shares(words, case.evidence.spans, scores, self._prior)

    def expected_spans(self, words: WordScores, shares: np.ndarray) -> np.ndarray:
        """[words, techniques]: the spans that start at each word, from `technique_shares`."""
        weights = np.array([self.settings.share_weights.get(label, 1.0) for label in self.labels])
        return np.asarray(levels.reweighted(shares, weights) * self.start_chances(words)[:, None])

    @cached_property
    def _prior(self) -> np.ndarray:
        counts = Counter(label for seen in self.tables.seen_spans.values() for label in seen)
        return np.array([counts[label] + 1.0 for label in self.labels])
