"""JSON Lines, and JSON arrays of objects."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, Self

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.decoding import not_in_encoding
from propaganda_detection.processing.formats.tables.columns import (
    Columns,
    Row,
    plain_name,
    value_at,
)
from propaganda_detection.processing.formats.tables.files import (
    BYTE_ORDER_MARK,
    MAX_ROW_CHARACTERS,
    SURROGATES,
    read_chunks,
    read_lines,
)

_SURVEYED_OBJECTS = 100
_MAX_NESTING = 8
_SEPARATORS = re.compile(r"[\s,\ufeff]*")
# An array, or an object that is spread over lines.
_NOT_LINES = re.compile(r"\s*(?:\[|\{[ \t]*[\r\n])")

Objects = Iterator[tuple[str, dict[str, Any], str | None]]  # Place, object, and what is wrong.


class _WrittenNumber(float):
    """A number that remembers its spelling, so that the id `1e5` does not become `100000.0`."""

    written: str

    def __new__(cls, written: str) -> Self:
        number = super().__new__(cls, written)
        number.written = written
        return number


_DECODER = json.JSONDecoder(parse_float=_WrittenNumber, strict=False)


def read_json(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    """One row per object. A nested key is a column too, with a name such as `user.name`."""
    is_lines = not _NOT_LINES.match("".join(islice(read_chunks(path, encoding), 2)))

    def objects() -> Objects:
        found = read_objects(path, encoding) if is_lines else _read_items(path, encoding)
        return _unnested(found, max(columns.texts, key=lambda key: key.count("."), default=""))

    keys = _keys(objects(), columns, path)
    columns.locate(keys, str(path))  # A message lists only the keys that there are.
    keys += [name for name in columns.optional_names(keys) if name not in keys]
    layout = columns.locate(keys, str(path))
    for place, record, fault in objects():
        cells = {position: value_at(record, keys[position]) for position in layout.positions}
        if layout.id is not None and isinstance(id_ := cells[layout.id], _WrittenNumber):
            cells[layout.id] = id_.written
        yield layout.row(place, cells, fault)


def read_objects(path: Path, encoding: str, limit: int | None = MAX_ROW_CHARACTERS) -> Objects:
    """The object on each line that is not blank."""
    for number, line in enumerate(read_lines(path, encoding, limit), 1):
        # Files that were joined have a byte-order mark at each seam.
        if not (line := line.removeprefix(BYTE_ORDER_MARK)).strip():
            continue
        try:
            record, fault = _as_object(_DECODER.decode(line), line, encoding)
        except (ValueError, RecursionError) as error:
            record, fault = {}, _not_json(error, line, encoding)
        yield f"{path}, line {number}", record, fault


def _read_items(path: Path, encoding: str) -> Objects:
    """The values in and between arrays, without holding the file. A fault in syntax ends it."""
    chunks = read_chunks(path, encoding)
    buffer, position, number, in_array = "", 0, 1, False

    def read_more() -> bool:
        nonlocal buffer, position
        rest = buffer[position:]
        # As much again as there is, so that a long item is not parsed anew for every chunk.
        more = "".join(islice(filter(None, chunks), 1 + len(rest) // 50_000))
        buffer, position = rest + more, 0
        return bool(more)

    while True:
        position = _SEPARATORS.match(buffer, position).end()  # type: ignore[union-attr]
        if position == len(buffer):
            if not read_more():
                break
        elif buffer[position] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
        else:
            try:
                value, end = _DECODER.raw_decode(buffer, position)
            except (ValueError, RecursionError) as error:
                if len(buffer) - position >= MAX_ROW_CHARACTERS or not read_more():
                    fault = _not_json(error, buffer, encoding)
                    raise InputError(f"{path}, item {number} {fault}") from None
            else:
                yield f"{path}, item {number}", *_as_object(value, buffer[position:end], encoding)
                position, number = end, number + 1
    if in_array:
        raise InputError(f"{path} is cut short: its array has no end after item {number - 1}")


def _unnested(objects: Objects, text_key: str) -> Objects:
    """A row for each item of a list that the text's key leads through, as an API's answer has."""
    parts = text_key.split(".")

    def rows(place: str, record: dict[str, Any], done: int) -> Iterator[tuple[str, dict[str, Any]]]:
        for end in range(done + 1, len(parts)):
            if isinstance(items := value_at(record, key := ".".join(parts[:end])), list):
                break
        else:
            yield place, record
            return
        outer = {
            name: value
            for name, value in record.items()
            if not f"{name}.".startswith((f"{parts[done]}.", f"{key}."))
        }
        # A chat without messages has no row, but an answer without articles is a bad one.
        for number, item in enumerate(items if done else items or [None], 1):
            inner = item if isinstance(item, dict) else {}
            in_full = {f"{key}.{name}": value_at(inner, name) for name in _names(inner)}
            yield from rows(f"{place}, {key} {number}", outer | inner | in_full, end)

    for place, record, fault in objects:
        yield from ((own, row, fault) for own, row in rows(place, record, 0))


def _as_object(value: Any, written: str, encoding: str) -> tuple[dict[str, Any], str | None]:
    if not isinstance(value, dict):
        return {}, "is not an object"
    return value, not_in_encoding(encoding) if SURROGATES.search(written) else None


def _not_json(error: Exception, written: str, encoding: str) -> str:
    if "\0" in written or SURROGATES.search(written):
        return not_in_encoding(encoding)
    if isinstance(error, RecursionError):
        return "is nested too deeply"
    return f"is not valid JSON ({getattr(error, 'msg', error)})"


def _keys(objects: Objects, columns: Columns, path: Path) -> list[str]:
    """The keys of the first objects, and of later ones while a named column has not been seen."""
    keys: dict[str, None] = {}
    missing, count, first_fault = set(map(plain_name, columns.named)), 0, None
    for place, record, fault in objects:
        first_fault = first_fault or (fault and f"{place} {fault}")
        found = [key for key in _names(record) if key not in keys]
        missing -= set(map(plain_name, found))
        keys |= dict.fromkeys(found)
        count += bool(record)
        if count >= _SURVEYED_OBJECTS and not missing:
            break
    if not keys:
        advice = "a table in JSON has one object on each line, or an array of objects"
        raise InputError(f"{first_fault}; {advice}" if first_fault else f"{path} is empty")
    return sorted(keys, key=lambda key: key.count("."))


def _names(record: Mapping[str, Any], depth: int = 1) -> Iterable[str]:
    for key, value in record.items():
        yield key
        value = value[0] if value and isinstance(value, list) else value
        if isinstance(value, dict) and depth < _MAX_NESTING:
            yield from (f"{key}.{inner}" for inner in _names(value, depth + 1))
