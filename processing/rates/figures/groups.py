"""The figure of groups with their intervals or, without any groups, of techniques."""

import io

import numpy as np

from propaganda_detection.processing.rates.comparison import Comparison
from propaganda_detection.processing.rates.figures.sheet import (
    LOOKS,
    PAGE_WIDTH,
    UNIT,
    caption_of,
    lines_of,
    points_of,
    selection_remark,
    sheet,
    technique_name,
)
from propaganda_detection.processing.rates.wording import VOICE_NAMES

MAX_ROWS = 30
_NAME_WIDTH = 2.2


def group_chart(
    comparison: Comparison,
    technique: str | None = None,
    *,
    model: str | None = None,
    format: str = "svg",
) -> bytes:
    """A panel for each voice, and a line for each of the largest groups, from the highest down."""
    design, voices = comparison.design, [v for v in comparison.voices if v in LOOKS]
    names = [technique] if technique or not comparison.techniques else comparison.techniques
    rows = {
        voice: comparison.select(voice, technique)
        if design.group_by
        else [comparison.total(voice, name) for name in names]
        for voice in voices
    }
    corrected = comparison.corrected and any(row.rate is not None for row in rows["own"])
    rated = points_of(rows["own"], corrected=corrected)
    shown = sorted(rated, key=lambda point: -point.row.distinct)[:MAX_ROWS]
    shown.sort(key=lambda point: (point.high is None, -point.rate))
    places = {(p.row.group, p.row.technique): place for place, p in enumerate(shown)}
    panels = [
        [p for p in points_of(own, corrected=corrected) if (p.row.group, p.row.technique) in places]
        for own in rows.values()
    ]
    points = [point for panel in panels for point in panel]
    # One wild interval must not squeeze all the others into a corner.
    highest = max((point.rate for point in points), default=0)
    top = 1.05 * min(max((p.high or p.rate for p in points), default=0), 2 * highest) or 1

    remarks = ["Bars are 95% intervals."]
    if design.group_by:
        remarks.append("The number of articles follows each name.")
    if any(point.high is None for point in points):
        remarks.append("A hollow point rests on one text, and has no interval.")
    if any((point.high or 0) > top for point in points):
        remarks.append("A bar that reaches the edge goes on beyond it.")
    if len(shown) < len(rows["own"]):
        kind = "a corrected rate" if corrected else "a rate"
        remarks.append(selection_remark(len(rows["own"]), len(rated), len(shown), kind))
    if comparison.corrected and not corrected:
        remarks.append("The figure shows the model's rates, uncorrected.")
    labels = [
        lines_of(
            f"{row.name} ({row.articles:,})"
            if design.group_by
            else technique_name(row.technique, comparison),
            _NAME_WIDTH,
        )
        for row, *_ in shown
    ]
    subject = technique_name(technique, comparison) if design.group_by else "Propaganda"
    title = f"{subject}, by {' and '.join(design.group_by) or 'technique'}"
    caption = caption_of(comparison, model, remarks, has_weak=any(p.row.weak for p in shown))
    heights = np.array([0.08 + 0.13 * len(lines) for lines in labels])
    middles, total = heights.cumsum() - heights / 2, max(heights.sum(), 0.5)

    output = io.BytesIO()
    with sheet(title, caption, (PAGE_WIDTH, total + 0.8), format, output) as body:
        grid = body.subplots(1, len(voices), sharex=True, sharey=True, squeeze=False)
        for axes, voice, panel in zip(grid.flat, voices, panels, strict=True):
            color, marker, _ = LOOKS[voice]
            for row, rate, low, high in panel:
                y = middles[places[row.group, row.technique]]
                if low is not None and high is not None:
                    axes.plot([low, high], [y, y], color=color, linewidth=1.2)
                face = "white" if high is None else color
                axes.plot(rate, y, marker, color=color, mfc=face, ms=4.5, clip_on=False)
            axes.set_title("" if design.by_speaker else VOICE_NAMES[voice], size=8, loc="left")
            axes.set(xlim=(0, top), ylim=(total, 0), axisbelow=True)
            axes.set_yticks(middles, ["\n".join(lines) for lines in labels])
            axes.tick_params(axis="y", length=0)
            axes.grid()
        grid[0, len(voices) // 2].set_xlabel(UNIT)
    return output.getvalue()
