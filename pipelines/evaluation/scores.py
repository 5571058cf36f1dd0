"""A model's scores on labelled articles, and the task's submission files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.detection.classification import Choice, Judge
from propaganda_detection.pipelines.evaluation.analysis import Analysis
from propaganda_detection.processing.formats.ptc import write_labels
from propaganda_detection.processing.scoring.calibration import calibration_error, threshold_table
from propaganda_detection.processing.scoring.measures import score, score_by_technique
from propaganda_detection.processing.spans import Document, Span, merge_overlapping

SCORES_VERSION = 1
SUBMISSION_FILES = {task: f"{task}.tsv" for task in ("si", "tc", "flc")}


@dataclass(frozen=True)
class Prediction:
    """The techniques chosen for an article's gold spans, and for the spans found in its text."""

    document: Document
    given: list[Choice]
    found: list[Choice]

    def spans(self, task: str) -> list[Span]:
        """What is submitted for the task "si", "tc" or "flc"."""
        spans = [choice.span for choice in (self.given if task == "tc" else self.found)]
        return merge_overlapping(spans) if task == "si" else spans


def predict(judge: Judge, analysis: Analysis) -> Prediction:
    """What the pipeline returns for the article, with its spans given and without."""
    given, found = (judge.choose(o, judge.scores(o)) for o in (analysis.given, analysis.found))
    return Prediction(analysis.document, given, found)


def summarise(predictions: Sequence[Prediction], corpus: str) -> dict[str, Any]:
    """Every score, as plain values. `docs/formats.md` describes them."""
    pairs = {
        task: [(item.document.spans, item.spans(task)) for item in predictions]
        for task in SUBMISSION_FILES
    }
    scored = [
        (item.document.spans, [(choice.span, float(choice.score)) for choice in item.found])
        for item in predictions
    ]
    return {
        "format_version": SCORES_VERSION,
        "corpus": corpus,
        "articles": len(predictions),
        **{task: score(task, articles) for task, articles in pairs.items()},
        "techniques": {task: score_by_technique(task, pairs[task]) for task in ("tc", "flc")},
        "thresholds": threshold_table(scored),
        "calibration_error": calibration_error(scored),
    }


def write_submission(predictions: Sequence[Prediction], folder: Path) -> None:
    """One label file per task, in the shared task's format."""
    folder.mkdir(parents=True, exist_ok=True)
    for task, name in SUBMISSION_FILES.items():
        write_labels(folder / name, {item.document.id: item.spans(task) for item in predictions})
