"""The figure of rates over time."""

import io
import math
from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.markers import CARETUP

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparison import Comparison
from propaganda_detection.processing.rates.dates import (
    first_day,
    name_of,
    period_name,
    period_number,
)
from propaganda_detection.processing.rates.figures.sheet import (
    LOOKS,
    PAGE_WIDTH,
    UNIT,
    Point,
    caption_of,
    lines_of,
    points_of,
    selection_remark,
    sheet,
    technique_name,
)
from propaganda_detection.processing.rates.wording import VOICE_NAMES, articles

MAX_PANELS = 12
_NARROWEST_PANEL, _PANEL_HEIGHT = 2.3, 1.9
# Steps between named periods. Longer ones are multiples of the last.
_STEPS = {
    "day": (1, 2, 7, 14, 28, 91),
    "week": (1, 2, 4, 13, 26, 52),
    "month": (1, 2, 3, 6, 12),
    "quarter": (1, 2, 4),
    "year": (1,),
}


def time_chart(
    comparison: Comparison,
    technique: str | None = None,
    *,
    model: str | None = None,
    format: str = "svg",
    width: float = PAGE_WIDTH,
) -> bytes:
    """A panel for each of the largest groups: the own voice with its intervals, and the others."""
    design = comparison.design
    if not (period := design.period):
        raise InputError("a chart over time needs --period")
    voices = [voice for voice in comparison.voices if voice in LOOKS]
    rows = {voice: comparison.select(voice, technique, over_time=True) for voice in voices}
    corrected = comparison.corrected and any(row.rate is not None for row in rows["own"])
    points = {voice: points_of(own, corrected=corrected) for voice, own in rows.items()}
    sizes, groups = Counter[tuple[str, ...]](), comparison.select()
    for row, *_ in points["own"]:
        sizes[row.group] += row.articles
    largest = sorted((row for row in groups if row.group in sizes), key=lambda r: -sizes[r.group])
    shown = largest[:MAX_PANELS]
    lines = [
        {voice: [p for p in own if p.row.group == row.group] for voice, own in points.items()}
        for row in shown
    ]
    drawn = [point for panel in lines for line in panel.values() for point in line]
    top = _top(drawn)

    remarks = [
        "Bars are 95% intervals of the own voice." if voices[1:] else "Bars are 95% intervals."
    ]
    if any(point.high is None for point in drawn):
        remarks.append("A small, hollow point rests on one text, and has no interval.")
    if any((p.high or 0) > top and p.row.voice == "own" for p in drawn):
        remarks.append("A bar that reaches the top goes on beyond it.")
    if any(point.rate > top for point in drawn):
        remarks.append("An arrowhead at the top stands for a point above the scale.")
    if len(shown) < len(groups):
        kind = f"{'corrected ' * corrected}rates over time"
        remarks.append(selection_remark(len(groups), len(largest), len(shown), kind))
    if comparison.corrected and not corrected:
        remarks.append("The figure shows the model's rates, uncorrected.")
    if design.before_after:
        remarks.append(f"The dash-dotted line is {design.before_after}.")
    caption = caption_of(comparison, model, remarks, has_weak=technique in comparison.weak)

    count = max(len(shown), 1)
    columns = min(1 if count < 2 else 3 if count > 8 else 2, int(width / _NARROWEST_PANEL))
    panel_width, levels = (width - 0.4) / columns, math.ceil(count / columns)
    titles = (f"{row.name}, {articles(sizes[row.group])}" for row in shown)
    names = [lines_of(title, panel_width - 0.4) for title in titles]
    height = levels * (_PANEL_HEIGHT + 0.13 * (max(map(len, names), default=1) - 1)) + 0.4
    times = [period_number(row.period or "", period) for row in rows["own"]]
    title = f"{technique_name(technique, comparison)}, by {period}"

    output = io.BytesIO()
    with sheet(title, caption, (width, height + 0.6 * (count == 1)), format, output) as body:
        for place, (name, panel) in enumerate(zip(names, lines, strict=True)):
            axes = body.add_subplot(levels, columns, place + 1)
            axes.set_title("\n".join(name) if design.group_by else "", size=8, loc="left")
            axes.set(ylim=(0, top), axisbelow=True)
            axes.grid(axis="y")
            _time_axis(axes, min(times), max(times), period, panel_width)
            if design.before_after:
                turn = _position(design.before_after, period)
                axes.axvline(turn, color="black", linewidth=0.8, linestyle="-.")
            for voice, line in reversed(panel.items()):
                _draw(axes, voice, line, period, top)
        body.supylabel(UNIT, size=8)
        if voices[1:]:
            keys = [
                Line2D([], [], label=VOICE_NAMES[v], ms=4, **LOOKS[v]._asdict()) for v in voices
            ]
            body.legend(handles=keys, loc="outside upper left", ncols=3, columnspacing=1)
    return output.getvalue()


