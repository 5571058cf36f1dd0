"""The formats that results are written in."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.results import FORMAT_VERSION, Provenance, Result
from propaganda_detection.processing.formats.tables.articles import as_text

TEXT = "text"
_RECORD_KEYS = ("id", "spans", "error", "text_sha256", "format_version")
_SPAN_COLUMNS = {
    "technique": "entity_group",
    "score": "score",
    "start": "start",
    "end": "end",
    "word": "word",
    "rule": "rule",
}
_ROW_GROUP_ROWS, _ROW_GROUP_CHARACTERS = 2_000, 1_000_000


@dataclass(frozen=True)
class Contents:
    """What a writer needs to know before the first result. In `keep`, "text" is the article's."""

    provenance: Provenance
    keep: Sequence[str]
    column_types: Mapping[str, set[type]]

    def kept(self, result: Result) -> list[Any]:
        """The values of the kept columns."""
        article = result.article
        return [article.text if name == TEXT else article.columns.get(name) for name in self.keep]

    def kept_names(self, taken: Collection[str]) -> list[str]:
        """Their names, with `input_` before any that the format uses itself."""
        names: list[str] = []
        for name in self.keep:
            while name in taken or name in names:
                name = f"input_{name}"
            names.append(name)
        return names


Writer = Callable[[Iterable[Result], Path, Contents], None]


def write_json_lines(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One line per article."""
    _write_lines(_records(results, contents), path)


def write_parquet(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """The rows of JSON Lines, with a fixed schema."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    text, integer, real = pa.string(), pa.int64(), pa.float64()
    span = {"entity_group": text, "score": real, "word": text, "start": integer, "end": integer}
    span |= {"rule": text, "occurrences": pa.list_(pa.list_(integer))}
    choices = [({bool}, pa.bool_()), ({int}, integer), ({float}, real), ({int, float}, real)]
    kept = {
        name: next(
            (kind for types, kind in choices if contents.column_types.get(key) == types), text
        )
        for name, key in zip(contents.kept_names(_RECORD_KEYS), contents.keep, strict=True)
    }
    fields = {"id": text, **kept, "spans": pa.list_(pa.struct(span)), "error": text}
    schema = pa.schema(fields | {"text_sha256": text, "format_version": integer})
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        rows, size = [], 0
        for record in _records(results, contents):
            for name, kind in kept.items():
                if record[name] is not None and kind in (text, real):
                    record[name] = (as_text if kind == text else float)(record[name])
                    size += len(str(record[name]))
            rows.append(record)
            size += 100 * len(record["spans"])
            if len(rows) >= _ROW_GROUP_ROWS or size >= _ROW_GROUP_CHARACTERS:
                writer.write_table(pa.Table.from_pylist(rows, schema))
                rows, size = [], 0
        if rows:
            writer.write_table(pa.Table.from_pylist(rows, schema))


def write_spans(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One row per span, and one with no span for an article that has none."""

    def rows(result: Result) -> list[list[Any]]:
        return [[span.get(key) for key in _SPAN_COLUMNS.values()] for span in result.spans or [{}]]

    _write_csv(results, path, contents, list(_SPAN_COLUMNS), rows)


def write_counts(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One row per article, with a column per technique."""
    techniques = contents.provenance.techniques

    def rows(result: Result) -> list[list[Any]]:
        counts = Counter(span["entity_group"] for span in result.spans)
        row = [result.article.words, len(result.spans), *(counts[name] for name in techniques)]
        return [[None] * len(row) if result.error else row]  # Zeros would pass for a finding.

    _write_csv(results, path, contents, ["words", "spans", *techniques], rows)


def write_label_studio(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """A JSON list of tasks with predictions, without the bad rows."""
    from propaganda_detection.processing.formats.annotations.exports import label_studio_task

    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        for index, result in enumerate(result for result in results if not result.error):
            task = label_studio_task(result.article.id, result.article.text, result.spans)
            file.write(f"{',' if index else ''}\n{json.dumps(task)}")
        file.write("\n]\n")


def write_doccano(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """doccano's JSON Lines, without the bad rows."""
    from propaganda_detection.processing.formats.annotations.exports import doccano_row

    rows = (doccano_row(r.article.id, r.article.text, r.spans) for r in results if not r.error)
    _write_lines(rows, path)


WRITERS: Mapping[str, Writer] = {
    "jsonl": write_json_lines,
    "parquet": write_parquet,
    "spans": write_spans,
    "counts": write_counts,
    "label-studio": write_label_studio,
    "doccano": write_doccano,
}


def _records(results: Iterable[Result], contents: Contents) -> Iterator[dict[str, Any]]:
    names = contents.kept_names(_RECORD_KEYS)
    for result in results:
        yield result.record(dict(zip(names, contents.kept(result), strict=True)))


def _write_lines(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


def _write_csv(
    results: Iterable[Result],
    path: Path,
    contents: Contents,
    columns: list[str],
    rows: Callable[[Result], list[list[Any]]],
) -> None:
    own = [*columns, "error", "format_version"]
    header = ["id", *contents.kept_names({"id", *own}), *own]
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        for result in results:
            first = [_cell(value) for value in (result.article.id, *contents.kept(result))]
            for row in rows(result):
                writer.writerow([*first, *map(_cell, row), _cell(result.error), FORMAT_VERSION])


def _cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = as_text(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
