"""The file of `propaganda review`: a journal in JSON Lines, to which lines are only ever added."""

import codecs
import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import (
    SUPERSEDED,
    Claim,
    CorpusBuilder,
)
from propaganda_detection.processing.formats.annotations.review_sample import Sample, Stratum
from propaganda_detection.processing.spans import Document, Span

FORMAT = "propaganda-review"
FORMAT_VERSION = 1
SUGGESTED, KEPT, REJECTED = STATUSES = ("suggested", "kept", "rejected")
_LONGEST_HEADER = 1000


@dataclass(frozen=True, slots=True)
class ReviewedSpan:
    """A span, with what the reader has decided about it."""

    start: int
    end: int
    label: str
    status: str


@dataclass(frozen=True)
class ReviewedArticle:
    """An article, the model's suggestions, and the reader's latest decision on each span."""

    id: str
    text: str
    columns: Mapping[str, Any] = field(default_factory=dict)
    suggested_by: Mapping[str, Any] = field(default_factory=dict)
    suggestions: Sequence[Mapping[str, Any]] = ()
    decisions: Mapping[str, ReviewedSpan] = field(default_factory=dict)
    done: bool = False

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the text in UTF-8."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @cached_property
    def key(self) -> str:
        """The article's name in the file."""
        return article_key(self.id, self.digest)

    @property
    def spans(self) -> dict[str, ReviewedSpan]:
        """Every span by its key, which is `model-N` for the Nth suggestion."""
        suggested = {
            f"model-{n}": ReviewedSpan(span["start"], span["end"], span["label"], SUGGESTED)
            for n, span in enumerate(self.suggestions)
        }
        return {**suggested, **self.decisions}

    @property
    def is_touched(self) -> bool:
        """Whether the reader has decided anything."""
        return self.done or bool(self.decisions)

    def changed(self, spans: Mapping[str, ReviewedSpan], done: bool) -> "ReviewedArticle":
        """The article after a change. Raises for one that would leave it unsound."""
        for span in spans.values():
            self._check(span)
        article = replace(self, decisions={**self.decisions, **spans}, done=done)
        if done and any(span.status == SUGGESTED for span in article.spans.values()):
            raise InputError("an article cannot be done while a suggestion is undecided")
        return article

    def document(self) -> Document:
        """The article with the spans that the reader kept."""
        kept = {(s.start, s.end, s.label) for s in self.decisions.values() if s.status == KEPT}
        return Document(self.id, self.text, tuple(Span(*span) for span in sorted(kept)))

    def record(self) -> dict[str, Any]:
        """The line that brings the article into a file."""
        names = ("id", "text", "columns", "suggested_by", "suggestions")
        return {"record": "article", "article": self.key} | {n: getattr(self, n) for n in names}

    def _check(self, span: ReviewedSpan) -> None:
        if not (0 <= span.start < span.end <= len(self.text)):
            raise InputError(f"the span ({span.start}, {span.end}) does not fit its text")
        if not self.text[span.start : span.end].strip() or not span.label.strip():
            raise InputError(f"the span ({span.start}, {span.end}) has no words or no technique")
        if span.status not in STATUSES:
            raise InputError(f"a span's status is one of {STATUSES}, not {span.status!r}")


