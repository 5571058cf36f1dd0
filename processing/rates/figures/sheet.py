"""What the figures share: their look, their caption and how they are saved."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import wrap
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure, SubFigure

from propaganda_detection.processing.glossary import GLOSSARY
from propaganda_detection.processing.rates.comparison import Comparison, Row
from propaganda_detection.processing.rates.weak import WEAK_MARK, WEAK_NOTE

PAGE_WIDTH, PHONE_WIDTH = 7.2, 3.4  # In inches: two columns of a journal, and one.
UNIT = "Spans per 1,000 words"
_STYLE = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "0.9",
    "legend.frameon": False,
    "text.parse_math": False,  # A name with two dollar signs is no formula.
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.fonttype": "none",
    "svg.hashsalt": "propaganda",
    "savefig.dpi": 300,
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CAPTION_SIZE, _LONGEST_NAME = 7, 200


class Look(NamedTuple):
    """Voices differ in shape and dash as well as in colour, so greyscale keeps them apart."""

    color: str
    marker: str
    linestyle: str


LOOKS = {
    "own": Look("#0b3c6f", "o", "-"),
    "quoted": Look("#d9730d", "s", "--"),
    "reported": Look("#4aa58a", "^", ":"),
}


class Point(NamedTuple):
    """A row's rate as it is drawn."""

    row: Row
    rate: float
    low: float | None
    high: float | None


def points_of(rows: Sequence[Row], *, corrected: bool) -> list[Point]:
    """Corrected rates or the model's, as one figure must not mix the two."""
    figures = (
        (row, row.rate, row.low, row.high)
        if corrected
        else (row, row.model_rate, row.model_low, row.model_high)
        for row in rows
    )
    return [Point(row, rate, low, high) for row, rate, low, high in figures if rate is not None]


def selection_remark(groups: int, rated: int, shown: int, kind: str) -> str:
    """Why a figure lacks some groups. `kind` is what the `rated` ones have, such as "a rate"."""
    if rated == groups:
        return f"Of {groups:,} groups, the {shown} largest are shown."
    cut = f", and the {shown} largest of those are shown" * (shown < rated)
    return f"Of {groups:,} groups, {rated:,} {'has' if rated == 1 else 'have'} {kind}{cut}."


def technique_name(technique: str | None, comparison: Comparison) -> str:
    """In plain words, and marked if the model can hardly find it."""
    if technique is None:
        return "All techniques"
    name = GLOSSARY[technique].name if technique in GLOSSARY else technique.replace("_", " ")
    return name + WEAK_MARK * (technique in comparison.weak)


def lines_of(text: str, inches: float, size: float = 8) -> list[str]:
    """A name, wrapped to a width."""
    short = text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"
    return _wrapped(short, inches, size)


def caption_of(
    comparison: Comparison, model: str | None, remarks: Sequence[str], *, has_weak: bool
) -> str:
    """What the figure shows and leaves out, then the model and the comparison's notes."""
    made_by = f"Model: {model or 'not recorded'}."
    return " ".join([*remarks, made_by, *comparison.notes, *[WEAK_NOTE] * has_weak])


@contextmanager
def sheet(
    title: str, caption: str, size: tuple[float, float], format: str, output: io.BytesIO
) -> Iterator[SubFigure]:
    """Room of `size` to draw in, between a title and a caption. On leaving, it is saved."""
    width, height = size
    heading, lines = _wrapped(title, width / 1.15, 10), _wrapped(caption, width, _CAPTION_SIZE)
    heights = [0.12 + 0.18 * len(heading), height, 0.12 + len(lines) * _CAPTION_SIZE * 1.3 / 72]
    with (
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(record=True) as seen,
    ):
        warnings.simplefilter("always", UserWarning)
        figure = Figure((width, sum(heights)), layout="constrained")
        head, body, foot = figure.subfigures(3, 1, squeeze=False, height_ratios=heights).flat
        head.text(0.01, 0.5, "\n".join(heading), va="center", size=10, weight="bold")
        foot.text(0.01, 0.98, "\n".join(lines), va="top", size=_CAPTION_SIZE, color="0.25")
        yield body
        figure.savefig(output, format=format, metadata=_UNDATED.get(format))
    if format != "svg" and any("missing from font" in str(own.message) for own in seen):
        warnings.warn(
            "the figure's font lacks letters of some names; an .svg uses the reader's fonts",
            stacklevel=1,
        )


def _wrapped(text: str, inches: float, size: float) -> list[str]:
    letters = int(inches * 72 / (0.56 * size))
    return wrap(_UNPRINTABLE.sub("\ufffd", text), letters, break_on_hyphens=False) or [""]
