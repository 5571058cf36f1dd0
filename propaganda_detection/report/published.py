"""The report that the paste box and the review page both hand out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from propaganda_detection.processing.formats.annotations.review_file import (
    REJECTED,
    SUGGESTED,
    ReviewedSpan,
)
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import checked_passages
from propaganda_detection.report.file import render_report
from propaganda_detection.report.marks import Describer, Marked


@dataclass(frozen=True)
class Edited:
    """An article, and each of its spans as the reader left it."""

    article: Article
    spans: Sequence[ReviewedSpan]
    warnings: Sequence[str] = ()


def published_report(articles: Iterable[Edited], *, is_finished: bool, **options: Any) -> str:
    """It has no scores and no trace of a rejected span. An undecided one is marked as unchecked."""
    review = "finished" if is_finished else "unfinished"
    return "".join(render_report(map(_marked, articles), review=review, **options))


def _marked(edited: Edited) -> Marked:
    article, describer = edited.article, Describer(edited.article)
    # She may have added what was also suggested, and then her own word holds.
    standing = sorted(edited.spans, key=lambda span: span.status != SUGGESTED)
    statuses = {(s.start, s.end, s.label): s.status for s in standing if s.status != REJECTED}
    marks = [describer.mark(*span) for span in sorted(statuses)]
    for mark in marks:
        if statuses[mark["start"], mark["end"], str(mark["label"])] == SUGGESTED:
            mark["status"] = SUGGESTED
    spans = [{**mark, "entity_group": mark["label"], "score": 1} for mark in marks]
    passages = checked_passages(spans, article.text, "spans")
    return Marked(article, passages, marks=marks, warnings=list(edited.warnings))
