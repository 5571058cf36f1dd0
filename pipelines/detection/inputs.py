"""Checks on what callers hand to the pipeline."""

import numbers
import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from propaganda_detection.processing.voice.voices import Turns


@dataclass(frozen=True)
class Input:
    """A text, with its spans if the caller gave them."""

    text: str
    spans: tuple[Span, ...] | None = None
    name: str = "the input"
    turns: Turns = ()


def is_single(inputs: object) -> bool:
    """Whether this is one input, right or wrong, and not a collection of them."""
    is_table = hasattr(inputs, "columns")  # Iterating a data frame would give its column names.
    return (
        isinstance(inputs, str | bytes | bytearray | Mapping)
        or not isinstance(inputs, Iterable)
        or is_table
    )


def check_input(value: object, name: str, techniques: int) -> Input:
    """The input in its checked form. `name` says which input this is in an error."""
    text, spans = value, None
    if isinstance(value, Mapping):
        if "text" not in value:
            raise InputError(f'{name} has no "text" key, only {reprlib.repr(list(value))}')
        text, spans = value["text"], value.get("spans")
    if not isinstance(text, str):
        advice = "; decode it first" if isinstance(text, bytes | bytearray) else ""
        raise InputError(
            f"{name} must be a string, not {type(text).__name__}: {reprlib.repr(text)}{advice}"
        )
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}; split it"
        )
    if spans is None:
        return Input(text, None, name)
    if is_single(spans):
        raise InputError(f"{name}: spans must be a list of (start, end), not {reprlib.repr(spans)}")
    checked = tuple(_check_span(span, len(text), name) for span in spans)
    for span, count in Counter(checked).items():
        if count > techniques:
            raise InputError(
                f"{name}: the span ({span.start}, {span.end}) is given {count} times, "
                f"but the model has only {techniques} techniques"
            )
    return Input(text, checked, name)


def _check_span(span: Any, length: int, name: str) -> Span:
    offsets: list[Any]
    if isinstance(span, Span):
        offsets = [span.start, span.end]
    elif isinstance(span, Mapping):
        offsets = [span.get("start"), span.get("end")]
    else:
        offsets = list(span) if isinstance(span, Iterable) else []
    if len(offsets) != 2 or not all(
        isinstance(offset, numbers.Integral) and not isinstance(offset, bool) for offset in offsets
    ):
        raise InputError(f"{name}: the span {reprlib.repr(span)} is not two integers (start, end)")
    start, end = map(int, offsets)
    if start >= end:
        fault = "is empty" if start == end else "is reversed"
        raise InputError(f"{name}: the span ({start}, {end}) {fault}; start must be before end")
    if start < 0 or end > length:
        raise InputError(
            f"{name}: the span ({start}, {end}) is out of range for a text of {length} characters"
        )
    return Span(start, end)
