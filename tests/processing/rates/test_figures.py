from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.figures.groups import group_chart
from propaganda_detection.processing.rates.figures.over_time import time_chart
from propaganda_detection.processing.rates.tally import Design
from propaganda_detection.processing.rates.weak import weak_techniques
from tests.processing.rates.corpora import sample_of, tally_of

MONTHLY = Design(("outlet",), "month")
SCORES = {"Doubt": {"f1": 0.02, "support": 9}, "Slogans": {"f1": 0.3, "support": 9}}
EVALUATION = {"techniques": {"flc": SCORES | {"Untested": {"f1": 0.0, "support": 0}}}}


def words_of(svg):
    return " ".join(text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text"))


@pytest.fixture
def drawn(monkeypatch):
    """The panels of the last figure, which is not rendered."""
    panels = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: panels.extend(figure.axes))
    return panels


def marks(axes, marker="o"):
    """For each fill, the heights of the points."""
    lines = (line for line in axes.lines if line.get_marker() == marker)
    return {line.get_markerfacecolor() == "white": list(line.get_ydata()) for line in lines}


def test_rates_set_the_scale_and_one_article_looks_less_certain(drawn):
    years = [*range(2012, 2019), *range(2012, 2019), 2020]
    design = Design(period="year")
    time_chart(compare_rates(tally_of(1000, [16] * 7 + [4] * 7 + [9], design, 1, date=years)))
    (axes,) = drawn
    assert axes.get_ylim() == pytest.approx((0, 20))
    assert [label.get_text() for label in axes.get_xticklabels()] == [*map(str, range(2012, 2021))]
    assert marks(axes) == {False: pytest.approx([10] * 7), True: pytest.approx([9])}
    joined = [line for line in axes.lines if line.get_linestyle() != "None"]
    assert len({line.get_linestyle() for line in joined}) == 3
    assert np.isnan(joined[-1].get_ydata()[7:]).all()


def test_usual_intervals_fit_and_a_panel_counts_the_articles_that_it_draws(drawn):
    years = [2020] * 6 + [2021] * 6 + [""]
    tally = tally_of([1000] * 13, 10, Design(("o",), "year"), o="A" * 13, date=years)
    time_chart(comparison := compare_rates(tally))
    (axes,) = drawn
    assert 12.5 < comparison.select(over_time=True)[0].high < axes.get_ylim()[1] < 15
    assert axes.get_title("left") == "A, 12 articles"


def test_groups_are_drawn_from_the_highest_down_with_their_intervals(drawn):
    comparison = compare_rates(
        tally_of(1000, [2, 3] * 5 + [8, 9] * 5, Design(("o",)), o="A" * 10 + "B" * 10)
    )
    group_chart(comparison)
    assert [label.get_text() for label in drawn[0].get_yticklabels()] == ["B (10)", "A (10)"]
    bars = [list(line.get_xdata()) for line in drawn[0].lines if line.get_marker() == "None"]
    assert bars == [[row.low, row.high] for row in comparison.select()]


@pytest.mark.parametrize(
    ("period", "chart"), [("day", time_chart), ("week", time_chart), ("quarter", group_chart)]
)
def test_a_name_stays_whole_text_and_one_date_with_no_span_can_be_drawn(period, chart):
    name = "</text><script>&\x01 $5 or $6 for the Very Long Evening Standard and Mail 新聞"
    tally = tally_of([9], 0, Design(("o",), period), o=[name], date=["2024-12-30"])
    assert name.replace("\x01", "\ufffd") in words_of(chart(compare_rates(tally)))


def test_the_caption_names_the_model_and_what_was_left_out(monkeypatch):
    monkeypatch.setattr("propaganda_detection.processing.rates.figures.over_time.MAX_PANELS", 1)
    tally = tally_of([9] * 4, 1, MONTHLY, outlet="ABBB", date=["2024-01"] * 3 + [""])
    words = words_of(time_chart(compare_rates(tally, evaluation=EVALUATION), "Doubt", model="mine"))
    for part in ("B, 2 articles", "Of 2 groups", "Model: mine.", "leave out 1 article"):
        assert part in words
    assert "Doubt†" in words and "hardly find" in words
    assert (weak_techniques(EVALUATION), weak_techniques(None)) == ({"Doubt"}, set())


def test_a_caption_speaks_of_the_largest_groups_only_if_some_were_cut():
    tally = tally_of([9] * 2, 1, MONTHLY, outlet="AB", date=["2024-01", ""])
    assert "Of 2 groups, 1 has rates over time. " in words_of(time_chart(compare_rates(tally)))


def test_a_figure_never_mixes_corrected_rates_with_the_models(drawn):
    outlets = "A" * 50 + "B" * 50
    tally = tally_of([1000] * 100, 9, MONTHLY, outlet=outlets, date=["2024-01"] * 100)
    time_chart(compare_rates(tally, sample=sample_of(np.full(100, 3.0), range(20, 55), outlets)))
    assert [marks(axes) for axes in drawn] == [{False: pytest.approx([3])}]
