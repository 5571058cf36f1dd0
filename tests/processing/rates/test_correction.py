import numpy as np
import pytest

from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.statistics.correction import Correction
from propaganda_detection.processing.rates.statistics.estimates import Estimator
from propaganda_detection.processing.rates.statistics.randomness import selection_score
from propaganda_detection.processing.rates.tally import Design
from tests.processing.rates.corpora import news, sample_of, tally_of

BY_OUTLET = Design(("outlet",))


def corrected(words, predicted, gold, sample):
    """The whole corpus's rate and bounds."""
    groups = np.zeros(len(words), int)
    correction = Correction(sample, words, groups, 1)
    estimator = Estimator(words, groups, np.array([-1]), correction=correction)
    return estimator.figures(predicted, sample.labelled(None)[:, 0])[:3, 0]


@pytest.mark.parametrize("reviewed", [400, 2000])
@pytest.mark.parametrize("noise", [0, 10, 100])
def test_articles_of_one_length_give_what_the_authors_library_gives(reviewed, noise):
    ppi = pytest.importorskip("ppi_py")
    random = np.random.default_rng(0)
    _, gold, predicted = news(random, 6000)
    predicted += noise * random.random(6000)
    data = gold[:reviewed], predicted[:reviewed], predicted[reviewed:]
    low, high = np.ravel(ppi.ppi_mean_ci(*data, alpha=0.05))
    ours = corrected(np.full(6000, 1000.0), predicted, gold, sample_of(gold, range(reviewed)))
    assert ours == pytest.approx([(low + high) / 2, low, high], abs=0.1 * (high - low))


def test_forty_articles_cover_the_truth_more_narrowly_than_they_would_alone():
    random, bounds, alone = np.random.default_rng(0), [], []
    for _ in range(400):
        words, gold, predicted = news(random, 800)
        bounds.append(corrected(words, predicted, gold, sample_of(gold, range(40)))[1:])
        estimator = Estimator(words[:40], np.zeros(40, int), np.array([-1]))
        alone.append(estimator.figures(gold[:40])[1:3, 0])
    assert np.mean([low < 10 < high for low, high in bounds]) == pytest.approx(0.955, abs=0.03)
    assert np.diff(bounds).mean() < 0.75 * np.diff(alone).mean()


def test_a_stratified_sample_is_weighted_by_the_strata_sizes():
    random, is_small = np.random.default_rng(0), np.arange(1000) < 100
    covered = []
    for _ in range(200):
        words, gold, predicted = news(random, 1000, np.where(is_small, 30.0, 5.0))
        predicted[is_small] /= 6  # The model misses what the small outlet does.
        sample = sample_of(gold, range(60, 140), is_small.tolist())
        _, low, high = corrected(words, predicted, gold, sample)
        covered.append(low < 7.5 < high and high < 12)
    assert np.mean(covered) > 0.92


def test_a_model_that_ranks_two_outlets_wrongly_is_put_right():
    outlets = ["A"] * 500 + ["B"] * 500
    words, gold, predicted = news(np.random.default_rng(0), 1000, np.repeat([5.0, 10.0], 500))
    predicted[:500] *= 3
    tally = tally_of(words, predicted, BY_OUTLET, outlet=outlets)
    comparison = compare_rates(
        tally, reference="A", sample=sample_of(gold, range(440, 560), outlets)
    )
    first, second = comparison.select()
    assert first.model_low > second.model_high
    assert 1 < second.ratio_low < 2 < second.ratio_high
    assert (first.reviewed, comparison.corrected) == (60, True)


def test_corrected_rates_are_adjusted_by_the_true_effect_of_a_topic():
    random, groups, covered = np.random.default_rng(0), np.repeat([0, 1], 400), []
    for _ in range(150):
        topics = (random.random(800) < 0.05 + 0.9 * groups).astype(int)
        words, gold, predicted = news(random, 800, 5.0 + 10 * topics)
        predicted /= 1 + 2 * topics  # The model sees no difference between the topics.
        sample = sample_of(gold, range(360, 440), groups.tolist())
        correction = Correction(sample, words, groups, 2)
        estimator = Estimator(words, groups, np.zeros(2, int), strata=topics, correction=correction)
        least, most = estimator.figures(predicted, sample.labelled(None)[:, 0])[4:, 1]
        covered.append(least < 1 < most < 12)
    assert np.mean(covered) > 0.9


def test_a_group_with_too_small_a_sample_has_only_the_models_rate():
    outlets = list("A" * 50 + "B" * 50 + "C" * 50 + "D" * 4)
    words, gold, predicted = news(np.random.default_rng(0), 154)
    sample = sample_of(gold, [*range(30, 69), *range(150, 154)], outlets)
    comparison = compare_rates(tally_of(words, predicted, BY_OUTLET, outlet=outlets), sample=sample)
    enough, few, none, whole = comparison.select()
    assert (enough.low < enough.rate < enough.high, enough.note) == (True, "")
    assert (few.rate, few.note) == (None, "sample too small: 19 reviewed, 20 needed")
    assert none.rate is None and none.model_rate > 0
    exact = compare_rates(tally_of(words[150:], gold[150:])).total()
    assert (whole.rate, whole.low, whole.high) == pytest.approx((exact.rate, exact.low, exact.high))
    assert comparison.total().rate is None
    assert comparison.total().note == "no reviewed article stands for some of its articles"


@pytest.mark.parametrize(
    ("places", "note"),
    [(range(45, 55), "Nothing was corrected"), (range(35, 65), "No group's rate was corrected")],
)
def test_too_small_a_sample_is_not_said_to_correct_anything(places, note):
    outlets = list("A" * 50 + "B" * 50)
    words, gold, predicted = news(np.random.default_rng(0), 100)
    tally = tally_of(words, predicted, BY_OUTLET, outlet=outlets)
    notes = " ".join(compare_rates(tally, sample=sample_of(gold, places, outlets)).notes)
    assert notes.startswith(note) and "prediction-powered" not in notes


def test_a_sample_with_no_span_does_not_prove_that_there_are_none():
    rate, low, high = corrected(
        np.full(5000, 1000.0), np.ones(5000), None, sample_of(np.zeros(5000), range(40))
    )
    assert (rate, low) == (0, 0)
    assert 3 / 40 < high < 5 / 40  # The rule of three.


def test_the_selection_score_is_standard_normal_only_for_a_random_sample():
    random, strata = np.random.default_rng(0), np.repeat([0, 1], [300, 40])
    values = random.poisson(1 + 5 * strata)
    drawn = np.isin(range(340), range(280, 330))
    shuffled = (np.hstack([*map(random.permutation, np.split(drawn, [300]))]) for _ in range(500))
    scores = [selection_score(values, strata, chosen) for chosen in shuffled]
    assert (np.mean(scores), np.std(scores)) == pytest.approx((0, 1), abs=0.12)
    assert selection_score(values, strata, (values > 1) & (np.arange(340) < 80)) > 5
