"""A review in progress: what to read next, and each decision on its way to the file."""

import hashlib
import threading
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.review_file import (
    SUGGESTED,
    ReviewedArticle,
    ReviewedSpan,
    change_record,
)
from propaganda_detection.report.marks import Describer
from propaganda_detection.review.journal import Journal
from propaganda_detection.review.suggestions import Suggester
from propaganda_detection.review.worklist import Worklist

_SUGGESTION = "words-"
_OPEN_ARTICLES = 4


class ConflictError(Exception):
    """A change rests on a state that another tab has since replaced."""


class Edit(NamedTuple):
    """A span as the page last saw it, or None for a new one, and as it should be."""

    before: ReviewedSpan | None
    after: ReviewedSpan


def span_keys(article: ReviewedArticle) -> dict[str, str]:
    """The file's key for each span, by the name that a page knows it under.

    The file numbers an article's suggestions, and those change with the model or the threshold
    until her first decision. An open tab may outlive that, so its names come from the words.
    """
    keys: dict[str, str] = {}
    for key, span in zip(article.spans, article.suggestions, strict=False):
        place = f"{span['start']} {span['end']} {span['label']}".encode()
        name = _SUGGESTION + hashlib.sha256(place).hexdigest()[:16]
        keys[key if name in keys else name] = key
    suggested = set(keys.values())
    return keys | {key: key for key in article.decisions if key not in suggested}


class Desk:
    """Safe for several threads. No decision waits for the model. A `key` is a text's digest."""

    def __init__(
        self,
        journal: Journal,
        worklist: Worklist,
        suggester: Suggester,
        own_labels: Iterable[str] = (),
    ) -> None:
        self.journal, self.worklist, self.suggester = journal, worklist, suggester
        self.review = journal.review
        used = (
            s.label for article in self.review.articles.values() for s in article.spans.values()
        )
        self.labels = list(dict.fromkeys([*suggester.labels, *own_labels, *used]))
        self._lock = threading.Lock()
        self.describer = lru_cache(_OPEN_ARTICLES)(lambda k: Describer(worklist.load(k).article))

    def open(self, key: str) -> ReviewedArticle:
        """The article, with suggestions that stay the same from her first decision on."""
        self._check_listed(key)
        if self._needs_suggestions(key):
            result = self.worklist.load(key)
            suggestions = [
                {
                    "start": s["start"],
                    "end": s["end"],
                    "label": s["entity_group"],
                    "score": s["score"],
                }
                for s in self.suggester.suggest(result)
            ]
            article, source = result.article, self.suggester.source
            id_ = (self.review.of_text(key) or article).id
            fresh = ReviewedArticle(id_, article.text, article.columns, source, suggestions)
            with self._lock:
                if self._needs_suggestions(key):
                    self.journal.append(fresh.record())
        return self.opened(key)

    def opened(self, key: str) -> ReviewedArticle:
        """The article as the file has it."""
        self._check_listed(key)
        if (article := self.review.of_text(key)) is None:
            raise InputError("that article has not been opened")
        return article

    def change(self, key: str, edits: Mapping[str, Edit], done: bool | None) -> ReviewedArticle:
        """Store one step whole, or none of it. A step that comes twice is stored once."""
        with self._lock:
            article = self.opened(key)
            now, keys = article.spans, span_keys(article)
            known = {*self.labels, *(span.label for span in now.values())}
            if unknown := {edit.after.label for edit in edits.values()} - known:
                raise InputError(f"{min(unknown)!r} is not a technique of this review")
            spans = {}
            for name, edit in edits.items():
                stored = now.get(keys.get(name, name))
                # She decided on words that are no longer suggested, and that decision stands.
                is_withdrawn = stored is None and name.startswith(_SUGGESTION)
                if stored not in edit and not is_withdrawn:
                    raise ConflictError
                if edit.after != stored:
                    spans[keys.get(name, name)] = edit.after
            is_decided = all(span.status != SUGGESTED for span in (now | spans).values())
            if done and not is_decided:
                raise ConflictError
            done = article.done and is_decided if done is None else done
            if spans or done != article.done:
                article.changed(spans, done)  # Checked first: no bad line may reach the file.
                self.journal.append(change_record(article.key, spans, done))
            return self.opened(key)

    def finished(self) -> list[ReviewedArticle]:
        """The articles of this input that are done, in its order."""
        with self._lock:
            positions = self.worklist.positions
            done = (article for article in self.review.finished() if article.digest in positions)
            return sorted(done, key=lambda article: positions[article.digest])

    def next_unfinished(self) -> str | None:
        """Where to go on: at her last decision or after it. A sample has to be read in order."""
        entries = self.worklist.entries
        start = 0 if self.review.sample else self.worklist.positions.get(self.review.latest, 0)
        keys = (entries[(start + step) % len(entries)].key for step in range(len(entries)))
        return next((key for key in keys if self.status(key) != "done"), None)

    def status(self, key: str) -> str:
        """Whether the article is new, started or done."""
        article = self.review.of_text(key)
        if article is None or not article.is_touched:
            return "new"
        return "done" if article.done else "started"

    def progress(self) -> dict[str, Any]:
        """The counts that every view shows."""
        entries = self.worklist.entries
        counts = {"total": len(entries), "done": len(self.finished())}
        return {**counts, "first": entries[0].key, "next": self.next_unfinished()}

    def _check_listed(self, key: str) -> None:
        if key not in self.worklist.positions:
            raise InputError("that article is not among those of this review")

    def _needs_suggestions(self, key: str) -> bool:
        article = self.review.of_text(key)
        return article is None or (
            not article.is_touched and article.suggested_by != self.suggester.source
        )
