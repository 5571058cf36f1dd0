"""Rows from a JSON array or JSON Lines, and the format that their shape shows."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import CorpusBuilder
from propaganda_detection.processing.formats.labelled_text import read_text


class Row(NamedTuple):
    where: str
    fields: Mapping[str, Any]
    file: str = ""


def read_rows(path: Path, builder: CorpusBuilder) -> list[Row]:
    if path.suffix.lower() == ".zip":
        raise InputError(f"{path} is an archive; unpack it and give the folder")
    if path.suffix.lower() in (".parquet", ".xlsx", ".xls"):
        raise InputError(f"{path} is a table; give the annotations as JSON or JSON Lines")
    content = read_text(path).rstrip()
    if not content:
        return []
    try:
        whole = _parse(content)
    except json.JSONDecodeError as error:
        # A broken array has no rows to save, but a broken line has neighbours.
        is_array = content.lstrip().startswith("[")
        rows = [] if is_array else objects_among(_lines(path, content, builder), builder, str(path))
        if not rows:
            raise InputError(
                f"{path} is not JSON or JSON Lines (line {error.lineno}, column {error.colno}: "
                f"{error.msg}). Export the annotations in one of those forms"
            ) from None
        return rows
    items = whole if isinstance(whole, list) else [whole]
    numbered = ((f"{path}, row {n}", item) for n, item in enumerate(items, 1))
    return objects_among(numbered, builder, str(path))


def objects_among(
    items: Iterable[tuple[str, Any]], builder: CorpusBuilder, file: str = ""
) -> list[Row]:
    rows = []
    for where, item in items:
        if isinstance(item, Mapping):
            rows.append(Row(where, item, file))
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


def is_stored(fields: Mapping[str, Any]) -> bool:
    """Whether this is from a Label Studio storage: an annotation with its task inside."""
    return isinstance(fields.get("task"), Mapping) and "result" in fields


def _formats_like(fields: Mapping[str, Any]) -> Iterator[str]:
    if "format_version" in fields:
        yield "jsonl"
    elif fields.get("answer") in ("accept", "reject", "ignore"):
        yield "prodigy"
    elif (isinstance(fields.get("data"), Mapping) and "spans" not in fields) or is_stored(fields):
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
    try:
        return json.loads(content, parse_float=str)  # An id such as 1e5 stays as written.
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise json.JSONDecodeError("Too deeply nested, or too long a number", content, 0) from None
