import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from propaganda_detection.processing.scoring.ranking import average_precision, paired_gain


def articles(signal, shape=(60,)):
    random = np.random.default_rng(0)
    truths = [random.random(shape) < 0.2 for _ in range(20)]
    return [((random.random(shape) + signal * truth).round(1), truth) for truth in truths]


@pytest.mark.parametrize("shape", [(60,), (60, 3)])
def test_it_agrees_with_scikit_learn_despite_ties(shape):
    ranked = articles(0.3, shape)
    chances, truths = (np.ravel(side) for side in zip(*ranked, strict=True))
    assert average_precision(ranked) == pytest.approx(average_precision_score(truths, chances))


def test_articles_without_a_true_word_score_zero():
    assert average_precision([(np.array([0.5]), np.array([False]))]) == 0


def test_a_paired_interval_holds_a_real_gain_and_is_empty_for_none():
    gain, (low, high) = paired_gain(articles(0.2), articles(0.3))
    assert 0 < low < gain < high
    assert paired_gain(articles(0.2), articles(0.2)) == (0, [0, 0])
    with pytest.raises(ValueError, match="same articles"):
        paired_gain(articles(0.2), articles(0.2)[1:])
