"""The articles of several inputs, as one stream that can be read again."""

import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import Extract, MissingExtra
from propaganda_detection.processing.formats.documents.reading import (
    read_document,
    refuse_other_formats,
)
from propaganda_detection.processing.formats.tables.articles import (
    Article,
    check_row,
    from_extract,
)
from propaganda_detection.processing.formats.tables.columns import Columns, Row
from propaganda_detection.processing.formats.tables.files import open_bytes, suffix_of
from propaganda_detection.processing.formats.tables.folders import absolute, documents_in
from propaganda_detection.processing.formats.tables.readers.delimited import read_delimited
from propaganda_detection.processing.formats.tables.readers.json_lines import read_json
from propaganda_detection.processing.formats.tables.readers.parquet import read_parquet
from propaganda_detection.processing.formats.tables.readers.workbook import read_workbook

STANDARD_INPUT = "-"
_TABLES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
}
_FOLDER_COLUMN = "folder"
# A run reads its input three times, and parsing a page or a PDF is slow.
_REMEMBERED_CHARACTERS = 20_000_000


def is_link(name: str | Path) -> bool:
    """Whether an input is a web address."""
    return str(name).lower().startswith(("http://", "https://"))


def is_table(name: str | Path) -> bool:
    """Whether a file of this name holds many articles."""
    return not is_link(name) and suffix_of(Path(name)) in _TABLES


class ArticleStream:
    """Tables, folders, documents and standard input, in the order given.

    A file that cannot be a table raises; a row or a document that cannot be read is an article
    with an error. `outputs` in a folder get no warning. Links are read only if `fetch` is given.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        columns: Columns,
        *,
        encoding: str = "utf-8",
        outputs: Collection[Path] = (),
        fetch: Callable[[str, str], Extract] | None = None,
    ) -> None:
        self._columns, self._encoding, self._fetch = columns, encoding, fetch
        self._sources: list[Path | str] = []  # A string is a link or standard input.
        self._remembered: dict[Path | str, Extract | str] = {}  # A string says why it failed.
        self._room = _REMEMBERED_CHARACTERS
        roots = []
        for name in inputs:
            path = Path(name)
            if is_link(name) and not fetch:
                raise InputError(f"{name} is a link, which only `propaganda detect` fetches")
            if is_link(name) or name == STANDARD_INPUT:
                self._add_once(name)
            elif path.is_dir():
                self._sources += documents_in(path, outputs)
                roots.append(absolute(path))
            else:
                self._add_file(path)
                roots.append(absolute(path).parent)
        self._root = Path(os.path.commonpath(roots) if roots else "")
        if not any(map(is_table, self._sources)):
            self._check_no_columns_named()

    @property
    def files(self) -> list[Path]:
        """Every file that is read."""
        return [source for source in self._sources if isinstance(source, Path)]

    def __iter__(self) -> Iterator[Article]:
        for source in self._sources:
            if isinstance(source, str):
                yield self._single_article(source, source, None)
                continue
            name = absolute(source).relative_to(self._root).as_posix()
            if not is_table(source):
                id_ = name.removesuffix(".gz").removesuffix(".txt")
                yield self._single_article(source, id_, absolute(source).parent.name)
                continue
            rows = _TABLES[suffix_of(source)](source, self._columns, self._encoding)
            for number, row in enumerate(rows, 1):
                is_plain = len(self._sources) == 1 and not row.has_id_column
                yield check_row(row, str(number) if is_plain else f"{name}:{number}")

    def _add_file(self, path: Path) -> None:
        refuse_other_formats(suffix_of(path), str(path))
        if path.is_file():
            self._sources.append(path)
            return
        path.stat()  # Raises for a missing file.
        if is_table(path):
            raise InputError(f"{path} is a pipe, but a table is read twice; save it first")
        self._add_once(path)

    def _add_once(self, source: Path | str) -> None:
        """Read now what cannot be read again."""
        if source not in self._remembered:
            self._remembered[source] = self._read(source)
        elif not is_link(source):
            raise InputError(f"{source} is named twice, but can be read only once")
        self._sources.append(source)

    def _single_article(self, source: Path | str, id_: str, folder: str | None) -> Article:
        columns = {name: folder if name == _FOLDER_COLUMN else None for name in self._columns.keep}
        if (extract := self._remembered.get(source)) is None:
            extract = self._read(source) if Path(source).is_file() else f"{source} is not a file"
            if isinstance(extract, Extract) and len(extract.text) <= self._room:
                self._remembered[source] = extract
                self._room -= len(extract.text)
        if isinstance(extract, str):
            return check_row(Row("", columns=columns, fault=extract), id_)
        return from_extract(id_, extract, columns)

    def _read(self, source: Path | str) -> Extract | str:
        """The document, or why it cannot be read."""
        try:
            if isinstance(source, Path):
                with open_bytes(source) as stream:
                    return read_document(stream, suffix_of(source), str(source), self._encoding)
            if self._fetch and is_link(source):
                return self._fetch(source, self._encoding)
            return read_document(sys.stdin.buffer, "", "standard input", self._encoding)
        except MissingExtra:
            raise
        except InputError as error:
            return str(error)
        except OSError as error:
            return f"{source} cannot be read: {error.strerror}"

    def _check_no_columns_named(self) -> None:
        if names := [name for name in self._columns.named if name not in (_FOLDER_COLUMN, "title")]:
            raise InputError(
                f"there is no column {names[0]!r}, because no input is a table; "
                f"a table's name ends in {', '.join(_TABLES)}"
            )
