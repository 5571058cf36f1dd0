import numpy as np
import pytest

from propaganda_detection.processing.scoring.bootstrap import interval, resampled_f1
from propaganda_detection.processing.spans import Span

A, B = Span(0, 4, "A"), Span(0, 4, "B")
RIGHT, WRONG = ([A], [A]), ([A], [B])


def test_whole_articles_are_resampled():
    samples = resampled_f1("tc", [([A] * 3, [A] * 3), WRONG])
    values, counts = np.unique(samples, return_counts=True)
    assert values.tolist() == [0, 0.75, 1]
    assert counts / len(samples) == pytest.approx([0.25, 0.5, 0.25], abs=0.03)


def test_the_interval_is_the_binomial_one():
    samples = resampled_f1("tc", [RIGHT, WRONG] * 50)
    assert interval(samples) == pytest.approx([0.4, 0.6], abs=0.011)


def test_two_systems_get_the_same_draws():
    better = resampled_f1("flc", [RIGHT] * 6 + [WRONG] * 4)
    worse = resampled_f1("flc", [RIGHT] * 5 + [WRONG] * 5)
    assert (better >= worse).all()
    assert (better > worse).any()


@pytest.mark.parametrize(("articles", "f1"), [([], 0), ([([], [])], 0), ([RIGHT], 1)])
def test_too_few_articles_give_an_interval_with_no_width(articles, f1):
    assert interval(resampled_f1("si", articles)) == [f1, f1]
