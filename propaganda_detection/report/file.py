"""The report: one HTML file that loads nothing from outside."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.report.contents import Contents
from propaganda_detection.report.page import Page, asset


def write_report(
    articles: Iterable[Mapping[str, Any]],
    path: str | os.PathLike[str],
    *,
    group_by: str | None = None,
    evaluation: Mapping[str, Any] | None = None,
    threshold: float = 0.0,
) -> None:
    """Write a report on `articles`, which are read once and never held all together.

    An article is `{"id": ..., "text": ..., "spans": ..., "columns": {name: value}}`, where `spans`
    is the pipeline's result, or has an `"error"` that says why it has none. `group_by` names a
    column whose values are compared. `evaluation` is `detect.model.config.evaluation`, which lets
    the page say how often the model is right. That depends on the `threshold` that the spans
    were filtered by.
    """
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder; name a file, such as {target / 'report.html'}")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}")
    # Opened first, so that a bad path costs no model time, and apart, so that a failure leaves an
    # earlier report whole.
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            contents = Contents(group_by)
            for article in articles:
                contents.add(article)
            page = Page("Propaganda report", *map(asset, ("charts.js", "list.js", "summary.js")))
            file.writelines(page.parts(contents.page_data(evaluation, threshold)))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
