"""A language model's replies, read as data: whatever does not fit the text is counted."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import regex

from propaganda_detection.processing.labelling.passages import Passage
from propaganda_detection.processing.spans import Span, plain_label

_HEADER = regex.compile(r"\W*TEXT\W+([0-9a-f]{12})\W*", regex.IGNORECASE)
# The lines after it are about some other text, where `*` would fit any sentence.
_GARBLED_HEADER = regex.compile(
    r"\W*TEXT\W*[a-z]*\d[^|]*|[^|]*\b[0-9a-f]{10,14}\b[^|]*", regex.IGNORECASE
)
_SPAN = regex.compile(r"[-*` ]*(\d{1,6})(?: ?- ?(\d{1,6}))? *\|([^|]+)\| *([1-9]) *\|(.+?)`?")
_NO_ANSWER, _CUT_OFF = "it has no answer", "its answer was cut off"
_UNUSABLE = "no line of its answer is usable"


@dataclass(frozen=True)
class Verdict:
    """A passage's spans, or why it has none. `dropped` counts lines by what is wrong with them."""

    spans: tuple[Span, ...] = ()
    fault: str | None = None
    dropped: Counter[str] = field(default_factory=Counter)


class Answers:
    """All replies so far, by the passage that each part of them is about."""

    def __init__(self, techniques: Mapping[str, str]) -> None:
        """`techniques` has the label for each tag. An answer may give either."""
        self._labels = {plain_label(label): label for label in techniques.values()}
        self._labels |= {plain_label(tag): label for tag, label in techniques.items()}
        self._whole: dict[str, list[list[str]]] = defaultdict(list)
        self._begun: set[str] = set()

    def add(self, reply: str) -> None:
        """An answer counts only once the next one, or `END`, shows that it is whole."""
        passage: str | None = None
        lines: list[str] = []
        for line in map(str.strip, reply.splitlines()):
            header = _HEADER.fullmatch(line)
            if header or _GARBLED_HEADER.fullmatch(line) or line.strip("`*.").upper() == "END":
                if passage:
                    self._whole[passage].append(lines)
                passage, lines = header and header[1].lower(), []
            elif line.strip("`"):
                lines.append(line)
        if passage:
            self._begun.add(passage)

    def about(self, passage: Passage) -> Verdict:
        """The last usable answer."""
        verdict = Verdict(fault=_CUT_OFF if passage.id in self._begun else _NO_ANSWER)
        for lines in reversed(self._whole.get(passage.id, ())):
            if not (verdict := self._read(passage, lines)).fault:
                break
        return verdict

    def _read(self, passage: Passage, lines: list[str]) -> Verdict:
        if [plain_label(line) for line in lines] == ["none"]:
            return Verdict()
        spans: list[Span] = []
        dropped: Counter[str] = Counter()
        for line in lines:
            if not (parts := _SPAN.fullmatch(line)):
                dropped["it is not in the form of an answer"] += 1
            elif not (label := self._labels.get(plain_label(parts[3].strip()))):
                dropped["its technique is unknown"] += 1
            elif not (place := passage.find(int(parts[1]), int(parts[2] or parts[1]), parts[5])):
                dropped["its words are not in that sentence"] += 1
            else:
                spans.append(Span(place.start, place.end, label, int(parts[4]) / 10))
        ordered = sorted(dict.fromkeys(spans), key=lambda span: (span.start, -span.end))
        return Verdict(tuple(ordered), None if spans else _UNUSABLE, dropped)
