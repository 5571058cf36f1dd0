"""One article of a corpus, made from a row's cells."""

import hashlib
import json
import math
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, time
from typing import Any

from propaganda_detection.processing.formats.documents.extract import Extract, Places
from propaganda_detection.processing.formats.tables.cells import plain_text
from propaganda_detection.processing.formats.tables.columns import Row
from propaganda_detection.processing.formats.tables.files import SURROGATES
from propaganda_detection.processing.text.counting import count_words
from propaganda_detection.processing.text.limits import MAX_CHARACTERS

NO_TEXT = "has no text"
_MAX_DEPTH = 32


@dataclass(frozen=True, slots=True)
class Article:
    """A text with its kept columns, which are JSON values. A bad row has an error and no text."""

    id: str
    text: str
    columns: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None
    title: str | None = None
    places: Places | None = None
    cell: str | None = None  # The text as its table has it, if that has markup.

    @property
    def digest(self) -> str:
        """The SHA-256 of the text in UTF-8."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def words(self) -> int:
        """As rates count them."""
        return count_words(self.text)

    def versions(self) -> list["Article"]:
        """Itself, and with its markup: stored results and labels may index either text."""
        return [self, replace(self, text=self.cell, cell=None)] if self.cell else [self]

    def locate(self, passages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Copies of spans or sentences, each with the page or the time at which it starts."""
        return [{**p, **(self.places.at(p["start"]) if self.places else {})} for p in passages]


def check_row(row: Row, default_id: str) -> Article:
    """The row's article, or the reason why it has none."""
    try:
        id_ = as_text(int(row.id) if isinstance(row.id, float) and row.id.is_integer() else row.id)
        columns = {name: _json_value(value) for name, value in row.columns.items()}
        title = " ".join(as_text(row.title).split()) or None
        texts = [text for text in (*row.other_texts, row.text) if text is not None] or [None]
        fault = row.fault or next(filter(None, map(_fault_of, texts)), None)
    except RecursionError:
        id_, columns, title, fault = "", dict.fromkeys(row.columns), None, "is nested too deeply"
    id_ = id_ if id_.strip() else _writable(default_id)
    if fault:
        return Article(id_, "", columns, _writable(f"{row.place} {fault}".lstrip()), title)
    if not row.may_have_markup:
        return Article(id_, _writable(_one_text(texts)), columns, title=title)
    text, cell = _writable(_one_text(list(map(plain_text, texts)))), _writable(_one_text(texts))
    title = title and plain_text(title)
    return Article(id_, text, columns, title=title, cell=None if cell == text else cell)


def from_extract(id_: str, extract: Extract, columns: Mapping[str, Any] | None = None) -> Article:
    """A document's article."""
    row = Row(id_, text=extract.text, columns=columns or {}, title=extract.title)
    return replace(check_row(row, id_), places=extract.places)


def as_text(value: Any) -> str:
    """A cell for a format that holds only text."""
    value = _json_value(value)
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _one_text(texts: list[str]) -> str:
    """Paragraphs. A headline that the body starts with is read once, or it would be Repetition."""
    *heads, body = texts
    for head in reversed(heads):
        if (head := head.strip()) and head != body.lstrip().partition("\n")[0].strip():
            body = f"{head}\n\n{body}" if body.strip() else head
    return body


def _fault_of(text: Any) -> str | None:
    if text is None:
        return NO_TEXT
    if not isinstance(text, str):
        return f"has {reprlib.repr(text)} in place of a text"
    if len(text) > MAX_CHARACTERS:
        return f"has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}; split it"
    return None


def _json_value(value: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:  # Well before any writer would run out of stack.
        raise RecursionError
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_json_value(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_writable(str(key)): _json_value(item, depth + 1) for key, item in value.items()}
    return value.isoformat() if isinstance(value, date | time) else _writable(str(value))


def _writable(text: str) -> str:
    """UTF-8 cannot hold half an emoji. One character takes its place, so offsets do not move."""
    return SURROGATES.sub("\ufffd", text)
