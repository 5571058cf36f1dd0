"""A model's scores on labelled articles, and the task's submission files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from propaganda_detection.pipelines.evaluation.predictions import Prediction
from propaganda_detection.processing.formats.ptc import write_labels
from propaganda_detection.processing.scoring import calibration
from propaganda_detection.processing.scoring.bootstrap import interval, resampled_f1
from propaganda_detection.processing.scoring.measures import Pair, score, score_by_technique
from propaganda_detection.processing.scoring.sentences import (
    hold_any,
    rank_correlation,
    sentence_scores,
)
from propaganda_detection.processing.spans import merge_overlapping
from propaganda_detection.processing.text.counting import count_words

SCORES_VERSION = 1
TASKS = ("si", "tc", "flc")


def summarise(predictions: Sequence[Prediction], corpus: str) -> dict[str, Any]:
    """Every score, as plain values. `docs/formats.md` describes them."""
    pairs = {task: _pairs(predictions, task) for task in TASKS}
    scored = [(p.document.spans, [(c.span, c.score) for c in p.found]) for p in predictions]
    chances = np.concatenate([p.sentence_chances for p in predictions])
    truth = np.concatenate([hold_any(p.sentences, p.document.spans) for p in predictions])
    words = np.array([max(count_words(p.document.text), 1) for p in predictions])
    expected = np.array([p.expected_spans for p in predictions])
    gold = np.array([len(merge_overlapping(p.document.spans)) for p in predictions])
    return {
        "format_version": SCORES_VERSION,
        "corpus": corpus,
        "articles": len(predictions),
        **{task: score(task, articles) for task, articles in pairs.items()},
        "techniques": {task: score_by_technique(task, pairs[task]) for task in ("tc", "flc")},
        "thresholds": calibration.threshold_table(scored),
        "recall_at_half_precision": calibration.recall_at_half_precision(scored),
        "calibration_error": calibration.calibration_error(scored),
        "sentences": sentence_scores(chances, truth),
        "rates": {
            "rank_correlation": rank_correlation(expected / words, gold / words),
            "rate": float(1000 * expected.sum() / words.sum()),
            "gold_rate": float(1000 * gold.sum() / words.sum()),
        },
    }


def differences(ours: Sequence[Prediction], theirs: Sequence[Prediction]) -> dict[str, Any]:
    """For each task, the other model's F1, and ours less that, with a paired 95% interval."""
    results = {}
    for task in TASKS:
        sides = _pairs(ours, task), _pairs(theirs, task)
        own, other = (score(task, side)["f1"] for side in sides)
        samples = resampled_f1(task, sides[0]) - resampled_f1(task, sides[1])
        results[task] = {"f1": other, "difference": own - other, "interval": interval(samples)}
    return results


def write_submission(predictions: Sequence[Prediction], folder: Path) -> None:
    """One label file per task, in the shared task's format."""
    folder.mkdir(parents=True, exist_ok=True)
    for task in TASKS:
        write_labels(folder / f"{task}.tsv", {p.document.id: p.spans(task) for p in predictions})


def _pairs(predictions: Sequence[Prediction], task: str) -> list[Pair]:
    return [(item.document.spans, item.spans(task)) for item in predictions]
