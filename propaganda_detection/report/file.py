"""The report: one HTML file that loads nothing from outside."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.rates.comparison import Comparison
from propaganda_detection.processing.rates.tally import Design
from propaganda_detection.report.contents import Contents
from propaganda_detection.report.figures import figures_of
from propaganda_detection.report.options import Options
from propaganda_detection.report.page import Page, asset, settings, to_json


def write_report(
    articles: Iterable[Mapping[str, Any]], path: str | os.PathLike[str], **options: Any
) -> None:
    """Write `render_report(articles, **options)`. A failure leaves an earlier report whole."""
    _write(render_report(articles, **options), Path(path))


def render_report(
    articles: Iterable[Mapping[str, Any]],
    *,
    group_by: str | Sequence[str] | None = None,
    **options: Any,
) -> Iterator[str]:
    """A report's HTML in pieces. `articles` are read once, and never held all together.

    An article has `text` and the pipeline's `spans`, or an `error` that says why it has none. It
    may have an `id`, a `title`, `columns` by name, and the pipeline's other levels as `sentences`
    and `rates`. `group_by` names the columns whose values are compared.
    The other options are the fields of `Options`.
    """
    columns = (group_by,) if isinstance(group_by, str) else tuple(group_by or ())
    contents = Contents(Design(group_by=columns), Options(**options))
    for article in articles:
        contents.add(article)
    page = _page("Propaganda report", "list.js", "summary.js")
    yield from page.parts(contents.page_data())


def write_comparison(
    comparison: Comparison, path: str | os.PathLike[str], *, model: str | None = None
) -> None:
    """Write a report's figures alone."""
    data = settings(comparison.techniques, None)
    data |= {"figures": to_json(figures_of(comparison)), "model": to_json(model)}
    _write(_page("Propaganda techniques compared", "comparison.js").parts(data), Path(path))


def _page(title: str, *scripts: str) -> Page:
    sources = (asset(f"summary/{name}") for name in ("charts.js", *scripts))
    return Page(title, *sources, style=asset("summary/summary.css"))


def _write(parts: Iterator[str], target: Path) -> None:
    if target.is_dir():
        raise InputError(f"{target} is a folder; name a file, such as {target / 'report.html'}")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}")
    # Opened before the first part is made, so that a bad path costs no model time.
    with replacing(target) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(parts)
