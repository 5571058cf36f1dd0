"""A comparison's main figures as aligned text."""

import textwrap
from collections.abc import Sequence

from propaganda_detection.cli.score_tables import table
from propaganda_detection.cli.terminal import one_line
from propaganda_detection.processing.rates.comparison import Comparison, Row, group_name
from propaganda_detection.processing.rates.weak import WEAK_MARK, WEAK_NOTE

_NOTE_WIDTH = 100


def summary(comparison: Comparison, technique: str | None, *, over_time: bool) -> str:
    """The groups or, without any, the techniques; then the periods, if wanted, and the notes."""
    design = comparison.design
    if design.group_by:
        heading = group_name(design.group_by)
        pairs = [*_pairs(comparison, technique), _totals(comparison, technique)]
        lines = [(own.name, own, quoted) for own, quoted in pairs]
    else:
        heading = "Technique"
        names: list[str | None] = [technique] if technique else [*comparison.techniques, None]
        lines = [(_marked(name, comparison), *_totals(comparison, name)) for name in names]
    subject = f"{_marked(technique, comparison)}: spans" if design.group_by else "Spans"
    parts = [f"{subject} per 1,000 words, with 95% intervals", _table(comparison, heading, lines)]
    if design.period and over_time:
        pairs = _pairs(comparison, technique, over_time=True)
        dated = [(group_name((*own.group, own.period or "")), own, quoted) for own, quoted in pairs]
        parts.append(_table(comparison, group_name((*design.group_by, design.period)), dated))
    notes = comparison.notes + [WEAK_NOTE] * any(own.weak for _, own, _ in lines)
    parts.append("\n".join(textwrap.fill(one_line(note), _NOTE_WIDTH) for note in notes))
    return "\n\n".join(parts)


def _pairs(
    comparison: Comparison, technique: str | None, *, over_time: bool = False
) -> list[tuple[Row, Row]]:
    own, quoted = (comparison.select(v, technique, over_time=over_time) for v in ("own", "quoted"))
    return list(zip(own, quoted, strict=True))


def _totals(comparison: Comparison, technique: str | None) -> tuple[Row, Row]:
    return comparison.total("own", technique), comparison.total("quoted", technique)


def _table(comparison: Comparison, heading: str, lines: Sequence[tuple[str, Row, Row]]) -> str:
    rows = [_cells(comparison, own, quoted) for _, own, quoted in lines]
    named = [[one_line(line[0]), *row.values()] for line, row in zip(lines, rows, strict=True)]
    head, *body = table([[one_line(heading), *rows[0]], *named]).split("\n")
    noted = (f"{text}  {own.note}" for text, (_, own, _) in zip(body, lines, strict=True))
    return "\n".join([head, *map(str.rstrip, noted)])


def _cells(comparison: Comparison, own: Row, quoted: Row) -> dict[str, str]:
    cells = {"Articles": f"{own.articles:,}"}
    if comparison.corrected:
        cells["Reviewed"] = f"{own.reviewed:,}"
    cells["Own voice"] = _figure(own.rate, own.low, own.high)
    if comparison.reference:
        title = f"Ratio to {one_line(group_name(comparison.reference))}"
        cells[title] = _figure(own.ratio, own.ratio_low, own.ratio_high)
    cells["Quoted"] = _figure(quoted.rate, quoted.low, quoted.high)
    if comparison.corrected:
        cells["Own, uncorrected"] = _figure(own.model_rate, None, None)
    return cells


def _figure(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if low is None or high is None else f"{value:.2f} ({low:.2f}-{high:.2f})"


def _marked(technique: str | None, comparison: Comparison) -> str:
    return one_line(technique or "All techniques") + WEAK_MARK * (technique in comparison.weak)
