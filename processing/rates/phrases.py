"""The phrases that are flagged most often in each group, and those that set a group apart."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import regex

from propaganda_detection.processing.rates.tally import Tally, count_distinct, folded, numbered
from propaganda_detection.processing.results import Passage

COMMONEST, DISTINCTIVE = "commonest", "distinctive"
_LISTED, _LEAST_TEXTS, _LEAST_TESTED, _MOST_FALSE = 20, 2, 3, 0.05
_CORE = regex.compile(r"\w(?:.*\w)?")
_QUOTATION_MARK = regex.compile(r'["“”„«»]')  # Trimming would leave one of a pair.


class Phrase(NamedTuple):
    """A phrase in a group. `technique` is None for any, and `distinct` counts near copies once.

    A distinctive one has the `articles_elsewhere` in the other groups, and `q_value`: the share
    of false discoveries that is expected in a list that goes down to this phrase.
    """

    group: tuple[str, ...]
    kind: str
    technique: str | None
    phrase: str
    articles: int
    distinct: int
    articles_elsewhere: int | None = None
    q_value: float | None = None


class Phrases:
    """Takes the spans of each article of a tally: those in its own voice, or its speakers'."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._uses = tally, array("q")
        self._phrases: dict[str, int] = {}
        self._techniques: dict[str, int] = {}

    def add(self, places: Mapping[str | None, int], spans: Iterable[Passage]) -> None:
        """`places` are those that the tally gave the article."""
        by_speaker = self._tally.design.by_speaker
        for span in spans:
            place = places.get(span["speaker"] if by_speaker else None)
            core = _CORE.search(folded(_QUOTATION_MARK.sub("", span["word"])))
            if place is not None and core and (by_speaker or span["voice"] == "own"):
                phrase = self._phrases.setdefault(core[0], len(self._phrases))
                technique = self._techniques.setdefault(span["entity_group"], len(self._techniques))
                self._uses.extend((place, phrase, technique, round(1000 * span["score"])))

    def listed(self, groups: Sequence[tuple[str, ...]]) -> list[Phrase]:
        """The lists of these groups, in their order."""
        tally, numbers = self._tally, {group: number for number, group in enumerate(groups)}
        values = tally.values(tally.design.group_by)
        group_of = np.array([numbers.get(value, -1) for value in values], int)
        uses = np.array(self._uses).reshape(-1, 4)
        places, phrases, techniques, scores = uses[group_of[uses[:, 0]] >= 0].T
        best = np.zeros(len(self._phrases), int)
        np.maximum.at(best, phrases, scores)
        names = list(self._phrases)
        lists = _Lists(groups, names, best, group_of, tally.articles, tally.families())
        found = lists.commonest(places, phrases, None)
        for technique, number in sorted(self._techniques.items()):
            is_own = techniques == number
            found += lists.commonest(places[is_own], phrases[is_own], technique)
        found += lists.distinctive(places, phrases, tally.words)
        return sorted(found, key=lambda phrase: numbers[phrase.group])


class _Lists(NamedTuple):
    """`scores` has each phrase's highest, and the other arrays a number for each entry."""

    groups: Sequence[tuple[str, ...]]
    phrases: Sequence[str]
    scores: np.ndarray
    group_of: np.ndarray
    articles: np.ndarray
    families: np.ndarray

    def commonest(
        self, places: np.ndarray, phrases: np.ndarray, technique: str | None
    ) -> list[Phrase]:
        groups, phrases, articles, texts = self._pairs(places, phrases)
        found, listed = [], Counter[int]()
        for pair in np.lexsort((-self.scores[phrases], -articles, -texts)).tolist():
            listed[groups[pair]] += 1
            if listed[groups[pair]] <= _LISTED:
                group, phrase = self.groups[groups[pair]], self.phrases[phrases[pair]]
                counts = int(articles[pair]), int(texts[pair])
                found.append(Phrase(group, COMMONEST, technique, phrase, *counts))
        return found

    def distinctive(
        self, places: np.ndarray, phrases: np.ndarray, words: np.ndarray
    ) -> list[Phrase]:
        """A binomial test of each group's share of a phrase's texts against that of all words."""
        from scipy.special import bdtrc

        groups, phrases, articles, texts = self._pairs(places, phrases)
        is_shown = self.group_of >= 0
        group_of = self.group_of[is_shown]
        copies = numbered(zip(self.families[is_shown].tolist(), group_of.tolist(), strict=True))[1]
        lengths = np.bincount(group_of, words[is_shown] / np.bincount(copies)[copies])
        everywhere = np.bincount(phrases, texts).astype(int)
        chances = bdtrc(texts - 1, everywhere[phrases], (lengths / lengths.sum())[groups])

        # Benjamini and Hochberg's method, over every group and every phrase that is not rare.
        tests = (everywhere >= _LEAST_TESTED).sum() * len(self.groups)
        order = np.argsort(chances, kind="stable")
        order = order[everywhere[phrases[order]] >= _LEAST_TESTED]
        bounds = chances[order] * tests / np.arange(1, len(order) + 1)
        q_values = np.minimum.accumulate(bounds[::-1])[::-1]
        elsewhere = np.bincount(phrases, articles).astype(int)[phrases] - articles
        return [
            Phrase(
                self.groups[groups[pair]],
                DISTINCTIVE,
                None,
                self.phrases[phrases[pair]],
                int(articles[pair]),
                int(texts[pair]),
                int(elsewhere[pair]),
                q_value,
            )
            for pair, q_value in zip(order.tolist(), q_values.tolist(), strict=True)
            if q_value <= _MOST_FALSE and texts[pair] >= _LEAST_TEXTS
        ]

    def _pairs(self, places: np.ndarray, phrases: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each phrase in each group: both, its articles and its distinct texts."""
        size = len(self.groups)
        pairs, numbers = np.unique(phrases * size + self.group_of[places], return_inverse=True)
        ids = (self.articles[places], self.families[places])
        counts = [count_distinct(own, numbers, len(pairs)) for own in ids]
        return pairs % size, pairs // size, *counts
