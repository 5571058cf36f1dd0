"""doccano's JSONL export, which has a file for each member, with every row of the project."""

from collections.abc import Sequence
from dataclasses import replace

from propaganda_detection.processing.formats.annotations.annotators import Standing
from propaganda_detection.processing.formats.annotations.checking import (
    MODEL_LABELLED,
    Claim,
    CorpusBuilder,
    whole_number,
)
from propaganda_detection.processing.formats.annotations.exports import MODEL_NAME, spans_digest
from propaganda_detection.processing.formats.annotations.json_rows import Row
from propaganda_detection.processing.formats.annotations.offsets import Locator, Unit
from propaganda_detection.processing.formats.annotations.readers.span_lists import (
    claim_of,
    has_text,
    span_list,
)


def read_doccano(
    rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder, *, unit: Unit = Unit.UTF16
) -> None:
    doubts: list[tuple[str, int]] = []
    for row in rows:
        # Older releases call the text "data".
        key = text_key or ("data" if "text" not in row.fields and "data" in row.fields else "text")
        if not has_text(row, key, builder):
            continue
        spans = span_list(row, ["label", "entities", "labels"], builder)
        if spans is None:
            continue
        id_, text = row.fields.get("id"), row.fields[key]
        if not spans and not row.fields.get("labelled_by"):
            builder.add_unread(row.where, id_, text, 'if it has no propaganda, add "labelled_by"')
            continue
        claims = [replace(claim_of(span, ("label",), ()), unit=unit) for span in spans]
        standing, remark = _authorship(row, claims)
        builder.add(
            row.where, id_, text, claims, annotator=row.file, standing=standing, remark=remark
        )
        if unit is Unit.UTF16 and isinstance(text, str):
            doubts += ((row.where, vote) for vote in _votes_for_graphemes(text, claims))
    if doubts and sum(vote for _, vote in doubts) >= 0:
        builder.report(
            "spans kept in UTF-16 units, but they fit a count of graphemes at least as well",
            max(doubts, key=lambda doubt: doubt[1])[0],
            "if the project counts graphemes, use --format doccano-graphemes",
        )


def _authorship(row: Row, claims: Sequence[Claim]) -> tuple[Standing, str]:
    """Imported fields are in every member's file, but imported spans only in the importer's."""
    remark = ""
    if row.fields.get("labelled_by") == MODEL_NAME:
        remark = f"{MODEL_LABELLED} unless corrected in doccano"
        if suggested := row.fields.get("suggested"):
            if suggested != spans_digest((c.start, c.end, c.label) for c in claims):
                remark = ""
            elif claims:
                return Standing.MODEL, remark
    return Standing.PERSON if claims else Standing.PLACEHOLDER, remark


def _votes_for_graphemes(text: str, claims: Sequence[Claim]) -> list[int]:
    """For each span that the two counts put in different places: 1, 0 or -1."""
    if text.isascii() and "\r\n" not in text:
        return []
    locator, votes = Locator(text), []
    for claim in claims:
        start, end = whole_number(claim.start), whole_number(claim.end)
        if start is not None and end is not None:
            places = [locator.counted_in(u, start, end) for u in (Unit.GRAPHEMES, Unit.UTF16)]
            fits = [bool(place and locator.holds_whole_words(*place)) for place in places]
            if places[0] != places[1] and any(fits):
                votes.append(fits[0] - fits[1])
    return votes
