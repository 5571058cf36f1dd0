"""The article view, for Jupyter."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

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
    text: str,
    spans: Iterable[Mapping[str, Any]],
    *,
    gold: Iterable[Any] | None = None,
    evaluation: Mapping[str, Any] | None = None,
) -> _View:
    """The text with the pipeline's `spans` highlighted, as a notebook cell's output.

    `gold` adds the true spans, as `Span`s, `(start, end, label)` tuples or dicts, and marks hits
    and misses. `evaluation` is `detect.model.config.evaluation`, which lets the view say how often
    the model is right.
    """
    marks = predicted_marks(spans, check_text(text, "the text"), "spans")
    truth = None if gold is None else gold_marks(gold, text)
    labels = (mark["entity_group"] for mark in [*marks, *(truth or [])])
    data = settings((label for label in labels if label is not None), evaluation)
    data["article"] = to_json({"text": text, "spans": marks, "gold": truth})
    page = "".join(Page(_TITLE, asset("notebook.js")).parts(data))
    return _View(page, f"article with {len(marks)} span{'' if len(marks) == 1 else 's'}")
