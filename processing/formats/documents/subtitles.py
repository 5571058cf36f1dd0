"""The speech in SRT and WebVTT subtitles."""

import html
import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    import_extra,
    join_pieces,
)

_MARKUP = re.compile(
    r"</?(?:br|[bciusv]|em|font|lang|rt|ruby|span|strong|\d+:\d\d)\b[^<>\n]*>|\{\\[^{}\n]*\}", re.I
)
_NEW_SPEAKER = re.compile(r"- |-(?=[A-Z])|>> ?")
_CUE = re.compile(r"\d *+--> *+\d[^\r\n]{0,200}+\r?\n[^\s\d]")
_PADDED_NUMBER = re.compile(r"^[ \t]*+(\d++)[ \t]*+(?=\r?$)", re.MULTILINE)  # The library fails.
_PAUSE_SECONDS = 3
_MOST_ROLLED = 3


def read_subtitles(text: str) -> Extract:
    """The cues as running text, and where each starts. A pause or a new speaker starts a line."""
    webvtt = import_extra("webvtt", "documents")
    # Files that were joined have a byte-order mark at each seam.
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n")
    text = _PADDED_NUMBER.sub(r"\1", text.lstrip())
    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    try:
        cues = webvtt.from_buffer(io.StringIO(text, newline=None), format=kind).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError, ValueError):
        raise InputError("these are not SRT or WebVTT subtitles, or they are damaged") from None
    if (timed := len(_CUE.findall(text))) > len(cues):  # The library skips them without a word.
        raise InputError(f"{timed - len(cues):,} cue(s) lack their number or have a damaged time")
    extract = join_pieces("time", _speech(cues))
    if not extract.text:
        raise InputError("the subtitles hold no speech")
    return extract


def _speech(cues: list[Any]) -> Iterator[tuple[str, str]]:
    shown = [list(filter(None, map(_plain, cue.lines))) for cue in cues]
    rolled = _rolled_lines(shown)
    is_first, last_end, last_voice = True, 0, None
    for cue, lines, old in zip(cues, shown, rolled, strict=True):
        is_break = cue.start_in_seconds - last_end > _PAUSE_SECONDS or cue.voice != last_voice
        for line in lines[old:]:
            speaker = _NEW_SPEAKER.match(line)
            gap = "" if is_first else "\n\n" if is_break or speaker else " "
            yield cue.start, gap + line[speaker.end() if speaker else 0 :]
            is_first = is_break = False
        last_end, last_voice = cue.end_in_seconds, cue.voice


def _plain(line: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", line)).split())


def _rolled_lines(cues: list[list[str]]) -> list[int]:
    """How many of each cue's first lines are left over, in live and automatic captions.

    Those roll up: most cues start with the end of the one before, and add to it. A chant adds
    nothing.
    """
    counts = [0] + [
        max(
            n for n in range(min(len(lines), _MOST_ROLLED) + 1) if not n or before[-n:] == lines[:n]
        )
        for before, lines in pairwise(cues)
    ]
    goes_on = any(0 < count < len(lines) for count, lines in zip(counts, cues, strict=False))
    is_rolling = goes_on and 2 * sum(map(bool, counts)) > len(cues)
    return counts[: len(cues)] if is_rolling else [0] * len(cues)
