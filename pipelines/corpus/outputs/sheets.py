"""CSV, for spreadsheets."""

import csv
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.outputs.contents import Contents
from propaganda_detection.pipelines.corpus.results import FORMAT_VERSION
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.results import Result

_PASSAGE_COLUMNS = ("technique", "score", "start", "end", "word")
_RATE_COLUMNS = ("rate", "own_rate", "quoted_rate", "reported_rate")
_VOICE_COLUMNS = ("quoted", "voice", "speaker")

Cells = Mapping[str, Any]


def write_spans(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One row per span, with the sentence around it."""
    columns = [*_PASSAGE_COLUMNS, "rule", *_VOICE_COLUMNS, *contents.survey.place_keys, "sentence"]
    language = contents.provenance.language
    _write(results, path, contents, columns, lambda r: _named(_with_sentences(r, language)))


def write_sentences(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One row per sentence."""
    columns = [*_PASSAGE_COLUMNS, *_VOICE_COLUMNS, *contents.survey.place_keys]
    _write(results, path, contents, columns, lambda r: _named(contents.at_level(r).sentences or []))


def write_rates(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One row per article, with each technique's rate in all voices and in its own."""
    labels = contents.provenance.labels or []

    def rows(result: Result) -> list[Cells]:
        if not (rates := result.rates):
            return []
        own = {f"own_{name}": rate for name, rate in rates["own_techniques"].items()}
        return [{**rates["techniques"], **own, **rates}]

    columns = ["words", *_RATE_COLUMNS, *labels, *(f"own_{name}" for name in labels)]
    _write(results, path, contents, columns, rows)


def write_counts(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """One row per article, with the number of each technique's spans."""
    techniques = contents.provenance.techniques

    def rows(result: Result) -> list[Cells]:
        counts = Counter(span["entity_group"] for span in result.spans)
        voices = Counter(span["voice"] for span in result.spans)
        totals = {"words": result.article.words, "spans": len(result.spans)}
        totals |= {"quoted_spans": voices["quoted"], "reported_spans": voices["reported"]}
        return [{**{name: counts[name] for name in techniques}, **(result.rates or {}), **totals}]

    columns = ["words", "spans", *techniques, "quoted_spans", "reported_spans", *_RATE_COLUMNS]
    _write(results, path, contents, columns, rows)


def spreadsheet_cell(value: Any) -> str:
    """A value as text. An apostrophe keeps a spreadsheet from running it as a formula."""
    text = as_text(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _with_sentences(result: Result, language: str | None) -> list[Cells]:
    """Copies of the spans, each with the sentences that it touches."""
    from propaganda_detection.processing.text.segmentation import split_sentences

    text = result.article.text if result.spans else ""
    bounds = [(own.starts[0], own.ends[-1]) for own in split_sentences(text, language)]

    def around(start: int, end: int) -> str:
        first = bisect_right(bounds, start, key=lambda bound: bound[1])
        touched = bounds[first : bisect_left(bounds, end, key=lambda bound: bound[0])]
        return text[touched[0][0] : touched[-1][1]] if touched else text[start:end]

    return [{**span, "sentence": around(span["start"], span["end"])} for span in result.spans]


def _named(passages: Iterable[Cells]) -> list[Cells]:
    return [{**passage, "technique": passage["entity_group"]} for passage in passages]


def _write(
    results: Iterable[Result],
    path: Path,
    contents: Contents,
    columns: list[str],
    rows: Callable[[Result], list[Cells]],
) -> None:
    """An article with no row gets an empty one. So does a bad row: zeros would be a finding."""
    own = [*columns, "error", "format_version"]
    taken = {"id", *own}
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(spreadsheet_cell, ["id", *contents.kept_names(taken), *own]))
        for result in results:
            kept = contents.kept(result, taken).values()
            first = [spreadsheet_cell(value) for value in (result.article.id, *kept)]
            for row in ([] if result.error else rows(result)) or [{}]:
                cells = [*(row.get(name) for name in columns), result.error, FORMAT_VERSION]
                writer.writerow([*first, *map(spreadsheet_cell, cells)])
