"""One self-contained page: the styles, the renderer, and the data that it shows.

Nothing of the user's is ever written as markup. It travels as JSON, and the scripts put it into
text nodes. Should that fail, the page's policy still runs no script but its own.
"""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from propaganda_detection.processing.glossary import GLOSSARY

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_MEASURES = ("corpus", "articles", "thresholds")
_ARTICLE_VIEW = ("cautions", "text", "highlights", "tooltip", "filters", "article")


def asset(name: str) -> str:
    """A script or style sheet of the renderer."""
    return files(__package__).joinpath("assets", *name.split("/")).read_text(encoding="utf-8")


def to_json(value: object) -> str:
    """JSON that is safe inside a script element, and whose strings keep their offsets."""
    written = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    # UTF-8 has no lone surrogates, and JavaScript would count two in a row as one character.
    return _SURROGATE.sub("\ufffd", written).replace("<", "\\u003c")


def techniques_of(labels: Iterable[str]) -> list[dict[str, Any]]:
    """Each label's name, its slot among the colours, and its definition if it has one."""
    present = set(labels)
    custom = sorted(present - GLOSSARY.keys())
    # PTC's techniques keep their colours from page to page, and other labels take those left.
    slots = {label: slot for slot, label in enumerate(GLOSSARY) if label in present}
    taken = set(slots.values())
    slots |= zip(custom, (n for n in range(len(present)) if n not in taken), strict=False)
    return [
        {"label": label, "slot": slot}
        | (asdict(GLOSSARY[label]) if label in GLOSSARY else {"name": label})
        for label, slot in slots.items()
    ]


def settings(
    labels: Iterable[str], evaluation: Mapping[str, Any] | None, threshold: float = 0.0
) -> dict[str, str]:
    """The data that the article view needs on every page. No span scores under `threshold`."""
    measured = {key: value for key, value in (evaluation or {}).items() if key in _MEASURES}
    return {
        "techniques": to_json(techniques_of(labels)),
        "evaluation": to_json(measured),
        "threshold": to_json(threshold),
    }


class Page:
    """The shared renderer, followed by the scripts that make one kind of page from it."""

    def __init__(
        self, title: str, *scripts: str, style: str = "", calls_server: bool = False
    ) -> None:
        shared = [asset("common.js"), *(asset(f"article/{name}.js") for name in _ARTICLE_VIEW)]
        self._title = title
        self._script = "\n".join([*shared, *scripts])
        self._style = "\n".join([asset("page.css"), asset("article/article.css"), style])
        self.policy = (
            f"default-src 'none'; script-src {_digest(self._script)}; "
            f"style-src {_digest(self._style)}; img-src data:; base-uri 'none'; form-action 'none'"
        ) + ("; connect-src 'self'" if calls_server else "")
        self.header_policy = f"{self.policy}; frame-ancestors 'none'"

    def parts(self, data: Mapping[str, str | list[str]]) -> Iterator[str]:
        """The HTML, piece by piece. Each value is from `to_json`, or is a list of such."""
        yield (
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="generator" content="propaganda-detection">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{self.policy}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'<link rel="icon" href="data:,">\n<title>{self._title}</title>\n'
            f"<style>{self._style}</style>\n</head>\n<body>\n<main></main>\n"
            "<noscript>This page needs JavaScript. It loads nothing from outside.</noscript>\n"
        )
        for name, value in data.items():
            yield f'<script type="application/json" id="data-{name}">'
            if isinstance(value, str):
                yield value
            else:
                yield "["
                yield from (f",\n{item}" if index else item for index, item in enumerate(value))
                yield "]"
            yield "</script>\n"
        yield f'<script type="module">{self._script}</script>\n</body>\n</html>\n'


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
