"""The one encoding that training and inference share: a text is tokenized once, then sliced."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.casing import in_sentence_case
from propaganda_detection.processing.text.segmentation import Sentence, split_sentences

Indices = NDArray[np.int64]
_SENTENCES_PER_CALL = 512


@dataclass(frozen=True, kw_only=True)
class InputLengths:
    """The most tokens, special ones aside, that each part of a model's input may have."""

    window: int = 96
    span: int = 48
    sentence: int = 32


@dataclass(frozen=True, slots=True)
class EncodedText:
    """A tokenized text. Words that share a token, such as `,"`, count as one word."""

    token_ids: Indices  # [tokens]
    starts: Indices  # [words], in the caller's string
    ends: Indices  # [words]
    first_tokens: Indices  # [words + 1], closed by the number of tokens
    first_words: Indices  # [sentences + 1], closed by the number of words

    def words_of(self, span: Span) -> tuple[int, int]:
        """The half-open range of the words that a span touches."""
        return (
            int(self.ends.searchsorted(span.start, "right")),
            int(self.starts.searchsorted(span.end, "left")),
        )


@dataclass(frozen=True, slots=True)
class Window:
    """One input of the span tagger: consecutive sentences, covering words `first` to `last - 1`."""

    first: int
    last: int
    input_ids: list[int]
    first_subword_mask: list[bool]


class PlainTokenizer(NamedTuple):
    """All that is needed of a tokenizer, without transformers: its JSON, and two token ids."""

    definition: str
    cls: int
    sep: int

    @staticmethod
    def of(tokenizer: Any) -> "PlainTokenizer":
        if isinstance(tokenizer, PlainTokenizer):
            return tokenizer
        if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise InputError("the tokenizer has no CLS or SEP token; use a RoBERTa or BERT encoder")
        ids = tokenizer.cls_token_id, tokenizer.sep_token_id
        return PlainTokenizer(tokenizer.backend_tokenizer.to_str(), *ids)


