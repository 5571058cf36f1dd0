"""A label file as `score` reads it: strictly, and without needing the texts."""

import warnings
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import whole_number
from propaganda_detection.processing.formats.annotations.readers.span_lists import claim_of
from propaganda_detection.processing.formats.tables.readers.json_lines import read_objects
from propaganda_detection.processing.spans import LIKELY, Span


def read_likely_spans(path: Path) -> dict[str, list[Span]]:
    """Spans by article id, without the doubtful ones. A bad row would change the score."""
    articles: dict[str, list[Span]] = {}
    failed = []
    for place, row, fault in read_objects(path, "utf-8", limit=None):
        if fault or row.get("id") is None or not isinstance(row.get("spans"), list):
            raise InputError(f"{place} is not a row with an id and a list of spans")
        failed += [place] if row.get("error") else []
        spans = articles.setdefault(str(row["id"]), [])
        for span in row["spans"]:
            claim = claim_of(span, ("label", "entity_group"), ())
            start, end = whole_number(claim.start), whole_number(claim.end)
            chance = span.get("chance", 1) if isinstance(span, dict) else 1
            is_whole = isinstance(claim.label, str) and isinstance(chance, int | float)
            if start is None or end is None or not 0 <= start < end or not is_whole:
                raise InputError(f"{place} has a span without a start, an end or a technique")
            spans += [Span(start, end, claim.label)] if chance >= LIKELY else []
    if failed:
        warnings.warn(
            f"rows with an error count as articles without a span: {len(failed):,} ({failed[0]})",
            stacklevel=1,
        )
    return articles
