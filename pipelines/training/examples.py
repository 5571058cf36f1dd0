"""Documents as rows of model inputs, and the split that holds some articles out."""

import hashlib
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from datasets import Dataset, Features, Value

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Document
from propaganda_detection.processing.text import alignment
from propaganda_detection.processing.text.segmentation import without_surrogates
from propaganda_detection.processing.text.soft_labels import SoftLabels
from propaganda_detection.processing.text.swaps import swap_names

_FEATURES = Features(
    {
        "text": Value("string"),
        "spans": [{"start": Value("int64"), "end": Value("int64"), "label": Value("string")}],
    }
)
_SAMPLED_WINDOWS = 640
Labelled = tuple[str, SoftLabels]
Split = tuple[list[Document], list[Document]]  # Training articles, and held-out ones.


def split_articles(documents: Sequence[Document], *, held_out: float, seed: int) -> Split:
    """Training and held-out articles. Each side gets spans, and copies of a text stay together."""
    labelled, others = _shuffled(documents, seed)
    count = min(max(1, round(held_out * len(labelled))), len(labelled) - 1)
    return _split(documents, {*labelled[:count], *others[: round(held_out * len(others))]})


def fold_articles(documents: Sequence[Document], *, folds: int, seed: int) -> list[Split]:
    """Splits that hold out each article once. There are fewer if few articles have spans."""
    labelled, others = _shuffled(documents, seed)
    count = min(folds, len(labelled))
    fold_of = {
        text: place * count // len(texts)
        for texts in (labelled, others)
        for place, text in enumerate(texts)
    }
    return [
        _split(documents, {text for text, own in fold_of.items() if own == fold})
        for fold in range(count)
    ]


def _shuffled(documents: Sequence[Document], seed: int) -> tuple[list[str], list[str]]:
    """The distinct texts with spans and those without, in an order that the seed decides."""

    def rank(text: str) -> bytes:
        return hashlib.sha256(f"{seed}:{without_surrogates(text)}".encode()).digest()

    labelled = {document.text for document in documents if document.spans}
    if len(labelled) < 2:
        raise InputError(f"training needs at least 2 articles with spans, not {len(labelled)}")
    others = {document.text for document in documents} - labelled
    return sorted(labelled, key=rank), sorted(others, key=rank)


def _split(documents: Sequence[Document], held_out: set[str]) -> Split:
    return (
        [document for document in documents if document.text not in held_out],
        [document for document in documents if document.text in held_out],
    )


def build_examples(
    documents: Sequence[Document], function: Callable[..., Any], **settings: Any
) -> Dataset:
    """Apply one of the alignment module's map functions to documents."""
    columns = {
        "text": [without_surrogates(document.text) for document in documents],
        "spans": [list(map(asdict, document.spans)) for document in documents],
    }
    return Dataset.from_dict(columns, features=_FEATURES).map(
        function,
        batched=True,
        fn_kwargs=settings,
        remove_columns=list(columns),
        # Never cached: a fingerprint would not notice a change in the map function.
        keep_in_memory=True,
        new_fingerprint=uuid.uuid4().hex,
    )


def with_swapped_names(articles: Iterable[Labelled], swaps: Iterator[bool]) -> Iterator[Labelled]:
    for text, labels in articles:
        swapped = swap_names(text) if next(swaps) else None
        yield (swapped.text, labels.moved(swapped)) if swapped else (text, labels)


def swapped_document(document: Document) -> Document:
    swapped = swap_names(document.text)
    return replace(document, text=swapped.text, spans=tuple(map(swapped.moved, document.spans)))


def tagger_row(window: dict[str, Any], *, is_soft: bool) -> dict[str, Any]:
    """The CRF's likelihood needs plain tags; a teacher's probabilities train its marginals."""
    tags = window["tag_labels"]
    labels = tags if is_soft else np.where(tags.any(axis=1), tags.argmax(axis=1), alignment.IGNORED)
    return {"input_ids": window["input_ids"], "labels": labels, "covered": window["word_labels"]}


def sample_batches(windows: list[dict[str, Any]], seed: int) -> list[list[dict[str, Any]]]:
    """Batches of similar length, from windows with a span three times as often as from others."""
    waits = np.random.default_rng(seed).exponential([3 if is_empty(row) else 1 for row in windows])
    drawn = [windows[index] for index in waits.argsort()[:_SAMPLED_WINDOWS]]
    drawn.sort(key=lambda row: len(row["input_ids"]))
    return [drawn[start : start + 8] for start in range(0, len(drawn), 8)]


def is_empty(row: dict[str, Any]) -> bool:
    in_spans = row["tag_labels"][:, [alignment.BEGIN, alignment.INSIDE]]
    return not len(row["span_labels"]) and not in_spans.any()
