"""Label Studio's JSON export, and the file for each annotation in a target storage."""

import re
import reprlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.annotators import Standing
from propaganda_detection.processing.formats.annotations.checking import (
    MODEL_LABELLED,
    NO_TEXT,
    Claim,
    CorpusBuilder,
    whole_number,
)
from propaganda_detection.processing.formats.annotations.json_rows import Row, is_stored, objects_in
from propaganda_detection.processing.formats.annotations.offsets import Locator

_Object = Mapping[str, Any]
# What `data` holds in place of the text with `<Text valueType="url">`.
_LINK = re.compile(r"(?:https?://|/)\S+|(?:s3://|gs://|azure-blob://|/data/|upload/).+")


def read_label_studio(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    tasks = list(map(_as_task, rows))
    # In a project that is partly corrected, the remaining predictions must not pass as labels.
    annotated = any(objects_in(task.fields.get("annotations")) for task in tasks)
    field = "annotations" if annotated else "predictions"
    found = [(task, _usable(task, field, builder)) for task in tasks if _has_data(task, builder)]
    usable = [(task, annotation) for task, annotations in found for annotation in annotations]
    regions = [(task, annotation["result"]) for task, annotation in usable]
    key, target = _labelled_field(regions, text_key) if regions else ("text", "")
    _refuse_links([task for task, _ in usable], key)
    for task, annotations in found:
        if not annotations:
            builder.add_unread(task.where, _id_of(task), task.fields["data"].get(key))
    for task, annotation in usable:
        text = task.fields["data"].get(key)
        if _is_link(text):
            builder.report(NO_TEXT, task.where, "only a link to one")
            continue
        standing = Standing.SETTLED if annotation.get("ground_truth") else Standing.PERSON
        builder.add(
            task.where,
            _id_of(task),
            text,
            _claims_on(target, annotation["result"], task.where, builder),
            annotator=_annotator(annotation) if annotated else "",
            standing=standing if annotated else Standing.MODEL,
            time=str(annotation.get("updated_at") or annotation.get("created_at") or ""),
            remark="" if annotated else MODEL_LABELLED,
        )


def _as_task(row: Row) -> Row:
    if is_stored(row.fields):
        return row._replace(fields={**row.fields["task"], "annotations": [row.fields]})
    if "completions" in row.fields:  # Their name before Label Studio 1.0.
        return row._replace(fields={"annotations": row.fields["completions"], **row.fields})
    return row


def _has_data(task: Row, builder: CorpusBuilder) -> bool:
    if not (has_data := isinstance(task.fields.get("data"), Mapping)):
        builder.report(NO_TEXT, task.where, 'no "data" object')
    return has_data


def _id_of(task: Row) -> Any:
    return task.fields["data"].get("id", task.fields.get("id"))


def _usable(task: Row, key: str, builder: CorpusBuilder) -> list[_Object]:
    usable = []
    for annotation in objects_in(task.fields.get(key)):
        result = annotation.get("result")
        if annotation.get("was_cancelled"):
            builder.report("annotation dropped, it was cancelled", task.where)
        elif objects_in(result) != result:
            builder.report("annotation dropped, its result is not a list of objects", task.where)
        else:
            usable.append(annotation)
    return usable


def _annotator(annotation: _Object) -> str:
    user = annotation.get("completed_by")
    if isinstance(user, Mapping):
        user = user.get("id", user.get("email"))
    return "" if user is None else f"user {user}"


def _is_link(text: Any) -> bool:
    return isinstance(text, str) and bool(_LINK.fullmatch(text.strip()))


def _refuse_links(tasks: Sequence[Row], key: str) -> None:
    linked = [task for task in tasks if _is_link(task.fields["data"].get(key))]
    if 2 * len(linked) > len(tasks):
        link = reprlib.repr(linked[0].fields["data"][key])
        raise InputError(
            f"{linked[0].where}: the export holds links, such as {link}, not texts. Put each "
            f"linked file's text in its place under {key!r}, or name a field that has the text "
            "with --text-key"
        )


def _claims_on(
    target: str, regions: Sequence[_Object], where: str, builder: CorpusBuilder
) -> list[Claim]:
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
    return claims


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
                    stored = (start, end, value["text"])
                    agreement[key, _target(region)] += text.agrees(*stored) or text.widens(*stored)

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
        Claim(value["start"], value.get("end"), label, value.get("text"), may_be_widened=True)
        for label in (labels if labels and isinstance(labels, list) else [labels])
    ]
