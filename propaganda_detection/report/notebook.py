"""The article view, for Jupyter."""

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from propaganda_detection.processing.spans import Document
from propaganda_detection.report.marks import check_text, gold_marks, predicted_marks
from propaganda_detection.report.page import Page, asset, settings, to_json

_TITLE = "Article with highlighted techniques"


@dataclass(frozen=True, repr=False)
class _View:
    _page: str
    _description: str

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and the view's apart. The view sets its height.
        return (
            f'<iframe title="{_TITLE}" style="width:100%;height:32rem;border:0" '
            f'srcdoc="{html.escape(self._page)}"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<{self._description}; display it in a trusted notebook>"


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
    check_text(text, "the text")
    truth = None if gold is None else gold_marks(gold, text)
    if callable(spans):
        if evaluation is None and hasattr(spans, "model"):
            evaluation = getattr(spans.model.config, "evaluation", None)
        spans = spans(text)
    marks = predicted_marks(spans, text, "spans")
    labels = (mark["entity_group"] for mark in [*marks, *(truth or [])])
    data = settings((label for label in labels if label is not None), evaluation)
    data["article"] = to_json({"text": text, "spans": marks, "gold": truth})
    page = "".join(Page(_TITLE, asset("notebook.js")).parts(data))
    return _View(page, f"article with {len(marks)} span{'' if len(marks) == 1 else 's'}")
