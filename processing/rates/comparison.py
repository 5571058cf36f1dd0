"""A finished comparison: every group's figures, as tidy rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.tally import WHOLE_CORPUS, Design

VOICES = ("own", "quoted", "both")


class Row(NamedTuple):
    """Spans per 1,000 words, with 95% intervals. `note` says why a figure is None.

    `group` is `()` for the whole corpus. `period` and `technique` are None for all together.
    """

    group: tuple[str, ...]
    period: str | None
    voice: str
    technique: str | None
    articles: int
    words: int
    reviewed: int
    rate: float | None
    low: float | None
    high: float | None
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None
    model_rate: float | None
    model_low: float | None
    model_high: float | None
    weak: bool
    note: str

    @property
    def name(self) -> str:
        """The group, in words."""
        return group_name(self.group)


class Cell(NamedTuple):
    """A group in a period. `figures` is shaped (technique, voice, 9), in the order of a `Row`."""

    group: tuple[str, ...]
    period: str | None
    articles: int
    words: int
    reviewed: int
    note: str
    figures: np.ndarray


@dataclass(frozen=True)
class Comparison:
    """The rates of a corpus. `notes` are sentences that belong wherever the figures are shown."""

    design: Design
    techniques: Sequence[str]
    weak: frozenset[str]
    reference: tuple[str, ...] | None
    corrected: bool
    notes: list[str]
    cells: Sequence[Cell] = field(repr=False)

    def __iter__(self) -> Iterator[Row]:
        """Every group, period, voice and technique."""
        for cell in self.cells:
            for voice in VOICES:
                for technique in (None, *self.techniques):
                    yield self._row(cell, voice, technique)

    @property
    def rows(self) -> list[Row]:
        """The same rows, as a list."""
        return list(self)

    def select(
        self, voice: str = "own", technique: str | None = None, *, over_time: bool = False
    ) -> list[Row]:
        """One row for each group, or for each group and period."""
        return [
            self._row(cell, voice, technique)
            for cell in self.cells
            if bool(cell.group) == bool(self.design.group_by) and bool(cell.period) == over_time
        ]

    def total(self, voice: str = "own", technique: str | None = None) -> Row:
        """The row of the whole corpus, which is never adjusted."""
        return self._row(self.cells[0], voice, technique)

    def _row(self, cell: Cell, voice: str, technique: str | None) -> Row:
        if voice not in VOICES:
            raise InputError(f"unknown voice {voice!r}; choose from {', '.join(VOICES)}")
        if technique is not None and technique not in self.techniques:
            raise InputError(f"unknown technique {technique!r}; the run has {self.techniques}")
        place = 0 if technique is None else self.techniques.index(technique) + 1
        values = cell.figures[place, VOICES.index(voice)].tolist()
        figures = [value if math.isfinite(value) else None for value in values]
        note = cell.note or ("too few spans to adjust" if figures[0] is None else "")
        counts = (cell.articles, cell.words, cell.reviewed)
        weak = technique in self.weak
        return Row._make((cell.group, cell.period, voice, technique, *counts, *figures, weak, note))


def group_name(group: Sequence[str]) -> str:
    """A group's values, joined."""
    return " / ".join(group) or WHOLE_CORPUS
