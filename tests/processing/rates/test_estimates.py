import numpy as np
import pytest
from scipy import stats

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.counts import labelled_counts
from propaganda_detection.processing.rates.statistics.estimates import Estimator
from propaganda_detection.processing.rates.statistics.regression import Regression
from propaganda_detection.processing.rates.tally import Design, Tally
from propaganda_detection.processing.spans import Span
from tests.processing.rates.corpora import news, rates_of, tally_of

BY_OUTLET = Design(("outlet",))
LIKE_WITH_LIKE = Design(("outlet",), adjust_for=("topic",))


def test_a_rate_is_spans_over_words_and_the_own_voice_comes_first():
    tally = tally_of([100, 900, 500, 0], [4, 1, 3, 0], BY_OUTLET, [0, 20, 0, 0], outlet="AABB")
    comparison = compare_rates(tally, reference="b")
    rates = [row.rate for voice in ("own", "quoted", "both") for row in comparison.select(voice)]
    assert rates == pytest.approx([5, 6, 20, 0, 25, 6])
    first, second = comparison.select()
    assert (first.voice, first.articles, first.words) == ("own", 2, 1000)
    assert (first.ratio, second.ratio) == pytest.approx((5 / 6, 1))
    assert (second.low, first.ratio_low, second.note) == (None, None, "one article, so no interval")
    assert comparison.select("quoted")[0].ratio is None
    assert "not corrected" in comparison.notes[0]


def test_a_technique_that_only_later_articles_have_is_zero_in_the_others():
    tally = Tally(Design())
    for technique in ("Doubt", "Slogans", "Doubt", "Doubt"):
        tally.add(rates_of(250, 1, technique=technique), {})
    comparison = compare_rates(tally)
    assert [comparison.total("own", t).rate for t in ("Doubt", "Slogans")] == pytest.approx([3, 1])


def test_values_are_grouped_as_a_reader_would():
    outlets = ["The  Post ", "The Post", None, " ", float("nan"), 3.0, 3]
    rows = compare_rates(tally_of([10] * 7, 1, BY_OUTLET, Outlet=outlets)).select()
    assert {row.name: row.articles for row in rows} == {"The Post": 2, "(no value)": 3, "3": 2}


def test_one_rant_widens_the_interval_and_no_span_still_has_one():
    even, rant, none = (
        compare_rates(tally_of(1000, counts)).total()
        for counts in ([5] * 20, [100] + [0] * 19, [0] * 20)
    )
    assert even.rate == pytest.approx(rant.rate)
    assert rant.high - rant.low > 5 * (even.high - even.low) > 0
    assert (none.rate, none.low) == (0, 0)
    assert none.high == pytest.approx(stats.t.ppf(0.975, 19) ** 2 / 20)


def test_adjusting_undoes_a_difference_in_topics():
    outlets, topics = "A" * 10 + "B" * 10, "w" * 8 + "s" * 2 + "w" * 2 + "s" * 8
    counts = [
        {"w": 20, "s": 2}[t] * {"A": 1, "B": 1.5}[o] for o, t in zip(outlets, topics, strict=True)
    ]
    crude, adjusted = (
        compare_rates(tally_of(1000, counts, design, outlet=outlets, topic=topics), reference="A")
        for design in (BY_OUTLET, LIKE_WITH_LIKE)
    )
    assert crude.select()[1].ratio < 0.6
    assert [row.rate for row in adjusted.select()] == pytest.approx([11, 16.5])
    assert adjusted.select()[1].ratio == pytest.approx(1.5)
    assert adjusted.total().rate == crude.total().rate


def test_articles_with_no_like_are_left_out_and_counted():
    tally = tally_of(1000, [2, 2, 90, 4, 4, 7], LIKE_WITH_LIKE, outlet="AAABBC", topic="wwxwwy")
    comparison = compare_rates(tally)
    assert [row.rate for row in comparison.select()] == [pytest.approx(2), pytest.approx(4), None]
    assert [(row.articles, row.words) for row in comparison.select()] == [(2, 2000)] * 2 + [(0, 0)]
    assert comparison.select()[2].note == "no articles to compare"
    assert "leave out 2 articles" in comparison.notes[2]
    with pytest.raises(InputError, match="no two groups share a value of topic"):
        compare_rates(tally_of([9, 9], 1, LIKE_WITH_LIKE, outlet="AB", topic="xy"))


