"""What a predictor gives the decoder: plain arrays about an article's words, and about spans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import regex

from propaganda_detection.processing.decoding.crf import Crf, softmax
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.alignment import BEGIN, INSIDE, OUTSIDE
from propaganda_detection.processing.text.encoding import EncodedText

_CLAUSE_MARK = regex.compile(r'[\p{Terminal_Punctuation}\p{Ps}\p{Pe}—–…"“”„«»]')


@dataclass(frozen=True, eq=False, kw_only=True)
class WordScores:
    """The taggers' outputs for one text, by member."""

    text: str
    encoded: EncodedText
    window_edges: np.ndarray  # [windows + 1], in words
    emissions: Mapping[str, np.ndarray]  # [words, tags]
    crfs: Mapping[str, Crf] = field(default_factory=dict)
    # Each technique's chance of covering each word, if that word is propaganda: [words].
    covering: Mapping[str, np.ndarray] = field(default_factory=dict)
    # Single-pass members classify spans from these, [words, features], without reading again.
    features: Mapping[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def probabilities(self) -> dict[str, np.ndarray]:
        """Each tagger's [words, tags]."""
        return {
            name: self.crfs[name].marginals(emissions, self.window_edges)
            if name in self.crfs
            else softmax(emissions)
            for name, emissions in self.emissions.items()
        }

    @cached_property
    def mean_probabilities(self) -> np.ndarray:
        return np.asarray(np.mean(list(self.probabilities.values()), axis=0))

    @cached_property
    def chances(self) -> np.ndarray:
        """The taggers' mean probability that each word is propaganda."""
        return np.asarray(1 - self.mean_probabilities[:, OUTSIDE])

    @cached_property
    def opens(self) -> np.ndarray:
        """Whether each word more likely begins a span than continues one."""
        return np.asarray(self.mean_probabilities[:, BEGIN] > self.mean_probabilities[:, INSIDE])

    @cached_property
    def clause_edges(self) -> np.ndarray:
        """[words + 1]: whether each gap between words is beside punctuation or a sentence."""
        marks = [match.start() for match in _CLAUSE_MARK.finditer(self.text)]
        is_mark = np.isin(self.encoded.starts, marks)
        edges = np.append(is_mark, True) | np.append(True, is_mark)
        edges[self.encoded.first_words] = True
        return np.asarray(edges)

    @cached_property
    def without_crfs(self) -> "WordScores":
        return replace(self, crfs={})

    def only(self, tagger: str) -> "WordScores":
        """As if the model had no other tagger."""
        return replace(self, emissions={tagger: self.emissions[tagger]})

    def words_of(self, span: Span) -> slice:
        return slice(*self.encoded.words_of(span))

    def technique_peaks(self, places: Sequence[Span]) -> np.ndarray:
        """[places, techniques]: each technique's chance at its likeliest word in a place."""
        curves = np.stack(list(self.covering.values()), axis=1) * self.chances[:, None]
        peaks = [curves[self.words_of(place)].max(axis=0) for place in places]
        return np.array(peaks).reshape(-1, len(self.covering))


@dataclass(frozen=True, eq=False)
class SpanScores:
    """Each classifier's posteriors, [places, techniques], for some places of one text."""

    places: Sequence[Span]
    posteriors: Mapping[str, np.ndarray]

    def about(self, places: Sequence[Span]) -> dict[str, np.ndarray]:
        """The rows of these places."""
        rows = {place: row for row, place in enumerate(self.places)}
        kept = [rows[place] for place in places]
        return {name: scores[kept] for name, scores in self.posteriors.items()}


def places_of(spans: Sequence[Span]) -> list[Span]:
    """The spans' distinct offsets, in order of first mention."""
    return list(dict.fromkeys(Span(span.start, span.end) for span in spans))
