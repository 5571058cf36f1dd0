"""A finished run in place of a model: its results, joined again with their articles."""

import json
import sqlite3
import warnings
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from pathlib import Path

from propaganda_detection.pipelines.corpus.results import Filters, Provenance, Result, voice_name
from propaganda_detection.pipelines.corpus.stored import StoredRow, read_run
from propaganda_detection.pipelines.corpus.workspace import run_record_path
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import PLACE_KEYS
from propaganda_detection.processing.formats.tables.articles import Article


class EarlierRun:
    """The results of any of a run's articles, in any order. The filters can only narrow them."""

    def __init__(self, path: Path, articles: Iterable[Article], filters: Filters) -> None:
        run = read_run(path)
        self.path, self._articles, self._index = path, articles, _Index()
        self.has_rates = self.has_sentences = True
        self.place_keys: set[str] = set()
        seen: set[str] = set()
        for row in run:
            self._index.add(row)
            seen.update(span["entity_group"] for span in row.spans)
            seen.update(row.rates["techniques"] if row.rates and not run.provenance else ())
        for result in self._unfiltered():  # Finds a mismatch before anything is written.
            for passage in (*result.spans, *(result.sentences or ())):
                self.place_keys.update(key for key in PLACE_KEYS if passage.get(key))
            if not result.error:
                self.has_rates &= result.rates is not None
                self.has_sentences &= result.sentences is not None
        if run.provenance is None:
            warnings.warn(
                f"{run_record_path(path)} is missing, so the model's accuracy and "
                "the run's filters are unknown",
                stacklevel=1,
            )
        self.provenance = _narrowed(
            run.provenance or Provenance(None, 0.0, []), seen, filters, path
        )

    def __iter__(self) -> Iterator[Result]:
        filters = self.provenance.filters
        return (replace(r, spans=filters.apply(r.spans)) for r in self._unfiltered())

    def _unfiltered(self) -> Iterator[Result]:
        for article in self._articles:
            if article.error:
                yield Result(article, [], article.error)
            elif row := self._index.find(article):
                yield row.result_for(article)
            else:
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
    if {filters.quoted, earlier.quoted} == {True, False}:
        raise InputError(f"{path} has only the spans of --voice {voice_name(earlier.quoted)}")
    return replace(
        earlier,
        threshold=filters.threshold or earlier.threshold,
        techniques=[name for name in known if name in (filters.techniques or known)],
        labels=earlier.labels or known,
        quoted=earlier.quoted if filters.quoted is None else filters.quoted,
    )


class _Index:
    """Rows by their text's digest, in a temporary file, so that memory does not grow with a run."""

    _FIELDS = tuple(field.name for field in fields(StoredRow))

    def __init__(self) -> None:
        self._rows = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._rows.close)
        self._rows.execute("CREATE TABLE rows (digest, id, failed, row, PRIMARY KEY (digest, id))")

    def add(self, row: StoredRow) -> None:
        lean = replace(row, columns={}, text=None)
        stored = json.dumps([getattr(lean, name) for name in self._FIELDS])
        self._rows.execute(
            "INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?)",
            (ascii(row.text_sha256), row.id, bool(row.error), stored),
        )

    def find(self, article: Article) -> StoredRow | None:
        """The row with this id and text, or else one with this text: a subset renumbers rows."""
        query, digest = "SELECT row FROM rows WHERE digest = ? AND ", ascii(article.digest)
        found = self._rows.execute(query + "id = ?", (digest, article.id)).fetchone()
        found = found or self._rows.execute(query + "NOT failed", (digest,)).fetchone()
        return found and StoredRow(*json.loads(found[0]))
