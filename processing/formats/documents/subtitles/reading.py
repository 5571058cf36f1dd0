"""From a file's cues to running text."""

import html
import io
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    Piece,
    import_extra,
    join_pieces,
)
from propaganda_detection.processing.formats.documents.subtitles.repeats import Shown, repeated
from propaganda_detection.processing.formats.documents.subtitles.speakers import Turn, turns_in

_MARKUP = re.compile(
    r"</?(?:br|[bciusv]|em|font|lang|rt|ruby|span|strong|\d+:\d\d)\b[^<>\n]*>|\{\\[^{}\n]*\}", re.I
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>\n]+)>")
_BLANK_LINES = re.compile(r"\n{2,}")
_TIME = re.compile(r"^\s*\d+:\d\d(?::\d\d)?[,.]\d", re.MULTILINE)
_NOT_SPEECH = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)|\d+\Z")
_CUE = re.compile(r"(?:\d *+--> *+\d|^\d+:\d\d:\d\d[,.]\d)[^\n]{0,200}+\n[^\s\d]", re.MULTILINE)
_PADDED_NUMBER = re.compile(r"^[ \t]*+(\d++)[ \t]*+$", re.MULTILINE)  # The library fails.
_PAUSE_SECONDS = 3


def read_subtitles(text: str) -> Extract:
    """The cues as running text, and where each starts. A pause or a new speaker starts a line."""
    extract = join_pieces("time", _speech(_cues(text)))
    if not extract.text:
        raise InputError("the subtitles hold no speech")
    return extract


def _cues(text: str) -> list[Any]:
    webvtt = import_extra("webvtt", "documents")
    # Files that were joined have a byte-order mark at each seam.
    text = re.sub(r"\r{1,2}\n|\r", "\n", text.replace("\ufeff", "")).strip()
    text = "".join(_whole_blocks(_PADDED_NUMBER.sub(r"\1", text))).lstrip()
    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    try:
        cues: list[Any] = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError, ValueError):
        raise InputError("these are not SRT or WebVTT subtitles, or they are damaged") from None
    if (timed := len(_CUE.findall(text))) > len(cues):  # The library skips them without a word.
        raise InputError(f"{timed - len(cues):,} cue(s) lack their number or have a damaged time")
    return cues


def _whole_blocks(text: str) -> Iterator[str]:
    """A blank line within a cue would lose the words after it."""
    in_cue = after_number = False
    for block in _BLANK_LINES.split(re.sub(r"(?m)^[ \t]++$", "", text)):
        is_timed = "-->" in block or bool(_TIME.search(block))
        goes_on = in_cue and not is_timed and not _NOT_SPEECH.match(block)
        yield ("\n" if goes_on or (after_number and _TIME.match(block)) else "\n\n") + block
        in_cue, after_number = is_timed or goes_on, block.isdigit()


def _speech(cues: list[Any]) -> Iterator[Piece]:
    lines = [[line for line in cue.lines if _plain(line)] for cue in cues]
    turns = turns_in([[(_voice(line), _plain(line)) for line in own] for own in lines])
    shown = [
        Shown(
            [turn.words for turn in said],
            _marks(" ".join(own)),
            _seconds(cue.end_time) - _seconds(cue.start_time),
        )
        for cue, own, said in zip(cues, lines, turns, strict=True)
    ]
    last: Turn | None = None
    last_end = 0
    for cue, said, old in zip(cues, turns, repeated(shown), strict=True):
        is_pause = cue.start_in_seconds - last_end > _PAUSE_SECONDS
        for turn in said:
            if words := turn.words[max(old, 0) :]:
                is_new = last and (is_pause or turn.is_new or turn.speaker != last.speaker)
                gap = "" if old > 0 or not last else "\n\n" if is_new else " "
                yield Piece(cue.start, gap + words, turn.speaker)
                last, is_pause = turn, False
            old -= len(turn.words) + 1
        last_end = cue.end_in_seconds


def _plain(line: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", line)).split())


def _voice(line: str) -> str | None:
    return _plain(voice[1]) if (voice := _VOICE.search(line)) else None


def _marks(text: str) -> list[int]:
    """How many visible characters stand before each tag, and last how many there are."""
    return list(accumulate(len("".join(part.split())) for part in _MARKUP.split(text)))


def _seconds(time: Any) -> float:
    return float(time.in_seconds() + time.milliseconds / 1000)
