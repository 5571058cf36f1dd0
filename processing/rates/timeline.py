"""Change over time: rates by period, trends, and the two sides of a date."""

import reprlib
from functools import cache

import numpy as np

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparison import Figures
from propaganda_detection.processing.rates.dates import (
    DATE_ORDERS,
    candidate_periods,
    order_of,
    period_number,
)
from propaganda_detection.processing.rates.division import Division, Evidence
from propaganda_detection.processing.rates.tally import NO_VALUE, numbered
from propaganda_detection.processing.rates.wording import articles

OVER_TIME, BEFORE_AND_AFTER = "over time", "before and after"


class Timeline:
    """Divides the groups of `all_time` by date. `notes` say which articles have none."""

    def __init__(
        self, evidence: Evidence, all_time: Division, reference: tuple[str, ...] | None
    ) -> None:
        self._evidence, self._all_time = evidence, all_time
        self.notes: list[str] = []
        self.periods: Division | None = None
        self.sides: Division | None = None
        design = evidence.tally.design
        if period := design.period:
            names = self._periods(period, OVER_TIME)
            keys, numbers = self._numbered(names)
            partners = [None if reference is None else (reference, name) for _, name in keys]
            self.periods = Division(evidence, keys, numbers, partners, all_time)
            self._times = np.array([period_number(n, period) if n else 0 for n in names], float)
            self._dated = Division(
                evidence, all_time.keys, np.where(numbers >= 0, all_time.numbers, -1)
            )
        if design.before_after:
            turn = design.before_after.isoformat()
            before, self._after = f"before {turn}", f"from {turn}"
            days = self._periods("day", BEFORE_AND_AFTER)
            keys, numbers = self._numbered(
                [day and (before if day < turn else self._after) for day in days]
            )
            if len({side for _, side in keys}) < 2:
                known = sorted(filter(None, days))
                raise InputError(
                    f"--before-after needs articles on both sides of {turn}, "
                    f"but they date from {known[0]} to {known[-1]}"
                )
            partners = [(group, before) for group, _ in keys]
            self.sides = Division(evidence, keys, numbers, partners, all_time)

    def with_changes(self, figures: Figures) -> Figures:
        """Figures of the groups for all time, followed by their trends and their changes."""

        @cache
        def extended(technique: str | None) -> np.ndarray:
            rates = figures(technique)
            trends, changes = np.full((2, *rates[:, :3].shape), np.nan)
            if self.periods:
                trends = self._dated.trends(self._times, technique)
            if self.sides:
                for (group, side), place in self.sides.places.items():
                    if side == self._after:
                        ratios = self.sides.figures(technique)[:, 3:6, place]
                        changes[:, :, self._all_time.places[group, None]] = ratios
            return np.concatenate([rates, trends, changes], axis=1)

        return extended

    def _numbered(self, names: list[str | None]) -> tuple[list, np.ndarray]:
        groups = self._all_time.keys
        return numbered(
            (groups[number][0], name) if name and number >= 0 else None
            for number, name in zip(self._all_time.numbers.tolist(), names, strict=True)
        )

    def _periods(self, period: str, subject: str) -> list[str | None]:
        tally = self._evidence.tally
        column, given = tally.design.date_column, tally.design.date_order
        dates = [written for (written,) in tally.values([column])]
        candidates = {own: candidate_periods(own, period) for own in dict.fromkeys(dates)}
        order = DATE_ORDERS.index(order_of(candidates.items(), column, given))
        periods = [candidates[written][order] for written in dates]
        is_shown = self._all_time.numbers >= 0
        unread = np.flatnonzero(is_shown & [name is None for name in periods])
        written = (dates[place] for place in unread if dates[place] != NO_VALUE)
        example = next((f", such as {reprlib.repr(date)}" for date in written), "")
        if len(unread) == is_shown.sum():
            raise InputError(f"no value in column {column!r} names a {period}{example}")
        if count := len(set(tally.articles[unread])):
            self.notes.append(
                f"The rates {subject} leave out {articles(count)} whose {column} is blank or "
                f"names no {period}{example}."
            )
        return periods
