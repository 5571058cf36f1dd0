"""A first reading of the input, which finds its faults before hours are spent on it."""

import hashlib
import json
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from propaganda_detection.pipelines.corpus.results import Result, Tally
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article


@dataclass(frozen=True)
class Survey:
    """The input's size, a digest of its ids and texts, and the types in each kept column."""

    total: Tally
    digest: str
    column_types: Mapping[str, set[type]]


def survey_articles(articles: Iterable[Article]) -> Survey:
    """Read everything once. Warn of what looks wrong, and raise if nothing is usable."""
    import numpy as np

    total, digest, first_error, blanks = Tally(), hashlib.sha256(), None, 0
    ids = array("q")  # Eight bytes an article, where a set of ten million ids takes a gigabyte.
    types: dict[str, set[type]] = defaultdict(set)
    for article in articles:
        total.add(Result(article, [], article.error))
        digest.update(json.dumps([article.id, article.digest]).encode())
        ids.append(hash(article.id))
        first_error = first_error or article.error
        blanks += not (article.error or article.text.strip())
        for name, value in article.columns.items():
            if value is not None:
                is_huge = isinstance(value, int) and value.bit_length() > 63
                types[name].add(str if is_huge else type(value))
    if total.bad_rows == total.articles:
        lead = f"none of the {total.articles:,} articles can be read: " if len(ids) > 1 else ""
        raise InputError(lead + (first_error or "the input has a header, but no articles"))
    if first_error:
        warnings.warn(
            f"{total.bad_rows:,} of {total.articles:,} articles cannot be read; "
            f"the first: {first_error}",
            stacklevel=1,
        )
    if blanks and total.articles > 1:
        warnings.warn(
            f"the text is blank in {blanks:,} of {total.articles:,} articles", stacklevel=1
        )
    if repeats := len(ids) - len(np.unique(ids)):
        warnings.warn(
            f"the ids of {repeats:,} of {total.articles:,} articles repeat earlier ones; "
            "all are analysed, and --id-column chooses other ids",
            stacklevel=1,
        )
    return Survey(total, digest.hexdigest(), dict(types))