def _top(points: Sequence[Point]) -> float:
    """Room for most intervals, but neither a wild one nor a point of one text sets the scale."""
    firm = [point.rate for point in points if point.high is not None]
    rates = firm if 2 * len(firm) >= len(points) else [point.rate for point in points]
    highs = [p.high for p in points if p.high is not None and p.row.voice == "own"]
    highest, usual = max(rates, default=0), np.quantile(highs or [0], 0.9)
    return float(np.clip(1.05 * usual, 1.25 * highest, 2 * highest)) or 1


def _draw(axes: Axes, voice: str, points: Sequence[Point], period: str, top: float) -> None:
    color, marker, linestyle = LOOKS[voice]
    times = np.array([period_number(point.row.period or "", period) for point in points], float)
    rates, lows, highs = np.array([point[1:] for point in points], float).reshape(-1, 3).T
    is_firm, is_above, is_own = np.isfinite(highs), rates > top, voice == "own"
    # A line joins only neighbouring periods, and only those with an interval.
    gaps = np.flatnonzero(np.diff(times) > 1) + 1
    line = (np.insert(own, gaps, np.nan) for own in (times, np.where(is_firm, rates, np.nan)))
    axes.plot(*line, color=color, linestyle=linestyle, linewidth=1.4 if is_own else 0.9)
    if is_own:
        bars = (own[is_firm] for own in (times, lows, highs))
        axes.vlines(*bars, color=color, linewidth=0.9, alpha=0.35)
    size = (4 if is_own else 3) * (1 if len(points) < 40 else 0.6)
    for chosen, shape, face, scale in (
        (is_firm & ~is_above, marker, color, 1.0),
        (~is_firm & ~is_above, marker, "white", 0.75),
        (is_above, CARETUP, color, 1.8),
    ):
        if chosen.any():
            style = {"color": color, "mfc": face, "ms": size * scale, "mew": 0.6, "ls": ""}
            heights = np.minimum(rates[chosen], top)
            axes.plot(times[chosen], heights, marker=shape, clip_on=False, **style)  # type: ignore[arg-type]


def _time_axis(axes: Axes, first: int, last: int, period: str, inches: float) -> None:
    """As many periods are named as fit."""
    room = max(int(inches / (0.075 * len(period_name(first, period)) + 0.06)), 2)
    longer = (_STEPS[period][-1] * count for count in (2, 4, 5, 10, 20, 50, 100, 500, 5000))
    step = next(step for step in (*_STEPS[period], *longer) if (last - first) // step < room)
    ticks = range(first + -first % step, last + 1, step)
    axes.set_xticks(ticks, [period_name(tick, period) for tick in ticks], size=7)
    margin = max(0.5, (last - first) / 40)
    axes.set_xlim(first - margin, last + margin)


def _position(day: date, period: str) -> float:
    """Where a day begins, on an axis whose whole numbers are the middles of periods."""
    number = period_number(name_of(day, period), period)
    start, end = (first_day(period_name(own, period)) for own in (number, number + 1))
    return number - 0.5 + (day - start) / (end - start)
