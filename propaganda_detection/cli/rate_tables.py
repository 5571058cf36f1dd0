"""A comparison's main figures as aligned text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from propaganda_detection.cli.score_tables import table
from propaganda_detection.cli.terminal import one_line
from propaganda_detection.processing.rates.comparison import Comparison, Row, group_name, rank_of
from propaganda_detection.processing.rates.phrases import COMMONEST, DISTINCTIVE, Phrase
from propaganda_detection.processing.rates.statistics.estimates import (
    LEAST_FOR_TREND,
    LEAST_PERIODS,
)
from propaganda_detection.processing.rates.weak import WEAK_MARK, WEAK_NOTE
from propaganda_detection.processing.rates.wording import VOICE_NAMES, counted

_NOTE_WIDTH, _SHOWN_PHRASES, _LONGEST_PHRASE = 100, 5, 40
_Line = tuple[str, Sequence[Row]]  # A name, and a row for each voice.


def summary(
    comparison: Comparison,
    technique: str | None,
    phrases: Sequence[Phrase] | None = None,
    *,
    most_periods: int | None = None,
) -> str:
    """The groups or, without any, the techniques; then time, the phrases and the notes."""
    design = comparison.design
    voices = [voice for voice in comparison.voices if voice in VOICE_NAMES]

    def totals(name: str | None) -> list[Row]:
        return [comparison.total(voice, name) for voice in voices]

    if design.group_by:
        heading = group_name(design.group_by)
        groups = zip(*(comparison.select(voice, technique) for voice in voices), strict=True)
        lines: list[_Line] = [(rows[0].name, rows) for rows in groups]
    else:
        heading = "Technique"
        names = [technique] if technique else comparison.techniques
        lines = [(_marked(name, comparison), totals(name)) for name in names]
    lines.sort(key=lambda line: rank_of(line[1][0]))
    ranks = {rows[0].group: rank for rank, (_, rows) in enumerate(lines)}
    if design.group_by:
        lines.append((group_name(()), totals(technique)))
    elif not technique:
        lines.append((_marked(None, comparison), totals(None)))
    subject = f"{_marked(technique, comparison)}: spans" if design.group_by else "Spans"
    parts = [f"{subject} per 1,000 words, with 95% intervals", _rates(comparison, heading, lines)]

    if design.period:
        periods = zip(
            *(comparison.select(v, technique, over_time=True) for v in voices), strict=True
        )
        dated: list[_Line] = [
            (group_name((*rows[0].group, rows[0].period or "")), rows)
            for rows in sorted(periods, key=lambda rows: ranks.get(rows[0].group, 0))
            if rows[0].model_rate is not None or rows[0].rate is not None  # Notes count the rest.
        ]
        title = group_name((*design.group_by, design.period))
        parts += [_rates(comparison, title, dated[:most_periods])] if dated else []
        if most_periods and dated[most_periods:]:
            parts[-1] += f"\n... and {len(dated) - most_periods:,} more in the CSV"
    if design.period or design.before_after:
        parts.append(_changes(comparison, technique))
    if phrases is not None:
        parts.append("\n".join(_phrases(comparison, phrases, technique)))
    notes = comparison.notes + [WEAK_NOTE] * any(rows[0].weak for _, rows in lines)
    return "\n\n".join([*parts, "\n".join(map(_filled, notes))])


def _rates(comparison: Comparison, heading: str, lines: Sequence[_Line]) -> str:
    has_copies = any(own.distinct < own.articles for _, (own, *_) in lines)

    def cells(own: Row, *others: Row) -> dict[str, str]:
        found = {"Articles": f"{own.articles:,}"}
        if has_copies:
            found["Distinct"] = f"{own.distinct:,}"
        if comparison.corrected:
            found["Reviewed"] = f"{own.reviewed:,}"
        found[VOICE_NAMES["own"] if others else "Rate"] = _rate(own)
        if comparison.reference:
            title = f"Ratio to {one_line(group_name(comparison.reference))}"
            found[title] = _figure(own.ratio, own.ratio_low, own.ratio_high)
        found |= {VOICE_NAMES[row.voice]: _rate(row) for row in others}
        if comparison.corrected:
            found["Own, uncorrected"] = _figure(own.model_rate, None, None)
        return found

    rows = [[one_line(name), *cells(*own).values()] for name, own in lines]
    head, *body = table([[one_line(heading), *cells(*lines[0][1])], *rows]).split("\n")
    notes = (_note(*own) for _, own in lines)
    noted = (f"{text}  {note}" for text, note in zip(body, notes, strict=True))
    return "\n".join([head, *map(str.rstrip, noted)])


def _note(own: Row, *others: Row) -> str:
    """That of the own voice, and why another voice has no rate where the own has one."""
    lacking = [row for row in others if row.rate is None and own.rate is not None]
    reasons = [f"{' and '.join(row.voice for row in lacking)}: {row.note}" for row in lacking[:1]]
    return "; ".join(filter(None, [own.note, *reasons]))


def _changes(comparison: Comparison, technique: str | None) -> str:
    """Of the own voice: each group's trend, and its rates on both sides of the date."""
    design, ranked = comparison.design, comparison.ranked("own", technique)
    groups = [row for row in ranked if row.trend is not None or design.before_after]
    sides = {(row.group, row.period): row for row in comparison.before_after("own", technique)}
    columns = [[one_line(group_name(design.group_by)) if design.group_by else ""]]
    columns[0] += [one_line(row.name) for row in groups]
    if design.period:
        columns.append([f"Trend a {design.period}", *_trends(groups)])
    for side in sorted({period or "" for _, period in sides}):
        rates = (_rate(sides.get((row.group, side))) for row in groups)
        columns.append([side.capitalize(), *rates])
    if sides:
        changes = (_figure(row.change, row.change_low, row.change_high) for row in groups)
        columns.append(["After / before", *changes])
    lines = [table(list(zip(*columns, strict=True)))] if groups else []
    if design.period and (lacking := sum(row.trend is None for row in ranked)):
        whose = f" for {counted(lacking, 'group')}" if design.group_by else ""
        enough = ", and enough of them reviewed" * comparison.corrected
        need = f"{LEAST_FOR_TREND} texts in {LEAST_PERIODS} {design.period}s{enough}"
        lines.append(f"No trend{whose}: one needs spans, and at least {need}.")
    return "\n".join(lines)


