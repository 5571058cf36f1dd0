"""From a tally of articles to a comparison."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparison import Cell, Comparison, group_name
from propaganda_detection.processing.rates.correction import LEAST_REVIEWED, Correction, Sample
from propaganda_detection.processing.rates.dates import DATE_ORDERS, candidate_periods, order_of
from propaganda_detection.processing.rates.estimates import Estimator
from propaganda_detection.processing.rates.tally import NO_VALUE, Tally, numbered, value_name
from propaganda_detection.processing.rates.weak import weak_techniques
from propaganda_detection.processing.rates.wording import articles

MAX_GROUPS, MAX_STRATA = 1_000, 500
_VOICE_SHARES = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])

_Key = tuple[tuple[str, ...], str]  # A group and a period, which is "" for all time.


def compare_rates(
    tally: Tally,
    *,
    evaluation: Mapping[str, Any] | None = None,
    reference: str | Sequence[str] | None = None,
    sample: Sample | None = None,
) -> Comparison:
    """The rates of the whole corpus, of each group, and of each group in each period.

    `reference` is the group that ratios are taken to, and `sample` corrects the model's rates.
    """
    design = tally.design
    groups = tally.values(design.group_by)
    _check_variety(groups, design.group_by, MAX_GROUPS)
    notes = [_basis_note(sample)]
    techniques = _techniques(tally, sample, notes)
    division = _Division(tally, techniques, _find_group(reference, groups), sample)

    cells = division.cells([((), "")] * len(tally), is_adjusted=False)
    if design.group_by:
        cells += division.cells([(group, "") for group in groups])
    if design.period:
        periods = _periods(tally, notes)
        pairs = zip(groups, periods, strict=True)
        cells += division.cells([(group, period) if period else None for group, period in pairs])
    if division.unmatched:
        notes.append(_adjustment_note(design.adjust_for, division.unmatched[0]))
    weak = weak_techniques(evaluation) & {*techniques} | {*techniques} - {*tally.techniques}
    return Comparison(design, techniques, weak, division.reference, bool(sample), notes, cells)


class _Division:
    """Makes the cells for each way of dividing the same articles."""

    def __init__(
        self,
        tally: Tally,
        techniques: Sequence[str],
        reference: tuple[str, ...] | None,
        sample: Sample | None,
    ) -> None:
        self._tally, self._techniques, self._sample = tally, (None, *techniques), sample
        self.reference = reference
        self.unmatched: list[int] = []  # For each adjusted division, the articles left out.
        self._strata = None
        if columns := tally.design.adjust_for:
            values = tally.values(columns)
            _check_variety(values, columns, MAX_STRATA)
            self._strata = numbered(values)[1]

    def cells(self, keys: Sequence[_Key | None], *, is_adjusted: bool = True) -> list[Cell]:
        """One for each distinct key. Articles without a key are left out."""
        kept = np.array([key is not None for key in keys], bool)
        names, groups = numbered(filter(None, keys))
        names = names or ([] if is_adjusted else [((), "")])
        if not names:
            return []
        size, words = len(names), self._tally.words[kept]
        places = {name: place for place, name in enumerate(names)}
        partners = np.array([places.get((self.reference, period), -1) for _, period in names])
        strata = self._strata[kept] if is_adjusted and self._strata is not None else None

        model = best = Estimator(words, groups, partners, strata=strata)
        if strata is not None:
            self._check_overlap(model.used)
        correction = None
        if self._sample:
            correction = Correction(self._sample.among(kept), words, groups, size)
            best = Estimator(words, groups, partners, strata=strata, correction=correction)
        figures = self._figures(model, best, kept).transpose(3, 0, 1, 2)

        # A group that the sample cannot speak for still has the model's rate.
        used = np.where(best.articles[groups] > 0, best.used, model.used)
        sizes, lengths = np.bincount(groups, used, size), np.bincount(groups, words * used, size)
        return [
            Cell(
                group,
                period or None,
                int(sizes[place]),
                int(lengths[place]),
                int(correction.reviewed[place]) if correction else 0,
                _cell_note(place, best, correction),
                figures[place],
            )
            for place, (group, period) in enumerate(names)
        ]

    def _figures(self, model: Estimator, best: Estimator, kept: np.ndarray) -> np.ndarray:
        """Shaped (technique, voice, 9, group)."""
        figures = np.empty((len(self._techniques), len(_VOICE_SHARES), 9, len(model.articles)))
        for technique, by_voice in zip(self._techniques, figures, strict=True):
            predicted = self._tally.counts(technique)[kept]
            labelled = self._sample.labelled(technique)[kept] if self._sample else None
            for shares, found in zip(_VOICE_SHARES, by_voice, strict=True):
                found[:6] = model.figures(predicted @ shares)
                found[6:] = found[:3]
                if labelled is not None:
                    found[:6] = best.figures(predicted @ shares, labelled @ shares)
        return figures

    def _check_overlap(self, used: np.ndarray) -> None:
        design = self._tally.design
        if not used.any() and not self.unmatched:
            raise InputError(
                f"no two {'groups' if design.group_by else f'{design.period}s'} share a value of "
                f"{' and '.join(design.adjust_for)}, so like cannot be compared with like"
            )
        self.unmatched.append(int((~used).sum()))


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


def _periods(tally: Tally, notes: list[str]) -> list[str | None]:
    design = tally.design
    column, period = design.date_column, design.period or ""
    dates = [written for (written,) in tally.values([column])]
    candidates = {written: candidate_periods(written, period) for written in dict.fromkeys(dates)}
    order = DATE_ORDERS.index(order_of(candidates.items(), column, design.date_order))
    periods = [candidates[written][order] for written in dates]
    unread = [written for written, found in zip(dates, periods, strict=True) if found is None]
    example = next((f", such as {reprlib.repr(date)}" for date in unread if date != NO_VALUE), "")
    if unread and len(unread) == len(dates):
        raise InputError(f"no value in column {column!r} names a {period}{example}")
    if unread:
        notes.append(
            f"The rates over time leave out {articles(len(unread))} whose {column} is blank or "
            f"names no {period}{example}."
        )
    return periods


def _find_group(
    wanted: str | Sequence[str] | None, groups: Sequence[tuple[str, ...]]
) -> tuple[str, ...] | None:
    if wanted is None:
        return None
    distinct = sorted(set(groups) - {()})
    if not distinct:
        raise InputError("--reference names a group, so it needs --group-by")
    values = wanted if isinstance(wanted, list | tuple) else [wanted]
    name = group_name([value_name(value) for value in values])
    exact = [group for group in distinct if group_name(group) == name]
    found = exact or [group for group in distinct if group_name(group).lower() == name.lower()]
    if len(found) != 1:
        names = ", ".join(repr(group_name(group)) for group in distinct[:20])
        more = ", ..." if distinct[20:] else ""
        raise InputError(f"no group is named {name!r}; choose --reference from {names}{more}")
    return found[0]


def _check_variety(values: Sequence[tuple[str, ...]], columns: Sequence[str], limit: int) -> None:
    if (count := len(set(values))) > limit:
        raise InputError(
            f"there are {count:,} values of {' and '.join(columns)}, over the limit of {limit:,}; "
            "use a column with broader values, or --period for dates"
        )


def _cell_note(place: int, estimator: Estimator, correction: Correction | None) -> str:
    if correction and not correction.is_enough[place]:
        reviewed = correction.reviewed[place]
        if reviewed and not correction.is_covered[place]:
            return "no reviewed article stands for some of its articles"
        if reviewed >= LEAST_REVIEWED:
            return f"sample too small: {reviewed} reviewed, but with very unequal weights"
        return f"sample too small: {reviewed} reviewed, {LEAST_REVIEWED} needed"
    if not estimator.articles[place]:
        return "no articles to compare"
    return "one article, so no interval" if estimator.articles[place] == 1 else ""


def _basis_note(sample: Sample | None) -> str:
    if sample:
        return (
            "These are prediction-powered estimates: the model's rates, corrected for its errors "
            f"with {articles(len(sample.counts), 'reviewed')}."
        )
    return (
        "These are the model's rates, not corrected for its errors: an interval allows only for "
        "the luck of which articles were collected."
    )


def _adjustment_note(columns: Sequence[str], unmatched: int) -> str:
    names = " and ".join(columns)
    note = f"The rates are adjusted to one mix of {names}; that of the whole corpus is not."
    if unmatched:
        note += f" They leave out {articles(unmatched)} with no like to be compared with."
    return note
