"""What decided a run's results, and their stored form."""

from dataclasses import dataclass
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.results import FORMAT_VERSION, Filters, Result

# A row's own fields in each version. Any other field is a kept column.
ROW_FIELDS = {1: {"id", "spans", "error", "text_sha256", "format_version"}}
ROW_FIELDS[2] = ROW_FIELDS[1] | {"rates", "sentences", "not_english"}
ROW_FIELDS[3] = ROW_FIELDS[2] | {"labelled_by", "text_sketch"}


@dataclass(frozen=True)
class Provenance:
    """What decided a run's results, besides the texts. Later versions added the optional fields."""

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
    voice: str | None = None
    labelled_by: str | None = None  # The language model, if one marked the spans.

    @property
    def filters(self) -> Filters:
        """The filters that the run's spans passed."""
        techniques = None if self.labels in (None, self.techniques) else self.techniques
        return Filters(
            threshold=self.threshold, techniques=techniques, quoted=self.quoted, voice=self.voice
        )

    def unlike(self, other: "Provenance") -> str | None:
        """What this run has that the other lacks, if their results could differ."""
        differences = {
            "package_version": f"version {self.package_version} of propaganda-detection",
            "model": f"another model ({self.model_name}), or another --dtype",
            "backend": f"the back end {self.backend}, not {other.backend}",
            "quantization": f"{self.quantization} int8 quantization, not {other.quantization}",
            "threshold": f"--threshold {self.threshold}",
            "techniques": f"the techniques {self.techniques}",
            "voice": f"--voice {self.voice or 'all'}",
            "quoted": "another --voice",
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


def is_quoted(filters: Filters) -> bool | None:
    """Whether the passages that pass lie in quotation marks, if all or none do."""
    return filters.quoted if filters.voice is None else filters.voice == "quoted"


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
