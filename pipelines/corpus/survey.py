"""A first reading of the input, which finds its faults before hours are spent on it."""

import hashlib
import json
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass

from propaganda_detection.pipelines.corpus.results import Tally
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import NO_TEXT, Article
from propaganda_detection.processing.results import Result

_OTHER_COLUMN = "; --text-column chooses another column"


@dataclass(frozen=True)
class Survey:
    """What is known of the input before any of it is analysed."""

    total: Tally
    digest: str  # Of the ids and texts.
    details_digest: str  # Of all else that an output copies: kept columns, titles, pages and times.
    column_types: Mapping[str, set[type]]
    place_keys: list[str]  # "page" and "time", if some article's spans will have them.


def survey_articles(articles: Iterable[Article]) -> Survey:
    """Read everything once. Warn of what looks wrong, and raise if nothing is usable."""
    total, first_error, blanks = Tally(), None, 0
    digest, details, place_keys = hashlib.sha256(), hashlib.sha256(), set()
    ids = array("q")  # Eight bytes an article, where a set of ten million ids takes a gigabyte.
    types: dict[str, set[type]] = defaultdict(set)
    for article in articles:
        total.add(Result(article, [], article.error))
        digest.update(json.dumps([article.id, article.digest]).encode())
        places = article.places and astuple(article.places)
        details.update(json.dumps([article.title, article.columns, places]).encode())
        if article.places:
            place_keys.add(article.places.key)
        ids.append(hash(article.id))
        first_error = first_error or article.error
        blanks += not (article.error or article.text.strip())
        for name, value in article.columns.items():
            if value is not None:
                is_huge = isinstance(value, int) and value.bit_length() > 63
                types[name].add(str if is_huge else type(value))
    if total.bad_rows == total.articles:
        lead = f"none of the {total.articles:,} articles can be read: " if len(ids) > 1 else ""
        cause = first_error or "the input has a header, but no articles"
        raise InputError(lead + cause + (_OTHER_COLUMN if cause.endswith(NO_TEXT) else ""))
    if first_error:
        warnings.warn(
            f"{total.bad_rows:,} of {total.articles:,} articles cannot be read; "
            f"the first: {first_error}",
            stacklevel=1,
        )
    if blanks and total.articles > 1:
        advice = _OTHER_COLUMN if 2 * blanks > total.articles else ""
        warnings.warn(
            f"the text is blank in {blanks:,} of {total.articles:,} articles{advice}", stacklevel=1
        )
    if total.articles > 1 and (repeats := _repeats(ids)):
        warnings.warn(
            f"the ids of {repeats:,} of {total.articles:,} articles repeat earlier ones; "
            "all are kept, and --id-column chooses other ids",
            stacklevel=1,
        )
    return Survey(total, digest.hexdigest(), details.hexdigest(), dict(types), sorted(place_keys))


def _repeats(ids: "array[int]") -> int:
    import numpy as np

    return len(ids) - len(np.unique(ids))
