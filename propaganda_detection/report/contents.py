"""What a report holds, gathered in one pass over the articles."""

import math
import reprlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.report.marks import check_text, predicted_marks
from propaganda_detection.report.page import settings, to_json
from propaganda_detection.report.rates import Tally
from propaganda_detection.report.selection import MostFlagged

MAX_TEXTS = 1_000
MAX_ROWS = 50_000
MAX_GROUPS = 1_000
# For the texts, and again for the rows: long articles must not make a file that no browser opens.
MAX_STORED_CHARACTERS = 30_000_000

_OPENING_CHARACTERS = 80
_VALUE_CHARACTERS = 200
_NO_VALUE, _OTHER_VALUES = "(no value)", "(other values)"


class Contents:
    """Every article counts in the rates. The most flagged also get a row, and their text."""

    def __init__(self, group_by: str | None) -> None:
        self._group_by = group_by
        self._articles = self._failures = 0
        self._columns_if_ungrouped: list[str] | None = []
        self._total = Tally()
        self._groups: dict[str, Tally] = defaultdict(Tally)
        self._rows = MostFlagged(max_entries=MAX_ROWS, max_characters=MAX_STORED_CHARACTERS)
        self._texts = MostFlagged(max_entries=MAX_TEXTS, max_characters=MAX_STORED_CHARACTERS)

    def add(self, article: Mapping[str, Any]) -> None:
        """Take in the next article."""
        self._articles += 1
        number = self._articles
        if not isinstance(article, Mapping):
            raise InputError(
                f"article {number} must be a dict with text and spans, not {reprlib.repr(article)}"
            )
        columns = article.get("columns") or {}
        identifier, group = str(article.get("id", number)), self._group_of(columns)
        row: dict[str, Any] = {"number": number, "id": identifier, "group": group}
        if error := article.get("error"):
            self._failures += 1
            self._rows.offer(number, 0, lambda: to_json(row | {"error": str(error)}))
            return

        name = f"article {reprlib.repr(identifier)}"
        text = check_text(article.get("text"), f"the text of {name}")
        marks = predicted_marks(article.get("spans"), text, name)
        words = len(text.split())
        counts = Counter(str(mark["entity_group"]) for mark in marks)
        self._total.add(words, counts)
        if group is not None:
            has_room = group in self._groups or len(self._groups) < MAX_GROUPS
            self._groups[group if has_room else _OTHER_VALUES].add(words, counts)

        opening = _shortened(text.lstrip().partition("\n")[0].rstrip(), _OPENING_CHARACTERS)
        row |= {"opening": opening, "words": words, "spans": len(marks)}
        self._rows.offer(number, len(marks), lambda: to_json(row))
        body = {"number": number, "text": text, "spans": marks}
        self._texts.offer(number, len(marks), lambda: to_json(body | {"columns": _shown(columns)}))

    def page_data(
        self, evaluation: Mapping[str, Any] | None, threshold: float
    ) -> dict[str, str | list[str]]:
        """The data for `summary.js`."""
        if self._group_by is not None and self._articles and self._columns_if_ungrouped is not None:
            raise InputError(
                f"no article has a column {self._group_by!r} to group by; "
                f"the columns are {self._columns_if_ungrouped}"
            )
        labels = [label for label in self._total.spans if label is not None]
        summary = {
            "articles": self._articles,
            "failures": self._failures,
            "groupBy": self._group_by,
            "total": _rates(self._total, labels),
            "groups": [
                {"name": name} | _rates(tally, labels)
                for name, tally in self._groups.items()
                if tally.articles
            ],
        }
        return {
            **settings(labels, evaluation, threshold),
            "summary": to_json(summary),
            "rows": self._rows.entries(),
            "texts": self._texts.entries(),
        }

    def _group_of(self, columns: Mapping[str, Any]) -> str | None:
        if self._group_by is None:
            return None
        if self._group_by in columns:
            self._columns_if_ungrouped = None
        elif self._columns_if_ungrouped == []:
            self._columns_if_ungrouped = list(columns)
        return _as_text(columns.get(self._group_by)) or _NO_VALUE


def _rates(tally: Tally, labels: list[str]) -> dict[str, Any]:
    return {
        "articles": tally.articles,
        "words": tally.words,
        "all": tally.rate()._asdict(),
        "techniques": [[label, tally.rate(label)._asdict()] for label in labels],
    }


def _shown(columns: Mapping[str, Any]) -> list[tuple[str, str]]:
    values = ((str(name), _as_text(value)) for name, value in columns.items())
    return [(name, _shortened(value, _VALUE_CHARACTERS)) for name, value in values if value]


def _as_text(value: object) -> str:
    is_missing = value is None or (isinstance(value, float) and math.isnan(value))
    return "" if is_missing else str(value).strip()


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
