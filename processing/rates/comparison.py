"""A finished comparison: every group's figures, as tidy rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.tally import WHOLE_CORPUS, Design

# For a technique, or None for all together, an array shaped (voice, figure, cell).
Figures = Callable[[str | None], np.ndarray]
_UNADJUSTABLE = "too few like articles to adjust"


class Row(NamedTuple):
    """Spans per 1,000 words, with 95% intervals. `note` says why a figure is None.

    `group` is `()` for the whole corpus. `period` and `technique` are None for all together.
    `distinct` counts near copies once. Only a row for all time has `trend`, the factor by which
    the rate grows in a period, and `change`, the rate from the design's date on over that before.
    """

    group: tuple[str, ...]
    period: str | None
    voice: str
    technique: str | None
    articles: int
    words: int
    reviewed: int
    distinct: int
    weak: bool
    note: str
    rate: float | None
    low: float | None
    high: float | None
    ratio: float | None
    ratio_low: float | None
    ratio_high: float | None
    model_rate: float | None
    model_low: float | None
    model_high: float | None
    trend: float | None = None
    trend_low: float | None = None
    trend_high: float | None = None
    change: float | None = None
    change_low: float | None = None
    change_high: float | None = None

    @property
    def name(self) -> str:
        """The group, in words."""
        return group_name(self.group)


class Cell(NamedTuple):
    """A group in a period. Its figures, in the order of a `Row`, are at `place` in `figures`."""

    group: tuple[str, ...]
    period: str | None
    articles: int
    words: int
    reviewed: int
    distinct: int
    note: str
    figures: Figures
    place: int


@dataclass(frozen=True)
class Comparison:
    """The rates of a corpus. `notes` are sentences that belong wherever the figures are shown.

    A technique's figures are worked out when they are first asked for. Only those in
    `techniques_over_time` are listed by period.
    """

    design: Design
    voices: Sequence[str]
    techniques: Sequence[str]
    techniques_over_time: Sequence[str]
    weak: frozenset[str]
    reference: tuple[str, ...] | None
    corrected: bool
    notes: list[str]
    whole: Cell = field(repr=False)
    groups: Sequence[Cell] = field(repr=False)
    periods: Sequence[Cell] = field(repr=False)
    sides: Sequence[Cell] = field(repr=False)

    def __iter__(self) -> Iterator[Row]:
        """Every group, period, voice and technique, with the highest group first."""
        ranks = {row.group: rank for rank, row in enumerate(self.ranked())}
        for cells, techniques in (
            ([self.whole], self.techniques),
            (self.groups, self.techniques),
            (self.sides, self.techniques),
            (self.periods, self.techniques_over_time),
        ):
            for cell in sorted(cells, key=lambda cell: ranks.get(cell.group, 0)):
                for voice in self.voices:
                    for technique in (None, *techniques):
                        yield self._row(cell, voice, technique)

    @property
    def rows(self) -> list[Row]:
        """The same rows, as a list."""
        return list(self)

    def select(
        self, voice: str = "own", technique: str | None = None, *, over_time: bool = False
    ) -> list[Row]:
        """One row for each group, or for each group and period, in the order of their names."""
        cells = self.periods if over_time else self.groups if self.design.group_by else [self.whole]
        return [self._row(cell, voice, technique) for cell in cells]

    def ranked(self, voice: str = "own", technique: str | None = None) -> list[Row]:
        """One row for each group, from the highest rate down."""
        return sorted(self.select(voice, technique), key=rank_of)

    def before_after(self, voice: str = "own", technique: str | None = None) -> list[Row]:
        """Each group's row before the design's date, and that from the date on."""
        return [self._row(cell, voice, technique) for cell in self.sides]

    def total(self, voice: str = "own", technique: str | None = None) -> Row:
        """The row of the whole corpus, whose rate is never adjusted."""
        return self._row(self.whole, voice, technique)

    def _row(self, cell: Cell, voice: str, technique: str | None) -> Row:
        if voice not in self.voices:
            raise InputError(f"unknown voice {voice!r}; choose from {', '.join(self.voices)}")
        check_technique(technique, self.techniques)
        values = cell.figures(technique)[self.voices.index(voice), :, cell.place].tolist()
        figures = [value if math.isfinite(value) else None for value in values]
        is_unadjustable = cell.articles and figures[0] is None and figures[6] is None
        note = _UNADJUSTABLE if is_unadjustable else cell.note
        if figures[0] is None and not note:
            note = "the sample cannot correct it"
        counts = (cell.articles, cell.words, cell.reviewed, cell.distinct)
        weak = technique in self.weak
        return Row(cell.group, cell.period, voice, technique, *counts, weak, note, *figures)


def check_technique(technique: str | None, known: Sequence[str]) -> None:
    """Refuse one that the run lacks."""
    if technique is not None and technique not in known:
        raise InputError(f"unknown technique {technique!r}; the run has {known}")


def rank_of(row: Row) -> tuple[bool, bool, float]:
    """Sorts from the highest rate down. A rate without an interval cannot head a table."""
    is_missing = row.rate is None
    rate, high = (row.model_rate, row.model_high) if is_missing else (row.rate, row.high)
    return is_missing, high is None, math.inf if rate is None else -rate


def group_name(group: Sequence[str]) -> str:
    """A group's values, joined."""
    return " / ".join(group) or WHOLE_CORPUS
