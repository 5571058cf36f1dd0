"""An article's spans, sentences or rates, for a terminal."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from propaganda_detection.processing.formats.documents.extract import PLACE_KEYS
from propaganda_detection.processing.rates.weak import WEAK_MARK, WEAK_NOTE
from propaganda_detection.processing.results import VOICES, Passage, Rates
from propaganda_detection.processing.spans import shown_score

# Control characters would let an article move the cursor, retitle the window or reorder a line.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HIGHLIGHT, _NAME, _RESET = "\x1b[30;43m", "\x1b[1;36m", "\x1b[0m"


def printable(text: str) -> str:
    """The text with control characters other than tabs and line breaks made visible."""
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str) -> str:
    """A message or a name that cannot pass for several lines."""
    return printable(" ".join(text.split()))


def wants_colour() -> bool:
    """Whether standard output is a terminal whose user has not turned colour off."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"


def highlight(text: str, spans: Sequence[Passage], *, colour: bool) -> str:
    """The text with each span as `[words]{Technique 0.93}`, and a closing count.

    A span that ends inside a later one has a number at both ends: `[1:words]{1: Technique 0.93}`.
    """
    names: dict[tuple[int, int], list[str]] = defaultdict(list)
    remarks = {(span["start"], span["end"]): _remarks(span) for span in spans}
    for span in spans:
        names[span["start"], span["end"]].append(
            f"{span['entity_group']} {shown_score(span['score'])}"
        )
    # At one offset, spans close before others open, and inner ones close first.
    marks = sorted(
        [(start, True, -end, (start, end)) for start, end in names]
        + [(end, False, -start, (start, end)) for start, end in names]
    )
    numbers = _number_crossing([place for *_, place in marks])
    parts, position, depth = [], 0, 0
    for offset, opens, _, place in marks:
        words = printable(text[position:offset])
        parts.append(_HIGHLIGHT + words + _RESET if colour and depth and words else words)
        number = numbers.get(place, "")
        name = one_line(", ".join([f"{number} {'; '.join(names[place])}", *remarks[place]]))
        mark = f"[{number}" if opens else f"]{{{name}}}"
        parts.append(_NAME + mark + _RESET if colour else mark)
        position, depth = offset, depth + (1 if opens else -1)
    body = "".join([*parts, printable(text[position:])]).rstrip()
    count = f"{len(spans)} span{'' if len(spans) == 1 else 's'} found"
    voices = Counter(span["voice"] for span in spans)
    parts = [count, *(f"{voices[name]} {name}" for name in VOICES[1:] if voices[name])]
    return f"{body}\n\n{', '.join(parts)}.".lstrip("\n")


def list_sentences(sentences: Sequence[Passage], *, colour: bool) -> str:
    """One line each: the chance of any propaganda, the words, and the likeliest technique."""
    lines = []
    for sentence in sentences:
        name = "{" + one_line(", ".join([sentence["entity_group"], *_remarks(sentence)])) + "}"
        mark = _NAME + name + _RESET if colour else name
        lines.append(f"{shown_score(sentence['score'])}  {one_line(sentence['word'])} {mark}")
    count = f"{len(sentences)} sentence{'' if len(sentences) == 1 else 's'}."
    return "\n".join([*lines, "", count]).lstrip("\n")


def tabulate_rates(rates: Rates, weak: Collection[str]) -> str:
    """An article's rates by voice, with the most frequent technique first."""
    is_divided, reported = rates["reported_rate"] is not None, rates["reported_techniques"] or {}
    rows = {"All techniques": (rates["own_rate"], rates["reported_rate"] or 0, rates["rate"])}
    for name, rate in sorted(rates["techniques"].items(), key=lambda item: -item[1]):
        label = one_line(name) + (f" {WEAK_MARK}" if name in weak else "")
        rows[label] = (rates["own_techniques"][name], reported.get(name, 0), rate)
    width = max(map(len, rows))
    lines = [f"{'':{width}}  Own voice  Quoted  Reported     All"]
    for name, (own, told, every) in rows.items():
        quoted, shown = max(every - own - told, 0), f"{told:.1f}" if is_divided else "-"
        lines.append(f"{name:{width}}  {own:9.1f}  {quoted:6.1f}  {shown:>8}  {every:6.1f}")
    lines += ["", f"Expected spans per 1,000 words, in {rates['words']:,} words."]
    return "\n".join(lines + ([WEAK_NOTE] if weak else []))


def _remarks(passage: Passage) -> list[str]:
    voice = None if passage["voice"] == "own" else passage["voice"]
    whose = ": ".join(filter(None, [voice, passage["speaker"]]))
    places = (f"{key} {place}" for key in PLACE_KEYS if (place := passage.get(key)))
    return [*filter(None, [whose]), *places]


def _number_crossing(edges: Sequence[tuple[int, int]]) -> dict[tuple[int, int], str]:
    """From each span listed where it opens and where it closes: those that brackets mispair."""
    opened: list[tuple[int, int]] = []
    numbers: dict[tuple[int, int], str] = {}
    for place in edges:
        if place not in opened:
            opened.append(place)
            continue
        if place != opened[-1]:
            numbers[place] = f"{len(numbers) + 1}:"
        opened.remove(place)
    return numbers