@pytest.mark.parametrize(("others", "rate"), [(30, 0), (0.001, None)])
def test_a_group_with_no_spans_has_a_rate_only_if_its_adjustment_is_known(others, rate):
    counts = [30, 30, others, others, 0, 0, 30, 30]
    tally = tally_of(1000, counts, LIKE_WITH_LIKE, outlet="AAAABBCC", topic="wwssssww")
    assert compare_rates(tally).select()[1].rate == rate


def test_the_regression_agrees_with_its_textbook_form():
    random = np.random.default_rng(0)
    groups = random.integers(3, size=90)
    strata = (groups + random.integers(3, size=90)) % 4
    words, counts, _ = news(random, 90, 4.0 + 3 * groups + 5 * strata)
    design = np.hstack([np.eye(3)[groups], np.eye(4)[strata][:, 1:]])
    effects = np.array([-4.0] * 3 + [0] * 3)
    for _ in range(30):
        fitted = words * np.exp(design @ effects)
        bread = np.linalg.inv(design.T * fitted @ design)
        effects += bread @ design.T @ (counts - fitted)
    leverage = fitted * (design @ bread * design).sum(axis=1)
    sandwich = bread @ (design.T * ((counts - fitted) ** 2 / (1 - leverage)) @ design) @ bread
    mix = np.bincount(strata, words) / words.sum() * np.exp([0, *effects[3:]])
    gradient = np.hstack([np.eye(3), np.tile(mix[1:] / mix.sum(), (3, 1))])
    covariance = gradient @ sandwich @ gradient.T
    errors = np.sqrt(covariance.diagonal())

    fit = Regression(words, groups, strata, 3, np.arange(90)).fit(counts, np.zeros(3, int))
    assert fit.spans * fit.scale == pytest.approx(np.exp(effects[:3]) * mix.sum())
    assert np.sqrt(fit.variance) / fit.spans == pytest.approx(errors)
    assert fit.correlation[1:] == pytest.approx((covariance[0] / errors / errors[0])[1:])


def test_ratios_and_trends_are_those_of_statsmodels():
    models = pytest.importorskip("statsmodels.genmod.api")
    random = np.random.default_rng(0)
    groups, strata, times = (random.integers(size, size=900) for size in (2, 3, 8))
    words, counts, _ = news(random, 900, (4.0 + 3 * groups + 5 * strata) * 1.1 ** (times * groups))
    families = np.arange(900) // 2
    ours = Estimator(words, groups, np.zeros(2, int), strata=strata, families=families)

    def theirs(*further):
        design = np.column_stack([np.ones(900), np.eye(3)[strata][:, 1:], groups, *further])
        model = models.GLM(counts, design, models.families.Poisson(), exposure=words)
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": families})
        return np.exp([fit.params[-1], *fit.conf_int()[-1]])

    assert ours.figures(counts)[3:, 1] == pytest.approx(theirs(), rel=0.005)
    trend = theirs(times * (1 - groups), times * groups)
    assert ours.trends(times, counts)[:, 1] == pytest.approx(trend, rel=0.002)


def test_reprints_are_as_uncertain_as_the_texts_that_they_repeat():
    def compared(copies):
        texts = [f"Story {n} " * 20 for n in range(6)] * copies
        counts, outlets = [30, 12, 21, 1, 4, 2] * copies, "AAABBB" * copies
        return compare_rates(
            tally_of(1000, counts, BY_OUTLET, texts=texts, outlet=outlets), reference="B"
        )

    once, tenfold = compared(1), compared(10)
    for name in ("rate", "low", "high", "ratio", "ratio_low", "ratio_high"):
        assert getattr(tenfold.select()[0], name) == pytest.approx(getattr(once.select()[0], name))
    assert (tenfold.select()[0].articles, tenfold.select()[0].distinct) == (30, 3)
    assert "54 articles, which leaves 6 distinct texts" in tenfold.notes[1]


