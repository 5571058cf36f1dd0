"""`review-1.jsonl` was written by the release that introduced format version 1."""

from pathlib import Path

from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.formats.annotations.review_file import read_review
from propaganda_detection.processing.spans import Span

FILE = Path(__file__).with_name("review-1.jsonl")


def test_every_decision_opens_and_a_text_that_was_renumbered_counts_once():
    articles = read_review(FILE).articles.values()
    statuses = [(own.id, [span.status for span in own.spans.values()]) for own in articles]
    assert statuses == [("1", ["rejected"]), ("2", ["suggested", "kept"]), ("2", ["kept"])]
    corpus = read_corpus(FILE)
    (document,) = corpus.documents
    assert (document.text, document.spans) == ("An evil tax.", (Span(3, 7, "Loaded_Language"),))
    assert "not marked as done: 1" in corpus.summary()
