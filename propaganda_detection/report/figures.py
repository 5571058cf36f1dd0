"""A comparison in the form in which `charts.js` takes it. Every number is the comparison's."""

from collections.abc import Mapping, Sequence
from typing import Any

from propaganda_detection.processing.rates.comparison import Comparison, Row, group_name
from propaganda_detection.processing.rates.weak import WEAK_NOTE


def figures_of(
    comparison: Comparison,
    only: Sequence[str] = (),
    left_out: Mapping[str, int] | None = None,
    model: str | None = None,
) -> dict[str, Any]:
    """`only` lists the techniques that were counted, if not all; `left_out` goes by group."""
    design = comparison.design
    tables = [_table(comparison, name, left_out or {}) for name in (None, *comparison.techniques)]
    for table in tables:
        table["overTime"] = _over_time(comparison, table["technique"], model)
    if len(only) == 1 and len(tables) == 2:
        tables[0] = tables[1] | {"technique": None}
    return {
        "unit": "Spans per 1,000 words",
        "voice": "own",
        "voices": comparison.voices,
        "period": design.period,
        "beforeAfter": design.before_after and design.before_after.isoformat(),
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
    groups = zip(*(comparison.select(voice, technique) for voice in comparison.voices), strict=True)
    return {
        "technique": technique,
        "isWeak": technique in comparison.weak,
        "total": _group([comparison.total(voice, technique) for voice in comparison.voices], {}),
        "groups": [_group(rows, left_out) for rows in groups] if design.group_by else [],
    }


def _over_time(
    comparison: Comparison, technique: str | None, model: str | None
) -> list[str] | None:
    """The chart for a wide screen, and for a narrow one."""
    if not comparison.design.period or technique not in (None, *comparison.techniques_over_time):
        return None
    from propaganda_detection.processing.rates.figures.over_time import time_chart
    from propaganda_detection.processing.rates.figures.sheet import PAGE_WIDTH, PHONE_WIDTH

    widths = (PAGE_WIDTH, PHONE_WIDTH)
    return [time_chart(comparison, technique, model=model, width=w).decode() for w in widths]


def _group(rows: Sequence[Row], left_out: Mapping[str, int]) -> dict[str, Any]:
    first = rows[0]
    sizes = {name: getattr(first, name) for name in ("articles", "distinct", "words", "reviewed")}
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
        "trend": row.trend,
        "trendLow": row.trend_low,
        "trendHigh": row.trend_high,
        "change": row.change,
        "changeLow": row.change_low,
        "changeHigh": row.change_high,
        "note": row.note or None,
    }
    return {key: value for key, value in values.items() if value is not None}
