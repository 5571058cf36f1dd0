"""The results for one text, as the plain values that callers get."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import Case, Choice
from propaganda_detection.processing.decoding.levels import sentences_of, sum_by_sentence
from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.counting import count_words
from propaganda_detection.processing.text.quotation import Quotations

Json = dict[str, Any]


class Stopped(Exception):
    """The caller no longer wants the results."""


@dataclass(frozen=True)
class Reading:
    """Every level of one text. `foreign` says that an English-only model met another language."""

    spans: list[Json]
    sentences: list[Json]
    article: Json
    foreign: bool = False


class Describer:
    """Turns what the decoder made of one text into results."""

    def __init__(
        self, decoder: Decoder, words: WordScores, case: Case, steps: Collection[str]
    ) -> None:
        self._decoder, self._words, self._case, self._steps = decoder, words, case, steps
        self._quotations = Quotations(words.text)
        self._scores = decoder.judge.scores(case, steps)

    def spans(self) -> list[Json]:
        judge, case = self._decoder.judge, self._case
        causes = judge.deciding_rules(case, self._steps)

        def occurrences(choice: Choice) -> list[list[int]]:
            is_repetition = choice.column == judge.rules.repetition_column
            others = case.evidence.other_occurrences(choice.row) if is_repetition else []
            return [[other.start, other.end] for other in others]

        return [
            self._result(choice.span, choice.score)
            | {"rule": causes[choice.span], "occurrences": occurrences(choice)}
            for choice in judge.choose(case, self._scores)
        ]

    def sentences(self) -> list[Json]:
        words, labels = self._words, self._decoder.labels
        expected = sum_by_sentence(words.encoded, self._shares() * words.chances[:, None])
        return [
            self._result(Span(sentence.start, sentence.end, labels[column]), chance)
            for sentence, column, chance in zip(
                sentences_of(words.encoded),
                expected.argmax(axis=1).tolist(),
                self._decoder.sentence_chances(words).tolist(),
                strict=True,
            )
        ]

    def article(self) -> Json:
        words, labels = self._words, self._decoder.labels
        count = count_words(words.text)
        rates = self._decoder.expected_spans(words, self._shares()) * 1000 / max(count, 1)
        is_own = np.ones(len(rates), bool)
        for quotation in self._quotations.spans:
            is_own[words.words_of(quotation)] = False
        both, own = rates.sum(axis=0), rates[is_own].sum(axis=0)
        return {
            "words": count,
            "rate": _rounded(both.sum()),
            "own_rate": _rounded(own.sum()),
            "quoted_rate": _rounded(rates[~is_own].sum()),
            "techniques": dict(zip(labels, map(_rounded, both), strict=True)),
            "own_techniques": dict(zip(labels, map(_rounded, own), strict=True)),
        }

    def _shares(self) -> np.ndarray:
        return self._decoder.technique_shares(self._words, self._case, self._scores)

    def _result(self, span: Span, score: float) -> Json:
        return {
            "entity_group": span.label,
            "score": _rounded(score),
            "word": self._words.text[span.start : span.end],
            "start": span.start,
            "end": span.end,
            "quoted": self._quotations.holds(span.start, span.end),
        }


def _rounded(value: float) -> float:
    return round(float(value), 5)
