"""How far a span's score can be trusted. A span is right if it overlaps one of its technique."""

from collections.abc import Sequence

import numpy as np

from propaganda_detection.processing.spans import Span

ScoredArticle = tuple[Sequence[Span], Sequence[tuple[Span, float]]]  # Gold, predicted.
_THRESHOLDS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
_BINS = 10


def agree(one: Span, other: Span) -> bool:
    """Whether two spans overlap and have the same technique."""
    return one.label == other.label and one.start < other.end and other.start < one.end


def threshold_table(articles: Sequence[ScoredArticle]) -> list[dict[str, float]]:
    """For each threshold that leaves any span: the share that is right, and of gold, found."""
    scores, is_right = _outcomes(articles)
    best_for_gold = np.array(
        [
            max((value for span, value in predicted if agree(span, truth)), default=-1.0)
            for gold, predicted in articles
            for truth in gold
        ]
    )
    return [
        {
            "threshold": threshold,
            "spans": int(kept.sum()),
            "precision": float(is_right[kept].mean()),
            "recall": float((best_for_gold >= threshold).sum() / max(len(best_for_gold), 1)),
        }
        for threshold in _THRESHOLDS
        if (kept := scores >= threshold).any()
    ]


def calibration_error(articles: Sequence[ScoredArticle]) -> float:
    """The mean gap between score and share of right spans, over ten bins of equal width."""
    scores, is_right = _outcomes(articles)
    bins = (scores * _BINS).astype(int).clip(max=_BINS - 1)
    gaps = np.bincount(bins, weights=scores - is_right, minlength=_BINS)
    return float(np.abs(gaps).sum() / max(len(scores), 1))


def _outcomes(articles: Sequence[ScoredArticle]) -> tuple[np.ndarray, np.ndarray]:
    rows = [
        (value, any(agree(span, truth) for truth in gold))
        for gold, predicted in articles
        for span, value in predicted
    ]
    scores, is_right = np.array(rows, float).reshape(-1, 2).T
    return scores, is_right
