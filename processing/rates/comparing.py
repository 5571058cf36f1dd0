"""From a tally of articles to a comparison, with notes that account for every article."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparison import (
    Comparison,
    Figures,
    check_technique,
    group_name,
)
from propaganda_detection.processing.rates.division import Division, Evidence
from propaganda_detection.processing.rates.statistics.correction import LEAST_REVIEWED, Sample
from propaganda_detection.processing.rates.tally import Tally, folded, numbered, value_name
from propaganda_detection.processing.rates.timeline import BEFORE_AND_AFTER, OVER_TIME, Timeline
from propaganda_detection.processing.rates.weak import weak_techniques
from propaganda_detection.processing.rates.wording import articles, counted
from propaganda_detection.processing.results import OWN_INCLUDES_REPORTED

MAX_GROUPS, MAX_STRATA = 1_000, 500
# What each voice of a table takes of the three that are counted.
_VOICES = {"own": (1, 0, 0), "quoted": (0, 1, 0), "reported": (0, 0, 1), "both": (1, 1, 1)}
_UNCORRECTED = (
    "These are the model's rates, not corrected for its errors: an interval allows only for the "
    "luck of which articles were collected."
)
_WIDEN = "use broader values, larger groups or a longer --period, or leave out --adjust-for"

_Group = tuple[str, ...]


def compare_rates(
    tally: Tally,
    *,
    evaluation: Mapping[str, Any] | None = None,
    reference: str | Sequence[str] | None = None,
    sample: Sample | None = None,
    techniques_over_time: bool | Sequence[str] = False,
) -> Comparison:
    """The rates of the whole corpus, of each group, and of each group in each period.

    `reference` is the group that ratios are taken to, and `sample` corrects the model's rates.
    """
    design, notes = tally.design, list[str]()
    voices = ["own"] if design.by_speaker else list(_VOICES)
    if tally.own_includes_reported:
        voices = [voice for voice in voices if voice != "reported"]
    shares = np.array([_VOICES[voice] for voice in voices], float)
    evidence = Evidence(tally, shares, tally.families(), _strata(tally), sample)
    shown = _shown_groups(tally, notes)
    partner = _find_group(reference, shown, tally)

    whole, groups = _for_all_time(evidence, shown, partner)
    basis = _basis_note(sample, whole, groups)
    if sample and not (whole.is_corrected.any() or groups.is_corrected.any()):
        evidence = replace(evidence, sample=None)
        whole, groups = _for_all_time(evidence, shown, partner)
    timeline = Timeline(evidence, groups, partner)
    notes += timeline.notes
    if design.adjust_for:
        notes += _adjustment_notes(tally, groups, timeline)
    if evidence.sample:
        notes += _borrowing_notes(groups, timeline)
    notes += _input_notes(evidence)

    techniques = _techniques(tally, evidence.sample, notes)
    if isinstance(techniques_over_time, bool):
        techniques_over_time = techniques if techniques_over_time else []
    for technique in techniques_over_time:
        check_technique(technique, techniques)
    cells = groups.cells(timeline.with_changes(groups.figures))
    sides = timeline.sides
    return Comparison(
        design=design,
        voices=voices,
        techniques=techniques,
        techniques_over_time=techniques_over_time,
        weak=weak_techniques(evaluation) & {*techniques} | {*techniques} - {*tally.techniques},
        reference=partner,
        corrected=bool(evidence.sample),
        notes=[basis, *notes],
        whole=whole.cells()[0] if design.group_by else cells[0],
        groups=cells if design.group_by else [],
        periods=timeline.periods.cells() if timeline.periods else [],
        sides=sides.cells(_without_ratios(sides.figures)) if sides else [],
    )


def _for_all_time(
    evidence: Evidence, shown: Sequence[_Group | None], reference: _Group | None
) -> tuple[Division, Division]:
    """The whole corpus and the groups, which without any are the same."""
    whole = Division(replace(evidence, strata=None), [((), None)], np.zeros(len(shown), int))
    if not evidence.tally.design.group_by:
        return whole, whole
    names, numbers = numbered(shown)
    partners = [None if reference is None else (reference, None)] * len(names)
    return whole, Division(evidence, [(name, None) for name in names], numbers, partners)


def _without_ratios(figures: Figures) -> Figures:
    """A side's ratio to the other is its group's `change`, and not one to the reference."""
    is_ratio = np.isin(range(9), (3, 4, 5))[:, None]
    return cache(lambda technique: np.where(is_ratio, np.nan, figures(technique)))


def _shown_groups(tally: Tally, notes: list[str]) -> list[_Group | None]:
    """Each entry's group, or None if that is too small to be shown."""
    design = tally.design
    groups = tally.values(design.group_by)
    sizes = Counter(group for group, _ in set(zip(groups, tally.articles.tolist(), strict=True)))
    least = design.min_articles
    if design.by_speaker and len(sizes) > MAX_GROUPS:  # No other column has broader values.
        least = max(least, sorted(sizes.values(), reverse=True)[MAX_GROUPS] + 1)
    small = {group: size for group, size in sizes.items() if size < least}
    if small and len(small) == len(sizes):
        raise InputError(f"no group has {articles(least)}; the largest has {max(small.values()):,}")
    _check_variety(len(sizes) - len(small), design.group_by, MAX_GROUPS, "--min-articles")
    if small:
        held = "" if design.by_speaker else f", with {articles(sum(small.values()))}"
        notes.append(
            f"Left out, except from the whole corpus: {counted(len(small), 'group')} of "
            f"under {articles(least)}{held}."
        )
    return [None if group in small else group for group in groups]


