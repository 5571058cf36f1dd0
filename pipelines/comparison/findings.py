"""A comparison of a run, and the files that it is published as."""

import csv
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.outputs.sheets import spreadsheet_cell
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.rates.chart import time_chart
from propaganda_detection.processing.rates.comparison import Comparison, group_name
from propaganda_detection.processing.rates.tally import WHOLE_CORPUS

FORMAT_VERSION = 1
_COUNTS = ("articles", "words", "reviewed")
_FIGURES = ("rate", "low", "high", "ratio", "ratio_low", "ratio_high")
_MODEL_FIGURES = ("model_rate", "model_low", "model_high")


@dataclass(frozen=True)
class Findings(Comparison):
    """The rates that `model` gave a corpus."""

    model: str | None = None

    def records(self) -> Iterator[dict[str, Any]]:
        """The rows of the CSV, with exact values, as `pandas.DataFrame` takes them."""
        shared = {
            "reference": self.reference and group_name(self.reference),
            "model": self.model,
            "format_version": FORMAT_VERSION,
        }
        estimate = "prediction-powered" if self.corrected else "model"
        adjusted_for = " / ".join(self.design.adjust_for) or None
        names: list[str] = []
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
            }
            names = names or [f"input_{n}" if n in record else n for n in self.design.group_by]
            yield dict(zip(names, row.group or [WHOLE_CORPUS] * len(names), strict=True)) | record

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """Write one row for each group, period, voice and technique."""
        # Excel takes a file for UTF-8 only if it has a byte-order mark.
        with (
            replacing(Path(path)) as scratch,
            scratch.open("w", encoding="utf-8-sig", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(map(_cell, next(self.records())))
            writer.writerows(map(_cell, record.values()) for record in self.records())

    def write_chart(self, path: str | os.PathLike[str], technique: str | None = None) -> None:
        """Write the chart over time as SVG, for all techniques together or for one."""
        chart = time_chart(self, technique, paper="white")
        with replacing(Path(path)) as scratch:
            scratch.write_text(chart, encoding="utf-8")


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.4f}"
    return spreadsheet_cell(value) if isinstance(value, str) else value
