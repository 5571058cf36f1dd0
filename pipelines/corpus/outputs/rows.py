"""JSON Lines and Parquet: one row per article, which later commands can read back."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.outputs.contents import Contents
from propaganda_detection.pipelines.corpus.results import FORMAT_VERSION, ROW_FIELDS
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.results import Result
from propaganda_detection.processing.text.sketches import sketch_of

_OWN_FIELDS = ROW_FIELDS[FORMAT_VERSION]
_ROW_GROUP_ROWS, _ROW_GROUP_CHARACTERS = 2_000, 1_000_000


def write_json_lines(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One line per article."""
    write_lines(_records(results, contents), path)


def write_lines(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    """Any records as JSON Lines."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


def write_parquet(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """The rows of JSON Lines, with one schema."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = _schema(contents)
    kinds = {name: schema.field(name).type for name in contents.kept_names(_OWN_FIELDS)}
    casts = {pa.string(): as_text, pa.float64(): float}
    cast_of = {name: casts[kind] for name, kind in kinds.items() if kind in casts}
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        rows, size = [], 0
        for record in _records(results, contents):
            for name, cast in cast_of.items():
                if record[name] is not None:
                    record[name] = cast(record[name])
                    size += len(str(record[name]))
            rows.append(record)
            size += 100 * (len(record["spans"]) + len(record.get("sentences", ())))
            if len(rows) >= _ROW_GROUP_ROWS or size >= _ROW_GROUP_CHARACTERS:
                writer.write_table(pa.Table.from_pylist(rows, schema))
                rows, size = [], 0
        if rows:
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _schema(contents: Contents) -> Any:
    import pyarrow as pa

    from propaganda_detection.processing.formats.arrow_types import (
        rates_type,
        sentence_type,
        span_type,
    )

    text, integer, real, flag = pa.string(), pa.int64(), pa.float64(), pa.bool_()
    choices = [({bool}, flag), ({int}, integer), ({float}, real), ({int, float}, real)]
    types = {**contents.survey.column_types, "title": {str}}
    kept = {
        name: next((kind for held, kind in choices if types.get(source) == held), text)
        for name, source in contents.kept_names(_OWN_FIELDS).items()
    }
    places, is_labelled = contents.survey.place_keys, bool(contents.provenance.labelled_by)
    return pa.schema(
        {
            "id": text,
            **kept,
            "spans": span_type([*places, *["chance"] * is_labelled]),
            "rates": rates_type(contents.provenance.labels or []),
            **({"sentences": sentence_type(places)} if contents.level == "sentence" else {}),
            **({"labelled_by": text} if is_labelled else {}),
            "not_english": flag,
            "error": text,
            "text_sha256": text,
            "format_version": integer,
            "text_sketch": text,
        }
    )


def _records(results: Iterable[Result], contents: Contents) -> Iterator[dict[str, Any]]:
    for result in results:
        record = contents.at_level(result).record(contents.kept(result, _OWN_FIELDS))
        yield record | {"text_sketch": sketch_of(result.article.text)}
