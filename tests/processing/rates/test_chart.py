from xml.etree import ElementTree

import numpy as np
import pytest

from propaganda_detection.processing.rates.chart import time_chart
from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.tally import Design
from propaganda_detection.processing.rates.weak import weak_techniques
from tests.processing.rates.corpora import sample_of, tally_of

MONTHLY = Design(("outlet",), "month")
SCORES = {"Doubt": {"f1": 0.02, "support": 9}, "Slogans": {"f1": 0.3, "support": 9}}
EVALUATION = {"techniques": {"flc": SCORES | {"Untested": {"f1": 0.0, "support": 0}}}}


def found(svg, tag):
    return list(ElementTree.fromstring(svg).iterfind(f".//{{*}}{tag}"))


def words_of(svg):
    return " ".join(text.text for text in found(svg, "text"))


def test_points_lie_where_the_axes_say_and_no_line_crosses_an_empty_period():
    dates = ["2024-01", "2024-02", "2024-05"]
    svg = time_chart(compare_rates(tally_of(1000, [2, 4, 8], MONTHLY, 1, outlet="AAA", date=dates)))
    labels = {text.text: text for text in found(svg, "text")}
    own = found(svg, "circle")[3:]
    assert [point.get("cx") for point in own] == [labels[date].get("x") for date in dates]
    heights = [float(labels[rate].get("y")) - 4 for rate in "248"]
    assert [float(point.get("cy")) for point in own] == pytest.approx(heights)
    assert [len(line.get("points").split()) for line in found(svg, "polyline")] == [2, 1, 2, 1]


@pytest.mark.parametrize("period", ["day", "week", "month", "year"])
def test_a_name_stays_text_and_one_date_with_no_span_can_be_drawn(period):
    tally = tally_of(
        [9], 0, Design(("o",), period), o=["</text><script>&\x01"], date=["2024-12-30"]
    )
    assert "</text><script>&\ufffd" in words_of(time_chart(compare_rates(tally)))


def test_the_caption_says_where_the_band_understates_the_doubt():
    def caption(size):
        dates = ["2024-01"] * size + ["2024-02"] * (2 * size)
        tally = tally_of([1000] * len(dates), 2, Design(period="month"), date=dates)
        return words_of(time_chart(compare_rates(tally)))

    for sentence in ("goes on beyond it", "one article has no interval"):
        assert sentence in caption(1) and sentence not in caption(30)


def test_only_the_largest_groups_are_drawn_and_the_chart_says_so():
    outlets = [*"ABCDEFGHIJKLMN", *"CDEFGHIJKLMN"]
    svg = time_chart(
        compare_rates(tally_of([9] * 26, 1, MONTHLY, outlet=outlets, date=["2024-01"] * 26))
    )
    assert [panel[0].text for panel in found(svg, "g")] == list("CDEFGHIJKLMN")
    assert "The 12 largest of 14 groups" in words_of(svg)


def test_a_technique_that_the_model_hardly_finds_is_marked():
    assert (weak_techniques(EVALUATION), weak_techniques(None)) == ({"Doubt"}, set())
    tally = tally_of([9], 1, MONTHLY, outlet="A", date=["2024-01"])
    comparison = compare_rates(tally, evaluation=EVALUATION)
    assert {(row.technique, row.weak) for row in comparison} == {(None, False), ("Doubt", True)}
    assert "Doubt†" in words_of(time_chart(comparison, "Doubt"))
    assert "hardly find" in words_of(time_chart(comparison, "Doubt"))
    assert "†" not in time_chart(comparison)


@pytest.mark.parametrize(
    ("reviewed", "rate", "caption"),
    [(range(30, 70), "3.0", "Corrected for"), (range(30, 60), "9.0", "too few reviewed")],
)
def test_a_line_never_mixes_corrected_rates_with_the_models(reviewed, rate, caption):
    dates = ["2024-01"] * 50 + ["2024-02"] * 50
    tally = tally_of([1000] * 100, 9, Design(period="month"), date=dates)
    svg = time_chart(compare_rates(tally, sample=sample_of(np.full(100, 3.0), reviewed)))
    assert [title.text.split()[1] for title in found(svg, "title")[2:]] == [rate, rate]
    assert caption in words_of(svg)
