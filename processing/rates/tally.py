"""The few numbers that a comparison keeps of each article."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.formats.tables.columns import plain_name
from propaganda_detection.processing.rates.counts import expected_counts
from propaganda_detection.processing.rates.dates import DATE_ORDERS, PERIODS

NO_VALUE, WHOLE_CORPUS = "(no value)", "(all)"


@dataclass(frozen=True)
class Design:
    """What is compared. Without `date_order`, the dates themselves must show it."""

    group_by: tuple[str, ...] = ()
    period: str | None = None
    date_column: str = "date"
    date_order: str | None = None
    adjust_for: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for value, choices in ((self.period, PERIODS), (self.date_order, DATE_ORDERS)):
            if value is not None and value not in choices:
                raise InputError(f"{value!r} is not one of {', '.join(choices)}")
        if self.adjust_for and not (self.group_by or self.period):
            raise InputError("--adjust-for needs something to compare: give --group-by or --period")
        names = [plain_name(name) for name in (*self.group_by, *self.adjust_for)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"column {repeated[0]!r} is given twice to group by or adjust for")

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the comparison reads."""
        dates = (self.date_column,) if self.period else ()
        return tuple(dict.fromkeys((*self.group_by, *self.adjust_for, *dates)))


class Tally:
    """Takes articles one at a time, and keeps their counts and the values that sort them."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._words = array("d")
        self._counts: dict[str | None, array[float]] = {None: array("d")}
        self._values: dict[str, list[str]] = {column: [] for column in design.columns}
        self._distinct_values: dict[str, str] = {}
        self._columns_seen: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._words)

    def add(self, rates: Mapping[str, Any], columns: Mapping[str, Any]) -> None:
        """Count an article by its result at that level. One without words says nothing."""
        spellings = {plain_name(str(name)): name for name in columns} if self._values else {}
        self._columns_seen |= spellings
        if not rates["words"]:
            return
        counts = expected_counts(rates)
        for technique in [name for name in counts if name not in self._counts]:
            self._counts[technique] = array("d", [0.0, 0.0]) * len(self)
        for technique, stored in self._counts.items():
            stored.extend(counts.get(technique, (0.0, 0.0)))
        self._words.append(rates["words"])
        for column, values in self._values.items():
            name = column if column in columns else spellings.get(plain_name(column), column)
            value = value_name(columns.get(name))
            values.append(self._distinct_values.setdefault(value, value))

    @property
    def techniques(self) -> list[str]:
        """Every technique that an article has a rate for."""
        return [technique for technique in self._counts if technique is not None]

    @property
    def words(self) -> np.ndarray:
        """Each article's length."""
        return np.array(self._words)

    def counts(self, technique: str | None) -> np.ndarray:
        """The expected spans, shaped (article, 2): in the own voice, and quoted."""
        if technique not in self._counts:
            return np.zeros((len(self), 2))
        return np.array(self._counts[technique]).reshape(-1, 2)

    def values(self, columns: Sequence[str]) -> list[tuple[str, ...]]:
        """Each article's values in some of the design's columns."""
        for column in columns:
            if len(self) and plain_name(column) not in self._columns_seen:
                raise InputError(
                    f"no article has a column {column!r}; "
                    f"the columns are {list(self._columns_seen.values())}"
                )
        lists = [self._values[column] for column in columns]
        return list(zip(*lists, strict=True)) if columns else [()] * len(self)


def value_name(value: Any) -> str:
    """A cell as the name of a group. A column of whole numbers with gaps is often saved as 3.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    name = " ".join(as_text(value).split()) or NO_VALUE
    return f'"{name}"' if name == WHOLE_CORPUS else name


def numbered(keys: Iterable[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct keys in order, and each key's place among them."""
    keys = list(keys)
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return list(places), np.array([places[key] for key in keys], int)
