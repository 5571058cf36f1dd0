"""Choosing the reader for a file, a folder or rows in memory."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import CorpusBuilder
from propaganda_detection.processing.formats.annotations.corpus import FORMATS, Corpus, Problem
from propaganda_detection.processing.formats.annotations.json_rows import (
    Row,
    objects_among,
    read_rows,
    recognise,
)
from propaganda_detection.processing.formats.annotations.offsets import Unit
from propaganda_detection.processing.formats.annotations.readers import span_lists
from propaganda_detection.processing.formats.annotations.readers.brat import read_brat
from propaganda_detection.processing.formats.annotations.readers.doccano import read_doccano
from propaganda_detection.processing.formats.annotations.readers.label_studio import (
    read_label_studio,
)
from propaganda_detection.processing.formats.annotations.readers.prodigy import read_prodigy
from propaganda_detection.processing.formats.annotations.review_file import add_reviewed, is_review
from propaganda_detection.processing.formats.annotations.texts import Texts
from propaganda_detection.processing.formats.ptc import find_ptc_root, read_ptc
from propaganda_detection.processing.formats.tables.files import suffix_of
from propaganda_detection.processing.spans import Document

_ROW_READERS: dict[str, Callable[[Sequence[Row], str | None, CorpusBuilder], None]] = {
    "label-studio": read_label_studio,
    "doccano": read_doccano,
    "doccano-graphemes": partial(read_doccano, unit=Unit.GRAPHEMES),
    "prodigy": read_prodigy,
    "semeval2021": span_lists.read_semeval,
    "jsonl": span_lists.read_jsonl,
    "dataset": span_lists.read_jsonl,
}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_SPLIT_SYNONYMS = {"dev": "validation", "validation": "dev"}


def read_corpus(
    source: str | os.PathLike[str] | Iterable[Any],
    *,
    split: str = "train",
    format: str | None = None,
    text_key: str | None = None,
    texts: Sequence[str | os.PathLike[str]] = (),
) -> Corpus:
    """Read labelled articles from a file, a folder, a `datasets.Dataset` or a list of rows.

    The format is recognised from the shape unless given. `split` chooses a part of PTC or of a
    `DatasetDict`, and `text_key` names the field with the text. A row without one takes its text
    from the tables in `texts`. Unusable rows and spans are left out and listed in `problems`.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    builder = CorpusBuilder(Texts(texts))
    if not isinstance(source, str | os.PathLike):
        return _read_memory(source, split, format, text_key, builder)
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if format == "dataset":
        raise InputError(f"the dataset format is for rows in Python; leave it out to read {path}")
    try:
        if format == "ptc" or (
            format is None and any(find_ptc_root(path, s) for s in (split, "train"))
        ):
            return _read_ptc(path, split)
        return _read_files(path, format, text_key, builder)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}") from None


def _read_ptc(folder: Path, split: str) -> Corpus:
    problems: list[Problem] = []
    documents = read_ptc(folder, split, lambda *problem: problems.append(Problem(*problem)))
    corpus = Corpus(documents, "ptc", problems)
    if not documents and not problems:
        raise InputError(f"{folder} has no article*.txt files in {split}-articles")
    if problems and not any(document.spans for document in documents):
        raise InputError(f"{folder} has no usable label. {corpus.summary()}")
    return corpus


def _read_files(
    path: Path, format: str | None, text_key: str | None, builder: CorpusBuilder
) -> Corpus:
    if path.is_dir():
        files = _visible_files(path)
        exports = [file for file in files if file.parent == path and _is_export(file, format)]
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
    for file in sorted(set(files).difference(exports)):
        builder.report("file ignored, only the JSON files at the folder's top are read", str(file))
    return builder.finish(_read_exports(path, exports, format, text_key, builder), str(path))


def _is_export(file: Path, format: str | None) -> bool:
    # A Label Studio storage may name a file by its annotation's number alone.
    is_json = suffix_of(file) in _JSON_SUFFIXES or file.name.isdecimal()
    return is_json or (format == "semeval2021" and suffix_of(file) == ".txt")


def _read_exports(
    path: Path, files: list[Path], format: str | None, text_key: str | None, builder: CorpusBuilder
) -> str:
    """Read files of one format, and return its name."""
    reviews = [file for file in files if format == "review" or is_review(file)]
    rows = {file: read_rows(file, builder) for file in files if file not in reviews}
    if not reviews and not any(rows.values()):
        raise InputError(f'{path} is empty: it has no rows like {{"text": ..., "spans": [...]}}')
    examples = {"review": reviews[0].name} if reviews else {}
    for file, its_rows in rows.items():
        if its_rows:
            examples[format or recognise(its_rows, str(file))] = file.name
        else:
            builder.report("file ignored, it has no rows", str(file))
    if len(examples) > 1:
        mixture = ", ".join(f"{name} is {found}" for found, name in examples.items())
        raise InputError(f"{path} mixes formats ({mixture}); give files of one format")
    (format,) = examples
    if format == "review":
        for file in reviews:
            add_reviewed(file, builder)
    else:
        _ROW_READERS[format]([row for part in rows.values() for row in part], text_key, builder)
    return format


def _visible_files(folder: Path) -> list[Path]:
    """Without what editors and macOS leave behind, such as `._x.ann`, and records of runs."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not path.name.endswith(".run.json")
        if not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )


def _read_memory(
    source: Any, split: str, format: str | None, text_key: str | None, builder: CorpusBuilder
) -> Corpus:
    if format is not None and format not in _ROW_READERS:
        raise InputError(f"the {format} format is read from files; give their path")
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
    items = ((f"index {n}", _as_row(item, text_key)) for n, item in enumerate(source))
    rows = objects_among(items, builder)
    if format is None:
        found = recognise(rows, "the data")
        format = "dataset" if found == "jsonl" else found
    _ROW_READERS[format](rows, text_key, builder)
    return builder.finish(format, "the data")


def _as_row(item: Any, text_key: str | None) -> Any:
    if isinstance(item, Document):
        return {
            "id": item.id,
            text_key or "text": item.text,
            "spans": item.spans,
            "labelled_by": item.labelled_by,
        }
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
