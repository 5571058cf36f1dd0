"""Naming techniques: the classifiers' posteriors, the rules, the stacker, then top-n."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import RULES, Rules, Scores
from propaganda_detection.processing.rules.stacker import (
    Features,
    Weights,
    stack,
    technique_features,
)
from propaganda_detection.processing.spans import Span

STEPS = (*RULES, "stacker")


@dataclass(frozen=True, kw_only=True)
class Case:
    """All that is known of some spans of one article. Arrays have a row for each place.

    Given spans may repeat, and have no labels. Found ones come with the taggers' evidence.
    """

    spans: Sequence[Span]
    evidence: SpanEvidence
    posteriors: Mapping[str, Scores]
    from_taggers: Features | None = None

    @property
    def kind(self) -> str:
        """The name of the stacker for such spans."""
        return "given" if self.from_taggers is None else "found"


@dataclass(frozen=True)
class Choice:
    """One technique for one span. `row` and `column` index the scores that it came from."""

    span: Span
    score: float
    row: int
    column: int


@dataclass(frozen=True, kw_only=True)
class Judge:
    """Turns a case into techniques. `steps` are those of `STEPS` that are switched on."""

    rules: Rules
    stackers: Mapping[str, Weights]
    further_threshold: float

    def features(self, case: Case, steps: Collection[str] = STEPS) -> Features:
        """The stacker's inputs."""
        features = technique_features(case.posteriors, case.evidence, self.rules, steps)
        return features | (case.from_taggers or {})

    def scores(self, case: Case, steps: Collection[str] = STEPS) -> Scores:
        """[places, techniques]: the stacker's chances, or without it the classifiers' mean."""
        if "stacker" in steps:
            return stack(self.stackers[case.kind], self.features(case, steps))
        ruled = [self.rules.apply(own, case.evidence, steps) for own in case.posteriors.values()]
        mean = np.mean(ruled, axis=0)
        return np.asarray(mean / mean.sum(axis=1, keepdims=True).clip(min=1e-9))

    def choose(self, case: Case, scores: Scores) -> list[Choice]:
        """A span given n times gets its n best techniques, in order.

        A found span gets its best one, and any other that passes the fitted threshold. One that
        was found for a technique keeps that.
        """
        labels = self.rules.labels
        rows = {place: row for row, place in enumerate(case.evidence.spans)}
        ranking = (-scores).argsort(axis=1, kind="stable").tolist()
        taken: Counter[int] = Counter()
        choices = []
        for span in case.spans:
            row = rows[Span(span.start, span.end)]
            columns = [ranking[row][taken[row] % len(labels)]]
            taken[row] += 1
            if span.label is not None:
                columns = [labels.index(span.label)]
            elif case.kind == "found":
                columns += [c for c in ranking[row][1:] if scores[row, c] > self.further_threshold]
            choices += [
                Choice(Span(span.start, span.end, labels[c]), float(scores[row, c]), row, c)
                for c in columns
            ]
        return choices

    def spans(self, case: Case, steps: Collection[str] = STEPS) -> list[Span]:
        """The labelled spans alone."""
        return [choice.span for choice in self.choose(case, self.scores(case, steps))]

    def deciding_rules(self, case: Case, steps: Collection[str]) -> dict[Span, str | None]:
        """For each result, the rule that first brought it about; None if it needed no rule."""
        if all(span.label is not None for span in case.spans):
            return dict.fromkeys(case.spans)
        causes: dict[Span, str | None] = {}
        order = [rule for rule in RULES if rule in steps]
        for count, rule in enumerate([None, *order]):
            for span in self.spans(case, set(steps) - set(order[count:])):
                causes.setdefault(span, rule)
        return causes
