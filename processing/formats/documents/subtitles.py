"""The speech in SRT and WebVTT subtitles."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import (
    Extract,
    import_extra,
    join_pieces,
)

_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>\n]*>|\{\\[^{}\n]*\}")
_NEW_SPEAKER = re.compile(r"- |-(?=[A-Z])|>> ?")
_WORD_TIMING = re.compile(r"\d\.\d{3}><c[>.]")
_CUE = re.compile(r"\d *+--> *+\d[^\r\n]{0,200}+\r?\n[^\s\d]")
_PADDED_NUMBER = re.compile(r"^[ \t]*+(\d++)[ \t]*+(?=\r?$)", re.MULTILINE)  # The library fails.
_PAUSE_SECONDS = 3


def read_subtitles(text: str) -> Extract:
    """The cues as running text, and where each starts. A pause or a new speaker starts a line."""
    webvtt = import_extra("webvtt", "documents")
    text = _PADDED_NUMBER.sub(r"\1", text.lstrip())
    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    try:
        cues = webvtt.from_buffer(io.StringIO(text, newline=None), format=kind).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError, ValueError):
        raise InputError("these are not SRT or WebVTT subtitles, or they are damaged") from None
    if (timed := len(_CUE.findall(text))) > len(cues):  # The library skips them without a word.
        raise InputError(f"{timed - len(cues):,} cue(s) lack their number or have a damaged time")
    # Automatic captions roll up: each cue starts with the last line of the one before.
    extract = join_pieces("time", _speech(cues, rolling=bool(_WORD_TIMING.search(text))))
    if not extract.text:
        raise InputError("the subtitles hold no speech")
    return extract


def _speech(cues: list[Any], *, rolling: bool) -> Iterator[tuple[str, str]]:
    last_line, last_end, last_voice = "", 0, None
    for cue in cues:
        is_break = cue.start_in_seconds - last_end > _PAUSE_SECONDS or cue.voice != last_voice
        lines = (" ".join(html.unescape(_MARKUP.sub("", line)).split()) for line in cue.lines)
        for index, line in enumerate(filter(None, lines)):
            if rolling and index == 0 and line == last_line:
                continue
            speaker = _NEW_SPEAKER.match(line)
            gap = "" if not last_line else "\n\n" if is_break or speaker else " "
            yield cue.start, gap + line[speaker.end() if speaker else 0 :]
            last_line, is_break = line, False
        last_end, last_voice = cue.end_in_seconds, cue.voice
