"""A finished run, read from its JSON Lines or Parquet output."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.results import (
    ROW_FIELDS,
    Passage,
    Provenance,
    Result,
    checked_version,
)
from propaganda_detection.pipelines.corpus.workspace import (
    read_run_record,
    run_record_path,
    workspace_path,
)
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article, as_text
from propaganda_detection.processing.formats.tables.files import suffix_of
from propaganda_detection.processing.formats.tables.readers.json_lines import read_objects
from propaganda_detection.processing.formats.tables.readers.parquet import read_records

_RATES = ("words", "rate", "own_rate", "quoted_rate")
_RATES_BY_TECHNIQUE = ("techniques", "own_techniques")


@dataclass(frozen=True, slots=True)
class StoredRow:
    """One article's stored result. Version 1 has no `rates`, `sentences` or `quoted`."""

    place: str
    version: int
    id: str
    title: str | None
    columns: dict[str, Any]
    text: str | None  # Only with `--keep text`.
    text_sha256: str
    spans: list[Passage]
    rates: dict[str, Any] | None
    sentences: list[Passage] | None
    not_english: bool
    error: str | None

    def result_for(self, article: Article) -> Result:
        """The result, for the article whose digest this row has."""
        text, sentences = article.text, None
        if not all(0 <= s["start"] < s["end"] <= len(text) for s in self.spans) or any(
            s["word"] != text[s["start"] : s["end"]] for s in self.spans
        ):
            raise InputError(f"{self.place} has a span that does not fit its text")
        spans = article.locate(self.spans)
        if any("quoted" not in span for span in spans):
            from propaganda_detection.processing.text.quotation import Quotations

            quotations = Quotations(text)
            spans = [s | {"quoted": quotations.holds(s["start"], s["end"])} for s in spans]
        if self.sentences is not None:
            sentences = article.locate(
                s | {"word": text[s["start"] : s["end"]]} for s in self.sentences
            )
        error = article.error or self.error
        return Result(article, spans, error, self.rates, sentences, self.not_english)


@dataclass(frozen=True)
class FinishedRun:
    """An output's rows, which can be read again, and how they were made, if that is known."""

    path: Path
    version: int
    columns: list[str]
    provenance: Provenance | None

    def __iter__(self) -> Iterator[StoredRow]:
        return read_rows(self.path)


def read_run(path: str | PathLike[str]) -> FinishedRun:
    """Open an output of `propaganda detect`, of any version. This needs no input and no model."""
    path = Path(path)
    if not path.exists() and workspace_path(path).is_dir():
        raise InputError(f"the run for {path} is unfinished; repeat its command with --resume")
    if (first := next(read_rows(path), None)) is None:
        raise InputError(f"{path} is empty")
    unpacked = path.with_name(path.name.removesuffix(".gz"))
    record = read_run_record(run_record_path(path)) or read_run_record(run_record_path(unpacked))
    provenance = record.provenance if record else None
    return FinishedRun(path, first.version, list(first.columns), provenance)


def read_rows(path: Path) -> Iterator[StoredRow]:
    """The rows of an output or a journal, each checked."""
    if suffix_of(path) in (".csv", ".html"):
        raise InputError(f"{path} cannot be read back; that takes a JSON Lines or Parquet output")
    if suffix_of(path) == ".parquet":
        yield from (stored_row(record, place) for place, record in read_records(path))
        return
    for place, record, fault in read_objects(path, "utf-8", limit=None):
        if fault:
            raise InputError(f"{place} is damaged, or is not a run's JSON Lines output")
        yield stored_row(record, place)


def stored_row(record: Mapping[str, Any], place: str) -> StoredRow:
    """The row that a record holds, or an error that says what is damaged."""
    version = checked_version(record.get("format_version"), place)
    own = {name: record.get(name) for name in ROW_FIELDS[version]}
    columns = {name: value for name, value in record.items() if name not in own}
    text, rates, sentences = columns.pop("text", None), own.get("rates"), own.get("sentences")
    soundness = {
        "text_sha256": isinstance(own["text_sha256"], str),
        "spans": _are_passages(own["spans"]),
        "sentences": sentences is None or _are_passages(sentences),
        "rates": rates is None or _are_rates(rates),
    }
    if damaged := [name for name, is_sound in soundness.items() if not is_sound]:
        raise InputError(f"the field {damaged[0]!r} of {place} is damaged")
    return StoredRow(
        place=place,
        version=version,
        id=as_text(own["id"]),
        title=as_text(columns.get("title")) or None,
        columns=columns,
        text=text if isinstance(text, str) else None,
        text_sha256=record["text_sha256"],
        spans=record["spans"],
        rates=rates,
        sentences=sentences,
        not_english=bool(own.get("not_english")),
        error=as_text(own["error"]) or None,
    )


def _are_passages(passages: Any) -> bool:
    def is_passage(passage: Any) -> bool:
        match passage:
            case {"entity_group": str(), "score": float() | int(), "start": int(), "end": int()}:
                return "word" in passage
        return False

    return isinstance(passages, list) and all(map(is_passage, passages))


def _are_rates(rates: Any) -> bool:
    try:
        numbers = [rates[name] for name in _RATES]
        numbers += [rate for name in _RATES_BY_TECHNIQUE for rate in rates[name].values()]
        return all(number >= 0 for number in numbers)
    except (KeyError, TypeError, AttributeError):
        return False