@dataclass
class Review:
    """What the lines of a file add up to. Without a `sample`, the reader chose the articles.

    An article is known by its text, as a table without ids renumbers its rows. Where a file has
    one text under several ids, the one that was finished last counts.
    """

    id: str
    sample: Sample | None = None
    articles: dict[str, ReviewedArticle] = field(default_factory=dict)
    latest: str = ""  # The digest of the text that was changed last.
    _keys: dict[str, str] = field(default_factory=dict)

    def of_text(self, digest: str) -> ReviewedArticle | None:
        """The article that counts for a text."""
        return self.articles.get(self._keys.get(digest, ""))

    def finished(self) -> list[ReviewedArticle]:
        """The articles that are marked as done, each text once."""
        return [article for key in self._keys.values() if (article := self.articles[key]).done]

    def random_part(self, stratum: Stratum) -> list[ReviewedArticle]:
        """The finished articles before the first gap. After a gap, the reader chose them."""
        part = []
        for drawn in stratum.drawn:
            if not ((article := self.of_text(drawn.text_sha256)) and article.done):
                break
            own = self.articles.get(article_key(drawn.id, drawn.text_sha256))
            part.append(own if own and own.done else replace(article, id=drawn.id))
        return part

    def apply(self, record: Mapping[str, Any]) -> None:
        """Take in the next line after the header."""
        match record:
            case {"record": "sample"}:
                self.sample = Sample.from_record(record)
            case {"record": "article", "article": key, "id": str(id_), "text": str(text)}:
                article = ReviewedArticle(
                    id_, text, record["columns"], record["suggested_by"], record["suggestions"]
                )
                if article.key != key:
                    raise InputError("the article's text or id was altered after its review began")
                self.articles[key] = article
                self._keys.setdefault(article.digest, key)
            case {"record": "change", "article": key, "spans": dict(spans), "done": bool(done)}:
                decisions = {name: ReviewedSpan(**span) for name, span in spans.items()}
                article = self.articles[key] = self.articles[key].changed(decisions, done)
                self.latest = article.digest
                if done or not self.articles[self._keys[article.digest]].done:
                    self._keys[article.digest] = key
            case {"record": "header"}:
                raise InputError("another review starts here; keep each in a file of its own")
            case _:
                raise InputError("it is no record of a review")


def article_key(id_: str, digest: str) -> str:
    """The name by which a file's lines refer to an article. It never fits another text."""
    return hashlib.sha256(f"{digest}{id_}".encode()).hexdigest()[:20]


def header() -> dict[str, Any]:
    """The first line of a new file."""
    version = {"format": FORMAT, "format_version": FORMAT_VERSION}
    return {"record": "header", **version, "id": uuid.uuid4().hex}


def change_record(key: str, spans: Mapping[str, ReviewedSpan], done: bool) -> dict[str, Any]:
    """The line for one step of the reader's. It names only the spans that changed."""
    return {
        "record": "change",
        "article": key,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "spans": {name: asdict(span) for name, span in spans.items()},
        "done": done,
    }


def is_review(path: Path) -> bool:
    """Whether the file starts as a review does."""
    with path.open("rb") as file:
        first = _parsed(file.readline(_LONGEST_HEADER))
    return isinstance(first, dict) and first.get("format") == FORMAT


def read_review(path: Path) -> Review:
    """The review in a file, which may be open in `propaganda review` meanwhile."""
    if not is_review(path):
        raise InputError(f"{path} is not a file of `propaganda review`")
    with path.open("rb") as file:
        first = _parsed(file.readline())
        if (version := first.get("format_version")) != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, but this release reads version "
                f"{FORMAT_VERSION}; upgrade propaganda-detection"
            )
        review = Review(str(first.get("id")))
        for number, line in enumerate(file, 2):
            if not line.strip() or is_torn(line):
                continue
            try:
                review.apply(_parsed(line))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                # Skipping the line would quietly undo a decision.
                cause = error if isinstance(error, InputError) else "it is no record of a review"
                raise InputError(
                    f"{path}, line {number} is damaged: {cause}. Mend or delete that line"
                ) from None
    return review


def is_torn(line: bytes) -> bool:
    """Whether this is a last line that a killed writer left unfinished, and so never confirmed."""
    return not line.endswith(b"\n") and _parsed(line) is None


def add_reviewed(path: Path, builder: CorpusBuilder) -> None:
    """Add the finished articles. One with no span is an example of text without propaganda."""
    review = read_review(path)
    for article in review.articles.values():
        where = f"{path}, article {article.id!r}"
        if (counted := review.of_text(article.digest)) and counted is not article:
            if article.is_touched:
                builder.report(SUPERSEDED, where, f"kept {counted.id!r}, which has the same text")
        elif article.done:
            spans = article.document().spans
            claims = [Claim(s.start, s.end, s.label, article.text[s.start : s.end]) for s in spans]
            builder.add(where, article.id, article.text, claims, annotator=str(path))
        else:
            builder.report("article dropped, it is not marked as done", where)


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
    except (ValueError, RecursionError):
        return None
