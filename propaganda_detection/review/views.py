"""What the page is sent: an article, a page of the list, and the articles of a report."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from propaganda_detection.processing.formats.annotations.review_file import ReviewedArticle
from propaganda_detection.processing.rates.correction import LEAST_REVIEWED
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.processing.text.quotation import Quotations
from propaganda_detection.review.desk import Desk
from propaganda_detection.review.worklist import Entry

ROWS_PER_PAGE = 50


def sample_facts(desk: Desk) -> dict[str, Any] | None:
    """How the articles were drawn, if they were."""
    if (sample := desk.review.sample) is None:
        return None
    population = sum(stratum.population for stratum in sample.strata)
    sizes = {"perGroup": sample.per_group, "population": population, "least": LEAST_REVIEWED}
    return {"groupBy": sample.group_by, **sizes}


def decisions(desk: Desk, article: ReviewedArticle) -> dict[str, Any]:
    """The part of an article that a change can alter."""
    quotations, spans = Quotations(article.text), article.spans
    return {
        "key": article.key,
        "spans": {name: asdict(span) for name, span in spans.items()},
        "quoted": [name for name, span in spans.items() if quotations.holds(span.start, span.end)],
        "scores": {
            name: span["score"] for name, span in zip(spans, article.suggestions, strict=False)
        },
        "done": article.done,
        "progress": desk.progress(),
    }


def whole_article(desk: Desk, article: ReviewedArticle) -> dict[str, Any]:
    """An article as it is opened."""
    entries, position = desk.worklist.entries, desk.worklist.positions[article.key]
    return {
        **_row(desk, entries[position]),
        **decisions(desk, article),
        "text": article.text,
        "isForeign": desk.suggester.english_only and is_plainly_not_english(article.text),
        "previous": entries[position - 1].key if position else None,
        "following": entries[position + 1].key if position + 1 < len(entries) else None,
    }


def list_page(desk: Desk, query: str, show: str, start: int) -> dict[str, Any]:
    """The rows from `start` on, among those that have every word of `query`."""
    words = query.casefold().split()

    def matches(entry: Entry) -> bool:
        if show != "all" and (desk.status(entry.key) == "done") != (show == "done"):
            return False
        cells = (entry.id, entry.title or "", entry.opening, *(value for _, value in entry.facts))
        return not words or all(map(" ".join(cells).casefold().__contains__, words))

    found = list(filter(matches, desk.worklist.entries))
    start = min(start, max(len(found) - 1, 0) // ROWS_PER_PAGE * ROWS_PER_PAGE)
    return {
        "rows": [_row(desk, entry) for entry in found[start : start + ROWS_PER_PAGE]],
        "start": start,
        "pageSize": ROWS_PER_PAGE,
        "matches": len(found),
        "progress": desk.progress(),
    }


def report_articles(desk: Desk, articles: Iterable[ReviewedArticle]) -> Iterator[dict[str, Any]]:
    """The articles with the spans that she kept, and nothing of those that she did not."""
    for reviewed in articles:
        article = desk.worklist.load(reviewed.key).article
        spans = [
            {"start": span.start, "end": span.end, "entity_group": span.label}
            for span in reviewed.document().spans
        ]
        yield {
            "id": article.id,
            "title": article.title,
            "text": article.text,
            "columns": article.columns,
            "spans": article.locate(spans),
        }


def _row(desk: Desk, entry: Entry) -> dict[str, Any]:
    return {
        "key": entry.key,
        "number": desk.worklist.positions[entry.key] + 1,
        "id": entry.id,
        "title": entry.title,
        "opening": entry.opening,
        "facts": entry.facts,
        "status": desk.status(entry.key),
    }
