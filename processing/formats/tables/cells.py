"""A cell's text as its readers saw it. Exports of posts and feeds keep markup in their cells."""

import html
import re
from html.entities import html5
from typing import Any

from propaganda_detection.processing.formats.documents.extract import QUOTED_BLOCK

_DELETED = ("[removed]", "[deleted]", "[ Removed by Reddit ]")
_BLOCKS = "p|div|h[1-6]|ul|ol|li|blockquote|table|tr|pre|hr|article|section|figure|figcaption"
_INLINE = "a|b|i|u|q|em|strong|span|font"
_ATTRIBUTES = r"""(?:\s(?:="[^"<]*+"|='[^'<]*+'|[^<>])*+|/)?"""
# A text that only mentions a tag sets it off with spaces, and does not close it around words.
_IS_MARKUP = re.compile(
    rf"<({_BLOCKS}|{_INLINE}){_ATTRIBUTES}>(?:<[^<>]++>)*+[^\s<,.][^<]*+(?<!\s)(?:</\1>|<[^<>]++></\1>)"
    rf"|\A\s*+<(?:!--|!doctype|html|body|{_BLOCKS}){_ATTRIBUTES}>\s*+<"
    rf"|\A\s*+(?:<p{_ATTRIBUTES}>[^\s,.]|<img\s[^<>]*?src=.http)"
    rf"|</(?:{_BLOCKS})>\s*+(?:<|\Z)|<a\s[^<>]*?href=[^<>]*+>[^<]++</a>"
    r"|[^\s\"'`(“]<br ?/?>|<br ?/?>(?:[^\W_]|\s*+<br)",
    re.IGNORECASE,
)
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|head)\b.*?(?:</\1>|\Z)|<!doctype[^<>]*>"
    rf"|<(?P<end>/?)(?P<name>[a-z][a-z\d:-]*+){_ATTRIBUTES}>",
    re.IGNORECASE | re.DOTALL,
)
_BLOCK = re.compile(_BLOCKS)
# Only with its semicolon, unlike in a browser: "&copy=1" is part of a link. Reddit escapes twice.
_ENTITY = re.compile(r"&(?:amp;(?=#))?(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});", re.IGNORECASE)


def joined(cell: Any) -> Any:
    """Telegram stores a post that has bold or a link as a list of pieces."""
    if isinstance(cell, list) and any(isinstance(piece, dict) for piece in cell):
        texts: list[Any] = [own.get("text") if isinstance(own, dict) else own for own in cell]
        if all(isinstance(text, str) for text in texts):
            return "".join(texts)
    return cell


def plain_text(cell: str) -> str:
    """Without tags and entities, and blank for a deleted post."""
    if cell.strip() in _DELETED:
        return ""
    if "<" in cell and _IS_MARKUP.search(cell):
        cell = _without_tags(cell)
    return _ENTITY.sub(_character, cell)


def _without_tags(markup: str) -> str:
    pieces: list[str] = []
    paragraphs, position, depth = [], 0, 0

    def end_paragraph() -> None:
        if text := "".join(pieces).strip():
            paragraphs.append(QUOTED_BLOCK + text if depth else text)
        pieces.clear()

    for tag in _TAG.finditer(markup):
        pieces.append(markup[position : tag.start()])
        position, name = tag.end(), (tag["name"] or "").lower()
        if _BLOCK.fullmatch(name):
            end_paragraph()
            depth = max(depth + (name == "blockquote") * (-1 if tag["end"] else 1), 0)
        else:
            pieces.append(
                {"br": "\n", "td": " ", "th": " ", "q": "“”"[len(tag["end"] or "")]}.get(name, "")
            )
    pieces.append(markup[position:])
    end_paragraph()
    return "\n\n".join(paragraphs)


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name};") if name[0] == "#" else html5.get(f"{name};", entity[0])
