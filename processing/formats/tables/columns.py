"""Which row of a table is its header, and which columns hold the text, the id and the title."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.cells import joined

HEADER_SEARCH_ROWS = 20
# Where tweets and scrapers keep the whole text, if `text` is cut short or empty.
_WHOLE_TEXTS = (
    *("full_text", "main_text", "maintext", "extended_tweet.full_text", "note_tweet.text"),
    *(f"retweeted_status.{name}" for name in ("text", "full_text", "extended_tweet.full_text")),
)
# The same in the answers of X's own site, below the object that has `legacy.full_text`.
_LEGACY_TEXT, _LONG_POST = "legacy.full_text", "note_tweet.note_tweet_results.result.text"
_WHOLE_POSTS = (
    _LONG_POST,
    *(
        f"legacy.retweeted_status_result.{post}.{text}"
        for post in ("result", "result.tweet")
        for text in (_LEGACY_TEXT, _LONG_POST)
    ),
)
# What Twitter adds to a text that it cuts short, which can make that one the longer.
_CUT_TWEET = re.compile(r"(?:RT @\w+: )?(.*)…(?: https://t\.co/\w+)?", re.DOTALL)
_TITLES = ("title", "headline")
_TEXT_NAMES = ("body", "content", "article", "articletext", "bodytext", "fulltext", "maintext")
_ID_NAMES = ("id", "articleid", "docid", "documentid", "uuid")
_LISTED_COLUMNS = 40
_LONGEST_NAME = 60
_NAME = re.compile(r"(?![\d ])(?:\S+ ){0,3}\S*(?<![.!?])")  # Not a number, a date or a sentence.


@dataclass(frozen=True, slots=True)
class Row:
    """The chosen cells of a row, not yet checked. `place` says where the row is, for messages."""

    place: str
    id: Any = None
    text: Any = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    fault: str | None = None
    has_id_column: bool = False
    title: Any = None
    other_texts: Sequence[Any] = ()  # Such as a headline. They are read before `text`.
    may_have_markup: bool = False


@dataclass(frozen=True)
class Layout:
    """The positions of the chosen columns in one table. Of several `texts`, the longest counts."""

    texts: Sequence[int]
    id: int | None
    titles: Sequence[int]
    keep: Mapping[str, int]
    other_texts: Sequence[int]
    may_have_markup: bool

    @property
    def positions(self) -> set[int]:
        """Every position that `row` reads."""
        ids = [] if self.id is None else [self.id]
        return {*self.texts, *self.other_texts, *ids, *self.titles, *self.keep.values()}

    def row(self, place: str, cells: Mapping[int, Any], fault: str | None = None) -> Row:
        """The chosen cells. Those that a short row lacks are None."""
        return Row(
            place,
            None if self.id is None else cells.get(self.id),
            max((joined(cells.get(position)) for position in self.texts), key=_length),
            {name: cells.get(position) for name, position in self.keep.items()},
            fault,
            self.id is not None,
            next(filter(None, map(cells.get, self.titles)), None),
            [joined(cells.get(position)) for position in self.other_texts],
            self.may_have_markup,
        )


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. Case, spaces, hyphens and underscores do not count."""

    text: str | Sequence[str] | None = None  # Several are read as one text, in their order.
    id: str | None = None
    keep: tuple[str, ...] = ()

    @property
    def texts(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else list(dict.fromkeys(self.text or ()))

    @property
    def named(self) -> list[str]:
        """Every name that a table must have."""
        return [name for name in (*self.texts, self.id, *self.keep) if name is not None]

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
            [_position(texts[0], header, source), *_matches(self._whole_texts(header), header)],
            None if id_ is None else _position(id_, header, source),
            _matches(_TITLES, header),
            {name: _position(name, header, source) for name in self.keep},
            [_position(name, header, source) for name in self.texts[:-1]],
            may_have_markup=not _is_output(header),
        )

    def optional_names(self, header: Sequence[str]) -> list[str]:
        """The columns that count even where only a later row has them."""
        return [*self._whole_texts(header), *_TITLES]

    def no_text_column(self, header: Sequence[str], source: str) -> InputError:
        """The error for a table whose text cannot be found."""
        if _is_output(header):
            return InputError(
                f"{source} holds results without their texts; give the articles as the input, "
                "and this file as --spans"
            )
        wanted = f"column {self.texts[-1]!r}" if self.texts else "obvious text column"
        hint = "; repeat the option to read several as one text" if "," in wanted else ""
        return InputError(
            f"{source} has no {wanted}; choose one with --text-column from {_list(header)}{hint}"
        )

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """Which of a table's first rows names the text column. Rows above it are titles."""
        found = None
        for index, row in enumerate(rows):
            names_id = found is None and _names_id(row)
            if self._text_names(row) and (names_id or self._is_below_titles(rows, index)):
                if _width(row) > 1:
                    return index
                found = index  # Either the only column, or a title such as "Content".
        return found

    def is_another_header(self, row: Sequence[str], header: Sequence[str]) -> bool:
        """Whether a row below `header` starts a second table that was joined to the first."""
        if any(len(cell) > _LONGEST_NAME for cell in row):
            return False
        known = {*map(plain_name, header), "text", *_TEXT_NAMES, *_ID_NAMES, *_TITLES} - {""}
        if len(names := known.intersection(map(plain_name, row))) < 2:
            return False
        # Data can hold such words too: "id" is a language, and "text" a kind of post.
        others = [cell.strip() for cell in row if cell.strip() and plain_name(cell) not in names]
        is_repeat = names.issuperset(filter(None, map(plain_name, header)))
        return is_repeat or all(map(_NAME.fullmatch, others))

    def _is_below_titles(self, rows: Sequence[Sequence[str]], index: int) -> bool:
        """A cell of data can read "article" too, but then a row above is as wide as the data."""
        above = max(map(_width, rows[:index]), default=0)
        if above >= _width(rows[index]):
            return False
        if above <= 1 or self.text:
            return True
        below = _usual([len(row) for row in rows[index + 1 :]])
        return above < below and not any(map(_names_id, rows[:index]))

    def _text_names(self, header: Sequence[str]) -> list[str]:
        present = set(map(plain_name, header))
        if plain_name(wanted := (self.texts or ["text"])[-1]) in present:
            return [wanted]
        return [] if self.text else [name for name in _TEXT_NAMES if name in present]

    def _whole_texts(self, header: Sequence[str]) -> Sequence[str]:
        if self.texts:
            post, is_legacy, _ = self.texts[-1].partition(_LEGACY_TEXT)
            return [post + name for name in _WHOLE_POSTS] if is_legacy else ()
        is_usual = self._text_names(header) in (["text"], ["fulltext"])
        return _WHOLE_TEXTS if is_usual and not _is_output(header) else ()

    def _id_name(self, header: Sequence[str]) -> str | None:
        present = set(map(plain_name, header))
        return self.id or next((name for name in _ID_NAMES if name in present), None)


