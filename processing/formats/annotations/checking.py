"""The checks that turn what any format claims into valid documents."""

import re
import reprlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.annotators import (
    Annotation,
    Standing,
    agreement,
    combined_spans,
    differ,
)
from propaganda_detection.processing.formats.annotations.corpus import Corpus, Problem
from propaganda_detection.processing.formats.annotations.offsets import Bounds, Locator, Unit
from propaganda_detection.processing.formats.annotations.texts import Texts
from propaganda_detection.processing.spans import Document, Span

UNLABELLED = "article dropped, nobody labelled it"
MODEL_LABELLED = "article kept, its spans are model-labelled"
SUPERSEDED = "annotation dropped, the article has a later or preferred one"
NO_TEXT = "article dropped, it has no text"
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Claim:
    """A span as its file states it: no field is checked yet."""

    start: Any
    end: Any
    label: Any
    stored_text: Any = None
    unit: Unit = Unit.CODE_POINTS
    may_be_widened: bool = False  # The tool stores what was selected, and grows only the offsets.
    continues: bool = False  # A further fragment of the claim before it.
    where: str = ""  # For a span that has a row of its own.
    chance: Any = None


@dataclass(frozen=True, slots=True)
class _Article:
    id: str
    text: str
    annotations: dict[tuple[Standing, str], Annotation] = field(default_factory=dict)


def whole_number(value: Any) -> int | None:
    """12 for 12, 12.0 or "12", which spreadsheets and data frames all produce."""
    match = re.fullmatch(r"(-?[0-9]{1,18})(\.0*)?", str(value).strip())
    return int(match[1]) if match else None


