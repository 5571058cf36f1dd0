"""Others' words that a text's layout shows, in any language."""

from collections import Counter
from collections.abc import Iterator

import regex

from propaganda_detection.processing.text.segmentation import BLANK_LINE
from propaganda_detection.processing.voice.names import without_initials
from propaganda_detection.processing.voice.speech import Speech

_MARKED_LINE = regex.compile(r"^\h*+>[^\r\n]*+", regex.MULTILINE)
# What is left of an embedded post: "… — Jo Smith (@jo) June 15, 2020".
_SIGNATURE = regex.compile(r"[—–]\s*+(?P<name>[^—–()]{1,60})\(@\w{1,20}\)\s++[\w ,.]{0,24}\d{4}")
_TURN = regex.compile(
    r"(?P<name>\p{Lu}[\p{L}.'’-]++(?: \p{Lu}[\p{L}.'’-]++){0,3})(?:, [^:]{1,60})?:\s"
)
# Editors' labels, which look like a transcript's.
_NO_SPEAKERS = regex.compile(
    r"\b(?:related|update|updated|watch|read|also|more|note|photo|video|source|correction|"
    r"breaking|exclusive|opinion|editor|fact|claim|myth|q|a|question|answer)\b",
    regex.IGNORECASE,
)
_LONGEST_POST = 600
_FEWEST_TURNS = 4


def blocks_in(text: str) -> Iterator[Speech]:
    """Lines that start with ">", embedded posts, and the turns of a transcript."""
    for line in _MARKED_LINE.finditer(text):
        yield Speech(line.start(), line.end(), None)
    starts = [0, *(match.end() for match in BLANK_LINE.finditer(text)), len(text)]
    turns = []
    for number, start in enumerate(starts[:-1]):
        end = starts[number + 1]
        if (turn := _TURN.match(text, start, end)) and not _NO_SPEAKERS.search(turn["name"]):
            turns.append((turn["name"], start, turn.end(), end))
        position = start
        for signature in _SIGNATURE.finditer(text, start, end):
            if signature.start() == start and number:
                position = starts[number - 1]
            first = max(position, signature.start() - _LONGEST_POST)
            yield Speech(
                first,
                signature.start(),
                " ".join(without_initials(signature["name"].split())) or None,
            )
            position = signature.end()
    yield from _transcript(turns)


def _transcript(turns: list[tuple[str, int, int, int]]) -> Iterator[Speech]:
    """A label is a speaker's if it recurs, or is in capitals like one that does."""
    counts = Counter(name for name, *_ in turns)
    in_capitals = any(name.isupper() and count > 1 for name, count in counts.items())
    turns = [turn for turn in turns if counts[turn[0]] > 1 or (in_capitals and turn[0].isupper())]
    for number, (name, _, start, end) in enumerate(turns):
        # Among several speakers, each goes on until the next.
        if len(counts) > 1 and number + 1 < len(turns) and len(turns) >= _FEWEST_TURNS:
            end = turns[number + 1][1]
        yield Speech(start, end, name.title() if name.isupper() else name)
