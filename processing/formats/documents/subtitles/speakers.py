"""Who says each line. A label such as "Host:" is not speech, but "Remember:" is."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_DASH = re.compile(r"- |-(?=[A-Z\[])|>> ?")
_SURE_LABEL = re.compile(
    r"\[([^\[\]]{1,60})\]: *|[\[(]?(speaker[ _]?(?:\d+|[A-Z]\b))(?:[\])]:?|:) *", re.IGNORECASE
)
_LABEL = re.compile(r"([^:!?\"“]{1,60}?):(?: +|$)")
_NAME_PARTICLES = frozenset(("al", "bin", "da", "de", "del", "der", "di", "la", "of", "van", "von"))
_LONGEST_NAME = 5  # In words.


class Turn(NamedTuple):
    """A line's speech. `is_new` shows another speaker, even where none is named."""

    words: str
    speaker: str | None
    is_new: bool


def turns_in(cues: list[list[tuple[str | None, str]]]) -> list[list[Turn]]:
    """For each cue's lines, which are given with the name in their voice tag."""
    names, speaker, is_tagged = _names([[text for _, text in cue] for cue in cues]), None, False
    turns: list[list[Turn]] = []
    for cue in cues:
        turns.append([])
        speaker = None if is_tagged else speaker  # A tag holds for its cue, a label until the next.
        is_new = False
        for voice, text in cue:
            if dash := _DASH.match(text):
                text, speaker, is_new = text[dash.end() :], None, True
            label = _SURE_LABEL.match(text)
            label = label or ((own := _LABEL.match(text)) and own[1] in names and own) or None
            if label:
                text, speaker, is_new = text[label.end() :], label[label.lastindex or 1], False
            if voice or label:
                speaker, is_tagged = voice or speaker, bool(voice)
            if text:
                turns[-1].append(Turn(text, speaker, is_new))
                is_new = False
    return turns


def _names(cues: list[list[str]]) -> set[str]:
    firsts = list(_labels([lines[0] for lines in cues if lines]))
    counts = Counter(_labels([line for lines in cues for line in lines]))
    names = set(filter(_is_name, counts))
    spoken = sum(map(bool, cues))
    if len(firsts) > max(1, 0.9 * spoken):  # As meeting software writes them, with any spelling.
        return names | set(firsts)
    if sum(label in names for label in firsts) >= max(2, spoken / 2):
        return names
    likely = {name for name in names if counts[name] > 1 or name.isupper()}
    if len(likely) > 1:
        return likely | {name for name in names if " " in name}
    return {name for name in likely if counts[name] > 1 and (name.isupper() or " " in name)}


def _labels(lines: list[str]) -> Iterator[str]:
    for line in lines:
        dash = _DASH.match(line)
        if label := _LABEL.match(line, dash.end() if dash else 0):
            yield label[1]


def _is_name(label: str) -> bool:
    words = label.split()
    is_cased = all(not word[0].islower() or word in _NAME_PARTICLES for word in words)
    return is_cased and label[0].isalpha() and len(words) <= _LONGEST_NAME
