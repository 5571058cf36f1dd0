"""The number of words that every rate is per."""

import regex

from propaganda_detection.processing.text.segmentation import UNSPACED_SCRIPTS

_UNSPACED = regex.compile(rf"[[{UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{N}}]]", regex.V1)
_OTHER_WORD = regex.compile(r"[\p{L}\p{N}]\S*+")


def count_words(text: str) -> int:
    """Words lie between white space. In a script without spaces, each letter counts as one."""
    pieces = text.split()
    if text.isascii() or not _UNSPACED.search(text):
        return len(pieces)
    return sum(map(_count_within, pieces))


def _count_within(piece: str) -> int:
    rest, letters = _UNSPACED.subn(" ", piece)
    return letters + len(_OTHER_WORD.findall(rest)) if letters else 1
