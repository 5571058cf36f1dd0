"""Labelled articles as a file that training, scoring, review and reports all read."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from propaganda_detection import __version__
from propaganda_detection.pipelines.corpus.results import Provenance
from propaganda_detection.pipelines.corpus.workspace import RunRecord, Workspace, run_record_path
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.labelling.answers import Verdict
from propaganda_detection.processing.results import Result, located, voiced


def result_of(article: Article, verdict: Verdict, llm: str | None) -> Result:
    """An article without a usable answer is a bad row, never a clean one."""
    if error := article.error or (verdict.fault and f"article {article.id}: {verdict.fault}"):
        return Result(article, [], error, labelled_by=llm)
    spans: list[Any] = [
        {
            "entity_group": span.label,
            "score": span.chance,
            "chance": span.chance,
            "word": article.text[span.start : span.end],
            "start": span.start,
            "end": span.end,
        }
        for span in verdict.spans
    ]
    return Result(article, located(article, voiced(article.text, spans)), labelled_by=llm)


def write_labels(
    path: Path, results: Iterable[Result], llm: str, labels: Sequence[str], *, with_text: bool
) -> None:
    """With the texts, it is a corpus run's output. Without, it holds no word of any article."""

    def write(scratch: Path) -> None:
        with scratch.open("w", encoding="utf-8") as file:
            for result in results:
                row = result.record({"text": result.article.text})
                file.write(json.dumps(row if with_text else _wordless(row)) + "\n")

    with Workspace(path) as workspace:
        workspace.publish(write, overwrite=True)
        if with_text:
            provenance = Provenance(
                None,
                0.0,
                list(labels),
                model_name=llm,
                package_version=__version__,
                labelled_by=llm,
            )
            workspace.write_record(run_record_path(path), RunRecord("", provenance))


def _wordless(row: dict[str, Any]) -> dict[str, Any]:
    spans = [
        {"start": s["start"], "end": s["end"], "label": s["entity_group"], "chance": s["chance"]}
        for s in row["spans"]
    ]
    kept = ("id", "text_sha256", "labelled_by", "error", "format_version")
    return {key: row[key] for key in kept if key in row} | {"spans": spans}
