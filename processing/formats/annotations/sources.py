"""Choosing the reader for a file, a folder or rows in memory."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import span_lists
from propaganda_detection.processing.formats.annotations.brat import read_brat
from propaganda_detection.processing.formats.annotations.checking import CorpusBuilder
from propaganda_detection.processing.formats.annotations.corpus import FORMATS, Corpus
from propaganda_detection.processing.formats.annotations.json_rows import (
    objects_among,
    read_rows,
    recognise,
)
from propaganda_detection.processing.formats.annotations.label_studio import read_label_studio
from propaganda_detection.processing.formats.ptc import find_ptc_root, read_ptc
from propaganda_detection.processing.spans import Document

_ROW_READERS = {
    "label-studio": read_label_studio,
    "doccano": span_lists.read_doccano,
    "prodigy": span_lists.read_prodigy,
    "semeval2021": span_lists.read_semeval,
    "jsonl": span_lists.read_jsonl,
    "dataset": span_lists.read_jsonl,
}
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz")
_SPLIT_SYNONYMS = {"dev": "validation", "validation": "dev"}


def read_corpus(
    source: str | os.PathLike[str] | Iterable[Any],
    *,
    split: str = "train",
    format: str | None = None,
    text_key: str | None = None,
) -> Corpus:
    """Read labelled articles from a file, a folder, a `datasets.Dataset` or a list of rows.

    The format is recognised from the shape unless given. `split` chooses a part of PTC or of a
    `DatasetDict`, and `text_key` names the field with the text. Unusable rows and spans are
    left out and listed in the result's `problems`.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    if not isinstance(source, str | os.PathLike):
        return _read_memory(source, split, format, text_key)
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if format == "dataset":
        raise InputError(f"the dataset format is for rows in Python; leave it out to read {path}")
    if format == "ptc" or (
        format is None and any(find_ptc_root(path, s) for s in (split, "train"))
    ):
        if documents := read_ptc(path, split):
            return Corpus(documents, "ptc")
        raise InputError(f"{path} has no article*.txt files in {split}-articles")
    try:
        return _read_files(path, format, text_key)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}") from None


def _read_files(path: Path, format: str | None, text_key: str | None) -> Corpus:
    builder = CorpusBuilder()
    if path.is_dir():
        files = _visible_files(path)
        endings = (*_JSON_ENDINGS, ".txt") if format == "semeval2021" else _JSON_ENDINGS
        exports = [f for f in files if f.parent == path and f.name.lower().endswith(endings)]
        # `propaganda detect` leaves the record of a run beside its output.
        exports = [file for file in exports if not file.name.endswith(".run.json")]
        standoff = any(file.suffix == ".ann" for file in files)
    else:
        files = [path]
        standoff = path.suffix in (".ann", ".txt") and path.with_suffix(".ann").is_file()
        exports = [] if standoff and format is None else files
    if format is None and standoff and exports:
        raise InputError(f"{path} has brat files and {exports[0].name}; choose with --format")
    if format == "brat" or (format is None and standoff):
        if not standoff:
            raise InputError(f"{path} has no brat annotations, which are files named *.ann")
        pairs = (file for file in files if file.suffix in (".ann", ".txt"))
        read_brat(pairs, path if path.is_dir() else path.parent, builder)
        return builder.finish("brat", str(path))
    if not exports:
        raise InputError(
            f"{path} has no annotations: expected .json or .jsonl files, brat's .ann files, or "
            "PTC's train-articles folder. For SemEval-2021, give one of its .txt files"
        )
    rows = {file: read_rows(file, builder) for file in exports}
    if format is None:
        examples = {recognise(rows[file], str(file)): file.name for file in exports}
        if len(examples) > 1:
            mixture = ", ".join(f"{name} is {found}" for found, name in examples.items())
            raise InputError(f"{path} mixes formats ({mixture}); give files of one format")
        (format,) = examples
    _ROW_READERS[format]([row for file in exports for row in rows[file]], text_key, builder)
    return builder.finish(format, str(path))


def _visible_files(folder: Path) -> list[Path]:
    """Without what editors and macOS leave behind, such as `._x.ann`."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )


def _read_memory(source: Any, split: str, format: str | None, text_key: str | None) -> Corpus:
    if format is not None and format not in _ROW_READERS:
        raise InputError(f"the {format} format is read from a folder; give its path")
    # Whoever holds a dataset has imported the library, which takes seconds.
    datasets = sys.modules.get("datasets")
    if datasets and isinstance(source, datasets.DatasetDict | datasets.IterableDatasetDict):
        name = split if split in source else _SPLIT_SYNONYMS.get(split)
        if name not in source:
            raise InputError(f"the dataset has no {split!r} split; give one of {list(source)}")
        source = source[name]
    if datasets and isinstance(source, datasets.Dataset | datasets.IterableDataset):
        source = _dataset_rows(source)
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputError(
            "annotations must be a path, a datasets.Dataset or a list of articles, "
            f"not {type(source).__name__}"
        )
    builder = CorpusBuilder()
    items = ((f"index {n}", _as_row(item, text_key)) for n, item in enumerate(source))
    rows = objects_among(items, builder)
    if format is None:
        found = recognise(rows, "the data")
        format = "dataset" if found == "jsonl" else found
    _ROW_READERS[format](rows, text_key, builder)
    return builder.finish(format, "the data")


def _as_row(item: Any, text_key: str | None) -> Any:
    if isinstance(item, Document):
        return {"id": item.id, text_key or "text": item.text, "spans": item.spans}
    return item


def _dataset_rows(dataset: Any) -> Iterator[dict[str, Any]]:
    """Plain rows, with spans that are stored as columns or as `ClassLabel` numbers undone."""
    span_type = _element_type((dataset.features or {}).get("spans"))
    types = span_type.items() if isinstance(span_type, Mapping) else ()
    names = {key: getattr(_element_type(kind), "names", None) or () for key, kind in types}
    for row in dataset.with_format(None):
        spans = row.get("spans")
        if isinstance(spans, Mapping) and all(isinstance(v, list) for v in spans.values()):
            columns = zip_longest(*spans.values())
            row["spans"] = [dict(zip(spans, values, strict=True)) for values in columns]
        for key, labels in names.items():
            for span in row["spans"] or ():
                if span and span[key] in range(len(labels)):
                    span[key] = labels[span[key]]
        yield row


def _element_type(feature: Any) -> Any:
    return getattr(feature, "feature", feature)