def test_spellings_of_one_name_are_one_group():
    outlets = ["Beacon", "BEACON", "Caf\u00e9 Post", "Cafe\u0301 Post\u200b", "Cafe Post"]
    comparison = compare_rates(tally_of([9] * 5, 1, BY_OUTLET, outlet=outlets), reference="beacon")
    sizes = {row.name: row.articles for row in comparison.select()}
    assert sizes == {"Beacon": 2, "Caf\u00e9 Post": 2, "Cafe Post": 1}
    assert "2 spellings, such as 'BEACON' as 'Beacon' in outlet" in comparison.notes[1]


def test_groups_are_ranked_by_rate_and_small_ones_can_be_left_out():
    def compared(least):
        design = Design(("outlet",), min_articles=least)
        return compare_rates(tally_of(1000, [1, 1, 1, 5, 5, 90], design, outlet="AAABBC"))

    assert [row.name for row in compared(1).ranked()] == ["B", "A", "C"]
    assert [row.name for row in compared(3).ranked()] == ["A"]
    assert compared(3).total().articles == 6
    assert "2 groups of under 3 articles, with 3 articles" in compared(3).notes[1]
    with pytest.raises(InputError, match="no group has 4 articles; the largest has 3"):
        compared(4)
    tally = tally_of([9] * 3, 1, Design(("outlet",), min_articles=2), outlet="AAB")
    with pytest.raises(InputError, match="'B' has too few articles; choose --reference from 'A'"):
        compare_rates(tally, reference="B")


@pytest.mark.parametrize("is_adjusted", [False, True])
def test_intervals_cover_the_true_rate_and_ratio_95_times_in_100(is_adjusted):
    random, groups = np.random.default_rng(0), np.repeat([0, 1], 60)
    covered = []
    for _ in range(400):
        strata = (random.random(120) < 0.15 + 0.7 * groups).astype(int) * is_adjusted
        words, counts, _ = news(random, 120, 6.0 * (1 + groups) * (1 + 2 * strata))
        estimator = Estimator(
            words, groups, np.zeros(2, int), strata=strata if is_adjusted else None
        )
        _, low, high, _, least, most = estimator.figures(counts)[:, 1]
        truth = 12 * np.average(1 + 2 * strata, weights=words)
        covered.append([low < truth < high, least < 2 < most])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


def test_a_place_with_two_labels_counts_once():
    text = 'Those vile crooks said "utter rubbish" again.'
    spans = [Span(6, 17, "Name"), Span(6, 10, "Loaded"), Span(24, 37, "Loaded"), Span(39, 44)]
    counts = {None: (1, 1, 1), "Name": (0.5, 0, 0), "Loaded": (0.5, 1, 0)}
    assert labelled_counts(text, spans) == counts


@pytest.mark.parametrize(
    ("design", "reference", "message"),
    [
        ({"group_by": ("paper",)}, None, r"no article has a column 'paper'.*outlet"),
        ({"group_by": ("outlet",)}, "Sun", "no group is named 'Sun'; choose --reference from 'A'"),
        ({"group_by": ("n",)}, None, "1,001 values of n, over the limit of 1,000"),
        ({}, "A", "needs --group-by"),
        ({"adjust_for": ("outlet",)}, None, "needs something to compare"),
        ({"group_by": ("outlet",), "adjust_for": ("Outlet",)}, None, "given twice"),
        ({"period": "decade"}, None, "'decade' is not one of day, week"),
    ],
)
def test_a_comparison_that_makes_no_sense_is_refused(design, reference, message):
    with pytest.raises(InputError, match=message):
        tally = tally_of([9] * 1001, 1, Design(**design), outlet="A" * 1001, n=range(1001))
        compare_rates(tally, reference=reference)
