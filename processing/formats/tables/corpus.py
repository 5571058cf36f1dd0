"""The articles of several inputs, as one stream that can be read again."""

import os
import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article, check_row
from propaganda_detection.processing.formats.tables.columns import Columns, Row
from propaganda_detection.processing.formats.tables.delimited import read_delimited
from propaganda_detection.processing.formats.tables.files import (
    WEB_PAGES,
    open_bytes,
    read_text,
    read_web_page,
    suffix_of,
)
from propaganda_detection.processing.formats.tables.json_lines import read_json_lines
from propaganda_detection.processing.formats.tables.parquet import read_parquet
from propaganda_detection.processing.formats.tables.workbook import read_workbook

STANDARD_INPUT = "-"
_TABLES = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json_lines,
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
}
# Some of these are text inside, and their markup would pass for an article.
_SAVE_AS = {
    **dict.fromkeys((".doc", ".docx", ".odt", ".pages", ".pdf", ".rtf"), "plain text (.txt)"),
    **dict.fromkeys((".numbers", ".ods", ".xls", ".xlsb", ".xlsm"), ".xlsx or .csv"),
    **dict.fromkeys((".mht", ".mhtml", ".webarchive"), '"HTML only"'),
}
_ARCHIVES = (".7z", ".bz2", ".tar", ".tgz", ".xz", ".zip", ".zst")
_FOLDER_COLUMN = "folder"


def is_table(name: str | Path) -> bool:
    """Whether a file of this name holds many articles."""
    return suffix_of(Path(name)) in _TABLES


class Corpus:
    """Tables, folders, text files, saved pages and standard input, in the order given.

    A file that cannot be a table raises; a row or a text that cannot be read is an article with
    an error. Files and subfolders in `ignored`, such as the output, are no part of a folder.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        columns: Columns,
        *,
        encoding: str = "utf-8",
        ignored: Collection[Path] = (),
    ) -> None:
        self._columns, self._encoding = columns, encoding
        self._files: list[Path] = []
        self._piped: dict[Path, str] = {}  # A pipe can be read only once.
        roots = []
        for name in inputs:
            path = Path(name)
            if name != STANDARD_INPUT and path.is_dir():
                self._files += _files_in(path, set(map(_absolute, ignored)))
                roots.append(_absolute(path))
                continue
            if path in self._piped:
                raise InputError(f"{name} is named twice, but can be read only once")
            _refuse_other_formats(path)
            if name == STANDARD_INPUT:
                self._piped[path] = read_text(sys.stdin.buffer, "standard input", encoding)
            elif not path.is_file():
                path.stat()  # Raises for a missing file.
                if is_table(path):
                    raise InputError(f"{path} is a pipe, but a table is read twice; save it first")
                self._piped[path] = self._read(path)
            self._files.append(path)
            roots.append(_absolute(path).parent)
        self._root = Path(os.path.commonpath(roots))
        if not any(map(is_table, self._files)):
            self._check_no_columns_named()

    def __iter__(self) -> Iterator[Article]:
        for path in self._files:
            name = _absolute(path).relative_to(self._root)
            if not is_table(path):
                yield self._single_article(path, name)
                continue
            rows = _TABLES[suffix_of(path)](path, self._columns, self._encoding)
            for number, row in enumerate(rows, 1):
                is_plain = len(self._files) == 1 and not row.has_id_column
                yield check_row(row, str(number) if is_plain else f"{name.as_posix()}:{number}")

    def _single_article(self, path: Path, name: Path) -> Article:
        columns = dict.fromkeys(self._columns.keep)
        if _FOLDER_COLUMN in columns:
            columns[_FOLDER_COLUMN] = (self._root / name).parent.name
        row = Row("standard input" if str(path) == STANDARD_INPUT else str(path), columns=columns)
        try:
            row = replace(row, text=self._piped[path] if path in self._piped else self._read(path))
        except InputError as error:
            row = replace(row, place="", fault=str(error))
        except OSError as error:
            row = replace(row, fault=f"cannot be read: {error.strerror}")
        return check_row(row, name.as_posix().removesuffix(".gz").removesuffix(".txt"))

    def _read(self, path: Path) -> str:
        with open_bytes(path) as stream:
            if suffix_of(path) in WEB_PAGES:
                return read_web_page(stream, str(path))
            return read_text(stream, str(path), self._encoding)

    def _check_no_columns_named(self) -> None:
        if names := [name for name in self._columns.named if name != _FOLDER_COLUMN]:
            raise InputError(
                f"there is no column {names[0]!r}, because no input is a table; "
                f"a table's name ends in {', '.join(_TABLES)}"
            )


def _refuse_other_formats(path: Path) -> None:
    if (suffix := suffix_of(path)) in _SAVE_AS:
        raise InputError(f"{path}: {suffix} files cannot be read; save it as {_SAVE_AS[suffix]}")
    if suffix in _ARCHIVES:
        raise InputError(f"{path} is an archive; unpack it first")


def _files_in(folder: Path, ignored: set[Path]) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    files: list[Path] = []
    skipped: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        # A browser saves a page's frames and advertisements in a folder beside it.
        beside = {f"{Path(n).stem}_files" for n in names if suffix_of(Path(n)) in WEB_PAGES}
        folders[:] = [name for name in folders if not name.startswith(".") and name not in beside]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if not {_absolute(path), _absolute(path).parent}.isdisjoint(ignored):
                continue
            (files if suffix_of(path) in (".txt", *WEB_PAGES) else skipped).append(path)
    if not files:
        raise InputError(f"the folder {folder} has no .txt or .html file; name tables one by one")
    if skipped:
        warnings.warn(
            f"only the .txt and .html files in {folder} are read, "
            f"not {len(skipped):,} more, such as {min(skipped).name}",
            stacklevel=1,
        )
    return sorted(files)


def _absolute(path: Path) -> Path:
    """Without `..`, and with links left alone, so that an id is the name that the user sees."""
    return Path(os.path.normpath(path.absolute()))
