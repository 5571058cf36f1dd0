"""Rows from a JSON array or JSON Lines, and the format that their shape shows."""

import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import CorpusBuilder


class Row(NamedTuple):
    where: str
    fields: Mapping[str, Any]


def read_text(path: Path, encoding: str) -> str:
    """The file with its line ends as they are, since offsets count them."""
    data = path.read_bytes()
    try:
        return (gzip.decompress(data) if path.suffix.lower() == ".gz" else data).decode(encoding)
    except UnicodeDecodeError as error:
        message = f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8"
        raise InputError(message) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None


def read_rows(path: Path, builder: CorpusBuilder) -> list[Row]:
    if path.suffix.lower() == ".zip":
        raise InputError(f"{path} is an archive; unpack it and give the folder")
    if path.suffix.lower() in (".parquet", ".xlsx", ".xls"):
        raise InputError(f"{path} is a table; give the annotations as JSON or JSON Lines")
    content = read_text(path, "utf-8-sig").rstrip()
    if not content:
        raise InputError(f"{path} is empty")
    try:
        whole = _parse(content)
    except json.JSONDecodeError as error:
        # A broken array has no rows to save, but a broken line has neighbours.
        is_array = content.lstrip().startswith("[")
        rows = [] if is_array else objects_among(_lines(path, content, builder), builder)
        if not rows:
            raise InputError(
                f"{path} is not JSON or JSON Lines (line {error.lineno}, column {error.colno}: "
                f"{error.msg}). Export the annotations in one of those forms"
            ) from None
        return rows
    items = whole if isinstance(whole, list) else [whole]
    return objects_among(((f"{path}, row {n}", item) for n, item in enumerate(items, 1)), builder)


def objects_among(items: Iterable[tuple[str, Any]], builder: CorpusBuilder) -> list[Row]:
    rows = []
    for where, item in items:
        if isinstance(item, Mapping):
            rows.append(Row(where, item))
        else:
            builder.report("row dropped, it is not an object", where, type(item).__name__)
    return rows


def objects_in(value: Any) -> list[Mapping[str, Any]]:
    """The objects of what should be a list of them."""
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []


def recognise(rows: Sequence[Row], source: str) -> str:
    """The format of most rows. Its reader reports the others."""
    votes = Counter(format for row in rows for format in _formats_like(row.fields))
    if votes["prodigy"] and not any("format_version" in row.fields for row in rows):
        votes["prodigy"] += votes.pop("jsonl", 0)  # Tasks that have no answer yet.
    if not votes:
        raise InputError(_unknown_shape(rows, source))
    (leader, count), *_ = votes.most_common()
    if count * 2 <= votes.total():
        names = " and as ".join(sorted(votes))
        raise InputError(f"{source} reads both as {names}; choose one with --format")
    return leader


def _formats_like(fields: Mapping[str, Any]) -> Iterator[str]:
    if "format_version" in fields:
        yield "jsonl"
    elif fields.get("answer") in ("accept", "reject", "ignore"):
        yield "prodigy"
    elif isinstance(fields.get("data"), Mapping) and "spans" not in fields:
        yield "label-studio"
    else:
        if "spans" in fields or fields.get("error"):
            yield "jsonl"
        elif [] in (fields.get("label"), fields.get("entities")):
            yield "doccano"
            return
        lists = (fields.get(key) for key in ("label", "labels", "entities"))
        spans = [span for spans in lists if isinstance(spans, list) for span in spans]
        keys = {key for span in objects_in(spans) for key in span}
        if "start_offset" in keys or any(isinstance(span, list | tuple) for span in spans):
            yield "doccano"
        if "technique" in keys:
            yield "semeval2021"


def _unknown_shape(rows: Sequence[Row], source: str) -> str:
    if not rows:
        return f'{source} has no rows like {{"text": ..., "spans": [...]}}'
    if any("annotation_id" in row.fields for row in rows):
        return f"{source} is Label Studio's JSON-MIN; export the project as JSON instead"
    keys = ", ".join(map(repr, list(rows[0].fields)[:12])) or "none"
    return (
        f"{source} has no labelled spans in a known format: its first row's keys are {keys}. "
        'Give rows like {"text": ..., "spans": [{"start": 0, "end": 4, "label": ...}]}, '
        "or name the format with --format"
    )


def _lines(path: Path, content: str, builder: CorpusBuilder) -> Iterator[tuple[str, Any]]:
    # Not `splitlines`: JSON strings may hold U+2028 and U+0085 unescaped.
    for number, line in enumerate(re.split(r"\r\n?|\n", content), start=1):
        where = f"{path}, line {number}"
        # Files that were joined end to end have a BOM at each seam.
        if line := line.removeprefix("\ufeff").strip():
            try:
                yield where, _parse(line)
            except json.JSONDecodeError as error:
                builder.report("row dropped, it is not valid JSON", where, error.msg)


def _parse(content: str) -> Any:
    return json.loads(content, parse_float=str)  # An id such as 1e5 stays as written.
