"""CSV and TSV."""

import csv
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.decoding import not_in_encoding
from propaganda_detection.processing.formats.tables.columns import (
    HEADER_SEARCH_ROWS,
    Columns,
    Row,
    likely_header,
)
from propaganda_detection.processing.formats.tables.files import (
    BYTE_ORDER_MARK,
    MAX_ROW_CHARACTERS,
    SURROGATES,
    read_lines,
    suffix_of,
)
from propaganda_detection.processing.formats.tables.readers.records import (
    Lines,
    Record,
    has_quoting,
    plain_records,
    quoted_records,
)

_DELIMITERS = ",;\t|"
_DELIMITER = re.compile(f"[{_DELIMITERS}]")
# A table of one column has no delimiter, and Excel then leaves commas or semicolons unquoted.
_NO_DELIMITER = "\udfff"
_HEAD_CHARACTERS = 1_000_000


def read_delimited(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    """The rows below the header, whichever delimiter the header uses."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    delimiter, first = _find_header(path, columns, encoding)
    header = first.cells
    layout = columns.locate(header, str(path))
    is_warned = False
    for record in _body(path, encoding, delimiter, first):
        cells, fault, place = record.cells, record.fault, f"{path}, line {record.number}"
        if len(header) > 1 and (names := _another_header(record, columns, header)):
            if len(names) != len(cells):
                raise InputError(f"{place} is a second header, with another delimiter")
            header, layout = names, columns.locate(names, f"{place} is a second header, which")
            continue
        if not fault and any(cell.strip() for cell in cells[len(header) :]):
            fault = (
                f"has {len(cells)} cells, but the header has {len(header)}; "
                f"a text with {delimiter!r} in it needs quotation marks"
            )
        row = layout.row(place, dict(enumerate(cells)), fault)
        # Some programs leave out a row's last cells if they are empty, so this is no fault.
        if row.text and not (fault or is_warned) and any(header[len(cells) :]):
            is_warned = True
            warnings.warn(
                f"{place} is the first with fewer cells than the header; if its text goes on in "
                "the next line, it needs quotation marks, or each line is read as an article",
                stacklevel=1,
            )
        yield row


def _body(path: Path, encoding: str, delimiter: str, header: Record) -> Iterator[Record]:
    width = len(header.cells)
    is_tsv = delimiter == "\t" or (width == 1 and suffix_of(path) != ".csv")
    delimiter = delimiter if width > 1 else _NO_DELIMITER
    # Spaces are part of a text, unless the header shows that they follow every delimiter.
    spaced = width > 1 and all(c[:1] == " " and c[-1] != " " for c in header.cells[1:])

    def lines() -> Lines:
        return islice(_numbered_lines(path, encoding), header.number - 1 + len(header.lines), None)

    def quoted() -> Iterator[Record]:
        return quoted_records(lines(), delimiter, spaced=spaced)

    if is_tsv and '"' not in header.lines[0] and not has_quoting(quoted(), width, str(path)):
        return plain_records(lines(), delimiter)
    return quoted()


def _another_header(record: Record, columns: Columns, header: list[str]) -> list[str] | None:
    """The names in a record that is the header of a file that was joined on."""
    cells = record.cells
    if len(cells) == 1 and len(cells[0]) < 1_000:
        cells = _DELIMITER.split(cells[0])
    if len(record.lines) > 1 or len(record.lines[0]) > 10_000:
        return None
    names = [cell.lstrip(BYTE_ORDER_MARK).strip('"') for cell in cells]
    return names if columns.is_another_header(names, header) else None


def _find_header(path: Path, columns: Columns, encoding: str) -> tuple[str, Record]:
    head, size = [], 0
    for number, line in _numbered_lines(path, encoding):
        head.append((number, line))
        size += len(line)
        if size > _HEAD_CHARACTERS or number >= 10 * HEADER_SEARCH_ROWS:
            break
    found, guesses = [], []
    for delimiter in _DELIMITERS:
        records = list(islice(quoted_records(iter(head), delimiter), HEADER_SEARCH_ROWS))
        rows = [record.cells for record in records]
        index = columns.find_header(rows)
        # With --text-column title,body, the whole header would pass for that one column.
        if index is not None and not _is_unsplit(records[index]):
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


def _is_unsplit(header: Record) -> bool:
    is_bare = len(header.cells) == 1 and '"' not in header.lines[0]
    return is_bare and bool(_DELIMITER.search(header.cells[0]))


def _numbered_lines(path: Path, encoding: str) -> Lines:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if SURROGATES.search(line):
            raise InputError(f"{path}, line {number} {not_in_encoding(encoding)}")
        yield number, line
