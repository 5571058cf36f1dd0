"""JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import Columns, Row, plain_name
from propaganda_detection.processing.formats.tables.files import (
    BYTE_ORDER_MARK,
    MAX_ROW_CHARACTERS,
    SURROGATES,
    not_in_encoding,
    read_lines,
)

_SURVEYED_OBJECTS = 100


class _WrittenNumber(float):
    """A number that remembers its spelling, so that the id `1e5` does not become `100000.0`."""

    written: str

    def __new__(cls, written: str) -> Self:
        number = super().__new__(cls, written)
        number.written = written
        return number


def read_json_lines(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    """One row per line that is not blank."""
    keys = _keys(path, columns, encoding)
    layout = columns.locate(keys, str(path))
    for place, record, fault in read_objects(path, encoding):
        cells = [record.get(key) for key in keys]
        if layout.id is not None and isinstance(id_ := cells[layout.id], _WrittenNumber):
            cells[layout.id] = id_.written
        yield layout.row(place, cells, fault)


def read_objects(
    path: Path, encoding: str, limit: int | None = MAX_ROW_CHARACTERS
) -> Iterator[tuple[str, dict[str, Any], str | None]]:
    """Each line's place, its object, and what is wrong with it."""
    for number, line in enumerate(read_lines(path, encoding, limit), 1):
        # Files that were joined have a byte-order mark at each seam.
        if not (line := line.removeprefix(BYTE_ORDER_MARK)).strip():
            continue
        record: dict[str, Any] = {}
        fault: str | None = None
        try:
            value = json.loads(line, parse_float=_WrittenNumber, strict=False)
        except (ValueError, RecursionError) as error:
            fault = f"is not valid JSON ({getattr(error, 'msg', error)})"
        else:
            record, fault = (value, None) if isinstance(value, dict) else ({}, "is not an object")
        if SURROGATES.search(line) or (fault and "\0" in line):
            fault = not_in_encoding(encoding)
        yield f"{path}, line {number}", record, fault


def _keys(path: Path, columns: Columns, encoding: str) -> list[str]:
    """The keys of the first objects, and of later ones while a named column has not been seen."""
    keys: dict[str, None] = {}
    missing, objects, first_fault = set(map(plain_name, columns.named)), 0, None
    for place, record, fault in read_objects(path, encoding):
        first_fault = first_fault or (fault and f"{place} {fault}")
        missing -= {plain_name(key) for key in record if key not in keys}
        keys |= dict.fromkeys(record)
        objects += bool(record)
        if objects >= _SURVEYED_OBJECTS and not missing:
            break
    if not keys:
        raise InputError(
            f"{first_fault}; JSON Lines has one object on each line"
            if first_fault
            else f"{path} is empty"
        )
    return list(keys)
