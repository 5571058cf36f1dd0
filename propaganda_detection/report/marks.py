"""Spans and sentences in the form in which a page takes them."""

import numbers
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Passage, Result, Voice, turns_of
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.voice.voices import Voices

# Lower chances would shade most of a heated article, and so point at nothing.
LOWEST_SHADED_SCORE = 0.5


class Whose(TypedDict):
    """Whose words they are, and where a PDF or a recording has them."""

    voice: Voice
    speaker: NotRequired[str]
    place: NotRequired[str]


class Mark(Whose):
    """`Mark` in `web/types.d.ts`."""

    start: int
    end: int
    label: str | None
    score: NotRequired[float]
    rule: NotRequired[str]
    repeats: NotRequired[int]
    status: NotRequired[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Marked(Result):
    """A result whose marks a reader made, with the warnings that reading its file gave."""

    marks: list[Mark]
    warnings: list[str]


def mark_of(passage: Passage) -> Mark:
    """Without the keys that say nothing, as a report may hold a million of these."""
    mark: Mark = {
        "start": passage["start"],
        "end": passage["end"],
        "label": passage["entity_group"],
        "score": passage["score"],
        **_whose(passage),
    }
    if rule := passage.get("rule"):
        mark["rule"] = rule
    if occurrences := passage.get("occurrences"):
        mark["repeats"] = len(occurrences)
    return mark


def sentence_marks(result: Result) -> list[Mark]:
    """The sentences that are likely enough to be shaded."""
    return [mark_of(s) for s in result.sentences or () if s["score"] >= LOWEST_SHADED_SCORE]


class Describer:
    """Marks for words of an article that a person chose."""

    def __init__(self, article: Article) -> None:
        self._article = article
        self._voices = Voices(article.text, turns=turns_of(article))

    def whose(self, start: int, end: int) -> Whose:
        """Raises unless the text has these offsets."""
        if not 0 <= start < end <= len(self._article.text):
            raise InputError(
                f"the span ({start}, {end}) is empty, reversed or out of range "
                f"for a text of {len(self._article.text)} characters"
            )
        (passage,) = self._article.locate([{"start": start, **self._voices.of(start, end)}])
        return _whose(passage)

    def mark(self, start: int, end: int, label: str | None) -> Mark:
        """It has no score."""
        return {"start": start, "end": end, "label": label, **self.whose(start, end)}


def gold_marks(spans: object, text: str) -> list[Mark]:
    """The marks for `Span`s, `(start, end, label)` tuples or dicts. A label may be left out."""
    if isinstance(spans, str | bytes | Mapping) or not isinstance(spans, Iterable):
        raise InputError(f"gold: expected a list of spans, not {reprlib.repr(spans)}")
    describer = Describer(Article("", text))
    try:
        return [describer.mark(*_checked_gold(*_gold_fields(span))) for span in spans]
    except InputError as error:
        raise InputError(f"gold: {error}") from None


def _whose(passage: Mapping[str, Any]) -> Whose:
    whose: Whose = {"voice": passage["voice"]}
    if speaker := passage["speaker"]:
        whose["speaker"] = speaker
    if passage.get("page") is not None:
        whose["place"] = f"page {passage['page']}"
    elif time := passage.get("time"):  # As a player shows it: 00:01:02.500 is 01:02.
        whose["place"] = str(time).partition(".")[0].removeprefix("00:")
    return whose


def _gold_fields(span: object) -> tuple[Any, Any, Any]:
    if isinstance(span, Span):
        return span.start, span.end, span.label
    if isinstance(span, Mapping):
        label = span.get("label") or span.get("entity_group") or span.get("technique")
        return span.get("start"), span.get("end"), label
    if isinstance(span, tuple | list) and len(span) in (2, 3):
        return span[0], span[1], span[2] if len(span) == 3 else None
    raise InputError(f"the span {reprlib.repr(span)} is not (start, end, label)")


def _checked_gold(start: Any, end: Any, label: Any) -> tuple[int, int, str | None]:
    if not (isinstance(start, numbers.Integral) and isinstance(end, numbers.Integral)):
        raise InputError(f"the offsets {reprlib.repr((start, end))} are not two integers")
    if label is not None and not isinstance(label, str):
        raise InputError(f"a label must be a string, not {reprlib.repr(label)}")
    return int(start), int(end), label
