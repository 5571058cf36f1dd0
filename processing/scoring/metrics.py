"""The task's measures as `evaluate` metrics. They work offline and write no cache file."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import datasets
import evaluate

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.scoring.measures import COUNTERS, score
from propaganda_detection.processing.spans import Span

Rows = Sequence[Sequence[Mapping[str, Any]]]


class PropagandaMetric(evaluate.Metric):
    """`PropagandaMetric("si" | "tc" | "flc").compute(predictions=..., references=...)`.

    Each side has one list per article, of `{"start", "end", "label"}` dictionaries, `Span`
    objects or the pipeline's results. SI needs no labels.
    """

    def __init__(self, task: str) -> None:
        if task not in COUNTERS:
            raise InputError(f"the task is one of {', '.join(COUNTERS)}, not {task!r}")
        super().__init__(config_name=task, keep_in_memory=True)

    def compute_spans(
        self, *, predictions: Iterable[Iterable[Span]], references: Iterable[Iterable[Span]]
    ) -> dict[str, float]:
        """`compute` for `Span` objects."""
        return dict(self.compute(predictions=list(predictions), references=list(references)))

    def add_batch(self, *, predictions: Sequence[Any], references: Sequence[Any]) -> None:
        """Add several articles."""
        predicted, gold = list(map(self._rows, predictions)), list(map(self._rows, references))
        if len(predicted) != len(gold):
            raise InputError(f"there are {len(predicted)} predicted and {len(gold)} gold articles")
        super().add_batch(predictions=predicted, references=gold)

    def add(self, *, prediction: Iterable[Any], reference: Iterable[Any]) -> None:
        """Add one article."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _rows(self, spans: Iterable[Any]) -> list[dict[str, Any]]:
        """An article's spans with exactly the fields that `evaluate` stores."""
        rows = []
        for span in spans if isinstance(spans, Iterable) else [None]:
            fields = asdict(span) if isinstance(span, Span) else span
            if not isinstance(fields, Mapping):
                raise InputError(f"give one list of spans per article, not {reprlib.repr(spans)}")
            start, end = fields.get("start"), fields.get("end")
            label = fields.get("label", fields.get("entity_group"))
            if start is None or end is None or start >= end:
                raise InputError(f"a span needs a start before its end: {span!r}")
            if label is None and self.config_name != "si":
                raise InputError(f"{self.config_name.upper()} needs a label on each span: {span!r}")
            rows.append({"start": start, "end": end, "label": label})
        return rows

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
