"""Variations of labelled articles. Each takes an article, and gives further ones."""

import random
from collections.abc import Iterator
from dataclasses import replace

import regex

from propaganda_detection.processing.spans import Document
from propaganda_detection.processing.text.segmentation import split_sentences

_HEADLINE_WORDS = range(4, 19)
_SMALL_LETTER, _INITIAL = regex.compile(r"[a-z]"), regex.compile(r"(?<![\w'’])[a-z]")


def recased(document: Document, share: float) -> Iterator[Document]:
    """Some of its short sentences as headlines: alone, and in capitals or in Title Case."""
    draws = random.Random(document.text)
    for sentence in split_sentences(document.text) if share else ():
        if len(sentence.starts) not in _HEADLINE_WORDS or draws.random() >= share:
            continue
        start, end = sentence.starts[0], sentence.ends[-1]
        end -= document.text[end - 1] == "."
        letters = draws.choice([_SMALL_LETTER, _INITIAL])
        spans = tuple(
            replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in document.spans
            if span.start < end and span.end > start
        )
        text = letters.sub(lambda letter: letter[0].upper(), document.text[start:end])
        yield replace(document, text=text, spans=spans)
