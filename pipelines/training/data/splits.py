"""Which of the gold articles the members learn from, and which are held out for fitting."""

import hashlib
from collections.abc import Sequence

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Document
from propaganda_detection.processing.text.segmentation import without_surrogates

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