class CorpusBuilder:
    """Collects articles and problems from the reader of a format."""

    def __init__(self, texts: Texts | None = None) -> None:
        self.texts = texts or Texts(())
        self._articles: dict[tuple[str | None, str], _Article] = {}
        self._unread: dict[tuple[str, str], Problem] = {}
        self._problems: list[Problem] = []
        self._offered = 0

    def report(self, kind: str, where: str, detail: str = "") -> None:
        self._problems.append(Problem(kind, where, detail))

    def add(
        self,
        where: str,
        id: Any,
        text: Any,
        claims: Sequence[Claim],
        *,
        annotator: str = "",
        standing: Standing = Standing.PERSON,
        time: str = "",
        remark: str = "",
        known_by_text: bool = False,
        model: str = "",
    ) -> None:
        """Add an annotation of the article with this id and text.

        It replaces the annotator's earlier one, by `time` or else by order. `remark` is reported
        if it counts in the end. With `known_by_text`, rows without an id are one article too.
        """
        self._offered += 1
        if not isinstance(text, str) or not text.strip():
            return self.report(NO_TEXT, where)
        if broken := _HALF_CHARACTER.search(text):
            kind = "article dropped, its text has half of a character"
            return self.report(kind, where, f"at offset {broken.start()}")
        spans = self._spans(where, Locator(text), claims)
        if claims and not spans:
            # Kept without its spans, the article would be taught as free of propaganda.
            return self.report("article dropped, none of its spans is usable", where)
        has_id = id not in (None, "")
        name = str(id if has_id else self._offered).encode(errors="backslashreplace").decode()
        key = (name if has_id else None if known_by_text else where, text)
        annotations = self._articles.setdefault(key, _Article(name, text)).annotations
        annotation = Annotation(where, spans, annotator, standing, time, remark, model)
        if earlier := annotations.get((standing, annotator)):
            earlier, annotation = sorted((earlier, annotation), key=lambda one: one.time)
            self.report(SUPERSEDED, earlier.where, f"kept {annotation.where}")
        annotations[standing, annotator] = annotation

    def add_unread(self, where: str, id: Any, text: Any, advice: str = "") -> None:
        """Note a row that nobody labelled. It is reported unless another row labels its article."""
        key = (where if id in (None, "") else str(id), str(text))
        self._unread.setdefault(key, Problem(UNLABELLED, where, advice))

    def finish(self, format: str, source: str) -> Corpus:
        self._problems += (p for key, p in self._unread.items() if key not in self._articles)
        documents, unreviewed = [], set()
        taken = {article.id for article in self._articles.values()}
        uses: Counter[str] = Counter()
        first_with_text: dict[str, str] = {}
        for article in self._articles.values():
            counted = self._counted(article)
            name, where = article.id, counted[0].where
            uses[name] += 1
            if uses[name] > 1:
                while (new := f"{name}~{uses[name]}") in taken:
                    uses[name] += 1
                self.report("article renamed, its id is taken", where, f"now {new!r}")
                name = new
            if (first := first_with_text.setdefault(article.text, where)) != where:
                self.report("article kept, another has the same text", where, first)
            if remarked := [one for one in counted if one.remark]:
                self.report(remarked[0].remark, remarked[0].where)
                unreviewed.add(name)
            model = (
                (counted[0].model or "a model") if counted[0].standing == Standing.MODEL else None
            )
            documents.append(Document(name, article.text, combined_spans(counted), model))
        agreed = agreement(article.annotations.values() for article in self._articles.values())
        corpus = Corpus(documents, format, self._problems, agreed, frozenset(unreviewed))
        if not documents:
            raise InputError(
                " ".join([f"{source} has no usable labelled article.", *corpus.causes()])
            )
        return corpus

    def _counted(self, article: _Article) -> list[Annotation]:
        """The annotations of the highest standing. What the others lose is reported."""
        highest = max(standing for standing, _ in article.annotations)
        counted = [one for one in article.annotations.values() if one.standing == highest]
        for one in article.annotations.values():
            if Standing.PLACEHOLDER < one.standing < highest:
                self.report(SUPERSEDED, one.where, f"kept {counted[0].where}")
        if differ(counted):
            counts = "; ".join(f"{one.annotator} has {len(one.spans)}" for one in counted)
            detail = f"article {article.id!r}: {counts}"
            self.report("annotators disagree, everyone's spans are kept", counted[0].where, detail)
        return counted

    def _spans(self, row: str, locator: Locator, claims: Sequence[Claim]) -> tuple[Span, ...]:
        spans: list[Span] = []
        previous: Span | None = None
        for claim in claims:
            where = claim.where or row
            span = self._span(where, locator, claim)
            if span and previous and claim.continues:
                if (
                    previous.end <= span.start
                    and not locator.text[previous.end : span.start].strip()
                ):
                    span = replace(span, start=spans.pop().start)
                else:
                    self.report("span split, words lie between its fragments", where)
            if span:
                spans.append(span)
            previous = span
        counts = Counter(spans)
        for span, count in counts.items():
            for _ in range(count - 1):
                self.report("span dropped, it is a duplicate", row, f"{span.start} to {span.end}")
        return tuple(sorted(counts, key=lambda span: span.start))

    def _span(self, where: str, locator: Locator, claim: Claim) -> Span | None:
        try:
            bounds = self._bounds(where, locator, claim)
            if not locator.text[bounds[0] : bounds[1]].strip():
                raise _Unusable("it is blank")
            if not isinstance(claim.label, str) or not claim.label.strip():
                raise _Unusable("its label is missing or is not a name")
            if _HALF_CHARACTER.search(claim.label):
                raise _Unusable("its label has half of a character")
            chance = _chance(claim.chance)
        except _Unusable as reason:
            self.report(f"span dropped, {reason}", where, _described(claim))
            return None
        return Span(*bounds, claim.label.strip(), chance)

    def _bounds(self, where: str, locator: Locator, claim: Claim) -> Bounds:
        start, end = whole_number(claim.start), whole_number(claim.end)
        if start is None or end is None:
            raise _Unusable("its offsets are missing or are not whole numbers")
        stored = claim.stored_text
        if isinstance(stored, str) and stored.strip():
            if locator.agrees(start, end, stored) or (
                claim.may_be_widened and locator.widens(start, end, stored)
            ):
                return start, end
            found = locator.find(start, end, stored)
            if found is None:
                raise _Unusable("its stored text is not at its offsets or at one other place")
            move = f"{_described(claim)}, now {found[0]} to {found[1]}"
            self.report("span moved to its stored text", where, move)
            return found
        bounds = locator.counted_in(claim.unit, start, end)
        if bounds is None:
            raise _Unusable("its UTF-16 offsets cut a character in two")
        if not locator.holds(*bounds):
            raise _Unusable("its offsets are reversed, empty or outside the text")
        if locator.cuts_word(*bounds):
            # With no stored text, this is the only sign that the offsets miss.
            cause = (
                "the text may have changed since it was labelled"
                if locator.cuts_word(start, end)
                else f"its offsets may not be in {claim.unit.value}"
            )
            self.report(f"span kept, but it cuts a word: {cause}", where, _described(claim))
        return bounds


class _Unusable(Exception):
    """Why a span is dropped."""


def _chance(value: Any) -> float:
    with suppress(TypeError, ValueError):
        if 0 < (chance := 1.0 if value is None else float(value)) <= 1:
            return chance
    raise _Unusable("its chance is not above 0 and at most 1")


def _described(claim: Claim) -> str:
    label, start, end = map(reprlib.repr, (claim.label, claim.start, claim.end))
    stored = f" {reprlib.repr(claim.stored_text)}" if claim.stored_text else ""
    return f"{label} from {start} to {end}{stored}"
