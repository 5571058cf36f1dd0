"""The chart of rates over time, as SVG that stands alone or lies in a page."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from html import escape
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparison import Comparison, Row
from propaganda_detection.processing.rates.dates import first_day, name_of
from propaganda_detection.processing.rates.weak import WEAK_MARK, WEAK_NOTE

MAX_PANELS = 12
PAGE_WIDTH, PHONE_WIDTH = 720, 340
_PANEL_HEIGHT, _LINE_HEIGHT, _NARROWEST_PANEL = 200, 17, 240
_TITLE_LETTER, _CAPTION_LETTER = 9, 6.8  # Generous widths, as the reader's font is unknown.
_OWN, _QUOTED = "#2f87c8", "#d9730d"  # Apart for colour-blind readers, on white and on black.
_LONGEST_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _Point(NamedTuple):
    period: str
    day: int
    articles: int
    rate: float
    low: float | None
    high: float | None


class _Axes(NamedTuple):
    """What all panels share, so that they can be compared by eye."""

    period: str
    days: tuple[int, int]
    step: float
    top: float
    width: float

    def x(self, day: float) -> float:
        first, last = self.days
        share = (day - first) / (last - first) if last > first else 0.5
        return round(52 + share * (self.width - 88), 1)

    def y(self, rate: float) -> float:
        return round(_PANEL_HEIGHT - 34 - min(rate / self.top, 1) * (_PANEL_HEIGHT - 62), 1)


def time_chart(
    comparison: Comparison,
    technique: str | None = None,
    *,
    paper: str = "none",
    width: int = PAGE_WIDTH,
) -> str:
    """A panel for each of the largest groups: the own voice with its interval, and quoted speech.

    Corrected rates are drawn only if every point has one, as a line must not mix the two kinds.
    `paper` is the colour behind it all.
    """
    if not (period := comparison.design.period):
        raise InputError("a chart over time needs --period")
    own, quoted = (comparison.select(v, technique, over_time=True) for v in ("own", "quoted"))
    dated = {row.group for row in own}
    groups = [row for row in comparison.select() if row.group in dated]
    shown = sorted(sorted(groups, key=lambda row: -row.articles)[:MAX_PANELS])
    drawn = {row.group for row in shown}
    is_corrected = comparison.corrected and all(r.rate is not None for r in own if r.group in drawn)
    lines = [[_points(rows, group, is_corrected) for rows in (own, quoted)] for group in shown]

    columns = min(1 if len(shown) < 2 else 3 if len(shown) > 6 else 2, width // _NARROWEST_PANEL)
    points = [point for pair in lines for line in pair for point in line]
    axes = _axes(points, period, width // columns)
    subject = "Propaganda" if technique is None else technique.replace("_", " ")
    mark = WEAK_MARK if technique in comparison.weak else ""
    title = f"{subject}{mark}: spans per 1,000 words, by {period}"
    parts = [f'<rect width="100%" height="100%" fill="{paper}"/>']
    top = 0
    for line in textwrap.wrap(title, width // _TITLE_LETTER):
        top += 20
        parts.append(_text(8, top, line, 'font-size="15" font-weight="bold"'))
    parts += _legend(top + 19)
    top += 36
    for place, (group, (own_line, quoted_line)) in enumerate(zip(shown, lines, strict=True)):
        row, column = divmod(place, columns)
        parts += [
            f'<g transform="translate({column * axes.width} {top + row * _PANEL_HEIGHT})">',
            _text(8, 14, _fitted(group.name, axes.width), 'font-weight="bold"') * bool(group.group),
            *_grid(axes),
            *_band(own_line, axes),
            *_line(quoted_line, axes, _QUOTED, "4 3"),
            *_line(own_line, axes, _OWN, "none"),
            "</g>",
        ]
    height = top + math.ceil(len(shown) / columns) * _PANEL_HEIGHT
    caption = _basis(comparison, is_corrected, len(groups))
    caption += _gaps([point for own_line, _ in lines for point in own_line], axes)
    caption += [WEAK_NOTE] * bool(mark)
    for line in textwrap.wrap(" ".join(caption), int(width / _CAPTION_LETTER)):
        parts.append(_text(8, height + 8, line, 'opacity="0.75"'))
        height += _LINE_HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height + 4}" '
        f'width="{width}" height="{height + 4}" role="img" aria-label="{_safe(title)}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="12" fill="currentColor">\n'
        + "\n".join(filter(None, parts))
        + "\n</svg>\n"
    )


def _points(rows: Sequence[Row], group: Row, is_corrected: bool) -> list[_Point]:
    points = []
    for row in rows:
        rate, low, high = row.model_rate, row.model_low, row.model_high
        if is_corrected:
            rate, low, high = row.rate, row.low, row.high
        if row.group == group.group and row.period and rate is not None:
            day = first_day(row.period).toordinal()
            points.append(_Point(row.period, day, row.articles, rate, low, high))
    return points


def _axes(points: Sequence[_Point], period: str, width: int) -> _Axes:
    days = [point.day for point in points] or [1]
    highest = max((point.rate for point in points), default=0)
    # A thin period's huge interval runs off the top, so that it does not squash the lines.
    highs = [point.high for point in points if point.high is not None] or [0]
    reach = min(max(highs), max(1.5 * highest, min(1.5 * median(highs), 3 * highest)))
    top = max(highest, reach) or 1
    power = 10 ** math.floor(math.log10(top / 4))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= top / 4)
    return _Axes(period, (min(days), max(days)), step, step * math.ceil(top / step), width)


def _legend(y: int) -> Iterator[str]:
    yield f'<rect x="8" y="{y - 6}" width="26" height="12" fill="{_OWN}" opacity="0.2"/>'
    yield f'<path d="M8 {y}h26" stroke="{_OWN}" stroke-width="2"/>'
    yield _text(40, y + 4, "Own voice, with 95% interval")
    yield f'<path d="M214 {y}h26" stroke="{_QUOTED}" stroke-width="2" stroke-dasharray="4 3"/>'
    yield _text(246, y + 4, "Quoted")


def _grid(axes: _Axes) -> Iterator[str]:
    for level in range(round(axes.top / axes.step) + 1):
        y, opacity = axes.y(level * axes.step), 0.12 if level else 0.5
        yield f'<path d="M42 {y}H{axes.width - 26}" stroke="currentColor" opacity="{opacity}"/>'
        yield _text(37, y + 4, f"{level * axes.step:g}", 'text-anchor="end" font-size="11"')
    names = _period_names(axes)
    for name in names[:: math.ceil(len(names) / (axes.width // 85))]:
        x, y = axes.x(first_day(name).toordinal()), axes.y(0)
        yield f'<path d="M{x} {y}v4" stroke="currentColor" opacity="0.5"/>'
        yield _text(x, y + 17, name, 'text-anchor="middle" font-size="11"')


def _period_names(axes: _Axes) -> list[str]:
    """Every period on the axis, with or without articles."""
    names, day = [], date.fromordinal(axes.days[0])
    while day.toordinal() <= axes.days[1]:
        names.append(name_of(day, axes.period))
        day = first_day(name_of(day + timedelta(_LONGEST_DAYS[axes.period]), axes.period))
    return names


def _stretches(points: Sequence[_Point], axes: _Axes) -> list[list[_Point]]:
    """Runs of consecutive periods: no line crosses a period without articles."""
    stretches = [[point] for point in points[:1]]
    for before, point in pairwise(points):
        if point.day - before.day > _LONGEST_DAYS[axes.period]:
            stretches.append([])
        stretches[-1].append(point)
    return stretches


def _band(points: Sequence[_Point], axes: _Axes) -> Iterator[str]:
    for stretch in _stretches([point for point in points if point.high is not None], axes):
        edge = [(point.day, point.high) for point in stretch]
        edge += [(point.day, point.low) for point in reversed(stretch)]
        corners = " ".join(f"{axes.x(day)},{axes.y(rate or 0)}" for day, rate in edge)
        outline = f' stroke="{_OWN}" stroke-width="5"' * (len(stretch) == 1)
        yield f'<polygon points="{corners}" fill="{_OWN}" opacity="0.2"{outline}/>'


def _line(points: Sequence[_Point], axes: _Axes, colour: str, dashes: str) -> Iterator[str]:
    is_crowded = len(points) > axes.width / 8
    for stretch in _stretches(points, axes):
        corners = " ".join(f"{axes.x(point.day)},{axes.y(point.rate)}" for point in stretch)
        yield (
            f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-linejoin="round" '
            f'stroke-width="{1 if is_crowded else 2}" stroke-dasharray="{dashes}"/>'
        )
        for point in stretch if not is_crowded or len(stretch) == 1 else ():
            bounds = "" if point.high is None else f" ({point.low:.1f} to {point.high:.1f})"
            yield (
                f'<circle cx="{axes.x(point.day)}" cy="{axes.y(point.rate)}" fill="{colour}" '
                f'r="{1.2 if is_crowded else 2.5}"><title>{point.period}: {point.rate:.1f}{bounds}'
                f", n = {point.articles:,}</title></circle>"
            )


def _basis(comparison: Comparison, is_corrected: bool, groups: int) -> list[str]:
    sentences = ["The model's rates, not corrected for its errors."]
    if is_corrected:
        sentences = ["Corrected for the model's errors with a reviewed sample."]
    elif comparison.corrected:
        sentences.append("Some periods have too few reviewed articles for that.")
    if columns := comparison.design.adjust_for:
        sentences.append(f"Adjusted for {' and '.join(columns)}.")
    if groups > MAX_PANELS:
        sentences.append(f"The {MAX_PANELS} largest of {groups:,} groups.")
    return sentences


def _gaps(points: Sequence[_Point], axes: _Axes) -> list[str]:
    """Where the band understates the uncertainty."""
    sentences = []
    if any((point.high or 0) > axes.top for point in points):
        sentences.append("An interval that reaches the top goes on beyond it.")
    if any(point.high is None for point in points):
        sentences.append("A period with one article has no interval.")
    return sentences


def _fitted(name: str, width: float) -> str:
    room = width / 7.5
    for length, letter in enumerate(name):
        room -= 1.7 if unicodedata.east_asian_width(letter) in "WF" else 1
        if room < 0:
            return f"{name[: length - 1]}…"
    return name


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{round(y, 1)}" {attributes}>{_safe(words)}</text>'


def _safe(words: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", words))
