import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from propaganda_detection.report import contents, write_report
from tests.report.fakes import LOADED, flagged, span_at


def numbers(entries):
    return [entry["number"] for entry in entries]


def test_past_the_limits_the_summary_is_whole_and_the_most_flagged_stay(report_data, monkeypatch):
    articles = [flagged(n, spans, 10, outlet=n % 2) for n, spans in enumerate([1, 5, 0, 3, 3, 9])]
    whole = report_data(articles, group_by="outlet")
    monkeypatch.setattr(contents, "MAX_TEXTS", 3)
    monkeypatch.setattr(contents, "MAX_ROWS", 5)
    cut = report_data(iter(articles), group_by="outlet")
    assert cut["summary"] == whole["summary"]
    assert numbers(cut["texts"]) == [2, 4, 6]
    assert numbers(cut["rows"]) == [1, 2, 4, 5, 6]


def test_long_texts_are_limited_by_size(report_data, monkeypatch):
    monkeypatch.setattr(contents, "MAX_STORED_CHARACTERS", 14_000)
    data = report_data([flagged(n, spans, 1_000) for n, spans in enumerate([2, 1, 3])])
    assert numbers(data["texts"]) == [1, 3]


def test_missing_and_surplus_group_values_are_pooled(report_data, monkeypatch):
    monkeypatch.setattr(contents, "MAX_GROUPS", 2)
    values = [None, float("nan"), " ", "Post", " Post ", "Beacon", "Courier"]
    data = report_data([flagged("x", 1, 10, outlet=value) for value in values], group_by="outlet")
    sizes = {group["name"]: group["articles"] for group in data["summary"]["groups"]}
    assert sizes == {"(no value)": 3, "Post": 2, "(other values)": 2}


def test_a_custom_label_gets_a_colour_of_its_own(report_data):
    spans = [span_at("word", 0, 4, label) for label in ("Hype", LOADED)]
    techniques = report_data([{"text": "word", "spans": spans}])["techniques"]
    slots = {entry["name"]: entry["slot"] for entry in techniques}
    assert slots == {"Loaded language": 0, "Hype": 1}


@pytest.mark.parametrize(
    ("article", "cause"),
    [
        (flagged("x", 1, 10, source="Post"), r"no article has a column 'outlet'.*\['source'\]"),
        ("a text", "article 1 must be a dict"),
        ({"id": "x", "spans": []}, "the text of article 'x' must be a string"),
        ({"text": "x" * (MAX_CHARACTERS + 1), "spans": []}, "over the limit of 5,000,000"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_an_earlier_report(tmp_path, article, cause):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    with pytest.raises(InputError, match=cause):
        write_report([article], path, group_by="outlet")
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("a/b.html", "no folder")])
def test_a_bad_path_is_refused_before_an_article_is_read(tmp_path, name, cause):
    articles = iter([flagged("x", 1, 10)])
    with pytest.raises(InputError, match=cause):
        write_report(articles, tmp_path / name)
    assert len(list(articles)) == 1