def plain_name(name: str) -> str:
    """A column's name without what people write in several ways."""
    return re.sub(r"[\s_\-\ufeff\u200b]", "", name).casefold()


def value_at(record: Any, name: str) -> Any:
    """The value of a key, or of nested keys that are joined by dots. In a list, each item's."""
    while isinstance(record, dict) and name not in record and "." in name:
        key, _, name = name.partition(".")
        record = record.get(key)
    if isinstance(record, list):
        return [value_at(item, name) for item in record if isinstance(item, dict)]
    return record.get(name) if isinstance(record, dict) else None


def likely_header(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """The row to show as the columns when no row names the text: the first of the usual width."""
    usual = _usual([_width(row) for row in rows])
    return next((row for row in rows if _width(row) >= usual), [])


def is_header(row: Sequence[str]) -> bool:
    """Whether these cells are the names of several columns, one of which holds the text."""
    are_names = all(len(cell) <= _LONGEST_NAME and _NAME.fullmatch(cell) for cell in row)
    return _width(row) > 1 and are_names and bool(Columns()._text_names(row))


def _is_output(header: Sequence[str]) -> bool:
    """Its `text` is the one that was analysed."""
    return "text_sha256" in header


def _length(text: Any) -> int:
    if not isinstance(text, str):
        return -1
    cut = "…" in text[-40:] and _CUT_TWEET.fullmatch(text)
    return len(cut[1] if cut else text)


def _usual(widths: list[int]) -> int:
    return max(reversed(widths), key=widths.count, default=0)


def _names_id(row: Sequence[str]) -> bool:
    return any(plain_name(cell) in _ID_NAMES for cell in row)


def _matches(names: Sequence[str], header: Sequence[str]) -> list[int]:
    present = list(map(plain_name, header))
    return [
        i for name in map(plain_name, names) for i, found in enumerate(present) if found == name
    ]


def _position(name: str, header: Sequence[str], source: str) -> int:
    matches = [i for i, found in enumerate(header) if found == name] or _matches([name], header)
    if not matches:
        hint = "; repeat --keep or --group-by for each column" if "," in name else ""
        raise InputError(f"{source} has no column {name!r}; it has {_list(header)}{hint}")
    if len(matches) > 1:
        raise InputError(f"{source} has {len(matches)} columns named {name!r}; rename all but one")
    return matches[0]


def _width(row: Sequence[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)


def _list(header: Sequence[str]) -> str:
    names = [repr(name.strip()[:_LONGEST_NAME]) for name in header if name.strip()]
    return ", ".join(names[:_LISTED_COLUMNS]) + (", ..." if names[_LISTED_COLUMNS:] else "")
