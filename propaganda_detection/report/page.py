"""One self-contained page: the styles, the renderer, and the data that it shows.

Nothing of the user's is ever written as markup. It travels as JSON, and the scripts put it into
text nodes. Should that fail, the page's policy still runs no script but its own.
"""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from propaganda_detection.processing.glossary import GLOSSARY
from propaganda_detection.report.joining import join
from propaganda_detection.report.options import Shown

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_MEASURES = ("corpus", "articles", "thresholds")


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
    labels: Iterable[str],
    evaluation: Mapping[str, Any] | None = None,
    filters: Shown | None = None,
    labelled_by: str | None = None,
) -> dict[str, str]:
    """The data that the article view needs on every page. Its spans have passed `filters`."""
    evaluation = evaluation or {}
    measured = {key: evaluation[key] for key in _MEASURES if key in evaluation}
    by_technique = evaluation.get("techniques", {}).get("flc")
    return {
        "techniques": to_json(techniques_of(labels)),
        "evaluation": to_json(measured | {"techniques": by_technique, "labelledBy": labelled_by}),
        "filters": to_json(asdict(filters or Shown())),
    }


def editor_data(command: str, labels: Sequence[str]) -> dict[str, str]:
    """What the editor needs besides. It offers the commonest techniques first."""
    offered = dict.fromkeys([*(label for label in GLOSSARY if label in labels), *labels])
    return {"command": to_json(command), "labels": to_json(list(offered))}


def edition(*data: object) -> dict[str, str]:
    """A tab remembers the reader's choices for as long as these stay the same."""
    return {"edition": to_json(hashlib.sha256(to_json(data).encode()).hexdigest()[:16])}


class Page:
    """One kind of page, made by the module `entry` of `web/`."""

    def __init__(self, title: str, entry: str, *, calls_server: bool = False) -> None:
        joined = join(entry)
        self._title, self._script, self._style = title, joined.script, joined.style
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
