import numpy as np
import pytest

from propaganda_detection.report.rates import Rate, Tally


def tally_of(words, spans):
    tally = Tally()
    for length, count in zip(words, spans, strict=True):
        tally.add(int(length), {"Doubt": int(count)})
    return tally


def test_the_rate_is_pooled_over_words():
    rate = tally_of([100, 900], [5, 5]).rate("Doubt")
    assert (rate.spans, rate.rate) == (10, pytest.approx(10))


def test_one_article_has_no_interval_and_an_empty_one_does_not_count():
    assert tally_of([500, 0], [2, 0]).rate() == Rate(2, 4.0)


def test_no_spans_still_leave_room_for_some():
    rate = tally_of([500] * 10, [0] * 10).rate()
    assert rate.low == pytest.approx(0)
    assert 0.5 < rate.high < 1.5


def test_one_rant_widens_the_interval():
    even, rant = (tally_of([500] * 10, spans).rate() for spans in ([4] * 10, [40] + [0] * 9))
    assert even.rate == rant.rate
    assert rant.high - rant.low > 4 * (even.high - even.low)


def test_intervals_cover_the_true_rate_of_clustered_spans():
    random, true_rate, trials, covered = np.random.default_rng(0), 15, 400, 0
    for _ in range(trials):
        words = random.integers(200, 2_000, size=30)
        spans = random.poisson(words * true_rate / 1_000 * random.exponential(size=30))
        rate = tally_of(words, spans).rate()
        covered += rate.low <= true_rate <= rate.high
    assert 0.91 <= covered / trials <= 0.98
