"""The paper's three rules. Each takes and returns scores of shape [spans, techniques]."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.recurrence import is_repetition
from propaganda_detection.processing.rules.tables import RuleTables, nested_pairs

Scores = NDArray[np.float64]
RULES = ("repetition", "seen_span", "nesting")


@dataclass(frozen=True, kw_only=True)
class RuleConstants:
    """The rules' constants, with the paper's values."""

    one_match_threshold: float = 0.001
    no_match_threshold: float = 0.99
    seen_boost: float = 0.5
    nesting_factor: float = 2.0


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rules for one label set. Without a label called Repetition, that rule does nothing."""

    labels: Sequence[str]
    tables: RuleTables
    constants: RuleConstants

    @property
    def repetition_column(self) -> int | None:
        return next((i for i, label in enumerate(self.labels) if is_repetition(label)), None)

    def apply(self, scores: Scores, evidence: SpanEvidence, enabled: Collection[str]) -> Scores:
        """A classifier's posteriors after the enabled rules, in the paper's order."""
        scores = scores.copy()
        if "repetition" in enabled:
            self._repetition(scores, evidence)
        if "seen_span" in enabled:
            self._boost_seen(scores, evidence)
        if "nesting" in enabled:
            self._discourage_unseen_nesting(scores, evidence)
        return scores

    def _repetition(self, scores: Scores, evidence: SpanEvidence) -> None:
        if self.repetition_column is None:
            return
        column, matches = scores[:, self.repetition_column], evidence.matching_spans
        repeated = (matches >= 2) | ((matches == 1) & (column > self.constants.one_match_threshold))
        column[(matches == 0) & (column < self.constants.no_match_threshold)] = 0.0
        # Above any probability, even one that the next rule boosts.
        column[repeated] = 2.0 + self.constants.seen_boost

    def _boost_seen(self, scores: Scores, evidence: SpanEvidence) -> None:
        for row, key in zip(scores, evidence.table_keys, strict=True):
            for label in self.tables.techniques_seen(key):
                if label in self.labels:  # A model that went on from another may have dropped it.
                    row[self.labels.index(label)] += self.constants.seen_boost

    def _discourage_unseen_nesting(self, scores: Scores, evidence: SpanEvidence) -> None:
        for pair in nested_pairs(evidence.spans):
            outer, inner = (scores[index] for index in pair)
            techniques = self.labels[outer.argmax()], self.labels[inner.argmax()]
            if self.tables.allows(outer=techniques[0], inner=techniques[1]):
                continue
            weaker = outer if outer.max() < inner.max() else inner
            runner_up = np.delete(weaker, weaker.argmax()).max(initial=0.0)
            if runner_up * self.constants.nesting_factor >= weaker.max():
                weaker[weaker.argmax()] = 0.0
