"""A finished run in place of a model: its results, joined again with their articles."""

import pickle
import sqlite3
import warnings
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from propaganda_detection.pipelines.corpus.results import Provenance, is_quoted
from propaganda_detection.pipelines.corpus.stored import StoredRow, read_run
from propaganda_detection.pipelines.corpus.workspace import run_record_path
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import PLACE_KEYS
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import OWN_INCLUDES_REPORTED, Filters, Result


class EarlierRun:
    """The results of any of a run's articles, in any order. The filters can only narrow them."""

    def __init__(self, path: Path, articles: Iterable[Article], filters: Filters) -> None:
        run = read_run(path)
        self.path, self._articles, self._index = path, articles, _Index()
        self.has_rates = self.has_sentences = True
        self.place_keys: set[str] = set()
        seen: set[str] = set()
        labelled_by = None
        self.own_includes_reported = False
        for row in run:
            self._index.add(row)
            labelled_by = labelled_by or row.labelled_by
            self.own_includes_reported |= bool(row.rates and row.rates["reported_rate"] is None)
            seen.update(span["entity_group"] for span in row.spans)
            seen.update(row.rates["techniques"] if row.rates and not run.provenance else ())
        for result in self.unfiltered():  # Finds a mismatch before anything is written.
            for passage in (*result.spans, *(result.sentences or ())):
                self.place_keys.update(key for key in PLACE_KEYS if passage.get(key))
            if not result.error:
                self.has_rates &= result.rates is not None
                self.has_sentences &= result.sentences is not None
        if run.provenance is None and not labelled_by:
            warnings.warn(
                f"{run_record_path(path)} is missing, so the model's accuracy and "
                "the run's filters are unknown",
                stacklevel=1,
            )
        earlier = run.provenance or Provenance(None, 0.0, [], model_name=labelled_by)
        self.provenance = _narrowed(replace(earlier, labelled_by=labelled_by), seen, filters, path)

    def __iter__(self) -> Iterator[Result]:
        if self.own_includes_reported:
            warnings.warn(f"{self.path}: {OWN_INCLUDES_REPORTED}", stacklevel=1)
        filters = self.provenance.filters
        return (replace(r, spans=filters.keep(r.spans)) for r in self.unfiltered())

    def unfiltered(self) -> Iterator[Result]:
        """The results with all the spans that were stored."""
        for article in self._articles:
            yield Result(article, [], article.error) if article.error else self._result(article)

    def _result(self, article: Article) -> Result:
        for version in article.versions():
            if row := self._index.find(version):
                return row.result_for(version)
        raise InputError(
            f"the text of article {article.id!r} was not analysed in {self.path}; "
            "give articles of that run, unchanged, with the same --text-column"
        )


def _narrowed(earlier: Provenance, seen: set[str], filters: Filters, path: Path) -> Provenance:
    known = earlier.techniques + sorted(seen - set(earlier.techniques))
    if wrong := [name for name in filters.techniques or () if name not in known]:
        raise InputError(f"unknown technique {wrong[0]!r}; {path} has {known}")
    if filters.threshold is not None and filters.threshold < earlier.threshold:
        raise InputError(f"{path} has only the spans above --threshold {earlier.threshold}")
    voice, quoted = filters.voice or earlier.voice, is_quoted(filters)
    if earlier.voice not in (None, voice) or {quoted, earlier.quoted} == {True, False}:
        name = earlier.voice or ("quoted" if earlier.quoted else "own")
        raise InputError(f"{path} has only the spans of --voice {name}")
    return replace(
        earlier,
        threshold=filters.threshold or earlier.threshold,
        techniques=[name for name in known if name in (filters.techniques or known)],
        labels=earlier.labels or known,
        quoted=earlier.quoted if quoted is None else quoted,
        voice=voice,
    )


class _Index:
    """Rows by their text's digest, in a temporary file, so that memory does not grow with a run."""

    def __init__(self) -> None:
        self._rows = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._rows.close)
        self._rows.execute("CREATE TABLE rows (digest, id, failed, row, PRIMARY KEY (digest, id))")

    def add(self, row: StoredRow) -> None:
        stored = pickle.dumps(replace(row, article=Article(row.article.id, "")))
        self._rows.execute(
            "INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?)",
            (ascii(row.text_sha256), row.article.id, bool(row.error), stored),
        )

    def find(self, article: Article) -> StoredRow | None:
        """The row with this id and text, or else one with this text: a subset renumbers rows."""
        query, digest = "SELECT row FROM rows WHERE digest = ? AND ", ascii(article.digest)
        found = self._rows.execute(query + "id = ?", (digest, article.id)).fetchone()
        found = found or self._rows.execute(query + "NOT failed", (digest,)).fetchone()
        return found and pickle.loads(found[0])
