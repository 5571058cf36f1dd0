"""An article with its spans, for a terminal."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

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


def highlight(text: str, spans: Sequence[Mapping[str, Any]], *, colour: bool) -> str:
    """The text with each span as `[words]{Technique 0.93}`, and a closing count."""
    names: dict[tuple[int, int], list[str]] = defaultdict(list)
    for span in spans:
        names[span["start"], span["end"]].append(f"{span['entity_group']} {span['score']:.2f}")
    # At one offset, spans close before others open, and inner ones close first.
    marks = sorted(
        [(start, True, -end, "") for start, end in names]
        + [(end, False, -start, "; ".join(names[start, end])) for start, end in names]
    )
    parts, position, depth = [], 0, 0
    for offset, opens, _, name in marks:
        words = printable(text[position:offset])
        parts.append(_HIGHLIGHT + words + _RESET if colour and depth and words else words)
        mark = "[" if opens else f"]{{{one_line(name)}}}"
        parts.append(_NAME + mark + _RESET if colour else mark)
        position, depth = offset, depth + (1 if opens else -1)
    body = "".join([*parts, printable(text[position:])]).rstrip()
    return f"{body}\n\n{len(spans)} span{'' if len(spans) == 1 else 's'} found.".lstrip("\n")
