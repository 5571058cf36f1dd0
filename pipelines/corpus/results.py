"""An article's result, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Result:
    """The pipeline's spans for an article, or the reason why there are none."""

    article: Article
    spans: list[dict[str, Any]]
    error: str | None = None

    def record(self, kept: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The result as one line of JSON Lines."""
        return {
            "id": self.article.id,
            **(kept or {}),
            "spans": self.spans,
            **({"error": self.error} if self.error else {}),
            "text_sha256": self.article.digest,
            "format_version": FORMAT_VERSION,
        }


@dataclass(frozen=True)
class Provenance:
    """What decided a run's spans, besides the texts."""

    model: str | None
    threshold: float
    techniques: list[str]
    evaluation: dict[str, Any] | None = None
    backend: str | None = None  # Absent from early records, which all ran PyTorch as loaded.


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


def check_format_version(version: object, name: str) -> None:
    """Refuse what this release cannot read."""
    if version is None:
        raise InputError(f"{name} has no format_version, so it is not a stored run")
    if version != FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {version}, but this release reads version "
            f"{FORMAT_VERSION}; upgrade propaganda-detection"
        )
