"""The rows of a finished run, with the columns that a comparison needs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.comparison.id_table import (
    InputColumns,
    columns_by_id,
    is_textless,
)
from propaganda_detection.pipelines.corpus.earlier import EarlierRun
from propaganda_detection.pipelines.corpus.stored import StoredRow, read_run
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import plain_name
from propaganda_detection.processing.formats.tables.stream import ArticleStream
from propaganda_detection.processing.rates.tally import SPEAKER
from propaganda_detection.processing.rates.wording import articles, counted
from propaganda_detection.processing.results import Filters, Result
from propaganda_detection.processing.text.sketches import sketch_of


@dataclass(frozen=True, slots=True)
class Analysed:
    """A result and its columns. The `text` is known only if it was kept or given."""

    id: str
    digest: str
    columns: Mapping[str, Any]
    text: str | None
    sketch: str | None
    result: Result


@dataclass(frozen=True)
class Inputs:
    """The run's input, or a table of its ids, for the columns that the run did not keep."""

    paths: Sequence[str] = ()
    text_column: str | Sequence[str] | None = None
    id_column: str | None = None
    encoding: str = "utf-8"


class Source:
    """Streams a run. A row's `columns` are those asked for, spelled as they were asked for.

    Once it has been read, `notes` say what of it was left out.
    """

    def __init__(self, path: Path, columns: Sequence[str], inputs: Inputs) -> None:
        self._run, self._inputs = read_run(path), inputs
        self.provenance, self.notes = self._run.provenance, list[str]()
        if self._run.version == 1:
            raise InputError(
                f"{path} is from an earlier release, which stored no rates; run `propaganda "
                "detect` on its input again, with --keep for each column to compare by"
            )
        self._stored = {own: name for own in columns if (name := self._stored_name(own))}
        self._table, self._first = None, None
        if inputs.paths:
            optional = (*self._stored, SPEAKER)
            wanted = InputColumns(inputs.text_column, inputs.id_column, tuple(columns), optional)
            self._table = ArticleStream(inputs.paths, wanted, encoding=inputs.encoding)
            self._first = next((row for row in self._table if not row.error), None)
        given = self._first.columns if self._first else columns if inputs.paths else ()
        missing = [own for own in columns if own not in self._stored and own not in given]
        # A column of that name, as a parliament's record has, comes before the texts' speakers.
        self.has_speaker_column = SPEAKER not in missing
        if missing := [column for column in missing if column != SPEAKER]:
            raise InputError(
                f"{path} has no column {missing[0]!r}; it has "
                f"{', '.join(map(repr, self._run.columns))}. To take it from the articles' own "
                "table, or from one of their ids, give that as --input"
            )
        self._lacking = [column for column in self._stored if column not in given]

    def __iter__(self) -> Iterator[Analysed]:
        if self._table is None:
            return (self._analysed(row, {}) for row in self._run)
        if self._first and is_textless(self._first):
            return self._by_id(columns_by_id(self._table))
        return self._by_text(self._table)

    def _analysed(self, row: StoredRow, given: Mapping[str, Any]) -> Analysed:
        text = row.article.text if row.has_text else None
        # With neither a sketch nor the text, the digest still shows exact copies.
        sketch = row.text_sketch or sketch_of(row.text_sha256 if text is None else text)
        return Analysed(
            row.article.id, row.text_sha256, self._kept(row) | {**given}, text, sketch, row
        )

    def _by_id(self, table: Mapping[str, Mapping[str, Any]]) -> Iterator[Analysed]:
        ids = Counter[str]()
        for row in self._run:
            ids[row.article.id] += 1
            if row.article.id in table:
                yield self._analysed(row, table[row.article.id])
        if ids.keys().isdisjoint(table):
            raise InputError(
                f"no id of --input, such as {next(iter(table))!r}, is in {self._run.path}, "
                f"whose ids are such as {next(iter(ids))!r}; name their column with --id-column"
            )
        if absent := [id_ for id_ in ids if id_ not in table]:
            count = articles(sum(ids[id_] for id_ in absent))
            self.notes.append(f"Left out: {count} whose id --input lacks, such as {absent[0]!r}.")
        if unknown := [id_ for id_ in table if id_ not in ids]:
            count = counted(len(unknown), "id")
            self.notes.append(f"The run lacks {count} of --input, such as {unknown[0]!r}.")

    def _by_text(self, table: ArticleStream) -> Iterator[Analysed]:
        if self._lacking:
            raise InputError(f"--input has texts, but no column {self._lacking[0]!r}")
        for result in EarlierRun(self._run.path, table, Filters()).unfiltered():
            own = result.article
            yield Analysed(own.id, own.digest, own.columns, own.text, sketch_of(own.text), result)

    def _kept(self, row: StoredRow) -> dict[str, Any]:
        return {column: row.article.columns.get(name) for column, name in self._stored.items()}

    def _stored_name(self, column: str) -> str | None:
        kept = self._run.columns
        spellings = {plain_name(name): name for name in kept}
        candidates = (spellings.get(plain_name(name)) for name in (column, f"input_{column}"))
        return column if column in kept else next(filter(None, candidates), None)