class TextEncoder:
    """Builds the inputs of the tagger and the classifiers with a RoBERTa or BERT tokenizer."""

    def __init__(
        self, tokenizer: Any, lengths: InputLengths | None = None, *, sentence_case: bool = False
    ) -> None:
        self.lengths, self._sentence_case = lengths or InputLengths(), sentence_case
        definition, self._cls, self._sep = PlainTokenizer.of(tokenizer)
        # A private copy, so that these settings never reach the caller's tokenizer.
        self._backend = Tokenizer.from_str(definition)
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # A literal "</s>" is ordinary text.

    @classmethod
    def for_model(cls, tokenizer: Any, config: Mapping[str, Any]) -> Self:
        """The encoding that a model's `config.json` asks for."""
        lengths = InputLengths(**(config.get("lengths") or {}))
        return cls(tokenizer, lengths, sentence_case=config.get("sentence_case", False))

    def encode(self, text: str, language: str | None = None) -> EncodedText:
        """Segment and tokenize a text of any length."""
        token_ids, first_words = [np.zeros(0, np.int64)], [0]
        words = [np.zeros((3, 0), np.int64)]
        token_count, ids_of_word = 0, cache(self._token_ids)
        sentences = split_sentences(text, language)
        while batch := list(islice(sentences, _SENTENCES_PER_CALL)):
            texts = [sentence.text for sentence in batch]
            if self._sentence_case:
                texts = [in_sentence_case(own, ids_of_word) for own in texts]
            encodings = self._backend.encode_batch(texts, add_special_tokens=False)
            for sentence, encoding in zip(batch, encodings, strict=True):
                aligned = _align_words(sentence, encoding.offsets, token_count)
                if aligned:
                    words.append(np.array(aligned, np.int64).T)
                    first_words.append(first_words[-1] + len(aligned))
                    token_ids.append(np.array(encoding.ids, np.int64))
                    token_count += len(encoding)
        starts, ends, first_tokens = np.concatenate(words, axis=1)
        return EncodedText(
            np.concatenate(token_ids),
            np.ascontiguousarray(starts),
            np.ascontiguousarray(ends),
            np.append(first_tokens, token_count),
            np.array(first_words, np.int64),
        )

    def windows(self, encoded: EncodedText) -> Iterator[Window]:
        """Cover every word exactly once, with as many whole sentences per window as fit."""
        for first, last in pairwise(self._window_edges(encoded)):
            positions = encoded.first_tokens[first : last + 1]
            # Only the tail of a single word that is longer than a window can be cut here.
            ids = encoded.token_ids[positions[0] : positions[-1]][: self.lengths.window]
            mask = np.zeros(len(ids) + 2, bool)
            mask[positions[:-1] - positions[0] + 1] = True
            yield Window(first, last, [self._cls, *ids.tolist(), self._sep], mask.tolist())

    def span_pair(self, encoded: EncodedText, span: Span) -> dict[str, Any]:
        """The classifiers' input, `[CLS] span [SEP] sentence`, and the span's length in words.

        A long span keeps its two ends, and a long sentence the part around the span.
        """
        first, last = encoded.words_of(span)
        begin, end = encoded.first_tokens[[first, last]].tolist()
        span_ids = encoded.token_ids[begin:end]
        if len(span_ids) > self.lengths.span:
            tail = self.lengths.span // 4
            head = self.lengths.span - tail
            span_ids = np.concatenate([span_ids[:head], span_ids[len(span_ids) - tail :]])
        edges = encoded.first_words
        low = int(encoded.first_tokens[edges[edges.searchsorted(first, "right") - 1]])
        high = int(encoded.first_tokens[edges[edges.searchsorted(last, "left")]])
        budget = self.lengths.sentence
        low = max(low, min((begin + end - budget) // 2, high - budget))
        sentence_ids = encoded.token_ids[low : min(high, low + budget)]
        ids = [self._cls, *span_ids.tolist(), self._sep, self._sep, *sentence_ids.tolist()]
        return {"input_ids": [*ids, self._sep], "span_length": last - first}

    def rewritten(self, input_ids: Sequence[int], change: Callable[[str], str]) -> list[int]:
        """An input with `change` applied to each stretch of text between its special tokens."""
        result: list[int] = []
        for _, group in groupby(input_ids, lambda token: token in (self._cls, self._sep)):
            old = self._backend.decode(ids := list(group))
            new = change(old)
            result += ids if new == old else self._token_ids(new)
        return result

    def _token_ids(self, text: str) -> list[int]:
        return list(self._backend.encode(text, add_special_tokens=False).ids)

    def _window_edges(self, encoded: EncodedText) -> Iterator[int]:
        tokens, sentences = encoded.first_tokens, encoded.first_words
        edge = 0
        yield edge
        while edge < len(encoded.starts):
            reach = int(tokens.searchsorted(tokens[edge] + self.lengths.window, "right")) - 1
            sentence_edge = int(sentences[sentences.searchsorted(reach, "right") - 1])
            edge = sentence_edge if sentence_edge > edge else max(reach, edge + 1)
            yield edge


def _align_words(
    sentence: Sentence, offsets: list[tuple[int, int]], tokens_before: int
) -> list[list[int]]:
    """`[start, end, first token]` of each word, joining words that no token boundary divides."""
    aligned: list[list[int]] = []
    token, previous_end = 0, -1
    for position, start, end in zip(
        sentence.canonical_starts, sentence.starts, sentence.ends, strict=True
    ):
        while token < len(offsets) and offsets[token][1] <= position:
            previous_end = offsets[token][1]
            token += 1
        if aligned and (
            token == len(offsets)
            or aligned[-1][2] == tokens_before + token
            or offsets[token][0] < previous_end
            or sentence.text[offsets[token][0] : position].strip()
        ):
            aligned[-1][1] = end
        elif token < len(offsets):
            aligned.append([start, end, tokens_before + token])
    return aligned
