"""SI, TC and FLC scores, as the task's official scorers compute them.

Scores are built from per-article counts, so that intervals can resample articles.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from propaganda_detection.processing.spans import Span, merge_overlapping


class Counts(NamedTuple):
    """The numerators and denominators of precision and recall."""

    precision_credit: float = 0.0
    recall_credit: float = 0.0
    predicted: int = 0
    gold: int = 0

    def scores(self) -> dict[str, float]:
        """`precision`, `recall` and `f1`, as fractions."""
        precision = self.precision_credit / self.predicted if self.predicted else 0.0
        recall = self.recall_credit / self.gold if self.gold else 0.0
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        return {"precision": precision, "recall": recall, "f1": f1}


def total(counts: Iterable[Counts]) -> Counts:
    """The sum of several articles' or techniques' counts."""
    return Counts(*map(sum, zip(*counts, strict=True)))


def si_counts(gold: Sequence[Span], predicted: Sequence[Span]) -> Counts:
    """Partial credit for overlap, whatever the techniques."""
    gold, predicted = merge_overlapping(gold), merge_overlapping(predicted)
    precision_credit = recall_credit = 0.0
    i = j = 0
    while i < len(gold) and j < len(predicted):
        truth, guess = gold[i], predicted[j]
        overlap = min(truth.end, guess.end) - max(truth.start, guess.start)
        if overlap > 0:
            precision_credit += overlap / (guess.end - guess.start)
            recall_credit += overlap / (truth.end - truth.start)
        i, j = (i + 1, j) if truth.end <= guess.end else (i, j + 1)
    return Counts(precision_credit, recall_credit, len(predicted), len(gold))


def tc_counts(gold: Sequence[Span], predicted: Sequence[Span]) -> Counts:
    """Exact matches. The techniques of a span that is listed several times match in any order."""
    matches = (Counter(gold) & Counter(predicted)).total()
    return Counts(matches, matches, len(predicted), len(gold))


def flc_counts(gold: Sequence[Span], predicted: Sequence[Span]) -> Counts:
    """Partial credit for overlap, within each technique."""
    return total(si_counts(*pair) for pair in _by_label(gold, predicted).values())


Pair = tuple[Sequence[Span], Sequence[Span]]  # Gold, predicted.
COUNTERS: dict[str, Callable[[Sequence[Span], Sequence[Span]], Counts]] = {
    "si": si_counts,
    "tc": tc_counts,
    "flc": flc_counts,
}


def score(task: str, articles: Iterable[Pair]) -> dict[str, float]:
    """Corpus-wide `precision`, `recall` and `f1` for the task "si", "tc" or "flc"."""
    return total(COUNTERS[task](*article) for article in articles).scores()


def score_by_technique(task: str, articles: Iterable[Pair]) -> dict[str, dict[str, float]]:
    """The scores of each technique, with its number of gold spans as `support`."""
    counts: dict[str, list[Counts]] = defaultdict(list)
    for article in articles:
        for label, pair in _by_label(*article).items():
            counts[label].append(COUNTERS[task](*pair))
    totals = {label: total(counts[label]) for label in sorted(counts)}
    return {label: {**sums.scores(), "support": sums.gold} for label, sums in totals.items()}


def _by_label(
    gold: Sequence[Span], predicted: Sequence[Span]
) -> dict[str, tuple[list[Span], list[Span]]]:
    groups: dict[str, tuple[list[Span], list[Span]]] = defaultdict(lambda: ([], []))
    for side, spans in enumerate((gold, predicted)):
        for span in spans:
            groups[span.label or ""][side].append(span)
    return groups
