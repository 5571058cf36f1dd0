"""How far a span's score can be trusted. A span is right if it overlaps one of its technique."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from propaganda_detection.processing.spans import Span, merge_overlapping

ScoredArticle = tuple[Sequence[Span], Sequence[tuple[Span, float]]]  # Gold, predicted.
_THRESHOLDS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_BINS = 10


def threshold_table(articles: Sequence[ScoredArticle]) -> list[dict[str, float]]:
    """For each threshold that leaves any span: the share that is right, and of gold, found."""
    scores, is_right = _outcomes(articles)
    return [
        {
            "threshold": threshold,
            "spans": int(kept.sum()),
            "precision": float(is_right[kept].mean()),
            "recall": _recall(articles, threshold),
        }
        for threshold in _THRESHOLDS
        if (kept := scores >= threshold).any()
    ]


def calibration_error(articles: Sequence[ScoredArticle]) -> float:
    return binned_gap(*_outcomes(articles))


def recall_at_half_precision(articles: Sequence[ScoredArticle]) -> float:
    """The share of gold found at the lowest threshold that leaves half of the spans right."""
    scores, is_right = _outcomes(articles)
    order = np.argsort(-scores)
    is_half_right = 2 * is_right[order].cumsum() >= np.arange(1, len(scores) + 1)
    ends_a_tie = np.diff(scores[order], append=-1) < 0
    thresholds = scores[order][is_half_right & ends_a_tie]
    return _recall(articles, thresholds[-1]) if len(thresholds) else 0.0


def binned_gap(scores: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between score and share right, over ten bins of equal width."""
    bins = (scores * _BINS).astype(int).clip(max=_BINS - 1)
    gaps = np.bincount(bins, weights=scores - is_right, minlength=_BINS)
    return float(np.abs(gaps).sum() / max(len(scores), 1))


def _outcomes(articles: Sequence[ScoredArticle]) -> tuple[np.ndarray, np.ndarray]:
    scores = [value for _, predicted in articles for _, value in predicted]
    is_right = [
        right
        for gold, predicted in articles
        for right in agree_with_any((span for span, _ in predicted), gold)
    ]
    return np.array(scores, float), np.array(is_right, float)


def _recall(articles: Sequence[ScoredArticle], threshold: float) -> float:
    is_found = [
        found
        for gold, predicted in articles
        for found in agree_with_any(gold, (span for span, value in predicted if value >= threshold))
    ]
    return sum(is_found) / max(len(is_found), 1)


def agree_with_any(spans: Iterable[Span], others: Iterable[Span]) -> list[bool]:
    """Whether each span overlaps one of the others that has its technique."""
    groups: dict[str | None, list[Span]] = defaultdict(list)
    for other in others:
        groups[other.label].append(other)
    merged = {label: merge_overlapping(group) for label, group in groups.items()}
    answers = []
    for span in spans:
        stretches = merged.get(span.label, [])
        nearest = bisect_right(stretches, span.start, key=lambda stretch: stretch.end)
        answers.append(nearest < len(stretches) and stretches[nearest].start < span.end)
    return answers
