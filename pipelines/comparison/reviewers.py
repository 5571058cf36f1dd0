"""Several reviewers' files as one sample, and how far they agree."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from propaganda_detection.pipelines.comparison.reviewed import Reviewed
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import plain_name
from propaganda_detection.processing.rates.counts import Counts
from propaganda_detection.processing.rates.statistics.correction import Sample
from propaganda_detection.processing.rates.tally import Tally
from propaganda_detection.processing.rates.wording import articles
from propaganda_detection.processing.results import VOICES
from propaganda_detection.processing.scoring.agreement import alpha_by_word
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.spans import Span, plain_label


class ReviewerAgreement(NamedTuple):
    """On the `articles` that several files have. The figures are None if nobody marked a span."""

    articles: int
    span_f1: float | None
    technique_f1: float | None
    alpha: float | None

    def __str__(self) -> str:
        if not self.articles:
            return "The review files share no finished article, so their agreement is unknown."
        shared = articles(self.articles, "shared")
        if self.span_f1 is None or self.technique_f1 is None or self.alpha is None:
            return f"The reviewers marked nothing or everything in their {shared}."
        return (
            f"Agreement of the reviewers on {shared}: F1 {self.span_f1:.2f} on spans and "
            f"{self.technique_f1:.2f} with their techniques; Krippendorff's alpha by word "
            f"{self.alpha:.2f}. Such an article counts with the mean of their spans."
        )


def check_alike(reviews: Sequence[Reviewed]) -> None:
    """Samples can be joined only if they were drawn within the same columns."""
    for first, other in combinations(reviews, 2):
        if first.path.samefile(other.path):
            raise InputError(f"{other.path} is given twice as --reviewed")
        if {*map(plain_name, first.columns)} != {*map(plain_name, other.columns)}:
            raise InputError(
                f"{first.path} and {other.path} were drawn within different columns "
                f"({list(first.columns)} and {list(other.columns)}), so they are not one sample"
            )


def joint_sample(reviews: Sequence[Reviewed], tally: Tally) -> Sample:
    """Every article that someone reviewed, with the mean of its reviewers' counts."""
    readings: dict[int, list[Counts]] = defaultdict(list)
    for review in reviews:
        for place, counts in review.counts(tally).items():
            readings[place].append(counts)
    return Sample.within(reviews[0].strata, {p: _mean(own) for p, own in readings.items()})


def agreement_of(reviews: Sequence[Reviewed]) -> ReviewerAgreement:
    """Over every pair of files that have the same text."""
    by_text: dict[str, list[list[Span]]] = defaultdict(list)
    for review in reviews:
        for text, spans in {own.text: own.spans for own in review.documents}.items():
            by_text[text].append([Span(s.start, s.end, plain_label(s.label or "")) for s in spans])
    shared = {text: readings for text, readings in by_text.items() if len(readings) > 1}
    if (alpha := alpha_by_word(shared.items())) is None:
        return ReviewerAgreement(len(shared), None, None, None)
    pairs = [pair for readings in shared.values() for pair in combinations(readings, 2)]
    return ReviewerAgreement(
        len(shared), score("si", pairs)["f1"], score("flc", pairs)["f1"], alpha
    )


def _mean(readings: Sequence[Counts]) -> Counts:
    none = (0.0,) * len(VOICES)
    return {
        technique: tuple(np.mean([own.get(technique, none) for own in readings], axis=0))
        for technique in {technique for counts in readings for technique in counts}
    }
