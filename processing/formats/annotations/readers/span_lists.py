"""The formats with one text and one list of spans in each row."""

from collections.abc import Mapping, Sequence
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.annotators import Standing
from propaganda_detection.processing.formats.annotations.checking import (
    MODEL_LABELLED,
    NO_TEXT,
    UNLABELLED,
    Claim,
    CorpusBuilder,
    whole_number,
)
from propaganda_detection.processing.formats.annotations.json_rows import Row, objects_in
from propaganda_detection.processing.spans import Span

# Of the rows that `propaganda detect` writes. Their text and spans are the same in each.
_VERSIONS = (1, 2, 3)


def read_jsonl(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    # A model's file may not say so, and its articles without a span show no sign of their own.
    graded = {r.file for r in rows if any(map(_is_graded, objects_in(r.fields.get("spans"))))}
    for row in rows:
        where, fields = row.where, row.fields
        version = fields.get("format_version")
        if version is not None and whole_number(version) not in _VERSIONS:
            raise InputError(
                f"{where} has format_version {version!r}, but this release reads up to "
                f"{_VERSIONS[-1]}; upgrade propaganda-detection"
            )
        if fields.get("error") is not None:
            builder.report("row dropped, it records an error", where)
            continue
        advice = (
            "name its table with --texts, or write it with `detect --keep text`, or use --text-key"
        )
        if (text := fields.get(text_key or "text")) is None:
            text = builder.texts.of(fields.get("id"), fields.get("text_sha256"))
        if text is None and not has_text(row, text_key or "text", builder, advice):
            continue
        spans = span_list(row, ["spans"], builder)
        if spans is not None:
            model = str(fields.get("labelled_by") or "")
            predicted = bool(model or version is not None or (row.file and row.file in graded))
            predicted |= any(map(_is_graded, objects_in(spans)))
            claims = [claim_of(span, ("label", "entity_group"), ("word", "text")) for span in spans]
            builder.add(
                where,
                fields.get("id"),
                text,
                claims,
                annotator="" if predicted else row.file,
                standing=Standing.MODEL if predicted else Standing.PERSON,
                remark=MODEL_LABELLED if predicted else "",
                model=model,
            )


def read_semeval(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    key = text_key or "text"
    for row in rows:
        if (
            has_text(row, key, builder)
            and (spans := span_list(row, ["labels"], builder)) is not None
        ):
            claims = [claim_of(span, ("technique",), ("text_fragment",)) for span in spans]
            builder.add(
                row.where, row.fields.get("id"), row.fields[key], claims, annotator=row.file
            )


def has_text(
    row: Row, key: str, builder: CorpusBuilder, advice: str = "name its key with --text-key"
) -> bool:
    if key not in row.fields:
        builder.report(NO_TEXT, row.where, f"no {key!r}; {advice}")
    return key in row.fields


def span_list(row: Row, keys: Sequence[str], builder: CorpusBuilder) -> list[Any] | None:
    values = [row.fields[key] for key in keys if row.fields.get(key) is not None]
    lists = [list(value) for value in values if isinstance(value, list | tuple)]
    if not values:
        builder.report(UNLABELLED, row.where, f"no {keys[0]!r}")
    elif not lists:
        builder.report("article dropped, its spans are not a list", row.where)
    return [span for spans in lists for span in spans] if lists else None


def claim_of(
    span: Any, label_keys: Sequence[str], text_keys: Sequence[str], *, where: str = ""
) -> Claim:
    if isinstance(span, Span):
        return Claim(span.start, span.end, span.label, chance=span.chance)
    if isinstance(span, list | tuple) and len(span) in (2, 3):
        return Claim(span[0], span[1], span[2] if len(span) == 3 else None, where=where)
    if not isinstance(span, Mapping):
        return Claim(None, None, span)

    def first(*keys: str) -> Any:
        return next((span[key] for key in keys if span.get(key) is not None), None)

    start, end = first("start", "start_offset"), first("end", "end_offset")
    chance = first("chance", *(["score"] if _is_prediction(span) else []))
    return Claim(start, end, first(*label_keys), first(*text_keys), where=where, chance=chance)


def _is_graded(span: Mapping[str, Any]) -> bool:
    return _is_prediction(span) or (
        span.get("chance") is not None and whole_number(span["chance"]) != 1
    )


def _is_prediction(span: Mapping[str, Any]) -> bool:
    return span.get("entity_group") is not None and span.get("score") is not None
