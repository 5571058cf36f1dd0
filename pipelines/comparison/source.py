"""The rows of a finished run, with the columns that a comparison needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.earlier import EarlierRun
from propaganda_detection.pipelines.corpus.stored import read_run
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import Columns, plain_name
from propaganda_detection.processing.formats.tables.stream import ArticleStream
from propaganda_detection.processing.results import Filters


@dataclass(frozen=True, slots=True)
class Analysed:
    """A bad row has no `rates`, and the `text` is known only if it was kept or given."""

    id: str
    digest: str
    columns: Mapping[str, Any]
    text: str | None
    rates: Mapping[str, Any] | None
    not_english: bool


@dataclass(frozen=True)
class Inputs:
    """The run's input, for the columns that the run did not keep."""

    paths: Sequence[str] = ()
    text_column: str | None = None
    id_column: str | None = None
    encoding: str = "utf-8"


class Source:
    """Streams a run. A row's `columns` are those asked for, spelled as they were asked for."""

    def __init__(self, path: Path, columns: Sequence[str], inputs: Inputs) -> None:
        self._run, self._columns, self._inputs = read_run(path), tuple(columns), inputs
        self.provenance = self._run.provenance
        if self._run.version == 1:
            raise InputError(
                f"{path} is from an earlier release, which stored no rates; run `propaganda "
                "detect` on its input again, with --keep for each column to compare by"
            )

    def __iter__(self) -> Iterator[Analysed]:
        return self._joined() if self._inputs.paths else self._stored()

    def _stored(self) -> Iterator[Analysed]:
        names = {column: self._stored_name(column) for column in self._columns}
        for row in self._run:
            columns = {column: row.article.columns.get(name) for column, name in names.items()}
            yield Analysed(
                row.article.id,
                row.text_sha256,
                columns,
                row.article.text if row.has_text else None,
                row.rates,
                row.not_english,
            )

    def _joined(self) -> Iterator[Analysed]:
        inputs = self._inputs
        columns = Columns(inputs.text_column, inputs.id_column, self._columns)
        articles = ArticleStream(inputs.paths, columns, encoding=inputs.encoding)
        for result in EarlierRun(self._run.path, articles, Filters()):
            article, rates = result.article, result.rates
            yield Analysed(
                article.id, article.digest, article.columns, article.text, rates, result.not_english
            )

    def _stored_name(self, column: str) -> str:
        kept = self._run.columns
        spellings = {plain_name(name): name for name in kept}
        candidates = (spellings.get(plain_name(name)) for name in (column, f"input_{column}"))
        if name := column if column in kept else next(filter(None, candidates), None):
            return name
        raise InputError(
            f"{self._run.path} has no column {column!r}; it has "
            f"{', '.join(map(repr, kept))}. To take it from the articles' own table, "
            "give that as --input"
        )
