"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import Columns, Row, value_at
from propaganda_detection.processing.formats.tables.files import open_bytes


def read_parquet(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    """The rows, of which only the chosen columns are unpacked."""
    with _open(path) as table:
        fields = list(table.schema_arrow)
    tops = {field.name for field in fields}
    for field in fields:  # A struct's fields join the list, with names such as `user.name`.
        fields += field.flatten() if hasattr(field.type, "fields") else []
    names = [field.name for field in fields]
    layout = columns.locate(names, str(path))
    chosen = {position: names[position] for position in layout.positions}
    unpacked = {name if name in tops else name.partition(".")[0] for name in chosen.values()}
    for place, record in read_records(path, list(unpacked)):
        yield layout.row(place, {i: value_at(record, name) for i, name in chosen.items()})


def read_records(
    path: Path, names: Sequence[str] | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place and its values."""
    with _open(path) as table:
        batches = table.iter_batches(batch_size=64, columns=names, use_threads=False)
        records = (record for batch in batches for record in _records(batch))
        for number, record in enumerate(records, 1):
            yield f"{path}, row {number}", record


def _records(batch: Any) -> list[dict[str, Any]]:
    try:
        return list(batch.to_pylist())
    except (OverflowError, ValueError):
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        return [{n: _value(own[row]) for n, own in columns.items()} for row in range(len(batch))]


def _value(scalar: Any) -> Any:
    """A time that Python cannot hold, such as one past the year 9999, is kept as text."""
    try:
        return scalar.as_py()
    except (OverflowError, ValueError):
        if hasattr(scalar.type, "fields"):
            return {name: _value(own) for name, own in scalar.items()}
        if hasattr(scalar, "values"):
            return [_value(own) for own in scalar.values]
        return scalar.cast("string").as_py()


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_bytes(path) as stream:
        try:
            # With the defaults, a whole row group is in memory, and that is often the whole file.
            yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{path} is not a readable Parquet file: {error}") from None
