"""The articles to review, in order. Their texts wait on disk, as there may be gigabytes."""

import os
import pickle
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO

from propaganda_detection.pipelines.corpus.results import Result
from propaganda_detection.processing.formats.annotations.review_file import article_key
from propaganda_detection.processing.formats.tables.articles import Article, as_text

_SHOWN_CHARACTERS = 160


@dataclass(frozen=True, slots=True)
class Entry:
    """What the list of articles shows, and where the rest is."""

    key: str
    id: str
    title: str | None
    opening: str
    facts: tuple[tuple[str, str], ...]
    offset: int


def key_of(article: Article) -> str:
    """The article's name in a review file."""
    return article_key(article.id, article.digest)


class Worklist:
    """Articles with their stored spans, if any. `shelf` is a temporary file of its own."""

    def __init__(
        self, results: Iterable[Result], shelf: IO[bytes], order: Sequence[str] | None = None
    ) -> None:
        self._shelf, self._lock = shelf, threading.Lock()
        found: dict[str, Entry] = {}
        for result in results:
            article = result.article
            if (key := key_of(article)) not in found:
                opening = " ".join(article.text.lstrip()[:_SHOWN_CHARACTERS].split())
                cells = ((name, as_text(value).strip()) for name, value in article.columns.items())
                facts = tuple((name, value[:_SHOWN_CHARACTERS]) for name, value in cells if value)
                offset = shelf.seek(0, os.SEEK_END)
                found[key] = Entry(key, article.id, article.title, opening, facts, offset)
                pickle.dump(result, shelf)
        self.entries = [found[key] for key in order or found]
        self.positions = {entry.key: position for position, entry in enumerate(self.entries)}

    def load(self, key: str) -> Result:
        """The whole article."""
        with self._lock:
            self._shelf.seek(self.entries[self.positions[key]].offset)
            result: Result = pickle.load(self._shelf)
        return result
