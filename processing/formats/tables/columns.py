"""Which row of a table is its header, and which columns hold the text and the id."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from propaganda_detection.processing.errors import InputError

HEADER_SEARCH_ROWS = 20
_TEXT_NAMES = ("body", "content", "article", "articletext", "bodytext", "fulltext", "maintext")
_ID_NAMES = ("id", "articleid", "docid", "documentid", "uuid")
_LISTED_COLUMNS = 40


@dataclass(frozen=True, slots=True)
class Row:
    """The chosen cells of a row, not yet checked. `place` says where the row is, for messages."""

    place: str
    id: Any = None
    text: Any = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    fault: str | None = None
    has_id_column: bool = False


@dataclass(frozen=True)
class Layout:
    """The positions of the chosen columns in one table."""

    text: int
    id: int | None
    keep: Mapping[str, int]

    def row(self, place: str, cells: Sequence[Any], fault: str | None = None) -> Row:
        """The chosen cells. Those past the end of a short row are None."""

        def cell(position: int | None) -> Any:
            return cells[position] if position is not None and position < len(cells) else None

        columns = {name: cell(position) for name, position in self.keep.items()}
        return Row(place, cell(self.id), cell(self.text), columns, fault, self.id is not None)


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. Case, spaces, hyphens and underscores do not count."""

    text: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()

    @property
    def named(self) -> list[str]:
        """Every name that a table must have."""
        return [name for name in (self.text, self.id, *self.keep) if name is not None]

    def locate(self, header: Sequence[str], source: str) -> Layout:
        """Where the columns are, or an error that lists the columns that there are."""
        if not (texts := self._text_names(header)):
            raise self.no_text_column(header, source)
        if len(texts) > 1:
            raise InputError(
                f"{source} has several columns that may hold the text; "
                f"choose one with --text-column from {_list(header)}"
            )
        id_ = self._id_name(header)
        return Layout(
            _position(texts[0], header, source),
            None if id_ is None else _position(id_, header, source),
            {name: _position(name, header, source) for name in self.keep},
        )

    def no_text_column(self, header: Sequence[str], source: str) -> InputError:
        """The error for a table whose text cannot be found."""
        if "text_sha256" in header:
            return InputError(
                f"{source} holds results without their texts; give the articles as the input, "
                "and this file as --spans"
            )
        wanted = "obvious text column" if self.text is None else f"column {self.text!r}"
        return InputError(
            f"{source} has no {wanted}; choose one with --text-column from {_list(header)}"
        )

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """Which of a table's first rows names the text column. Rows above it are titles."""
        found = None
        for index, row in enumerate(rows):
            # A cell of data can read "article" too, but then its row is no wider than the header.
            is_widest = all(_width(above) < _width(row) for above in rows[:index])
            names_id = found is None and set(_ID_NAMES) & set(map(plain_name, row))
            if self._text_names(row) and (is_widest or names_id):
                if _width(row) > 1:
                    return index
                found = index  # Either the only column, or a title such as "Content".
        return found

    def _text_names(self, header: Sequence[str]) -> list[str]:
        present = set(map(plain_name, header))
        if plain_name(self.text or "text") in present:
            return [self.text or "text"]
        return [] if self.text else [name for name in _TEXT_NAMES if name in present]

    def _id_name(self, header: Sequence[str]) -> str | None:
        present = set(map(plain_name, header))
        return self.id or next((name for name in _ID_NAMES if name in present), None)


def plain_name(name: str) -> str:
    """A column's name without what people write in several ways."""
    return re.sub(r"[\s_\-\ufeff\u200b]", "", name).casefold()


def likely_header(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """The row to show as the columns when no row names the text: the first of the usual width."""
    widths = [_width(row) for row in rows]
    usual = max(reversed(widths), key=widths.count, default=0)
    return next((row for row in rows if _width(row) >= usual), [])


def _position(name: str, header: Sequence[str], source: str) -> int:
    exact = [i for i, found in enumerate(header) if found == name]
    matches = exact or [
        i for i, found in enumerate(header) if plain_name(found) == plain_name(name)
    ]
    if not matches:
        hint = "; repeat --keep for each column" if "," in name else ""
        raise InputError(f"{source} has no column {name!r}; it has {_list(header)}{hint}")
    if len(matches) > 1:
        raise InputError(f"{source} has {len(matches)} columns named {name!r}; rename all but one")
    return matches[0]


def _width(row: Sequence[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)


def _list(header: Sequence[str]) -> str:
    names = [repr(name.strip()[:60]) for name in header if name.strip()]
    return ", ".join(names[:_LISTED_COLUMNS]) + (", ..." if names[_LISTED_COLUMNS:] else "")
