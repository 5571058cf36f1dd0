"""What fitting works on: the outputs of members for articles that they never saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import Case, Judge
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores, places_of
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Document, Span


@dataclass(eq=False)
class HeldOut:
    """One article, with the word scores, the tables and the classifiers of its own fold.

    Which spans need classifying depends on fitted thresholds. So `classify` is asked for each
    place when it first comes up, and its answers are kept.
    """

    document: Document
    words: WordScores
    tables: RuleTables
    classify: Callable[[WordScores, Sequence[Span]], SpanScores]
    known: SpanScores | None = field(default=None, repr=False)

    def judge(self, decoder: Decoder) -> Judge:
        return replace(decoder, tables=self.tables).judge

    def given(self, decoder: Decoder) -> Case:
        spans = self.document.spans
        return decoder.given_case(self.document.text, spans, self._scores(spans))

    def found(self, decoder: Decoder) -> Case:
        spans = decoder.find(self.words)
        return decoder.found_case(self.words, spans, self._scores(spans))

    def _scores(self, spans: Sequence[Span]) -> SpanScores:
        if (old := self.known) is None:
            self.known = self.classify(self.words, places_of(spans))
            return self.known
        seen = set(old.places)
        if not (missing := [place for place in places_of(spans) if place not in seen]):
            return old
        new = self.classify(self.words, missing).posteriors
        joined = {name: np.vstack([own, new[name]]) for name, own in old.posteriors.items()}
        self.known = SpanScores([*old.places, *missing], joined)
        return self.known
