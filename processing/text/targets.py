"""From graded spans to what each head learns. Gold is the case in which every chance is 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.encoding import EncodedText, TextEncoder


@dataclass(frozen=True)
class Targets:
    """An article's labels by word and by place, as if each span held with its own chance."""

    tags: np.ndarray  # [words, tags]
    covering: np.ndarray  # [words, techniques], given that the word is propaganda
    places: dict[Span, np.ndarray]  # [techniques] for each distinct start and end

    @classmethod
    def of(cls, encoded: EncodedText, spans: Sequence[Span], labels: Sequence[str]) -> Self:
        count = len(encoded.starts)
        # The chances that no span covers a word, none runs on into it, and none of a technique.
        clear, unjoined, without = np.ones(count), np.ones(count), np.ones((count, len(labels)))
        places: dict[Span, np.ndarray] = {}
        for span in spans:
            (first, last), column = encoded.words_of(span), labels.index(str(span.label))
            if first < last:
                clear[first:last] *= 1 - span.chance
                unjoined[first + 1 : last] *= 1 - span.chance
                without[first:last, column] *= 1 - span.chance
                place = Span(span.start, span.end)
                places.setdefault(place, np.zeros(len(labels), "f"))[column] = span.chance
        tags = np.stack([clear, unjoined - clear, 1 - unjoined], axis=1)
        covering = (1 - without) / (1 - clear).clip(min=1e-9)[:, None]
        return cls(tags.astype("f"), covering.astype("f"), places)

    def windows(
        self, encoder: TextEncoder, encoded: EncodedText
    ) -> Iterator[dict[str, np.ndarray]]:
        """The targets on first subwords. A place is cut to the window that holds its middle."""
        ranges = np.array(list(map(encoded.words_of, self.places)), int).reshape(-1, 2)
        ranges[:, 1] -= 1
        middles, width = ranges.sum(axis=1) // 2, self.covering.shape[1]
        techniques = np.array(list(self.places.values()), "f").reshape(-1, width)
        for window in encoder.windows(encoded):
            tokens = np.flatnonzero(window.first_subword_mask)
            inside = (middles >= window.first) & (middles < window.last)
            row = {
                "input_ids": np.array(window.input_ids),
                "span_tokens": tokens[(ranges[inside] - window.first).clip(0, len(tokens) - 1)],
                "span_labels": techniques[inside],
            }
            for name, by_word in (("tag_labels", self.tags), ("word_labels", self.covering)):
                row[name] = np.zeros((len(window.input_ids), by_word.shape[1]), "f")
                row[name][tokens] = by_word[window.first : window.last]
            yield row
