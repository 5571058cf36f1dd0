"""The few numbers that a comparison keeps of each article."""

import unicodedata
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import regex

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.formats.tables.columns import plain_name
from propaganda_detection.processing.rates.counts import Counts, expected_counts, speaker_counts
from propaganda_detection.processing.rates.dates import DATE_ORDERS, PERIODS
from propaganda_detection.processing.results import VOICES, Rates
from propaganda_detection.processing.text.sketches import families_of

NO_VALUE, WHOLE_CORPUS, SPEAKER = "(no value)", "(all)", "speaker"
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_NO_SPANS = (0.0,) * len(VOICES)


@dataclass(frozen=True)
class Design:
    """What is compared. Without `date_order`, the dates themselves must show it.

    With `by_speaker`, the column "speaker" stands for whoever an article quotes or reports.
    """

    group_by: tuple[str, ...] = ()
    period: str | None = None
    date_column: str = "date"
    date_order: str | None = None
    adjust_for: tuple[str, ...] = ()
    before_after: date | None = None
    min_articles: int = 1
    by_speaker: bool = False

    def __post_init__(self) -> None:
        for value, choices in ((self.period, PERIODS), (self.date_order, DATE_ORDERS)):
            if value is not None and value not in choices:
                raise InputError(f"{value!r} is not one of {', '.join(choices)}")
        if self.adjust_for and not (self.group_by or self.period or self.before_after):
            raise InputError("--adjust-for needs something to compare: give --group-by or --period")
        if not isinstance(self.min_articles, int) or self.min_articles < 1:
            raise InputError(f"--min-articles must be 1 or more, not {self.min_articles!r}")
        if self.min_articles > 1 and not self.group_by:
            raise InputError("--min-articles leaves out small groups, so it needs --group-by")
        names = [plain_name(name) for name in (*self.group_by, *self.adjust_for)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"column {repeated[0]!r} is given twice to group by or adjust for")

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the comparison reads."""
        dates = (self.date_column,) if self.period or self.before_after else ()
        return tuple(dict.fromkeys((*self.group_by, *self.adjust_for, *dates)))


class Tally:
    """Takes articles one at a time, and keeps their counts and the values that sort them.

    It has an entry for each article or, by speaker, for each speaker in each article.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self.own_includes_reported = False
        self.respelt: dict[tuple[str, str], str] = {}  # By column and spelling, the one in use.
        self._words, self._articles = array("d"), array("q")
        self._sketches: list[str | None] = []
        self._counts: dict[str | None, array[float]] = {None: array("d")}
        self._values: dict[str, list[str]] = {column: [] for column in design.columns}
        self._spellings: dict[tuple[str, str], str] = {}
        self._columns_seen: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._words)

    def add(
        self, rates: Rates, columns: Mapping[str, Any], sketch: str | None = None
    ) -> dict[str | None, int]:
        """Count an article, and give the places of its entries, by speaker or under None.

        One without words says nothing. Its `sketch` tells which others are its near copies.
        """
        if self._values:
            self._columns_seen |= {plain_name(str(name)): name for name in columns}
        if not rates["words"]:
            return {}
        self.own_includes_reported |= rates.get("reported_rate") is None
        self._sketches.append(sketch)
        if not self.design.by_speaker:
            return {None: self._enter(rates["words"], expected_counts(rates), columns)}
        self._columns_seen[SPEAKER] = SPEAKER
        return {
            own["speaker"]: self._enter(
                own["words"], speaker_counts(own), {**columns, SPEAKER: own["speaker"]}
            )
            for own in rates["speakers"] or ()
            if own["words"]
        }

    @property
    def techniques(self) -> list[str]:
        """Every technique that an article has a rate for."""
        return [technique for technique in self._counts if technique is not None]

    @property
    def words(self) -> np.ndarray:
        """Each entry's length."""
        return np.array(self._words)

    @property
    def articles(self) -> np.ndarray:
        """The number of each entry's article."""
        return np.array(self._articles)

    def families(self) -> np.ndarray:
        """A number for each entry, which those of an article and of its near copies share."""
        return np.asarray(families_of(self._sketches)[self.articles])

    def counts(self, technique: str | None) -> np.ndarray:
        """The expected spans, shaped (entry, voice)."""
        if technique not in self._counts:
            return np.zeros((len(self), len(VOICES)))
        return np.array(self._counts[technique]).reshape(-1, len(VOICES))

    def values(self, columns: Sequence[str]) -> list[tuple[str, ...]]:
        """Each entry's values in some of the design's columns."""
        for column in columns:
            if len(self) and plain_name(column) not in self._columns_seen:
                raise InputError(
                    f"no article has a column {column!r}; "
                    f"the columns are {list(self._columns_seen.values())}"
                )
        lists = [self._values[column] for column in columns]
        return list(zip(*lists, strict=True)) if columns else [()] * len(self)

    def value_in(self, columns: Mapping[str, Any], column: str) -> str:
        """An article's value in one of the design's columns, as it was first spelt."""
        wanted = plain_name(column)
        namesakes = (value for name, value in columns.items() if plain_name(str(name)) == wanted)
        name = value_name(columns[column] if column in columns else next(namesakes, None))
        first = self._spellings.setdefault((column, folded(name)), name)
        if first != name and column in (*self.design.group_by, *self.design.adjust_for):
            self.respelt[column, name] = first
        return first

    def _enter(self, words: int, counts: Counts, columns: Mapping[str, Any]) -> int:
        for technique in [name for name in counts if name not in self._counts]:
            self._counts[technique] = array("d", _NO_SPANS) * len(self)
        for technique, stored in self._counts.items():
            stored.extend(counts.get(technique, _NO_SPANS))
        self._words.append(words)
        self._articles.append(len(self._sketches) - 1)
        for column, values in self._values.items():
            values.append(self.value_in(columns, column))
        return len(self) - 1


def value_name(value: Any) -> str:
    """A cell as the name of a group. A column of whole numbers with gaps is often saved as 3.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    name = " ".join(as_text(value).split()) or NO_VALUE
    return f'"{name}"' if name == WHOLE_CORPUS else name


def folded(name: str) -> str:
    """Without what a reader takes for the same: case, Unicode's forms and kinds of apostrophe."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", name)).replace("’", "'")
    return " ".join(plain.casefold().split())


def numbered(keys: Iterable[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct keys in order, and each key's place among them. That of None is -1."""
    keys = list(keys)
    places = {key: place for place, key in enumerate(sorted(set(keys) - {None}))}
    return list(places), np.array([places.get(key, -1) for key in keys], int)


def count_distinct(ids: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """How many different ids each of `size` groups has."""
    return np.bincount(np.unique(ids * size + groups) % max(size, 1), minlength=size)
