"""Scores for sentences and for the rates of whole articles."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from propaganda_detection.processing.scoring.calibration import agree_with_any, binned_gap
from propaganda_detection.processing.scoring.measures import Counts
from propaganda_detection.processing.spans import Span, merge_overlapping

SENTENCE_THRESHOLD = 0.4


def hold_any(sentences: Sequence[Span], gold: Sequence[Span]) -> np.ndarray:
    """Whether each sentence overlaps a gold span."""
    return np.array(agree_with_any(sentences, merge_overlapping(gold)), bool)


def sentence_scores(chances: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    flagged = chances >= SENTENCE_THRESHOLD
    right = int((flagged & truth).sum())
    return Counts(right, right, int(flagged.sum()), int(truth.sum())).scores() | {
        "threshold": SENTENCE_THRESHOLD,
        "calibration_error": binned_gap(chances, truth),
    }


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """Spearman's, or None if one side is constant."""
    from scipy.stats import spearmanr  # Slow to import.

    return float(spearmanr(first, second).statistic) if np.ptp(first) and np.ptp(second) else None


def reliability_rows(scores: Mapping[str, Any]) -> list[list[str]]:
    """For the command and the cards. Scores that an earlier release stored lack most of these."""
    rows = [["Calibration error of spans", f"{scores['calibration_error']:.3f}"]]
    if not (sentences := scores.get("sentences")):
        return rows
    rates, found = scores["rates"], scores["recall_at_half_precision"]
    correlation = (
        "none" if rates["rank_correlation"] is None else f"{rates['rank_correlation']:.2f}"
    )
    return [
        *rows,
        ["Gold spans found while half of those shown are right", f"{found:.1%}"],
        [f"Sentence F1 at a score of {sentences['threshold']}", f"{100 * sentences['f1']:.1f}"],
        ["Calibration error of sentences", f"{sentences['calibration_error']:.3f}"],
        ["Rank correlation of article rates with the gold", correlation],
        ["Spans per 1,000 words, expected", f"{rates['rate']:.1f}"],
        ["Spans per 1,000 words, gold", f"{rates['gold_rate']:.1f}"],
    ]
