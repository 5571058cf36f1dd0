"""A finished run, read from its JSON Lines or Parquet output."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.results import (
    ROW_FIELDS,
    Provenance,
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
from propaganda_detection.processing.results import (
    Passage,
    Rates,
    Result,
    checked,
    fitted_to,
    located,
    voiced,
    with_defaults,
)
from propaganda_detection.processing.text.sketches import Sketch

_RATES_SINCE_3 = dict.fromkeys(("reported_rate", "reported_techniques", "speakers"))


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredRow(Result):
    """A result as it was stored. Its article has the kept columns, and a text only if `has_text`.

    Unless `has_voices`, which earlier versions lack, those are known only through `result_for`.
    """

    place: str
    version: int
    text_sha256: str
    text_sketch: str | None
    has_text: bool
    has_voices: bool

    def result_for(self, article: Article) -> Result:
        """The result, for the article whose digest this row has."""

        def whole(passages: list[Passage]) -> list[Passage]:
            fitted = fitted_to(article.text, passages, self.place)
            return located(article, fitted if self.has_voices else voiced(article.text, fitted))

        stored = {field.name: getattr(self, field.name) for field in fields(Result)}
        joined: dict[str, Any] = {
            "article": article,
            "spans": whole(self.spans),
            "sentences": self.sentences and whole(self.sentences),
            "error": article.error or self.error,
        }
        return Result(**stored | joined)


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
    return FinishedRun(path, first.version, list(first.article.columns), provenance)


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
    text, rates = columns.pop("text", None), own.get("rates")
    if isinstance(rates, Mapping):
        own["rates"] = _RATES_SINCE_3 | dict(rates)
    has_voices = True
    for name in ("spans", "sentences"):
        if isinstance(passages := own.get(name), list):
            has_voices &= all(isinstance(p, Mapping) and p.get("voice") for p in passages)
            own[name] = [with_defaults(passage) for passage in passages]

    def field(name: str, kind: Any) -> Any:
        try:
            return checked(kind, own.get(name))
        except ValueError as error:
            raise InputError(f"the field {name!r} of {place} is damaged ({error})") from None

    has_text, title = isinstance(text, str), as_text(columns.get("title")) or None
    return StoredRow(
        Article(as_text(own["id"]), text if has_text else "", columns, title=title),
        field("spans", list[Passage]),
        error=as_text(own["error"]) or None,
        rates=field("rates", Rates | None),
        sentences=field("sentences", list[Passage] | None),
        not_english=bool(own.get("not_english")),
        labelled_by=field("labelled_by", str | None),
        place=place,
        version=version,
        text_sha256=field("text_sha256", str),
        text_sketch=field("text_sketch", Sketch | None),
        has_text=has_text,
        has_voices=has_voices,
    )
