from collections import Counter
from pathlib import Path

import pytest

from propaganda_detection.processing.formats.annotations.review_file import read_review
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.review.sampling import Plan, draw
from tests.review.reviewing import write_table

LABELS = Path("review.jsonl")
ARTICLES = [Article(str(n), f"Story {n}.") for n in range(10)]
SAMPLE = ("outlets.csv", "--sample", "3", "--group-by", "outlet")


@pytest.fixture(autouse=True)
def outlets(chain):
    texts = [*(f"Story {n} is evil." for n in range(22)), " "]
    write_table("outlets.csv", texts, outlet=["A"] * 12 + ["B", " B "] * 4 + ["", "", "A"])


def drawn_ids(sample):
    return [[drawn.id for drawn in stratum.drawn] for stratum in sample.strata]


def test_every_article_is_equally_likely_at_every_place():
    draws = [drawn_ids(draw(ARTICLES, Plan(2, seed=seed)))[0] for seed in range(1000)]
    for place in (0, 1):
        counts = Counter(ids[place] for ids in draws)
        chi_squared = sum((counts[article.id] - 100) ** 2 / 100 for article in ARTICLES)
        assert chi_squared < 27.9  # The 0.999 quantile with nine degrees of freedom.


def test_a_draw_is_the_same_in_any_order_of_rows_and_in_every_release():
    assert draw(ARTICLES, Plan(3)) == draw(reversed(ARTICLES), Plan(3))
    assert drawn_ids(draw(ARTICLES, Plan(3))) == [["7", "1", "3"]]


def test_the_draw_is_recorded_and_the_groups_take_turns(review):
    with review(*SAMPLE, "--seed", "5") as client:
        shown = [row["id"] for row in client.rows()]
    sample = read_review(LABELS).sample
    assert (sample.design, sample.seed, sample.group_by) == ("stratified", 5, ("outlet",))
    sizes = {stratum.values: stratum.population for stratum in sample.strata}
    assert sizes == {("",): 2, ("A",): 12, ("B",): 8}
    none, a, b = drawn_ids(sample)
    rounds = [{none[0], a[0], b[0]}, {none[1], a[1], b[1]}, {a[2], b[2]}]
    assert [set(shown[start : start + 3]) for start in (0, 3, 6)] == rounds


def test_a_reviewer_is_not_told_an_articles_group(review):
    texts = [f"Story {n} is evil." for n in range(4)]
    ids = ["beacon/1", "beacon/2", "3", "4"]
    write_table("blind.csv", texts, id=ids, outlet=["Beacon"] * 2 + ["Courier"] * 2)
    with review("blind.csv", "--sample", "2", "--group-by", "outlet") as client:
        shown = str([client.about, client.rows(), *map(client.open, range(1, 5))]).lower()
        assert "story 3" in shown
        assert "beacon" not in shown
        assert "courier" not in shown
        assert client.rows(query="courier") == []


def test_articles_after_a_skipped_one_are_not_random(review):
    with review("outlets.csv", "--sample", "4") as client:
        rows = client.rows()
        client.finish(1)
        assert client.finish(3)["progress"]["next"] == rows[1]["key"]
    stored = read_review(LABELS)
    assert [a.id for a in stored.random_part(stored.sample.strata[0])] == [rows[0]["id"]]


def test_a_sample_goes_on_without_its_options_and_can_grow(review):
    with review(*SAMPLE, "--seed", "5") as client:
        first = client.rows()
    with review("outlets.csv") as client:
        assert client.rows() == first
    with review("outlets.csv", "--sample", "5") as client:
        grown = client.rows()
    assert (grown[:8], len(grown)) == (first, 12)
    assert read_review(LABELS).sample.per_group == 5


@pytest.mark.parametrize(("size", "is_warned"), [("11", True), ("12", False)])
def test_she_is_told_first_if_a_sample_is_too_small_to_correct_rates(
    review, capsys, size, is_warned
):
    with review("outlets.csv", "--sample", size, "--group-by", "outlet"):
        assert ("compare needs 20" in capsys.readouterr().err) == is_warned


def test_a_sample_is_never_drawn_anew(review, refusal):
    with review(*SAMPLE):
        before = LABELS.read_bytes()
    for options in (["--seed", "1"], ["--sample", "2"], ["--group-by", "text"]):
        assert "drawn with --sample 3 --group-by outlet --seed 0" in refusal(SAMPLE[0], *options)
    write_table("outlets.csv", ["Story 0 is evil."], outlet=["A"])
    assert "the number of its articles is 1, not 22" in refusal(*SAMPLE)
    assert LABELS.read_bytes() == before
