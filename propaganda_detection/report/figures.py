"""A comparison in the form in which `charts.js` takes it. Every number is the comparison's."""

from collections.abc import Mapping, Sequence
from typing import Any

from propaganda_detection.processing.rates.chart import PAGE_WIDTH, PHONE_WIDTH, time_chart
from propaganda_detection.processing.rates.comparison import VOICES, Comparison, Row, group_name
from propaganda_detection.processing.rates.weak import WEAK_NOTE

_WIDTHS = (PAGE_WIDTH, PHONE_WIDTH)


def figures_of(
    comparison: Comparison, only: Sequence[str] = (), left_out: Mapping[str, int] | None = None
) -> dict[str, Any]:
    """`only` lists the techniques that were counted, if not all; `left_out` goes by group."""
    design = comparison.design
    tables = [_table(comparison, name, left_out or {}) for name in (None, *comparison.techniques)]
    if len(only) == 1 and len(tables) == 2:
        tables[0] = tables[1] | {"technique": None}
    return {
        "unit": "Spans per 1,000 words",
        "voice": "own",
        "only": list(only),
        "groupBy": design.group_by,
        "reference": comparison.reference and group_name(comparison.reference),
        "notes": comparison.notes,
        "weakNote": WEAK_NOTE,
        "tables": tables,
    }


def _table(
    comparison: Comparison, technique: str | None, left_out: Mapping[str, int]
) -> dict[str, Any]:
    design = comparison.design
    groups = zip(*(comparison.select(voice, technique) for voice in VOICES), strict=True)
    return {
        "technique": technique,
        "isWeak": technique in comparison.weak,
        "total": _group([comparison.total(voice, technique) for voice in VOICES], {}),
        "groups": [_group(rows, left_out) for rows in groups] if design.group_by else [],
        "overTime": design.period and [time_chart(comparison, technique, width=w) for w in _WIDTHS],
    }


def _group(rows: Sequence[Row], left_out: Mapping[str, int]) -> dict[str, Any]:
    first = rows[0]
    sizes = {"articles": first.articles, "words": first.words, "reviewed": first.reviewed}
    voices = {row.voice: _estimate(row) for row in rows}
    return {"name": first.name, "leftOut": left_out.get(first.name, 0)} | sizes | voices


def _estimate(row: Row) -> dict[str, Any]:
    values = {
        "rate": row.rate,
        "low": row.low,
        "high": row.high,
        "ratio": row.ratio,
        "ratioLow": row.ratio_low,
        "ratioHigh": row.ratio_high,
        "note": row.note or None,
    }
    return {key: value for key, value in values.items() if value is not None}
