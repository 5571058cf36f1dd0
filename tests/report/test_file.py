import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.tally import Design, Tally
from propaganda_detection.report import contents, write_report
from tests.report.fakes import (
    DOUBT,
    EVALUATION,
    LOADED,
    SAMPLE,
    article,
    bad_row,
    flagged,
    marked,
    span_at,
    with_levels,
)


def numbers(entries):
    return [entry["number"] for entry in entries]


def test_past_the_limits_the_summary_is_whole_and_the_most_flagged_stay(report_data, monkeypatch):
    articles = [flagged(n, spans, 10, outlet=n % 2) for n, spans in enumerate([1, 5, 0, 3, 3, 9])]
    whole = report_data(articles, group_by="outlet")
    monkeypatch.setattr(contents, "MAX_TEXTS", 3)
    monkeypatch.setattr(contents, "MAX_ROWS", 5)
    cut = report_data(iter(articles), group_by="outlet")
    assert (cut["summary"], cut["figures"]) == (whole["summary"], whole["figures"])
    assert numbers(cut["texts"]) == [2, 4, 6]
    assert numbers(cut["rows"]) == [1, 2, 4, 5, 6]


def test_long_texts_are_limited_by_size(report_data, monkeypatch):
    monkeypatch.setattr(contents, "MAX_STORED_CHARACTERS", 14_000)
    data = report_data([flagged(n, spans, 1_000) for n, spans in enumerate([2, 1, 3])])
    assert numbers(data["texts"]) == [1, 3]


def test_missing_and_surplus_group_values_are_pooled(report_data, monkeypatch):
    monkeypatch.setattr(contents, "MAX_GROUPS", 3)
    values = [None, float("nan"), " ", "Post", " Post ", "Beacon", "Courier"]
    data = report_data([flagged("x", 1, 10, outlet=value) for value in values], group_by="outlet")
    sizes = {group["name"]: group["articles"] for group in data["figures"]["tables"][0]["groups"]}
    assert sizes == {"(no value)": 3, "Post": 2, "(other values)": 2}


def test_articles_that_are_left_out_are_listed_past_the_limit_of_the_list(report_data, monkeypatch):
    monkeypatch.setattr(contents, "MAX_ROWS", 2)
    articles = [flagged(n, 1, 10, outlet="Post") for n in range(3)]
    articles += [article("blank", " \n", outlet="Post"), bad_row("row 6 is cut off")]
    data = report_data(articles, group_by="Outlet")
    assert (data["summary"]["read"], data["summary"]["leftOut"]) == (3, 2)
    assert [row["error"] for row in data["leftOut"]] == ["has no text", "row 6 is cut off"]
    (group,) = data["figures"]["tables"][0]["groups"]
    assert (group["name"], group["articles"], group["leftOut"]) == ("Post", 3, 1)


def test_the_figures_are_those_of_the_comparison(report_data):
    fillers = [" ".join(f"w{n}x{place}" for place in range(200)) for n in range(12)]
    texts = [f"{SAMPLE[: 300 + 40 * n]}{' A betrayal.' * (n % 5)} {fillers[n]}" for n in range(12)]
    articles = [with_levels(article(n, t, outlet=n % 2, topic=n % 3)) for n, t in enumerate(texts)]
    tally = Tally(Design(group_by=("outlet", "topic")))
    for entry in articles:
        tally.add(entry.rates, entry.article.columns)
    comparison = compare_rates(tally, evaluation=EVALUATION)
    figures = report_data(articles, group_by=["outlet", "topic"], evaluation=EVALUATION)["figures"]
    assert comparison.notes[0] in figures["notes"]
    assert [table["technique"] for table in figures["tables"] if table["isWeak"]] == ["Slogans"]
    for table in figures["tables"]:
        for voice in ("own", "quoted", "reported", "both"):
            shown = [
                (g["name"], *map(g[voice].get, ("rate", "low", "high"))) for g in table["groups"]
            ]
            rows = comparison.select(voice, table["technique"])
            assert len(shown) == 6
            assert shown == [(row.name, row.rate, row.low, row.high) for row in rows]


def test_without_expected_rates_highlights_are_counted_and_rivals_count_once(report_data):
    text = "liars and eight more words to make up just ten"
    rivals = marked(text, [span_at(text, 0, 5), span_at(text, 0, 5, DOUBT)])
    figures = report_data([rivals])["figures"]
    assert [table["total"]["own"]["rate"] for table in figures["tables"]] == [100, 50, 50]
    assert "Run propaganda detect again" in figures["notes"][1]
    with pytest.raises(InputError, match="every article has rates or none"):
        report_data([rivals, with_levels(rivals)])


def test_a_custom_label_gets_a_colour_of_its_own(report_data):
    spans = [span_at("word", 0, 4, label) for label in ("Hype", LOADED)]
    techniques = report_data([marked("word", spans)])["techniques"]
    slots = {entry["name"]: entry["slot"] for entry in techniques}
    assert slots == {"Loaded language": 0, "Hype": 1}


def test_a_failure_names_its_cause_and_leaves_an_earlier_report(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    with pytest.raises(InputError, match=r"no article has a column 'outlet'.*\['source'\]"):
        write_report([flagged("x", 1, 10, source="Post")], path, group_by="outlet")
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("a/b.html", "no folder")])
def test_a_bad_path_is_refused_before_an_article_is_read(tmp_path, name, cause):
    articles = iter([flagged("x", 1, 10)])
    with pytest.raises(InputError, match=cause):
        write_report(articles, tmp_path / name)
    assert len(list(articles)) == 1
