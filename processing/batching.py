"""The groups in which texts are analysed."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

# Enough text for inputs of like length, and little enough for flat memory and early results.
BATCH_CHARACTERS = 100_000
BATCH_TEXTS = 512


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=_HasText)


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """Group a stream. If it fails, the items before the failure still come out."""
    batch: list[T] = []
    characters = 0
    try:
        for item in items:
            batch.append(item)
            characters += len(item.text)
            if characters >= BATCH_CHARACTERS or len(batch) >= BATCH_TEXTS:
                yield batch
                batch, characters = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
