"""A comparison of a run, and the files that it is published as."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.comparison.reviewers import ReviewerAgreement
from propaganda_detection.pipelines.corpus.outputs.sheets import spreadsheet_cell
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.rates.comparison import Comparison, group_name
from propaganda_detection.processing.rates.phrases import Phrase
from propaganda_detection.processing.rates.tally import WHOLE_CORPUS

FORMAT_VERSION = 2
CHART_SUFFIXES, CHARTS = (".svg", ".pdf", ".png"), ("groups", "time")
_COUNTS = ("articles", "words", "reviewed")
_FIGURES = ("rate", "low", "high", "ratio", "ratio_low", "ratio_high")
_MODEL_FIGURES = ("model_rate", "model_low", "model_high")
_LATER = ("distinct", "trend", "trend_low", "trend_high", "change", "change_low", "change_high")


@dataclass(frozen=True)
class Findings(Comparison):
    """The rates that `model` gave a corpus. `phrases` is None unless they were asked for."""

    model: str | None = None
    agreement: ReviewerAgreement | None = None
    phrases: list[Phrase] | None = field(default=None, repr=False)

    def records(self) -> Iterator[dict[str, Any]]:
        """The rows of the CSV, with exact values, as `pandas.DataFrame` takes them."""
        shared = {
            "reference": self.reference and group_name(self.reference),
            "model": self.model,
            "format_version": FORMAT_VERSION,
        }
        estimate = "prediction-powered" if self.corrected else "model"
        adjusted_for = " / ".join(self.design.adjust_for) or None
        for row in self:
            record = {
                "period": row.period or WHOLE_CORPUS,
                "voice": row.voice,
                "technique": row.technique or WHOLE_CORPUS,
                "estimate": estimate,
                **{name: getattr(row, name) for name in (*_COUNTS, *_FIGURES, *_MODEL_FIGURES)},
                "hard_to_find": row.weak,
                "note": row.note or None,
                "adjusted_for": adjusted_for if row.group or row.period else None,
                **shared,
                **{name: getattr(row, name) for name in _LATER},
            }
            yield self._with_group(row.group, record)

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """Write one row for each group, period, voice and technique."""
        _write_table(path, next(self.records()), self.records())

    def write_phrases(self, path: str | os.PathLike[str]) -> None:
        """Write one row for each listed phrase."""
        if self.phrases is None:
            raise InputError("no phrases were gathered; give compare phrases=True")

        def record(phrase: Phrase) -> dict[str, Any]:
            values = phrase._asdict() | {"model": self.model, "format_version": FORMAT_VERSION}
            values["technique"] = phrase.technique or WHOLE_CORPUS
            del values["group"]
            return self._with_group(phrase.group, values)

        header = record(Phrase((), "", None, "", 0, 0))
        _write_table(path, header, map(record, self.phrases))

    def write_chart(
        self, path: str | os.PathLike[str], technique: str | None = None, chart: str | None = None
    ) -> None:
        """Write a figure as SVG, PDF or PNG, for all techniques together or for one.

        `chart` is "groups" or "time". The default is "time" if the comparison has periods.
        """
        from propaganda_detection.processing.rates.figures.groups import group_chart
        from propaganda_detection.processing.rates.figures.over_time import time_chart

        if (suffix := Path(path).suffix.lower()) not in CHART_SUFFIXES:
            raise InputError(f"cannot write {path}: a figure is {', '.join(CHART_SUFFIXES)}")
        if chart not in (None, *CHARTS):
            raise InputError(f"unknown chart {chart!r}; choose from {', '.join(CHARTS)}")
        draw = time_chart if chart == "time" or (self.design.period and not chart) else group_chart
        figure = draw(self, technique, model=self.model, format=suffix[1:])
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(figure)

    def _with_group(self, group: Sequence[str], record: dict[str, Any]) -> dict[str, Any]:
        names = [f"input_{name}" if name in record else name for name in self.design.group_by]
        return dict(zip(names, group or [WHOLE_CORPUS] * len(names), strict=True)) | record


def _write_table(
    path: str | os.PathLike[str], header: Iterable[str], records: Iterable[dict[str, Any]]
) -> None:
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    with (
        replacing(Path(path)) as scratch,
        scratch.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, record.values()) for record in records)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.4f}"
    return spreadsheet_cell(value) if isinstance(value, str) else value
