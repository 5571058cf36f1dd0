import random

import pytest
from nltk.metrics.agreement import AnnotationTask

from propaganda_detection.processing.scoring.agreement import alpha_by_word
from propaganda_detection.processing.spans import Span


def test_alpha_is_that_of_nltk_also_where_a_reader_skipped_an_article():
    draw, articles, judgements = random.Random(0), [], []
    for article, readers in enumerate((2, 3, 2)):
        readings = []
        for reader in range(readers):
            marked = [word for word in range(30) if draw.random() < (0.7 if word < 9 else 0.1)]
            readings.append([Span(5 * word + 1, 5 * word + 5) for word in marked])
            judgements += [(reader, (article, word), word in marked) for word in range(30)]
        articles.append(("word " * 30, readings))
    assert alpha_by_word(articles) == pytest.approx(AnnotationTask(judgements).alpha())


def test_readers_who_mark_nothing_have_no_alpha():
    assert alpha_by_word([("Calm words", [[], []])]) is None
