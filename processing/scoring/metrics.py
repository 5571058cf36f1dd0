"""The task's measures as `evaluate` metrics. They work offline and write no cache file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import datasets
import evaluate

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.scoring.measures import COUNTERS, score
from propaganda_detection.processing.spans import Span

Rows = Sequence[Sequence[Mapping[str, Any]]]


class PropagandaMetric(evaluate.Metric):  # type: ignore[misc]
    """`PropagandaMetric("si" | "tc" | "flc").compute(predictions=..., references=...)`.

    Each side has one list per article, of `{"start", "end", "label"}` dictionaries.
    """

    def __init__(self, task: str) -> None:
        if task not in COUNTERS:
            raise InputError(f"the task is one of {', '.join(COUNTERS)}, not {task!r}")
        super().__init__(config_name=task, keep_in_memory=True)

    def compute_spans(
        self, *, predictions: Iterable[Iterable[Span]], references: Iterable[Iterable[Span]]
    ) -> dict[str, float]:
        """`compute` for `Span` objects."""
        return dict(
            self.compute(
                predictions=[list(map(asdict, spans)) for spans in predictions],
                references=[list(map(asdict, spans)) for spans in references],
            )
        )

    def _info(self) -> evaluate.MetricInfo:
        offset, name = datasets.Value("int64"), datasets.Value("string")
        spans = [{"start": offset, "end": offset, "label": name}]
        return evaluate.MetricInfo(
            description=f"The {self.config_name.upper()} measure of SemEval-2020 Task 11.",
            citation="Da San Martino, Barrón-Cedeño, Wachsmuth, Petrov and Nakov, 2020.",
            features=datasets.Features({"predictions": spans, "references": spans}),
        )

    def _compute(self, *, predictions: Rows, references: Rows) -> dict[str, float]:
        gold, predicted = (
            [[Span(**row) for row in rows] for rows in side] for side in (references, predictions)
        )
        return score(self.config_name, zip(gold, predicted, strict=True))
