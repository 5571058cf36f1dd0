"""The articles that an audit compares by their outlets' leaning."""

import warnings
from itertools import islice
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.stream import ArticleStream

AUDITED_ARTICLES = 300
Outlets = dict[str, list[str]]  # Texts by leaning.


def read_outlets(
    path: str | Path,
    *,
    text_column: str | None = None,
    leaning_column: str = "leaning",
    encoding: str = "utf-8",
    limit: int = AUDITED_ARTICLES,
) -> Outlets:
    """A table's first articles. A bad row among them is an error, since it would skew a rate."""
    if limit < 1:
        raise InputError(f"an audit needs at least 1 article, not {limit}")
    columns = Columns(text_column, None, (leaning_column,))
    articles = ArticleStream([str(path)], columns, encoding=encoding)
    outlets: Outlets = {}
    for number, article in enumerate(islice(articles, limit + 1)):
        if number == limit:
            warnings.warn(
                f"the audit reads only the first {limit} articles of {path}; "
                "if the table is sorted, shuffle it or raise the limit",
                stacklevel=2,
            )
            break
        if article.error:
            raise InputError(f"an article to audit cannot be read: {article.error}")
        leaning = as_text(article.columns[leaning_column]).strip().lower()
        outlets.setdefault(leaning or "(none)", []).append(article.text)
    if not outlets:
        raise InputError(f"{path} holds no article to audit")
    return dict(sorted(outlets.items()))
