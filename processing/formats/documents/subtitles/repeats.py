"""Words that stay on the screen from cue to cue, though they were said once, unlike a chant."""

from itertools import pairwise
from typing import NamedTuple

_MOST_ROLLED = 3  # In lines.
_BLINK_SECONDS = 0.1


class Shown(NamedTuple):
    """A cue. `marks` are the offsets of its tags, closed by its length."""

    lines: list[str]
    marks: list[int]
    seconds: float

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def repeated(cues: list[Shown]) -> list[int]:
    """How many of each cue's first characters are left over from the one before."""
    fresh = [index for index, is_same in enumerate(_highlighted(cues)) if not is_same]
    counts = dict(zip(fresh, _rolled([cues[index] for index in fresh]), strict=True))
    return [counts.get(index, len(cue.text)) for index, cue in enumerate(cues)]


def _highlighted(cues: list[Shown]) -> list[bool]:
    """Which cues only move a highlight on. If it goes back, the line is said again."""
    same: list[bool] = []
    reached: list[int] = []
    for before, cue in pairwise([Shown([], [0], 0), *cues]):
        if cue.text != before.text:
            reached = []
        *tags, length = cue.marks
        is_partial = any(0 < tag < length for tag in tags)
        moves_on = (is_partial or bool(reached)) and tags > reached
        is_rest = not tags and bool(reached) and len(before.marks) > 1  # Between two words.
        same.append(cue.text == before.text and (moves_on or is_rest))
        reached = tags if is_partial or (tags and same[-1]) else reached if same[-1] else []
    return same


def _rolled(cues: list[Shown]) -> list[int]:
    """Live captions roll up or grow: a cue starts with the end of the last, and adds to it."""
    counts = [0, *(_overlap(before, cue) for before, cue in pairwise(cues))][: len(cues)]
    adds = [0 < count < len(cue.text) for count, cue in zip(counts, cues, strict=True)] + [False]
    overlapping = sum(map(bool, counts)) / max(len(cues) - 1, 1)
    is_live = (any(adds) and overlapping > 1 / 2) or (sum(adds) > 1 and overlapping > 1 / 4)
    for index, cue in enumerate(cues):
        is_beside_growth = adds[index - 1] or adds[index + 1]
        if index and cue.text == cues[index - 1].text:
            is_old = is_live and (is_beside_growth or cue.seconds <= _BLINK_SECONDS)
        else:
            is_old = is_live or (adds[index] and is_beside_growth)
        counts[index] *= is_old
    return counts


def _overlap(before: Shown, cue: Shown) -> int:
    ends = (" ".join(before.lines[-count:]) for count in range(_MOST_ROLLED, 0, -1))
    return next((len(end) for end in ends if cue.text.startswith(end)), 0)
