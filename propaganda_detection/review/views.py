"""What the page is sent: an article, a page of the list, and the report."""

import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import regex

from propaganda_detection.processing.formats.annotations.review_file import ReviewedArticle
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.rates.statistics.correction import LEAST_REVIEWED
from propaganda_detection.processing.results import Filters
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.report.options import Shown
from propaganda_detection.report.published import Edited, published_report
from propaganda_detection.review.desk import Desk, span_keys
from propaganda_detection.review.worklist import Entry

ROWS_PER_PAGE = 50
# As `searchable` in web/summary/list.js: these have no accent that comes off.
_PLAIN = str.maketrans("‘’“”øłđı", "''\"\"oldi")


def sample_facts(desk: Desk) -> dict[str, Any] | None:
    """How the articles were drawn, if they were."""
    if (sample := desk.review.sample) is None:
        return None
    population = sum(stratum.population for stratum in sample.strata)
    sizes = {"perGroup": sample.per_group, "population": population, "least": LEAST_REVIEWED}
    return {"groupBy": sample.group_by, **sizes}


def decisions(desk: Desk, article: ReviewedArticle) -> dict[str, Any]:
    """The part of an article that a change can alter."""
    keys, spans, describer = span_keys(article), article.spans, desk.describer(article.digest)
    scores = {
        key: {"score": s["score"]} for key, s in zip(spans, article.suggestions, strict=False)
    }
    return {
        "key": article.digest,
        "spans": {name: asdict(spans[key]) for name, key in keys.items()},
        "about": {
            name: {**describer.whose(spans[key].start, spans[key].end), **scores.get(key, {})}
            for name, key in keys.items()
        },
        "done": article.done,
        "progress": desk.progress(),
    }


def whole_article(desk: Desk, article: ReviewedArticle) -> dict[str, Any]:
    """An article as it is opened."""
    entries, position = desk.worklist.entries, desk.worklist.positions[article.digest]
    return {
        **_row(desk, entries[position]),
        **decisions(desk, article),
        "text": article.text,
        "isForeign": desk.suggester.english_only and is_plainly_not_english(article.text),
        "labelledBy": article.suggested_by.get("labelled_by"),
        "previous": entries[position - 1].key if position else None,
        "following": entries[position + 1].key if position + 1 < len(entries) else None,
    }


def list_page(desk: Desk, query: str, show: str, start: int) -> dict[str, Any]:
    """The rows from `start` on, among those that have every word of `query`."""
    words = _searchable(query).split()

    def matches(entry: Entry) -> bool:
        if show != "all" and (desk.status(entry.key) == "done") != (show == "done"):
            return False
        cells = (entry.id, entry.title or "", entry.opening, *(value for _, value in entry.facts))
        return not words or all(map(_searchable(" ".join(cells)).__contains__, words))

    found = list(filter(matches, desk.worklist.entries))
    start = min(start, max(len(found) - 1, 0) // ROWS_PER_PAGE * ROWS_PER_PAGE)
    return {
        "rows": [_row(desk, entry) for entry in found[start : start + ROWS_PER_PAGE]],
        "start": start,
        "pageSize": ROWS_PER_PAGE,
        "matches": len(found),
        "progress": desk.progress(),
    }


def report(desk: Desk, articles: Sequence[ReviewedArticle]) -> str:
    """The published report. It names the filters that the suggestions had passed."""
    offered: list[Shown] = []
    for article in articles:
        if (filters := _offered(article)) not in offered:
            offered.append(filters)
    edited = (Edited(_published(desk, article), [*article.spans.values()]) for article in articles)
    return published_report(edited, is_finished=all(a.done for a in articles), offered=offered)


def _published(desk: Desk, article: ReviewedArticle) -> Article:
    """Until it is done, a report tells no more of its group than the page does."""
    whole = desk.worklist.load(article.digest).article
    entry = desk.worklist.entries[desk.worklist.positions[article.digest]]
    return whole if article.done else replace(whole, id=entry.id, columns=dict(entry.facts))


def _offered(article: ReviewedArticle) -> Shown:
    source = article.suggested_by
    filters = {key: source.get(key) for key in ("threshold", "quoted", "voice")}
    return Shown.of(Filters(techniques=source.get("only_techniques"), **filters))


def _searchable(words: str) -> str:
    letters = unicodedata.normalize("NFKD", words.casefold())
    return regex.sub(r"\p{Mn}", "", letters).translate(_PLAIN)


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
