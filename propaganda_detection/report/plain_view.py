"""Highlights that need no script or style sheet, which an untrusted notebook would remove.

Colours are translucent and the ink is inherited, so they suit any theme.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from itertools import accumulate, pairwise

from propaganda_detection.processing.glossary import GLOSSARY
from propaganda_detection.processing.spans import shown_score
from propaganda_detection.report.marks import Mark

_TAG_STYLE = (
    "margin:0 3px;padding:1px 4px;border:1px solid gray;border-radius:4px;font-size:11px;"
    "white-space:nowrap"
)


def plain_view(text: str, spans: list[Mark], gold: list[Mark]) -> str:
    """The text as HTML. Predictions are tinted, and gold spans are lined above."""
    body = "".join(_paragraphs(text, [*spans, *gold]))
    # The classes keep MathJax from reading two prices as a formula.
    view = (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="white-space:pre-wrap;line-height:2;max-width:800px">{body}</div>'
    )
    return view.encode(errors="replace").decode()  # A notebook cannot store half an emoji.


def _paragraphs(text: str, marks: list[Mark]) -> Iterator[str]:
    starting = defaultdict(list)
    for mark in marks:
        starting[mark["start"]].append(mark)
    lines = text.split("\n")
    line_at = dict(zip(accumulate((len(n) + 1 for n in lines), initial=0), lines, strict=False))
    cuts = sorted({*line_at, *starting, *(mark["end"] for mark in marks), len(text)})
    covering: list[Mark] = []
    for start, end in pairwise(cuts):
        if start in line_at:
            yield f'<div dir="{_direction(line_at[start])}" style="text-align:start">'
        covering += starting[start]
        covering.sort(key=lambda mark: (-mark["start"], mark["end"], -mark.get("score", 0)))
        yield _piece(text[start:end], covering)
        yield from (_tag(mark) for mark in covering if mark["end"] == end)
        covering = [mark for mark in covering if mark["end"] > end]
        if end in line_at or end == len(text):
            yield "</div>"


def _direction(paragraph: str) -> str:
    kinds = Counter(map(unicodedata.bidirectional, paragraph))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _piece(words: str, covering: list[Mark]) -> str:
    if not covering:
        return escape(words)
    scores = [mark["score"] for mark in covering if "score" in mark]
    styles = [f"background-color:rgba(230,159,0,{0.1 + 0.4 * max(scores):.2f})"] if scores else []
    if len(scores) < len(covering):
        styles.append("border-top:2px solid gray")
    return f'<span style="{";".join(styles)}">{escape(words)}</span>'


def _tag(mark: Mark) -> str:
    label = mark["label"] or "Any technique"
    entry = GLOSSARY.get(label)
    name = entry.name if entry else label
    words = f"{name} {shown_score(mark['score'])}" if "score" in mark else f"Gold: {name}"
    whose = [] if mark["voice"] == "own" else [str(mark["voice"])]
    if remark := ": ".join(filter(None, [*whose, mark.get("speaker")])):
        words += f" · {remark}"
    title = escape(entry.definition if entry else name)
    return f'<span dir="ltr" title="{title}" style="{_TAG_STYLE}">{escape(words)}</span>'
