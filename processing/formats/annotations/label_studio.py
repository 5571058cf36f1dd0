"""Label Studio's JSON export."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import (
    MODEL_LABELLED,
    NO_TEXT,
    SUPERSEDED,
    UNLABELLED,
    Claim,
    CorpusBuilder,
    whole_number,
)
from propaganda_detection.processing.formats.annotations.json_rows import Row, objects_in
from propaganda_detection.processing.formats.annotations.offsets import Locator

_Object = Mapping[str, Any]


def read_label_studio(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    # In a project that is partly corrected, the remaining predictions must not pass as labels.
    annotated = any(objects_in(row.fields.get("annotations")) for row in rows)
    tasks = []
    for row in rows:
        if not isinstance(row.fields.get("data"), Mapping):
            builder.report(NO_TEXT, row.where, 'no "data" object')
        elif chosen := _choose(row, "annotations" if annotated else "predictions", builder):
            tasks.append((row, objects_in(chosen["result"])))
    if not tasks:
        return
    key, target = _labelled_field(tasks, text_key)
    for (where, fields), regions in tasks:
        claims = []
        for region in regions:
            if not _is_span(region) and region.get("type") == "labels":
                claims.append(Claim(None, None, region.get("value")))
            elif not _is_span(region):
                builder.report("result ignored, it is not a span", where, repr(region.get("type")))
            elif _target(region) not in (target, ""):
                builder.report("span dropped, it labels another field", where, _target(region))
            else:
                claims += _claims(region)
        data, remark = fields["data"], "" if annotated else MODEL_LABELLED
        builder.add(where, data.get("id", fields.get("id")), data.get(key), claims, remark=remark)


def _choose(row: Row, key: str, builder: CorpusBuilder) -> _Object | None:
    """The annotation marked as ground truth, or else the latest."""
    usable = []
    for annotation in objects_in(row.fields.get(key)):
        result = annotation.get("result")
        if annotation.get("was_cancelled"):
            builder.report("annotation dropped, it was cancelled", row.where)
        elif objects_in(result) != result:
            builder.report("annotation dropped, its result is not a list of objects", row.where)
        else:
            usable.append(annotation)
    if not usable:
        builder.report(UNLABELLED, row.where)
        return None
    *others, chosen = sorted(usable, key=_preference)
    for _ in others:
        builder.report(SUPERSEDED, row.where)
    return chosen


def _preference(annotation: _Object) -> tuple[bool, str]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(time)


def _labelled_field(
    tasks: Sequence[tuple[Row, list[_Object]]], text_key: str | None
) -> tuple[str, str]:
    """The key of the text in `data`, and the `to_name` of the spans on that text.

    The export does not link the two, so the spans' stored texts are the best evidence.
    """
    keys: set[str] = set()
    targets: set[str] = set()
    agreement: Counter[tuple[str, str]] = Counter()
    for row, regions in tasks:
        texts = {k: Locator(v) for k, v in row.fields["data"].items() if isinstance(v, str)}
        keys.update(texts)
        for region in filter(_is_span, regions):
            targets.add(_target(region))
            value = region["value"]
            start, end = whole_number(value["start"]), whole_number(value.get("end"))
            if start is not None and end is not None and isinstance(value.get("text"), str):
                for key, text in texts.items():
                    agreement[key, _target(region)] += text.agrees(start, end, value["text"])

    def evidence(pair: tuple[str, str]) -> tuple[int, bool, bool]:
        return agreement[pair], pair[0] == "text", pair[0] == pair[1]

    candidates = keys & {text_key} if text_key else keys - {"id"}
    pairs = [(key, target) for key in candidates for target in (targets - {""}) or {""}]
    pairs.sort(key=evidence, reverse=True)
    if pairs and (len(pairs) == 1 or evidence(pairs[0]) > evidence(pairs[1])):
        return pairs[0]
    where = tasks[0][0].where
    if not keys - {"id"}:
        raise InputError(f'{where}: "data" holds no text; export a project with a <Text> tag')
    if len(candidates) == 1:
        raise InputError(
            f"{where}: the spans label {sorted(targets)} and store no text that shows which of "
            f"these is {candidates.pop()!r}; export a project with one <Text> tag"
        )
    cause = f"has no text called {text_key!r}" if text_key else "does not show which is the text"
    raise InputError(f'{where}: "data" {cause}; choose from {sorted(keys)} with --text-key')


def _is_span(region: _Object) -> bool:
    value = region.get("value")
    # A comment or a choice about a span repeats the span's offsets.
    is_about_span = region.get("type") in ("choices", "textarea", "rating", "number")
    return isinstance(value, Mapping) and "start" in value and not is_about_span


def _target(region: _Object) -> str:
    return str(region.get("to_name") or "")


def _claims(region: _Object) -> list[Claim]:
    value = region["value"]
    labels = value.get("labels")
    return [
        Claim(value["start"], value.get("end"), label, value.get("text"))
        for label in (labels if labels and isinstance(labels, list) else [labels])
    ]
