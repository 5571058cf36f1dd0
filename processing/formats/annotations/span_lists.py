"""The formats with one text and one list of spans in each row."""

from collections.abc import Mapping, Sequence
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import (
    MODEL_LABELLED,
    NO_TEXT,
    UNLABELLED,
    Claim,
    CorpusBuilder,
    whole_number,
)
from propaganda_detection.processing.formats.annotations.exports import MODEL_NAME
from propaganda_detection.processing.formats.annotations.json_rows import Row, objects_in
from propaganda_detection.processing.spans import Span

FORMAT_VERSION = 1


def read_jsonl(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    for where, fields in rows:
        version = fields.get("format_version")
        if version is not None and whole_number(version) != FORMAT_VERSION:
            raise InputError(
                f"{where} has format_version {version!r}, but this release reads version "
                f"{FORMAT_VERSION}; upgrade propaganda-detection"
            )
        if fields.get("error") is not None:
            builder.report("row dropped, it records an error", where)
            continue
        advice = "write it with `propaganda detect --keep text`, or use --text-key"
        if not _has_text(Row(where, fields), text_key or "text", builder, advice):
            continue
        spans = _span_list(Row(where, fields), ["spans"], builder)
        if spans is not None:
            predicted = version is not None or any(map(_is_prediction, objects_in(spans)))
            claims = [_claim(span, ("label", "entity_group"), ("word", "text")) for span in spans]
            remark = MODEL_LABELLED if predicted else ""
            builder.add(where, fields.get("id"), fields[text_key or "text"], claims, remark=remark)


def read_prodigy(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    for where, fields in rows:
        answer = fields.get("answer")
        if answer is None:
            builder.report(UNLABELLED, where, 'no "answer"')
        elif answer != "accept":
            builder.report('article dropped, its answer is not "accept"', where, repr(answer))
        elif _has_text(Row(where, fields), text_key or "text", builder):
            # Prodigy leaves the key out when an accepted text has no span.
            listed = Row(where, {"spans": fields.get("spans") or []})
            if (spans := _span_list(listed, ["spans"], builder)) is not None:
                claims = [_claim(span, ("label",), ("text",)) for span in spans]
                text = fields[text_key or "text"]
                builder.add(where, fields.get("id"), text, claims, known_by_text=True)


def read_semeval(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    key = text_key or "text"
    for row in rows:
        if (
            _has_text(row, key, builder)
            and (spans := _span_list(row, ["labels"], builder)) is not None
        ):
            claims = [_claim(span, ("technique",), ("text_fragment",)) for span in spans]
            builder.add(row.where, row.fields.get("id"), row.fields[key], claims)


def read_doccano(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    for row in rows:
        # Older releases call the text "data".
        key = text_key or ("data" if "text" not in row.fields and "data" in row.fields else "text")
        if not _has_text(row, key, builder):
            continue
        spans = _span_list(row, ["label", "entities", "labels"], builder)
        if spans is None:
            continue
        author = row.fields.get("labelled_by")
        if not spans and not author:
            builder.report(UNLABELLED, row.where, 'if it has no propaganda, add "labelled_by"')
            continue
        claims = [_claim(span, ("label",), (), in_utf16=True) for span in spans]
        remark = f"{MODEL_LABELLED} unless corrected in doccano" if author == MODEL_NAME else ""
        builder.add(row.where, row.fields.get("id"), row.fields[key], claims, remark=remark)


def _has_text(
    row: Row, key: str, builder: CorpusBuilder, advice: str = "name its key with --text-key"
) -> bool:
    if key not in row.fields:
        builder.report(NO_TEXT, row.where, f"no {key!r}; {advice}")
    return key in row.fields


def _span_list(row: Row, keys: Sequence[str], builder: CorpusBuilder) -> list[Any] | None:
    values = [row.fields[key] for key in keys if row.fields.get(key) is not None]
    lists = [list(value) for value in values if isinstance(value, list | tuple)]
    if not values:
        builder.report(UNLABELLED, row.where, f"no {keys[0]!r}")
    elif not lists:
        builder.report("article dropped, its spans are not a list", row.where)
    return [span for spans in lists for span in spans] if lists else None


def _claim(
    span: Any, label_keys: Sequence[str], text_keys: Sequence[str], *, in_utf16: bool = False
) -> Claim:
    if isinstance(span, Span):
        return Claim(span.start, span.end, span.label)
    if isinstance(span, list | tuple) and len(span) in (2, 3):
        return Claim(span[0], span[1], span[2] if len(span) == 3 else None, in_utf16=in_utf16)
    if not isinstance(span, Mapping):
        return Claim(None, None, span)

    def first(*keys: str) -> Any:
        return next((span[key] for key in keys if span.get(key) is not None), None)

    start, end = first("start", "start_offset"), first("end", "end_offset")
    return Claim(start, end, first(*label_keys), first(*text_keys), in_utf16=in_utf16)


def _is_prediction(span: Mapping[str, Any]) -> bool:
    return span.get("entity_group") is not None and span.get("score") is not None
