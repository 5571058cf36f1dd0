"""A table that has ids and columns, but no texts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.formats.tables.columns import Columns, Layout, Row, plain_name

_NO_TEXT = "\0"


class _TextlessLayout(Layout):
    def row(self, place: str, cells: Mapping[int, Any], fault: str | None = None) -> Row:
        row = super().row(place, cells, fault)
        return replace(row, text=_NO_TEXT, may_have_markup=False)


@dataclass(frozen=True)
class InputColumns(Columns):
    """Takes a table with no column of texts too. It may lack what the run kept, in `stored`."""

    stored: tuple[str, ...] = ()

    def locate(self, header: Sequence[str], source: str) -> Layout:
        present = set(map(plain_name, header))
        keep = tuple(n for n in self.keep if plain_name(n) in present or n not in self.stored)
        if self.text or Columns()._text_names(header):
            return Columns(self.text, self.id, keep).locate(header, source)
        if not (id_ := self._id_name(header)):
            raise self.no_text_column(header, source)
        return _TextlessLayout(**vars(Columns(id_, id_, keep).locate(header, source)))

    def no_text_column(self, header: Sequence[str], source: str) -> InputError:
        error = super().no_text_column(header, source)
        return error if self.text else InputError(f"{error}, or give its ids with --id-column")

    def _text_names(self, header: Sequence[str]) -> list[str]:
        """Readers know the header by its column of texts, for which that of ids may stand."""
        id_ = self._id_name(header)
        has_id = id_ and not self.text and plain_name(id_) in map(plain_name, header)
        return super()._text_names(header) or ([id_] if id_ and has_id else [])


def is_textless(article: Article) -> bool:
    """Whether it is a row of such a table."""
    return article.text == _NO_TEXT


def columns_by_id(rows: Iterable[Article]) -> dict[str, Mapping[str, Any]]:
    """A bad row is refused, as its article would silently be left out."""
    table: dict[str, Mapping[str, Any]] = {}
    for row in rows:
        if row.error:
            raise InputError(row.error)
        if not is_textless(row):
            raise InputError("either every --input has texts, or none does")
        if table.setdefault(row.id, row.columns) != row.columns:
            raise InputError(f"--input has the id {row.id!r} twice, with different values")
    return table
