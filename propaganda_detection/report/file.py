"""The report: one HTML file that loads nothing from outside."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.files import replacing
from propaganda_detection.processing.rates.comparison import Comparison
from propaganda_detection.processing.rates.tally import Design
from propaganda_detection.processing.results import Result
from propaganda_detection.report.contents import Contents
from propaganda_detection.report.figures import figures_of
from propaganda_detection.report.options import Options
from propaganda_detection.report.page import Page, edition, settings, to_json


def write_report(results: Iterable[Result], path: str | os.PathLike[str], **options: Any) -> None:
    """Write `render_report(results, **options)`. A failure leaves an earlier report whole."""
    _write(render_report(results, **options), Path(path))


def render_report(
    results: Iterable[Result],
    *,
    group_by: str | Sequence[str] | None = None,
    **options: Any,
) -> Iterator[str]:
    """A report's HTML in pieces. `results` are read once, and never held all together.

    `group_by` names the columns whose values are compared. The other options are the fields of
    `Options`.
    """
    columns = (group_by,) if isinstance(group_by, str) else tuple(group_by or ())
    contents = Contents(Design(group_by=columns), Options(**options))
    for result in results:
        contents.add(result)
    yield from Page("Propaganda report", "summary/report.js").parts(contents.page_data())


def write_comparison(
    comparison: Comparison,
    path: str | os.PathLike[str],
    *,
    model: str | None = None,
    technique: str | None = None,
) -> None:
    """Write a report's figures alone. The page opens on `technique`, or on all together."""
    figures = figures_of(comparison, model=model) | {"technique": technique}
    data = settings(comparison.techniques) | edition(figures)
    data |= {"figures": to_json(figures), "model": to_json(model)}
    _write(Page("Propaganda techniques compared", "summary/comparison.js").parts(data), Path(path))


def _write(parts: Iterator[str], target: Path) -> None:
    if target.is_dir():
        raise InputError(f"{target} is a folder; name a file, such as {target / 'report.html'}")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}")
    # Opened before the first part is made, so that a bad path costs no model time.
    with replacing(target) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(parts)
