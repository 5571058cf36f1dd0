"""A review in progress: what to read next, and each decision on its way to the file."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.review_file import (
    SUGGESTED,
    ReviewedArticle,
    ReviewedSpan,
    change_record,
)
from propaganda_detection.review.journal import Journal
from propaganda_detection.review.suggestions import Suggester
from propaganda_detection.review.worklist import Worklist


class ConflictError(Exception):
    """A change rests on a state that another tab has since replaced."""


class Edit(NamedTuple):
    """A span as the page last saw it, or None for a new one, and as it should be."""

    before: ReviewedSpan | None
    after: ReviewedSpan


class Desk:
    """Safe for several threads. No decision waits for the model."""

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

    def open(self, key: str) -> ReviewedArticle:
        """The article, with suggestions that stay the same from her first decision on."""
        if key not in self.worklist.positions:
            raise InputError("that article is not among those of this review")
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
            fresh = ReviewedArticle(article.id, article.text, article.columns, source, suggestions)
            with self._lock:
                if self._needs_suggestions(key):
                    self.journal.append(fresh.record())
        return self.review.articles[key]

    def change(self, key: str, edits: Mapping[str, Edit], done: bool | None) -> ReviewedArticle:
        """Store one step whole, or none of it. A step that comes twice is stored once."""
        if unknown := {edit.after.label for edit in edits.values()} - set(self.labels):
            raise InputError(f"{min(unknown)!r} is not a technique of this review")
        with self._lock:
            if (article := self.review.articles.get(key)) is None:
                raise InputError("that article has not been opened")
            now = article.spans
            if any(now.get(name) not in edit for name, edit in edits.items()):
                raise ConflictError
            spans = {name: e.after for name, e in edits.items() if e.after != now.get(name)}
            done = article.done if done is None else done
            if done and any(span.status == SUGGESTED for span in (now | spans).values()):
                raise ConflictError
            if spans or done != article.done:
                article.changed(spans, done)  # Checked first: no bad line may reach the file.
                self.journal.append(change_record(key, spans, done))
            return self.review.articles[key]

    def finished(self) -> list[ReviewedArticle]:
        """The articles of this input that are done, in its order."""
        with self._lock:
            positions = self.worklist.positions
            done = (article for article in self.review.finished() if article.key in positions)
            return sorted(done, key=lambda article: positions[article.key])

    def next_unfinished(self) -> str | None:
        """Where to go on: at her last decision or after it. A sample has to be read in order."""
        entries = self.worklist.entries
        start = 0 if self.review.sample else self.worklist.positions.get(self.review.latest, 0)
        keys = (entries[(start + step) % len(entries)].key for step in range(len(entries)))
        return next((key for key in keys if self.status(key) != "done"), None)

    def status(self, key: str) -> str:
        """Whether the article is new, started or done."""
        article = self.review.articles.get(key)
        if article is None or not (article.done or article.decisions):
            return "new"
        return "done" if article.done else "started"

    def progress(self) -> dict[str, Any]:
        """The counts that every view shows."""
        entries = self.worklist.entries
        counts = {"total": len(entries), "done": len(self.finished())}
        return {**counts, "first": entries[0].key, "next": self.next_unfinished()}

    def _needs_suggestions(self, key: str) -> bool:
        article = self.review.articles.get(key)
        return article is None or (
            self.status(key) == "new" and article.suggested_by != self.suggester.source
        )
