"""The article view, for Jupyter."""

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.results import checked_passages
from propaganda_detection.processing.spans import Document
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from propaganda_detection.report.marks import gold_marks, mark_of
from propaganda_detection.report.page import Page, settings, to_json
from propaganda_detection.report.plain_view import plain_view

_TITLE = "Article with highlighted techniques"


@dataclass(frozen=True, repr=False)
class _View:
    _page: str
    _plain: str
    _description: str

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and the view's apart. Its script brings it into sight.
        return (
            f'<div style="width:100%">{self._plain}'
            f'<iframe title="{_TITLE}" style="display:none;width:100%;border:0" '
            f'srcdoc="{html.escape(self._page)}"></iframe></div>'
        )

    def __repr__(self) -> str:
        return f"<{self._description}; display it in a notebook>"


def show(
    text: str | Document,
    spans: Iterable[Mapping[str, Any]] | Callable[[str], Any],
    *,
    gold: Iterable[Any] | None = None,
    evaluation: Mapping[str, Any] | None = None,
) -> _View:
    """The text with its spans highlighted, as a notebook cell's output.

    `spans` is a pipeline to run, or its result on the text. `gold` adds the true spans, as `Span`s,
    `(start, end, label)` tuples or dicts, and marks hits and misses; a `Document` brings its own.
    `evaluation` lets the view say how often the model is right; a pipeline brings its own.
    """
    if isinstance(text, Document):
        gold = text.spans if gold is None else gold
        text = text.text
    _check_text(text)
    truth = None if gold is None else gold_marks(gold, text)
    if callable(spans):
        if evaluation is None and hasattr(spans, "chain"):
            evaluation = spans.chain.evaluation
        spans = spans(text)
    marks = [mark_of(span) for span in checked_passages(spans, text, "spans")]
    labels = (mark["label"] for mark in [*marks, *(truth or [])])
    data = settings((label for label in labels if label is not None), evaluation)
    article = {"text": text, "spans": marks, "gold": truth}
    data["article"] = to_json(article | {"isForeign": is_plainly_not_english(text)})
    page = "".join(Page(_TITLE, "notebook.js").parts(data))
    description = f"article with {len(marks)} span{'' if len(marks) == 1 else 's'}"
    return _View(page, plain_view(text, marks, truth or []), description)


def _check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"the text must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the text has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}; split it"
        )
