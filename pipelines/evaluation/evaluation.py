"""Scoring a detector on a corpus."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from propaganda_detection.modeling.detector import read_detector_config, write_detector_config
from propaganda_detection.pipelines.detection.classification import Judge
from propaganda_detection.pipelines.detection.pipeline import PropagandaDetectionPipeline
from propaganda_detection.pipelines.evaluation.ablation import ablate
from propaganda_detection.pipelines.evaluation.analysis import Analyser, Analysis
from propaganda_detection.pipelines.evaluation.scores import predict, summarise, write_submission
from propaganda_detection.pipelines.sharing.cards import write_card
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Document, labels_of


def evaluate_documents(
    detect: PropagandaDetectionPipeline,
    documents: Sequence[Document],
    *,
    corpus: str,
    ablation: bool = False,
    submission: Path | None = None,
) -> dict[str, Any]:
    """SI and FLC scores on the raw text, and TC scores on the gold spans."""
    labels = labels_of(documents)
    if not labels:
        raise InputError("the corpus has no labelled span to score against")
    if unknown := [label for label in labels if label not in detect.model.config.labels]:
        warnings.warn(
            f"the model lacks these techniques, which count as misses: {unknown}", stacklevel=2
        )
    analyses, judge = _analyse(detect, documents), Judge(detect.model)
    predictions = [predict(judge, analysis) for analysis in analyses]
    if submission:
        write_submission(predictions, submission)
    results = {**summarise(predictions, corpus), "backend": detect.backend}
    return {**results, "ablation": ablate(detect.model, analyses)} if ablation else results


def submit(
    detect: PropagandaDetectionPipeline, documents: Sequence[Document], folder: Path
) -> None:
    """Write submission files for articles whose spans have no techniques."""
    judge = Judge(detect.model)
    write_submission([predict(judge, item) for item in _analyse(detect, documents)], folder)


def record(results: dict[str, Any], folder: Path) -> None:
    """Make these the scores or the audit, or both, that a model's card and its reports quote."""
    config = read_detector_config(folder, str(folder))
    recorded = {key: value for key, value in results.items() if key != "ablation"}
    earlier = config.evaluation or {}
    if "audit" in recorded:
        recorded["audit"] = earlier.get("audit", {}) | recorded["audit"]
    config.evaluation = earlier | recorded
    write_detector_config(config, folder)
    write_card(config, folder)


def _analyse(detect: PropagandaDetectionPipeline, documents: Sequence[Document]) -> list[Analysis]:
    analyser = Analyser(detect.model, detect.runner())
    return analyser.classify(documents, analyser.tag(documents))
