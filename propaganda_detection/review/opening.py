"""From an input and a review file to a desk. No model reads an article here."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from propaganda_detection.pipelines.corpus.earlier import EarlierRun
from propaganda_detection.pipelines.corpus.survey import survey_articles
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.rates.statistics.correction import LEAST_REVIEWED
from propaganda_detection.processing.results import Filters, Result
from propaganda_detection.review.desk import Desk
from propaganda_detection.review.journal import Journal
from propaganda_detection.review.sampling import Plan, draw, reading_order
from propaganda_detection.review.suggestions import FromModel, FromRun, Suggester
from propaganda_detection.review.worklist import Worklist


@dataclass(frozen=True)
class _Readable:
    """The articles that have words, or those of them with these digests. It can be read again."""

    articles: Iterable[Article]
    keys: Collection[str] | None = None

    def __iter__(self) -> Iterator[Article]:
        readable = (article for article in self.articles if article.text.strip())
        return (a for a in readable if self.keys is None or a.digest in self.keys)


def open_desk(
    journal: Journal,
    articles: Iterable[Article],
    shelf: IO[bytes],
    *,
    plan: Plan | None,
    spans_from: Path | Callable[[], Any],
    filters: Filters,
    own_labels: Iterable[str] = (),
) -> Desk:
    """`spans_from` is a stored run, or loads a chain. The file is written only if all is well."""
    if not survey_articles(articles).total.words:
        raise InputError("there is nothing to review: no article has any text")
    sample = draw(_Readable(articles), plan, journal.review.sample) if plan else None
    order = reading_order(sample) if sample else None
    chosen = _Readable(articles, None if order is None else set(order))
    hidden = plan.group_by if plan else ()
    suggester: Suggester
    if isinstance(spans_from, Path):
        run = EarlierRun(spans_from, chosen, filters)
        worklist, suggester = Worklist(run, shelf, order, hidden), FromRun(run.provenance)
    else:
        worklist = Worklist((Result(article, []) for article in chosen), shelf, order, hidden)
        suggester = FromModel(spans_from(), filters)
    journal.create()
    if sample and sample != journal.review.sample:
        journal.append(sample.record())
    if sample and any(sample.per_group < min(s.population, LEAST_REVIEWED) for s in sample.strata):
        warnings.warn(
            f"propaganda compare needs {LEAST_REVIEWED} reviewed articles to correct a group's "
            f"rate, and this draws {sample.per_group}; you can raise --sample later",
            stacklevel=1,
        )
    desk = Desk(journal, worklist, suggester, own_labels)
    others = {a.digest for a in journal.review.articles.values()} - worklist.positions.keys()
    if absent := sum(desk.status(key) != "new" for key in others):
        warnings.warn(
            f"{journal.path} also has decisions on articles that are not among these: {absent:,}. "
            "They stay in the file. An article whose text has changed counts as a new one",
            stacklevel=1,
        )
    return desk
