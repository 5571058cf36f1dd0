"""CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import (
    HEADER_SEARCH_ROWS,
    Columns,
    Row,
    likely_header,
    plain_name,
)
from propaganda_detection.processing.formats.tables.files import (
    MAX_ROW_CHARACTERS,
    SURROGATES,
    not_in_encoding,
    read_lines,
)

_DELIMITERS = ",;\t|"
# A table of one column has no delimiter, and Excel then leaves commas or semicolons unquoted.
_NO_DELIMITER = "\udfff"
_HEAD_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class _Record:
    line: int
    cells: list[str]
    fault: str | None = None


def read_delimited(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    """The rows below the header, whichever delimiter the header uses."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    delimiter, header = _find_header(path, columns, encoding)
    layout, width = columns.locate(header.cells, str(path)), len(header.cells)
    names = list(map(plain_name, header.cells))
    # Spaces are part of a text, unless the header shows that they follow every delimiter.
    spaced = width > 1 and all(c[:1] == " " and c[-1] != " " for c in header.cells[1:])
    lines = islice(_numbered_lines(path, encoding), header.line - 1, None)
    records = _records(lines, delimiter if width > 1 else _NO_DELIMITER, spaced=spaced)
    for record in islice(records, 1, None):
        cells, fault = record.cells, record.fault
        is_short = sum(map(len, cells)) < 10_000
        if width > 1 and is_short and list(map(plain_name, cells)) == names:
            continue  # Files that were joined repeat their header.
        if not fault and any(cell.strip() for cell in cells[width:]):
            fault = (
                f"has {len(cells)} cells, but the header has {width}; "
                f"a text with {delimiter!r} in it needs quotation marks"
            )
        yield layout.row(f"{path}, line {record.line}", cells, fault)


def _find_header(path: Path, columns: Columns, encoding: str) -> tuple[str, _Record]:
    head, size = [], 0
    for number, line in _numbered_lines(path, encoding):
        head.append((number, line))
        size += len(line)
        if size > _HEAD_CHARACTERS or number >= 10 * HEADER_SEARCH_ROWS:
            break
    found, guesses = [], []
    for delimiter in _DELIMITERS:
        records = list(islice(_records(iter(head), delimiter), HEADER_SEARCH_ROWS))
        rows = [record.cells for record in records]
        if (index := columns.find_header(rows)) is not None:
            found.append((delimiter, records[index]))
        guesses.append(likely_header(rows))
    if found:
        return max(found, key=lambda pair: len(pair[1].cells))
    # Prose split at its commas has more cells than a header, but far longer ones.
    guess = max(guesses, key=lambda row: (max(map(len, row), default=0) < 60, len(row)))
    if not guess:
        raise InputError(f"{path} is empty")
    if "\0" in "".join(guess):
        raise InputError(f"{path} {not_in_encoding(encoding)}")
    raise columns.no_text_column(guess, str(path))


def _numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if SURROGATES.search(line):
            raise InputError(f"{path}, line {number} {not_in_encoding(encoding)}")
        yield number, line


def _records(
    lines: Iterator[tuple[int, str]], delimiter: str, *, spaced: bool = False
) -> Iterator[_Record]:
    """The records that are not empty. A stray quotation mark costs its own row, not the next."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    failed_lines = 0

    def next_line() -> str | None:
        if (numbered := again.popleft() if again else next(lines, None)) is None:
            return None
        taken.append(numbered)
        return numbered[1]

    while True:
        taken.clear()
        source = iter(next_line, None)
        try:
            cells = next(
                csv.reader(source, delimiter=delimiter, skipinitialspace=spaced, strict=True)
            )
        except StopIteration:
            return
        except csv.Error:
            (number, line), last = taken[0], taken[-1][0]
            fault: str | None = "has a quotation mark that is not closed or not doubled"
            failed_lines += len(taken)
            if failed_lines > 100 * last:  # Reading lines again must not take quadratic time.
                fault = f"{fault}, and runs on to line {last}"
            else:
                again.extendleft(reversed(taken[1:]))
                if delimiter == "\t":  # Many programs write TSV with no quoting at all.
                    fault = None
            yield _Record(number, line.rstrip("\r\n").split(delimiter), fault)
        else:
            if any(cell.strip() for cell in cells):
                yield _Record(taken[0][0], cells)
