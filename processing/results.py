"""The one form of a model's findings. The chain makes it, and everything after takes it as it is.

Passages and rates are the plain dicts that callers get. Whatever comes from outside, such as a
stored run, is checked against these types once, by `checked`.
"""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, TypeVar, cast, get_args

from annotated_types import Ge, Interval
from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes only this one.

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article

FORMAT_VERSION = 3  # Of a stored run.

Voice = Literal["own", "quoted", "reported"]
VOICES: tuple[Voice, ...] = get_args(Voice)
OWN_INCLUDES_REPORTED = (
    "An earlier release made these rates, so their own voice includes reported speech. To tell "
    "the two apart, run propaganda detect again."
)

_Count = Annotated[int, Ge(0)]
_Chance = Annotated[float, Interval(ge=0, le=1)]
_Rate = Annotated[float, Interval(ge=0, lt=float("inf"))]
_Checked = TypeVar("_Checked")


class Passage(TypedDict):
    """A span or a sentence: `text[start:end]` in code points, its technique and whose it is."""

    entity_group: str
    score: _Chance
    word: str
    start: _Count
    end: _Count
    quoted: bool
    voice: Voice
    speaker: str | None
    rule: NotRequired[str | None]
    occurrences: NotRequired[list[list[int]]]
    chance: NotRequired[_Chance]
    page: NotRequired[int]
    time: NotRequired[str]


class SpeakerRates(TypedDict):
    """Expected spans per 1,000 of the words that an article gives to one speaker."""

    speaker: str
    words: _Count
    rate: _Rate
    techniques: dict[str, _Rate]


class Rates(TypedDict):
    """Expected spans per 1,000 words: in all, in each voice, by technique and by speaker.

    The last three are null in runs from before reported speech was told from the own voice.
    """

    words: _Count
    rate: _Rate
    own_rate: _Rate
    quoted_rate: _Rate
    techniques: dict[str, _Rate]
    own_techniques: dict[str, _Rate]
    reported_rate: _Rate | None
    reported_techniques: dict[str, _Rate] | None
    speakers: list[SpeakerRates] | None


@dataclass(frozen=True, slots=True)
class Result:
    """What was found in an article, or the reason why nothing was.

    `rates` and `sentences` are None for a bad row, and where a stored run lacks them.
    `labelled_by` names the language model that marked the spans, if no detector did.
    """

    article: Article
    spans: list[Passage]
    error: str | None = None
    rates: Rates | None = None
    sentences: list[Passage] | None = None
    not_english: bool = False
    labelled_by: str | None = None

    def record(self, kept: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The result as one line of JSON Lines."""
        return {
            "id": self.article.id,
            "title": self.article.title,
            **(kept or {}),
            "spans": self.spans,
            "rates": self.rates,
            **({} if self.sentences is None else {"sentences": self.sentences}),
            **({"not_english": True} if self.not_english else {}),
            **({"labelled_by": self.labelled_by} if self.labelled_by else {}),
            **({"error": self.error} if self.error else {}),
            "text_sha256": self.article.digest,
            "format_version": FORMAT_VERSION,
        }

    def compact_record(self) -> dict[str, Any]:
        """The record without the sentences' words, which would repeat the whole text."""
        sentences = [dict(own, word=None) for own in self.sentences or ()]
        return self.record() | ({"sentences": sentences} if sentences else {})


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which passages are wanted, and the language in which repetitions are matched."""

    threshold: float | None = None
    techniques: Sequence[str] | None = None
    quoted: bool | None = None
    voice: str | None = None
    language: str | None = None

    def keep(self, passages: Iterable[Passage]) -> list[Passage]:
        """The spans or sentences that pass."""
        return [
            passage
            for passage in passages
            if passage["score"] >= (self.threshold or 0)
            and (self.techniques is None or passage["entity_group"] in self.techniques)
            and (self.quoted is None or passage["quoted"] == self.quoted)
            and (self.voice is None or passage["voice"] == self.voice)
        ]


def checked(kind: type[_Checked], value: object) -> _Checked:
    """The value as that type, or a `ValueError` that says where it differs."""
    from pydantic import ValidationError

    try:
        return cast(_Checked, _adapter(kind).validate_python(value))  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        key = next((f"{part}: " for part in fault["loc"][::-1] if isinstance(part, str)), "")
        raise ValueError(f"{key}{fault['msg'].lower()}: {reprlib.repr(fault['input'])}") from None


def checked_passages(value: object, text: str, name: str) -> list[Passage]:
    """A caller's spans or sentences of `text`. They may lack their words, voices and speakers."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{name}: expected a list of spans, not {reprlib.repr(value)}")
    given = list(value)
    try:
        passages = checked(list[Passage], [with_defaults(passage) for passage in given])
    except ValueError as error:
        raise InputError(
            f"{name}: expected the pipeline's result for one text, a list of dicts with "
            f"entity_group, score, start and end ({error})"
        ) from None
    passages = fitted_to(text, passages, name)
    return passages if all("voice" in passage for passage in given) else voiced(text, passages)


def with_defaults(passage: Any) -> Any:
    """A passage with the keys that other tools, Parquet's nulls and earlier releases leave out."""
    if not isinstance(passage, Mapping):
        return passage
    voice = "quoted" if passage.get("quoted") else "own"
    lacking = {"word": "", "quoted": False, "voice": voice, "speaker": None}
    given = {key: value for key, value in passage.items() if value is not None or key == "rule"}
    return lacking | given


def fitted_to(text: str, passages: Iterable[Passage], name: str) -> list[Passage]:
    """The passages with their words, or an error if they are another text's."""
    fitted = []
    for passage in passages:
        start, end, word = passage["start"], passage["end"], passage["word"]
        if not start < end <= len(text):
            raise InputError(
                f"{name}: the span ({start}, {end}) is empty, reversed or out of range "
                f"for a text of {len(text)} characters"
            )
        if word and word != text[start:end]:
            raise InputError(
                f"{name}: the span ({start}, {end}) is {reprlib.repr(word)}, but the text there "
                f"is {reprlib.repr(text[start:end])}; the spans belong to another text"
            )
        fitted.append(passage | {"word": text[start:end]})
    return fitted


def located(article: Article, passages: Iterable[Passage]) -> list[Passage]:
    """The passages, each with the page or the time at which it starts."""
    return cast(list[Passage], article.locate(passages))


def turns_of(article: Article) -> list[tuple[int, str | None]]:
    """Where each cue of subtitles starts, and who speaks it."""
    places = article.places
    return list(zip(places.starts, getattr(places, "speakers", ()), strict=False)) if places else []


def voiced(text: str, passages: Sequence[Passage]) -> list[Passage]:
    """The passages with the voices and speakers that the text shows."""
    from propaganda_detection.processing.voice.voices import Voices

    if not passages:
        return []
    voices = Voices(text)
    return [{**own, **voices.of(own["start"], own["end"])} for own in passages]


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter  # Only a reader of stored results waits for this import.

    return TypeAdapter(kind)