def _strata(tally: Tally) -> np.ndarray | None:
    if not (columns := tally.design.adjust_for):
        return None
    names, strata = numbered(tally.values(columns))
    _check_variety(len(names), columns, MAX_STRATA, "--period for dates")
    return strata


def _check_variety(count: int, columns: Sequence[str], limit: int, remedy: str) -> None:
    if count > limit:
        raise InputError(
            f"there are {count:,} values of {' and '.join(columns)}, over the limit of {limit:,}; "
            f"use a column with broader values, or {remedy}"
        )


def _techniques(tally: Tally, sample: Sample | None, notes: list[str]) -> list[str]:
    """The model's and the reviewers'. To labels of another scheme, the model's would all be 0."""
    labelled = [counts for counts in (sample.counts.values() if sample else ()) if counts]
    names = {name for counts in labelled for name in counts if name is not None}
    if labelled and names.isdisjoint(tally.techniques):
        notes.append("No reviewed span has one of the model's techniques, so none gets a rate.")
        return []
    if unknown := sorted(names - set(tally.techniques)):
        notes.append(f"Reviewed spans have techniques that the model lacks: {'; '.join(unknown)}.")
    return tally.techniques + unknown


def _find_group(
    wanted: str | Sequence[str] | None, groups: Sequence[_Group | None], tally: Tally
) -> _Group | None:
    if wanted is None:
        return None
    distinct = sorted(filter(None, set(groups)))
    if not distinct:
        raise InputError("--reference names a group, so it needs --group-by")
    values = wanted if isinstance(wanted, list | tuple) else [wanted]
    name = group_name([value_name(value) for value in values])
    found = [group for group in distinct if folded(group_name(group)) == folded(name)]
    if len(found) != 1:
        names = ", ".join(repr(group_name(group)) for group in distinct[:20])
        more = ", ..." if distinct[20:] else ""
        every = set(tally.values(tally.design.group_by))
        is_small = not found and any(folded(group_name(own)) == folded(name) for own in every)
        cause = f"{name!r} has too few articles" if is_small else f"no group is named {name!r}"
        raise InputError(f"{cause}; choose --reference from {names}{more}")
    return found[0]


