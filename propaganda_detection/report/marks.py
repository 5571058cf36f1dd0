"""Checks on the spans that callers hand in, and the form in which a page takes them."""

import numbers
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NotRequired, TypedDict

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from propaganda_detection.processing.text.quotation import Quotations


class Mark(TypedDict):
    """A span under the pipeline's keys, less what the page can work out for itself."""

    start: int
    end: int
    entity_group: str | None
    score: NotRequired[float]
    quoted: NotRequired[bool]
    place: NotRequired[str]
    rule: NotRequired[str]
    occurrences: NotRequired[list[list[int]]]


def check_text(text: object, name: str) -> str:
    """The text, if a page can show it. `name` says which text this is in an error."""
    if not isinstance(text, str):
        raise InputError(f"{name} must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}; split it"
        )
    return text


def predicted_marks(spans: object, text: str, name: str, *, reviewed: bool = False) -> list[Mark]:
    """The marks for the pipeline's result on `text`. Spans that a reader kept need no score."""
    return _voiced(
        [_predicted_mark(span, text, name, reviewed) for span in _listed(spans, name)], text
    )


def sentence_marks(sentences: object, text: str, name: str) -> list[dict[str, float]]:
    """What a page needs to shade the pipeline's sentences."""
    marks = (_predicted_mark(sentence, text, name) for sentence in _listed(sentences, name))
    return [
        {"start": mark["start"], "end": mark["end"], "score": round(mark["score"], 2)}
        for mark in marks
    ]


def gold_marks(spans: object, text: str) -> list[Mark]:
    """The marks for `Span`s, `(start, end, label)` tuples or dicts. A label may be left out."""
    return _voiced([_gold_mark(span, text) for span in _listed(spans, "gold")], text)


def _voiced(marks: list[Mark], text: str) -> list[Mark]:
    if unknown := [mark for mark in marks if "quoted" not in mark]:
        quotations = Quotations(text)
        for mark in unknown:
            mark["quoted"] = quotations.holds(mark["start"], mark["end"])
    return marks


def _listed(spans: object, name: str) -> Iterable[Any]:
    if isinstance(spans, str | bytes | Mapping) or not isinstance(spans, Iterable):
        raise InputError(f"{name}: expected a list of spans, not {reprlib.repr(spans)}")
    return spans


def _predicted_mark(span: object, text: str, name: str, reviewed: bool = False) -> Mark:
    if not isinstance(span, Mapping) or not isinstance(span.get("entity_group"), str):
        raise InputError(
            f"{name}: expected the pipeline's result for one text, a list of dicts with "
            f"entity_group, score, start and end, but it holds {reprlib.repr(span)}"
        )
    mark = _mark(span.get("start"), span.get("end"), span["entity_group"], text, name)
    score, words = span.get("score"), text[mark["start"] : mark["end"]]
    if span.get("word", words) != words:
        raise InputError(
            f"{name}: the span ({mark['start']}, {mark['end']}) is {reprlib.repr(span['word'])}, "
            f"but the text there is {reprlib.repr(words)}; the spans belong to another text"
        )
    if span.get("quoted") is not None:
        mark["quoted"] = bool(span["quoted"])
    if place := _place_of(span):
        mark["place"] = place
    if reviewed:
        return mark
    if not isinstance(score, numbers.Real) or not 0 <= float(score) <= 1:
        raise InputError(f"{name}: a score must be a number from 0 to 1, not {score!r}")
    mark["score"] = float(score)
    if span.get("rule"):
        mark["rule"] = str(span["rule"])
    if (occurrences := span.get("occurrences")) is not None and len(occurrences):
        mark["occurrences"] = [[int(start), int(end)] for start, end in occurrences]
    return mark


def _place_of(span: Mapping[str, Any]) -> str | None:
    """A PDF's page, or a subtitle's time as a player shows it: 00:01:02.500 is 01:02."""
    if span.get("place"):  # The paste box sends its marks back for a report.
        return str(span["place"])
    if span.get("page") is not None:
        return f"page {span['page']}"
    return str(span.get("time") or "").partition(".")[0].removeprefix("00:") or None


def _gold_mark(span: object, text: str) -> Mark:
    if isinstance(span, Span):
        return _mark(span.start, span.end, span.label, text, "gold")
    if isinstance(span, Mapping):
        label = span.get("label") or span.get("entity_group") or span.get("technique")
        return _mark(span.get("start"), span.get("end"), label, text, "gold")
    if isinstance(span, tuple | list) and len(span) in (2, 3):
        return _mark(span[0], span[1], span[2] if len(span) == 3 else None, text, "gold")
    raise InputError(f"gold: the span {reprlib.repr(span)} is not (start, end, label)")


def _mark(start: Any, end: Any, label: object, text: str, name: str) -> Mark:
    if not (isinstance(start, numbers.Integral) and isinstance(end, numbers.Integral)):
        raise InputError(f"{name}: the offsets {reprlib.repr((start, end))} are not two integers")
    if not 0 <= int(start) < int(end) <= len(text):
        raise InputError(
            f"{name}: the span ({start}, {end}) is empty, reversed or out of range "
            f"for a text of {len(text)} characters"
        )
    if label is not None and not isinstance(label, str):
        raise InputError(f"{name}: a label must be a string, not {reprlib.repr(label)}")
    return {"start": int(start), "end": int(end), "entity_group": label}
