"""The results for one text, as the plain values that callers get."""

from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

import numpy as np

from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.judge import Case, Choice
from propaganda_detection.processing.decoding.levels import sentences_of, sum_by_sentence
from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.results import Passage, Rates, SpeakerRates
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.counting import count_words
from propaganda_detection.processing.voice.voices import OWN, QUOTED, REPORTED, Turns, Voices


class Stopped(Exception):
    """The caller no longer wants the results."""


class Describer:
    """Turns what the decoder made of one text into results."""

    def __init__(
        self,
        decoder: Decoder,
        words: WordScores,
        case: Case,
        steps: Collection[str],
        turns: Turns = (),
    ) -> None:
        self._decoder, self._words, self._case, self._steps = decoder, words, case, steps
        self._voices = Voices(words.text, sentences_of(words.encoded), turns)
        self._scores = decoder.judge.scores(case, steps)

    def spans(self) -> list[Passage]:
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

    def sentences(self) -> list[Passage]:
        words, labels = self._words, self._decoder.labels
        expected = sum_by_sentence(words.encoded, self._shares * words.chances[:, None])
        return [
            self._result(Span(sentence.start, sentence.end, labels[column]), chance)
            for sentence, column, chance in zip(
                sentences_of(words.encoded),
                expected.argmax(axis=1).tolist(),
                self._decoder.sentence_chances(words).tolist(),
                strict=True,
            )
        ]

    def article(self) -> Rates:
        words = self._words
        count = count_words(words.text)
        expected = self._decoder.expected_spans(words, self._shares)
        rates = expected * 1000 / max(count, 1)
        voices, speakers = self._voices_of_words()
        own, reported = rates[voices == OWN], rates[voices == REPORTED]
        return {
            "words": count,
            "rate": _rounded(rates.sum()),
            "own_rate": _rounded(own.sum()),
            "quoted_rate": _rounded(rates[voices == QUOTED].sum()),
            "techniques": self._by_technique(rates),
            "own_techniques": self._by_technique(own),
            "reported_rate": _rounded(reported.sum()),
            "reported_techniques": self._by_technique(reported),
            "speakers": self._by_speaker(expected, speakers),
        }

    @cached_property
    def _shares(self) -> np.ndarray:
        return self._decoder.technique_shares(self._words, self._case, self._scores)

    def _voices_of_words(self) -> tuple[np.ndarray, np.ndarray]:
        """A span counts at its first word, which may stand before the words that it borrows."""
        starts = self._words.encoded.starts
        voices, speakers = self._voices.voices[starts], self._voices.speakers[starts]
        for span in self._case.evidence.spans:
            voice, speaker = self._voices.numbers_of(span.start, span.end)
            place = self._words.words_of(span)
            if voice != OWN and voices[place.start] == OWN:
                leading = place.start + int((voices[place] != OWN).argmax())
                voices[place.start : leading], speakers[place.start : leading] = voice, speaker
        return voices, speakers

    def _by_speaker(self, expected: np.ndarray, speakers: np.ndarray) -> list[SpeakerRates]:
        text, encoded, names = self._words.text, self._words.encoded, self._voices.names
        spans, words = np.zeros((len(names), expected.shape[1])), [0] * len(names)
        np.add.at(spans, speakers, expected)
        edges = np.flatnonzero(np.diff(speakers, prepend=-1, append=-1))
        for first, last in pairwise(edges.tolist()):
            words[speakers[first]] += count_words(
                text[encoded.starts[first] : encoded.ends[last - 1]]
            )
        return [
            {
                "speaker": name,
                "words": count,
                "rate": _rounded(own.sum() * 1000 / count),
                "techniques": self._by_technique(own[None] * 1000 / count),
            }
            for name, own, count in zip(names, spans, words, strict=True)
            if name and count
        ]

    def _by_technique(self, rates: np.ndarray) -> dict[str, float]:
        return dict(zip(self._decoder.labels, map(_rounded, rates.sum(axis=0)), strict=True))

    def _result(self, span: Span, score: float) -> Passage:
        return {
            "entity_group": span.label or "",
            "score": _rounded(score),
            "word": self._words.text[span.start : span.end],
            "start": span.start,
            "end": span.end,
            **self._voices.of(span.start, span.end),
        }


def _rounded(value: float) -> float:
    return round(float(value), 5)