def _basis_note(sample: Sample | None, whole: Division, groups: Division) -> str:
    if not sample:
        return _UNCORRECTED
    reviewed = articles(len(sample.counts), "reviewed")
    need = f"a group needs {LEAST_REVIEWED} of its own, drawn from all its articles"
    done, size = int(groups.is_corrected.sum()), len(groups.keys)
    if not done and not whole.is_corrected.any():
        return f"Nothing was corrected with the {reviewed}, as {need}. {_UNCORRECTED}"
    if not done:
        return (
            f"No group's rate was corrected with the {reviewed}, only the whole corpus's: {need}."
        )
    note = (
        "These are prediction-powered estimates: the model's rates, corrected for its errors "
        f"with {reviewed}."
    )
    if done < size:
        note += f" Nothing was corrected for {size - done:,} of the {size:,} groups."
    return note


def _adjustment_notes(tally: Tally, groups: Division, timeline: Timeline) -> list[str]:
    """What each kind of rate leaves out. A kind with nothing left is refused."""
    design = tally.design
    names = " and ".join(design.adjust_for)
    notes = [f"The rates are adjusted to one mix of {names}; that of the whole corpus is not."]
    each = "groups' " if design.group_by else ""
    for subject, cells, division in (
        ("by group", "groups", groups if design.group_by else None),
        (OVER_TIME, f"{each}{design.period}s", timeline.periods),
        (BEFORE_AND_AFTER, f"{each}sides of the date", timeline.sides),
    ):
        if division is None:
            continue
        if len(division.keys) < 2 or not division.used.any():
            raise InputError(
                f"no two {cells} share a value of {names}, so like cannot be compared with like"
            )
        has_rate = np.isfinite(np.fmax(*division.figures(None)[0, [0, 6]]))
        is_shown = division.used & has_rate[division.numbers]
        if not is_shown.any():
            raise InputError(
                f"the {cells} share too few values of {names} for any rate {subject} to be "
                f"adjusted; {_WIDEN}"
            )
        causes = {
            "with no like to be compared with": (division.numbers >= 0) & ~division.used,
            f"in {cells} with too few like articles to adjust": division.used & ~is_shown,
        }
        counts = {cause: len(set(tally.articles[lost])) for cause, lost in causes.items()}
        if parts := [f"{articles(count)} {cause}" for cause, count in counts.items() if count]:
            notes.append(f"The rates {subject} leave out {', and '.join(parts)}.")
        if 2 * is_shown.sum() < (division.numbers >= 0).sum():
            notes.append(f"So the rates {subject} may not stand for most articles; {_WIDEN}.")
    return notes


def _borrowing_notes(groups: Division, timeline: Timeline) -> list[str]:
    is_borrowed = any(
        groups.is_corrected[groups.places[group, None]] and not is_corrected
        for division in filter(None, (timeline.periods, timeline.sides))
        for (group, _), is_corrected in zip(division.keys, division.is_corrected, strict=True)
    )
    return [
        f"A period with under {LEAST_REVIEWED} reviewed articles is corrected by its group's "
        "factor for all time, as if the model always erred alike."
    ] * is_borrowed


def _input_notes(evidence: Evidence) -> list[str]:
    tally, notes = evidence.tally, []
    texts = len(set(evidence.families.tolist()))
    if copies := len(set(tally.articles.tolist())) - texts:
        notes.append(
            f"Near copies of another text: {articles(copies)}, which leaves "
            f"{counted(texts, 'distinct text')}. Each copy counts in the rates, but a text and "
            "its copies are one unit in every interval."
        )
    for (column, other), name in list(tally.respelt.items())[:1]:
        example = f"{other!r} as {name!r} in {column}"
        count = counted(len(tally.respelt), "spelling")
        notes.append(f"Joined with another of the same name: {count}, such as {example}.")
    return notes + [OWN_INCLUDES_REPORTED] * tally.own_includes_reported
