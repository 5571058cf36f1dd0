"""The figures of one way of dividing a tally: by group, or by group and period."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from propaganda_detection.processing.rates.comparison import Cell, Figures
from propaganda_detection.processing.rates.statistics.correction import (
    LEAST_REVIEWED,
    Correction,
    Sample,
)
from propaganda_detection.processing.rates.statistics.estimates import Estimator, ratios_of
from propaganda_detection.processing.rates.statistics.intervals import scaled_interval
from propaganda_detection.processing.rates.tally import Tally, count_distinct

Key = tuple[tuple[str, ...], str | None]  # A group, and a period or None for all time.
BORROWED = "corrected as for all time"


@dataclass(frozen=True)
class Evidence:
    """What all divisions share. `voices` is shaped (voice shown, voice counted)."""

    tally: Tally
    voices: np.ndarray
    families: np.ndarray
    strata: np.ndarray | None
    sample: Sample | None


class Division:
    """`numbers` has each entry's place among `keys`, or -1 if it is left out.

    `partners` has, for each key, the one that its ratio is taken to. A cell with too small a
    sample of its own borrows the correction that its group has in `all_time`.
    """

    def __init__(
        self,
        evidence: Evidence,
        keys: Sequence[Key],
        numbers: np.ndarray,
        partners: Sequence[Key | None] | None = None,
        all_time: "Division | None" = None,
    ) -> None:
        self.keys, self.numbers, self._evidence, self._all_time = keys, numbers, evidence, all_time
        self.places = {key: place for place, key in enumerate(keys)}
        self._kept = kept = numbers >= 0
        self._partners = np.array(
            [self.places.get(key, -1) if key else -1 for key in partners or [None] * len(keys)], int
        )
        words, groups, families = evidence.tally.words[kept], numbers[kept], evidence.families[kept]
        strata = None if evidence.strata is None else evidence.strata[kept]
        layout = (words, groups, self._partners)
        self._model = self._best = Estimator(*layout, strata=strata, families=families)
        self.correction = None
        self.is_corrected = np.zeros(len(keys), bool)
        if evidence.sample:
            sample = evidence.sample.among(kept)
            self.correction = Correction(sample, words, groups, len(keys), families)
            self._best = Estimator(
                *layout, strata=strata, families=families, correction=self.correction
            )
            self.is_corrected = self._best.distinct > 0
        self._lenders = [all_time.places[group, None] for group, _ in keys] if all_time else []

        # A cell that the sample cannot speak for still has the model's rate.
        self.used = kept.copy()
        self.used[kept] = np.where(self.is_corrected[groups], self._best.used, self._model.used)
        self.figures: Figures = cache(self._figures)

    def cells(self, figures: Figures | None = None) -> list[Cell]:
        """One for each key, with the division's figures or with others."""
        evidence, used, size = self._evidence, self.used, len(self.keys)
        groups = self.numbers[used]
        articles = count_distinct(evidence.tally.articles[used], groups, size).tolist()
        distinct = count_distinct(evidence.families[used], groups, size).tolist()
        words = np.bincount(groups, evidence.tally.words[used], size)
        return [
            Cell(
                *key,
                articles=articles[place],
                words=int(words[place]),
                reviewed=int(self.correction.reviewed[place]) if self.correction else 0,
                distinct=distinct[place],
                note=self._note(place, articles[place], distinct[place]),
                figures=figures or self.figures,
                place=place,
            )
            for place, key in enumerate(self.keys)
        ]

    def trends(self, times: np.ndarray, technique: str | None) -> np.ndarray:
        """Shaped (voice, 3, key). `times` has a number for each entry."""
        counts = self._counts(technique)
        return np.array([self._best.trends(times[self._kept], *own) for own in counts])

    def _figures(self, technique: str | None) -> np.ndarray:
        figures = np.empty((len(self._evidence.voices), 9, len(self.keys)))
        for voice, (predicted, labelled) in enumerate(self._counts(technique)):
            found = figures[voice]
            found[:6] = self._model.figures(predicted)
            found[6:] = found[:3]
            if labelled is None:
                continue
            found[:6] = self._best.figures(predicted, labelled)
            if self._all_time:
                lent = self._all_time.figures(technique)[voice][:, self._lenders]
                borrowed = scaled_interval(found[6:], lent[:3], lent[6])
                found[:3] = np.where(self.is_corrected, found[:3], borrowed)
                is_direct = self.is_corrected & self.is_corrected[self._partners]
                apart = ratios_of(found[:3], self._partners, 0.0)
                found[3:6] = np.where(is_direct, found[3:6], apart)
        return figures

    def _counts(self, technique: str | None) -> list[tuple[np.ndarray, np.ndarray | None]]:
        """For each voice, the model's counts and the reviewers'."""
        evidence = self._evidence
        predicted = evidence.tally.counts(technique)[self._kept]
        labelled = evidence.sample.labelled(technique)[self._kept] if evidence.sample else None
        return [
            (predicted @ shares, None if labelled is None else labelled @ shares)
            for shares in evidence.voices
        ]

    def _note(self, place: int, articles: int, distinct: int) -> str:
        if not articles:
            return "no articles to compare"
        notes = []
        if self.correction and not self.is_corrected[place]:
            if not (self._all_time and self._all_time.is_corrected[self._lenders[place]]):
                return _why_uncorrected(self.correction, place)
            notes.append(BORROWED)
        if distinct == 1:
            notes.append(f"one {'article' if articles == 1 else 'text'}, so no interval")
        return "; ".join(notes)


def _why_uncorrected(correction: Correction, place: int) -> str:
    reviewed = correction.reviewed[place]
    if correction.is_enough[place]:
        return "no corrected group to compare it with"
    if reviewed and not correction.is_covered[place]:
        return "no reviewed article stands for some of its articles"
    if reviewed >= LEAST_REVIEWED:
        return f"sample too small: {reviewed} reviewed, but with copies or very unequal weights"
    return f"sample too small: {reviewed} reviewed, {LEAST_REVIEWED} needed"
