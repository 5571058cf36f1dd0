"""Excel workbooks."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import import_extra
from propaganda_detection.processing.formats.tables.columns import (
    HEADER_SEARCH_ROWS,
    Columns,
    Row,
    likely_header,
)
from propaganda_detection.processing.formats.tables.files import open_bytes


def read_workbook(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    """The rows of the first visible sheet that has a text column."""
    openpyxl = import_extra("openpyxl", "xlsx")
    with open_bytes(path) as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # They concern styles and macros.
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            yield from _read_sheets(book.worksheets, path, columns)
        except InputError:
            raise
        except (BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
            raise InputError(f"{path} is not a readable xlsx workbook: {error}") from None


def _read_sheets(sheets: list[Any], path: Path, columns: Columns) -> Iterator[Row]:
    from openpyxl.cell.cell import ERROR_CODES

    tables, guesses = [], []
    for sheet in sheets:
        if sheet.sheet_state != "visible":
            continue
        rows = _rows(sheet)
        head = list(islice(rows, HEADER_SEARCH_ROWS))
        names = [[str(value) for value in cells] for _, cells in head]
        if (index := columns.find_header(names)) is not None:
            tables.append((sheet.title, names[index], chain(head[index + 1 :], rows)))
        guesses.append(likely_header(names))
    if not tables:
        if not any(guesses):
            raise InputError(f"{path} is empty")
        raise columns.no_text_column(max(guesses, key=len), str(path))
    title, header, body = tables[0]
    if others := ", ".join(repr(other) for other, _, _ in tables[1:]):
        warnings.warn(f"only the sheet {title!r} of {path} is read, not {others}", stacklevel=1)
    layout = columns.locate(header, str(path))
    for number, cells in body:
        place, shown = f"{path}, row {number}", [str(value) for value in cells]
        if columns.is_another_header(shown, header):
            header, layout = shown, columns.locate(shown, f"{place} is a second header, which")
            continue
        values = dict(enumerate(cells + [""] * (len(header) - len(cells))))
        row = layout.row(
            place, values | {i: str(values[i]) for i in (*layout.texts, *layout.other_texts)}
        )
        if row.text in ERROR_CODES:
            # Excel takes a text that starts with - or = for a formula, and keeps only its error.
            row = replace(row, fault=f"has Excel's error {row.text} in place of a text")
        yield row


def _rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # Some programs store a size that leaves rows out.
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_as_shown(cell) for cell in row]
        if any(str(value).strip() for value in cells):
            yield number, cells


def _as_shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):  # Excel writes a carriage return as _x000D_.
        return re.sub("_x(00[01][0-9A-F])_", lambda match: chr(int(match[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return "" if value is None else value
