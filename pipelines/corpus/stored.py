"""Results that are already on disk, joined again with their articles."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.results import Provenance, Result, check_format_version
from propaganda_detection.pipelines.corpus.workspace import read_run_record, run_record_path
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.formats.tables.files import suffix_of
from propaganda_detection.processing.formats.tables.json_lines import read_objects
from propaganda_detection.processing.formats.tables.parquet import read_records


def stored_results(articles: Iterable[Article], path: Path) -> Iterator[Result]:
    """Each article with its stored spans. Raises where the texts are not those of that run."""
    advice = "give the same input, in the same order, with the same --text-column"
    for number, (article, stored) in enumerate(zip_longest(articles, _records(path)), 1):
        if stored is None:
            raise InputError(
                f"the input has more than the {number - 1:,} articles of {path}; {advice}"
            )
        if article is None:
            raise InputError(f"{path} has more than the input's {number - 1:,} articles; {advice}")
        place, record = stored
        if record.get("text_sha256") != article.digest:
            raise InputError(
                f"the text of article {article.id!r} is not the one analysed in {place}; {advice}"
            )
        spans = record.get("spans")
        if not isinstance(spans, list) or not all(_fits(span, article.text) for span in spans):
            raise InputError(f"{place} has a span that is damaged or does not fit its text")
        yield Result(article, spans, record.get("error") or article.error)


class EarlierRun:
    """The output of a finished run, in place of a model. The filters can only narrow it."""

    def __init__(
        self,
        path: Path,
        articles: Iterable[Article],
        *,
        threshold: float | None,
        techniques: Sequence[str] | None,
    ) -> None:
        self._path, self._articles = path, articles
        # Reading it all now finds a mismatch before anything is written.
        seen = {s["entity_group"] for r in stored_results(articles, path) for s in r.spans}
        if record := read_run_record(run_record_path(path)):
            earlier = record.provenance
            known = earlier.techniques + sorted(seen - set(earlier.techniques))
        else:
            warnings.warn(
                f"{run_record_path(path)} is missing, so the model's accuracy and "
                "the techniques that it never found are unknown",
                stacklevel=1,
            )
            earlier, known = Provenance(None, 0.0, []), sorted(seen)
        if wrong := [name for name in techniques or () if name not in known]:
            raise InputError(f"unknown technique {wrong[0]!r}; {path} has {known}")
        if threshold is not None and threshold < earlier.threshold:
            raise InputError(f"{path} has only the spans above --threshold {earlier.threshold}")
        self.provenance = replace(
            earlier,
            threshold=threshold or earlier.threshold,
            techniques=[name for name in known if not techniques or name in techniques],
        )

    def __iter__(self) -> Iterator[Result]:
        threshold, techniques = self.provenance.threshold, set(self.provenance.techniques)
        for result in stored_results(self._articles, self._path):
            spans = [
                span
                for span in result.spans
                if span["score"] >= threshold and span["entity_group"] in techniques
            ]
            yield replace(result, spans=spans)


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    if suffix_of(path) == ".csv":
        raise InputError(f"{path} cannot be read back; that takes a JSON Lines or Parquet output")
    rows: Iterator[tuple[str, dict[str, Any], str | None]]
    if suffix_of(path) == ".parquet":
        rows = ((place, record, None) for place, record in read_records(path))
    else:
        rows = read_objects(path, "utf-8", limit=None)
    for place, record, fault in rows:
        if fault:
            raise InputError(f"{place} is damaged, or is not a run's JSON Lines output")
        check_format_version(record.get("format_version"), place)
        yield place, record


def _fits(span: Any, text: str) -> bool:
    match span:
        case {
            "entity_group": str(),
            "score": float() | int(),
            "word": str(word),
            "start": int(start),
            "end": int(end),
        }:
            return 0 <= start < end <= len(text) and text[start:end] == word
    return False
