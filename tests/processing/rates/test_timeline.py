import re
from datetime import date

import numpy as np
import pytest

from propaganda_detection.cli.rate_tables import summary
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.statistics.estimates import Estimator
from propaganda_detection.processing.rates.tally import Design
from tests.processing.rates.corpora import news, sample_of, tally_of


def test_a_trend_is_the_factor_from_one_period_to_the_next_across_gaps():
    dates, counts = ["2023-11", "2023-12", "2024-03"] * 2, [10, 20, 160] * 2
    design = Design(("outlet",), "month")
    tally = tally_of(1000, [*counts, 1, 50], design, outlet="AAAAAABB", date=dates + dates[:2])
    rising, small = compare_rates(tally).select()
    assert rising.trend_low < rising.trend == pytest.approx(2)
    assert small.trend is None


def test_a_shift_of_topics_is_no_change_once_adjusted():
    years = np.repeat([2020, 2021, 2022], 10)
    topics = np.array([n % 10 < 2 + 3 * (n // 10) for n in range(30)])

    def total(**design):
        design = Design(period="year", before_after=date(2021, 1, 1), **design)
        dates = [f"{year}-06-01" for year in years]
        return compare_rates(
            tally_of(1000, 20 + 60 * topics, design, date=dates, t=topics.tolist())
        ).total()

    assert total().trend > 1.3 and total().change > 1.5
    assert (total(adjust_for=("t",)).trend, total(adjust_for=("t",)).change) == pytest.approx(
        (1, 1)
    )


def test_a_trends_interval_covers_the_truth():
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        times = random.integers(10, size=80)
        words, counts, _ = news(random, 80, 5 * 1.1**times)
        _, low, high = Estimator(words, np.zeros(80, int), np.array([-1])).trends(times, counts)
        covered.append(low < 1.1 < high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


def test_the_day_itself_counts_as_after():
    design = Design(before_after=date(2024, 3, 25))
    comparison = compare_rates(tally_of(1000, [2, 6], design, date=["2024-03-24", "2024-03-25"]))
    assert [row.rate for row in comparison.before_after()] == pytest.approx([2, 6])
    assert comparison.total().change == pytest.approx(3)


def test_a_period_with_too_small_a_sample_borrows_its_groups_correction():
    dates = ["2024-01"] * 50 + ["2024-02"] * 50
    predicted = np.repeat([8.0, 16.0], 50)
    tally = tally_of(1000, predicted, Design(period="month"), date=dates)
    comparison = compare_rates(tally, sample=sample_of(predicted / 2, range(25, 65)))
    own, borrowed = comparison.select(over_time=True)
    assert (own.rate, own.note) == (pytest.approx(4), "")
    assert (borrowed.rate, borrowed.note) == (
        pytest.approx(8, rel=0.05),
        "corrected as for all time",
    )
    assert borrowed.high / borrowed.low > borrowed.model_high / borrowed.model_low
    assert "as if the model always erred alike" in comparison.notes[1]


@pytest.mark.parametrize("period", ["week", "month", "year"])
def test_sparse_articles_are_all_accounted_for_and_give_no_wild_rate(period):
    random = np.random.default_rng(1)
    words, counts, _ = news(random, 200)
    outlets, topics = (np.minimum(random.zipf(1.4, 200), 60).tolist() for _ in range(2))
    dates = [f"{2012 + n % 9}-{1 + n % 11}-{1 + n % 28}" if n % 10 else "" for n in range(200)]
    design = Design(("o",), period, adjust_for=("t",))
    comparison = compare_rates(tally_of(words, counts, design, o=outlets, t=topics, date=dates))
    shown = [row for row in comparison.select(over_time=True) if row.rate is not None]
    notes = " ".join(note for note in comparison.notes if "over time" in note)
    left_out = sum(map(int, re.findall(r"(\d+) article", notes)))
    assert sum(row.articles for row in shown) + left_out == 200
    assert max(row.rate for row in shown) < 2 * (1000 * counts / words).max()


@pytest.mark.parametrize(("lone", "is_warned"), [(2, False), (14, True)])
def test_rates_of_a_small_part_of_the_articles_say_so(lone, is_warned):
    topics, years = ["war"] * 12 + [*map(str, range(lone))], [2020, 2021] * (6 + lone // 2)
    design = Design(period="year", adjust_for=("t",))
    notes = compare_rates(tally_of([1000] * len(years), 10, design, t=topics, date=years)).notes
    assert any("may not stand for most articles" in note for note in notes) == is_warned


def test_the_table_says_why_only_another_voice_lacks_a_rate():
    design = Design(("o",), adjust_for=("t",))
    tally = tally_of([1000] * 8, 30, design, 0.01, o="AAAABBBB", t="aaababbb")
    (line,) = (line for line in summary(compare_rates(tally), None).split("\n") if line[:2] == "A ")
    assert "30.00" in line
    assert line.endswith("quoted: too few like articles to adjust")


def test_an_adjustment_that_nothing_bears_is_refused():
    design = Design(period="year", adjust_for=("t",))
    tally = tally_of(
        [1000] * 6, 0.05, design, t="abbcca", date=[2020, 2020, 2021, 2021, 2022, 2022]
    )
    with pytest.raises(InputError, match="share too few values of t for any rate over time"):
        compare_rates(tally)
