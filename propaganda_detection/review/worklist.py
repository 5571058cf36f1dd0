"""The articles to review, in order. Their texts wait on disk, as there may be gigabytes."""

import os
import pickle
import threading
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import IO

from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.formats.tables.columns import plain_name
from propaganda_detection.processing.results import Result

_SHOWN_CHARACTERS = 160


@dataclass(frozen=True, slots=True)
class Entry:
    """What the list of articles shows, and where the rest is. The `key` is its text's digest."""

    key: str
    id: str
    title: str | None
    opening: str
    facts: tuple[tuple[str, str], ...]
    offset: int


class Worklist:
    """Articles with their stored spans, if any, each text once.

    `shelf` is a temporary file of its own. The columns in `hidden` are shown to no reviewer.
    """

    def __init__(
        self,
        results: Iterable[Result],
        shelf: IO[bytes],
        order: Sequence[str] | None = None,
        hidden: Collection[str] = (),
    ) -> None:
        self._shelf, self._lock = shelf, threading.Lock()
        found: dict[str, Entry] = {}
        unseen = set(map(plain_name, hidden))
        for result in results:
            article = result.article
            if (key := article.digest) not in found:
                opening = " ".join(article.text.lstrip()[:_SHOWN_CHARACTERS].split())
                cells = ((name, as_text(value).strip()) for name, value in article.columns.items())
                facts = tuple(
                    (name, value[:_SHOWN_CHARACTERS])
                    for name, value in cells
                    if value and plain_name(name) not in unseen
                )
                offset = shelf.seek(0, os.SEEK_END)
                # A file's id starts with its folder, and that may be its group.
                is_telling = any(_names(article.id, article.columns.get(name)) for name in hidden)
                id_ = "" if is_telling else article.id
                found[key] = Entry(key, id_, article.title, opening, facts, offset)
                pickle.dump(result, shelf)
        self.entries = [found[key] for key in order or found]
        self.positions = {entry.key: position for position, entry in enumerate(self.entries)}

    def load(self, key: str) -> Result:
        """The whole article."""
        with self._lock:
            self._shelf.seek(self.entries[self.positions[key]].offset)
            result: Result = pickle.load(self._shelf)
        return result


def _names(id_: str, group: object) -> bool:
    name = as_text(group).strip().casefold()
    return any(map(str.isalpha, name)) and name in id_.casefold()
