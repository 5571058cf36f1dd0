"""The lines of a CSV or TSV as records, where quotation marks may be missing or astray."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from propaganda_detection.processing.errors import InputError

Lines = Iterator[tuple[int, str]]  # Each with its number.
_LONGEST_BROKEN_CELL = 1_000  # In lines.
_STRAY_MARK = "has a quotation mark that is not closed or not doubled"


@dataclass(frozen=True, slots=True)
class Record:
    """A row's cells, the lines that they were written on, and the number of the first."""

    number: int
    lines: list[str]
    cells: list[str]
    fault: str | None = None


def plain_records(lines: Lines, delimiter: str) -> Iterator[Record]:
    """The records that are not empty, in a file whose quotation marks are all part of its texts."""
    return (Record(n, [line], _split(line, delimiter)) for n, line in lines if line.strip())


def quoted_records(lines: Lines, delimiter: str, *, spaced: bool = False) -> Iterator[Record]:
    """The records that are not empty. A stray quotation mark costs its own row, not the next."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    failed_lines = 0

    def take() -> Iterator[str]:
        while numbered := again.popleft() if again else next(lines, None):
            taken.append(numbered)
            yield numbered[1]

    while True:
        taken.clear()
        fault = None
        try:
            reader = csv.reader(take(), delimiter=delimiter, skipinitialspace=spaced, strict=True)
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            failed_lines += len(taken)
            if failed_lines <= 100 * taken[-1][0]:  # Reading again must not take quadratic time.
                again.extendleft(reversed(taken))
                taken.clear()
                length = _broken_length(take(), delimiter)
                failed_lines += len(taken)
                again.extendleft(reversed(taken[length:]))
                del taken[length:]
            cells = _split(taken[0][1], delimiter)
            fault = _STRAY_MARK + (f", and runs on to line {taken[-1][0]}" if taken[1:] else "")
        if fault or any(cell.strip() for cell in cells):
            yield Record(taken[0][0], [line for _, line in taken], cells, fault)


def has_quoting(records: Iterable[Record], width: int, source: str) -> bool:
    """Whether a TSV encloses cells in quotation marks, as Excel does and many programs do not."""
    quoting, plain, swallowing = 0, 0, None
    for record in records:
        first, last = (_split(record.lines[end], "\t") for end in (0, -1))
        spans_lines = len(record.lines) > 1
        if record.fault:
            plain += 1
        elif any(cell.startswith('"') and '""' in cell for cell in first):
            quoting += 1
        elif spans_lines and 1 < width == len(first) == len(last):
            plain += 1  # One row's text opens a quotation, and a later row's closes one.
            swallowing = swallowing or record
        elif spans_lines or len(first) != len(record.cells):
            quoting += 1
        else:
            plain += any('"' in cell and not cell.lstrip().startswith('"') for cell in first)
    if swallowing and quoting == plain:
        raise InputError(
            f"{source}, line {swallowing.number} opens a quotation mark, and the next "
            f"{len(swallowing.lines) - 1} line(s) may be that cell's or rows of their own; "
            "save the table as CSV or JSON Lines"
        )
    return quoting >= plain


def _broken_length(lines: Iterator[str], delimiter: str) -> int:
    """How many lines a broken record has: up to the last closing mark before the next quoted cell.

    Otherwise the later lines of its text would pass for rows.
    """
    first, separator = next(lines), re.escape(delimiter)
    before = rf'(?:[^"]*{separator})' + ("?" if first.startswith('"') else "")
    opens, closes = re.compile(rf'{before}"[^\s{separator}]'), re.compile(rf'"(?:{separator}|\s*$)')
    length, marks = 1, first.count('"')
    if marks % 2 == 0 and closes.search(first):
        return length
    for count, line in enumerate(islice(lines, _LONGEST_BROKEN_CELL), 2):
        if opens.match(line):
            break
        marks += line.count('"')
        if closes.search(line):
            length = count
            if marks % 2 == 0:
                break
    return length


def _split(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\r\n").split(delimiter)
