"""An article's result, what decided it, and its stored form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article

FORMAT_VERSION = 2
# A row's own fields in each version. Any other field is a kept column.
_FIRST_FIELDS = {"id", "spans", "error", "text_sha256", "format_version"}
ROW_FIELDS = {1: _FIRST_FIELDS, 2: _FIRST_FIELDS | {"rates", "sentences", "not_english"}}

Passage = dict[str, Any]  # A span or a sentence, as the chain gives it.


@dataclass(frozen=True, slots=True)
class Result:
    """What the model found in an article, or the reason why it found nothing.

    `rates` and `sentences` are None for a bad row, and where a stored run lacks them.
    """

    article: Article
    spans: list[Passage]
    error: str | None = None
    rates: dict[str, Any] | None = None
    sentences: list[Passage] | None = None
    not_english: bool = False

    def record(self, kept: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The result as one line of JSON Lines."""
        return {
            "id": self.article.id,
            "title": self.article.title,
            **(kept or {}),
            "spans": self.spans,
            "rates": self.rates,
            **({} if self.sentences is None else {"sentences": self.sentences}),
            **({"not_english": True} if self.not_english else {}),
            **({"error": self.error} if self.error else {}),
            "text_sha256": self.article.digest,
            "format_version": FORMAT_VERSION,
        }

    def compact_record(self) -> dict[str, Any]:
        """The record without the sentences' words, which would repeat the whole text."""
        sentences = self.sentences and [sentence | {"word": None} for sentence in self.sentences]
        return replace(self, sentences=sentences).record()


@dataclass(frozen=True, kw_only=True)
class Filters:
    """The chain's options for a run."""

    threshold: float | None = None
    techniques: Sequence[str] | None = None
    quoted: bool | None = None
    language: str | None = None

    def apply(self, passages: list[Passage]) -> list[Passage]:
        """The spans or sentences that pass."""
        return [
            passage
            for passage in passages
            if passage["score"] >= (self.threshold or 0)
            and (not self.techniques or passage["entity_group"] in self.techniques)
            and self.quoted in (None, passage["quoted"])
        ]


@dataclass(frozen=True)
class Provenance:
    """What decided a run's results, besides the texts. Version 1 ends at `backend`."""

    model: str | None
    threshold: float
    techniques: list[str]
    evaluation: dict[str, Any] | None = None
    backend: str | None = None
    quantization: str | None = None
    model_name: str | None = None
    package_version: str | None = None
    labels: list[str] | None = None  # All of the model's techniques.
    english_only: bool | None = None
    quoted: bool | None = None
    language: str | None = None

    @property
    def filters(self) -> Filters:
        """The filters that the run's spans passed."""
        techniques = None if self.labels in (None, self.techniques) else self.techniques
        return Filters(threshold=self.threshold, techniques=techniques, quoted=self.quoted)

    def unlike(self, other: "Provenance") -> str | None:
        """What this run has that the other lacks, if their results could differ."""
        differences = {
            "package_version": f"version {self.package_version} of propaganda-detection",
            "model": f"another model ({self.model_name}), or another --dtype",
            "backend": f"the back end {self.backend}, not {other.backend}",
            "quantization": f"{self.quantization} int8 quantization, not {other.quantization}",
            "threshold": f"--threshold {self.threshold}",
            "techniques": f"the techniques {self.techniques}",
            "quoted": f"--voice {voice_name(self.quoted)}",
            "language": f"--language {self.language}" if self.language else "no --language",
        }
        changed = (name for name in differences if getattr(self, name) != getattr(other, name))
        return differences.get(next(changed, ""))


@dataclass
class Tally:
    """How much has been analysed."""

    articles: int = 0
    words: int = 0
    spans: int = 0
    bad_rows: int = 0

    def add(self, result: Result) -> None:
        """Count one more article."""
        self.articles += 1
        self.words += result.article.words
        self.spans += len(result.spans)
        self.bad_rows += result.error is not None


VOICES = {"own": False, "quoted": True, "all": None}


def voice_name(quoted: bool | None) -> str:
    """The value of `--voice` for this value of the `quoted` filter."""
    return next(name for name, value in VOICES.items() if value is quoted)


def checked_version(version: object, name: str) -> int:
    """A stored format's version, if this release can read it."""
    if version is None:
        raise InputError(f"{name} has no format_version, so it is not a stored run")
    if not isinstance(version, int) or version not in ROW_FIELDS:
        raise InputError(
            f"{name} has format version {version!r}, but this release reads up to version "
            f"{FORMAT_VERSION}; upgrade propaganda-detection"
        )
    return version
