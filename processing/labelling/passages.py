"""Articles as numbered sentences, and the way back from quoted words to offsets."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.segmentation import Sentence, canonical, split_sentences

# Fixed, so that a passage keeps its id, and its answer, whatever the size of a request.
_LONGEST_PASSAGE = 2_500
_ID_LENGTH = 12
_OCCURRENCE = regex.compile(r"(.+?) ?@([1-9])")
_GAP = regex.compile(r" ?(?:\.\.\.|…) ?")


@dataclass(frozen=True)
class Passage:
    """An article, or consecutive sentences of a long one."""

    sentences: Sequence[Sentence]

    @cached_property
    def lines(self) -> str:
        numbered = enumerate(self.sentences, start=1)
        return "\n".join(f"{number} {sentence.text.strip()}" for number, sentence in numbered)

    @cached_property
    def id(self) -> str:
        """From the words alone, so that an answer fits them wherever they stand in the input."""
        return hashlib.sha256(self.lines.encode()).hexdigest()[:_ID_LENGTH]

    @property
    def words(self) -> int:
        return sum(len(sentence.starts) for sentence in self.sentences)

    def find(self, first: int, last: int, quote: str) -> Span | None:
        """Where a quote lies in the sentences with these numbers, if it does."""
        if not 1 <= first <= last <= len(self.sentences):
            return None
        whole = _joined(self.sentences[first - 1 : last])
        quote = " ".join(canonical(quote).split())
        if quote == "*":
            return Span(whole.starts[0], whole.ends[-1])
        places = _places(whole, quote)
        if not places and (numbered := _OCCURRENCE.fullmatch(quote)):
            places = _places(whole, numbered[1])[int(numbered[2]) - 1 :]
        if not places:
            return None
        start, end = places[0]
        edges = whole.canonical_starts
        return Span(
            whole.starts[max(bisect_right(edges, start) - 1, 0)],
            whole.ends[bisect_left(edges, end) - 1],
        )


def passages_of(text: str) -> Iterator[Passage]:
    sentences: list[Sentence] = []
    words = 0
    for sentence in split_sentences(text):
        if words + len(sentence.starts) > _LONGEST_PASSAGE:
            yield Passage(sentences)
            sentences, words = [], 0
        sentences.append(sentence)
        words += len(sentence.starts)
    if sentences:
        yield Passage(sentences)


def _joined(sentences: Sequence[Sentence]) -> Sentence:
    whole = Sentence()
    for sentence in sentences:
        whole.canonical_starts += [len(whole.text) + own for own in sentence.canonical_starts]
        whole.text += sentence.text
        whole.starts += sentence.starts
        whole.ends += sentence.ends
    return whole


def _places(sentence: Sentence, quote: str) -> list[tuple[int, int]]:
    """Each place of the words as they are written, or else of a span with a gap in it."""
    if places := _literal(sentence, quote):
        return places
    for gap in _GAP.finditer(quote):
        tails = _literal(sentence, quote[gap.end() :])
        for start, middle in _literal(sentence, quote[: gap.start()]):
            places += [(start, end) for opening, end in tails if opening >= middle][:1]
        if places:
            break
    return places


def _literal(sentence: Sentence, words: str) -> list[tuple[int, int]]:
    """Matches that begin with a word. "rat" is in "rats" only if it stands nowhere alone."""
    starts, text = set(sentence.canonical_starts), sentence.text
    matches = regex.finditer(regex.escape(words), text, overlapped=True) if words else ()
    places = [match.span() for match in matches if match.start() in starts]
    return [(a, b) for a, b in places if b in starts or not text[b : b + 1].strip()] or places