def _phrases(
    comparison: Comparison, phrases: Sequence[Phrase], technique: str | None
) -> Iterator[str]:
    lists = {(COMMONEST, technique): "Commonest phrases"}
    if comparison.design.group_by and not technique:
        lists[DISTINCTIVE, None] = "Phrases that set a group apart"
    for wanted, title in lists.items():
        chosen = [phrase for phrase in phrases if (phrase.kind, phrase.technique) == wanted]
        yield f"{title}, with counts of articles:{'' if chosen else ' none'}"
        for group, own in groupby(chosen, key=lambda phrase: phrase.group):
            listed = "; ".join(map(_phrase, islice(own, _SHOWN_PHRASES)))
            yield textwrap.indent(_filled(f"{group_name(group)}: {listed}", "  "), "  ")


def _phrase(phrase: Phrase) -> str:
    words = phrase.phrase[:_LONGEST_PHRASE] + "…" * (len(phrase.phrase) > _LONGEST_PHRASE)
    elsewhere = phrase.articles_elsewhere
    return (
        f"{words} ({phrase.articles:,}{'' if elsewhere is None else f'; {elsewhere:,} elsewhere'})"
    )


def _trends(rows: Sequence[Row]) -> list[str]:
    """All with the decimals that the narrowest interval needs."""
    widths = [row.trend_high - row.trend_low for row in rows if row.trend_high and row.trend_low]
    return [_trend(row, 1 if min(widths, default=1) > 0.01 else 3) for row in rows]


def _trend(row: Row, digits: int) -> str:
    if row.trend is None or row.trend_low is None or row.trend_high is None:
        return "-"
    factors = (row.trend, row.trend_low, row.trend_high)
    return "{} ({} to {})".format(*(f"{factor - 1:+.{digits}%}" for factor in factors))


def _rate(row: Row | None) -> str:
    return _figure(row.rate, row.low, row.high) if row else "-"


def _figure(value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if low is None or high is None else f"{value:.2f} ({low:.2f}-{high:.2f})"


def _filled(text: str, indent: str = "") -> str:
    return textwrap.fill(one_line(text), _NOTE_WIDTH, subsequent_indent=indent)


def _marked(technique: str | None, comparison: Comparison) -> str:
    return one_line(technique or "All techniques") + WEAK_MARK * (technique in comparison.weak)
