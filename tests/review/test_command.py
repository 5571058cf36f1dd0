import json
from pathlib import Path

import pytest

from propaganda_detection.pipelines.corpus.results import Result
from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.formats.annotations.review_file import header, read_review
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.spans import Document, Span
from tests.corpus.fake_detector import spans_of
from tests.review.reviewing import DOUBT, EVIL, LIAR, TEXT, data_in, write_table

LABELS = Path("review.jsonl")
KEEP, REJECT = {"status": "kept"}, {"status": "rejected"}


def test_training_gets_the_kept_spans_of_finished_articles_alone(review):
    added = {"start": 6, "end": 11, "label": DOUBT, **KEEP}
    with review("articles.csv") as client:
        steps = {"model-0": KEEP, "model-1": {"end": 39, "label": DOUBT, **KEEP}, "model-2": REJECT}
        assert client.change(client.open(1), steps | {"added-1": added}, done=True).is_success
        client.finish(2)
        assert client.change(client.open(3), {"model-0": KEEP}).is_success
    corpus = read_corpus(LABELS)
    assert corpus.documents == [
        Document("1", TEXT, (Span(6, 11, DOUBT), Span(17, 21, LIAR), Span(30, 39, DOUBT))),
        Document("2", "A calm report on rain."),
    ]
    assert "not marked as done: 1" in corpus.summary()


def test_the_model_reads_only_what_is_opened_and_only_once(review, chain):
    write_table("many.csv", [f"Story {n} is evil." for n in range(500)])
    with review("many.csv") as client:
        assert client.about["progress"]["total"] == 500
        assert [row["id"] for row in client.rows(query="STORY 500")] == ["500"]
        assert client.rows(start=450)[-1]["number"] == 500
        assert chain.texts == []
        client.finish(2)
    with review("many.csv") as client:
        assert client.open(2)["done"]
        assert [row["id"] for row in client.rows(show="done")] == ["2"]
        assert client.about["progress"]["next"] == client.rows()[2]["key"]
    assert chain.texts == ["Story 1 is evil."]


def test_only_untouched_articles_get_new_suggestions(review):
    write_table("two.csv", [TEXT, f"{TEXT}!"])
    with review("two.csv") as client:
        client.change(client.open(1), {"model-0": KEEP})
        client.open(2)
    with review("two.csv", "--threshold", "0.8") as client:
        assert [len(client.open(number)["spans"]) for number in (1, 2)] == [3, 1]


def test_a_stored_run_needs_no_model_and_no_other_input(review, chain):
    record = Result(Article("007", TEXT), spans_of(TEXT)).record({"text": TEXT})
    Path("run.jsonl").write_text(json.dumps(record) + "\n")
    with review("--spans", "run.jsonl", "--threshold", "0.5") as client:
        article = client.open()
    assert article["id"] == "007"
    assert [span["label"] for span in article["spans"].values()] == [LIAR, EVIL]
    assert chain.texts == []


def test_decisions_follow_their_article_when_the_input_changes(review, capsys):
    write_table("ids.csv", [TEXT, "An evil tax."], id=["a", "b"])
    with review("ids.csv") as client:
        client.finish(1), client.finish(2)
    write_table("ids.csv", ["New.", "So, an evil tax.", TEXT], id=["c", "b", "a"])
    with review("ids.csv") as client:
        assert [row["status"] for row in client.rows()] == ["new", "new", "done"]
    assert "not among these: 1" in capsys.readouterr().err
    assert len(read_review(LABELS).finished()) == 2


def test_her_own_technique_is_offered_again_once_it_is_used(review):
    own = {"model-0": {"label": "Dog whistle", **KEEP}}
    with review("articles.csv", "--add-technique", "Dog whistle") as client:
        assert client.change(client.open(), own).is_success
    with review("articles.csv") as client:
        assert data_in(client.http.get("/"), "labels") == [EVIL, LIAR, DOUBT, "Dog whistle"]


def test_a_report_has_no_score_and_no_rejected_span_and_says_what_is_unfinished(review):
    def published(**which):
        response = client.post("/report", **which)
        spans = [span for article in data_in(response, "texts") for span in article["spans"]]
        assert not any("score" in span for span in spans)
        return data_in(response, "summary")["review"], [
            (s["label"], s.get("status")) for s in spans
        ]

    with review("articles.csv") as client:
        first = client.open(1)
        client.change(first, {"model-0": KEEP, "model-1": REJECT})
        client.finish(3)
        assert published(article=first["key"]) == (
            "unfinished",
            [(LIAR, None), (DOUBT, "suggested")],
        )
        assert published() == ("finished", [(EVIL, None)])


def test_progress_follows_the_text_when_a_row_is_added_to_a_table_without_ids(review):
    write_table("rows.csv", [TEXT, "An evil tax."])
    with review("rows.csv") as client:
        client.finish(1)
    write_table("rows.csv", ["New.", TEXT, "An evil tax."])
    with review("rows.csv") as client:
        assert [row["status"] for row in client.rows()] == ["new", "done", "new"]
        client.finish(1), client.finish(2)
    documents = read_corpus(LABELS).documents
    assert sorted(document.text for document in documents) == ["New.", TEXT]
    assert len({document.id for document in documents}) == 2


def test_a_tab_from_before_another_threshold_decides_on_the_words_that_it_shows(review):
    write_table("one.csv", ["Is it really an evil liar?"])
    with review("one.csv") as client:
        stale = client.open()
    with review("one.csv", "--threshold", "0.5") as client:
        client.open()
        answer = client.change(stale, {"model-0": KEEP, "model-1": REJECT}).json()
    verdicts = {span["label"]: span["status"] for span in answer["spans"].values()}
    assert verdicts == {DOUBT: "kept", EVIL: "rejected", LIAR: "suggested"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name the article"),
        (["articles.csv", "--labels", "articles.csv"], "is not a review"),
        (["articles.csv", "--labels", "."], "not a plain file"),
        (["articles.csv", "--labels", "no/review.jsonl"], "there is no folder"),
        (["articles.csv", "--group-by", "outlet"], "add --sample"),
        (["articles.csv", "--sample", "2", "--group-by", "outlet"], "no column 'outlet'"),
        (["articles.csv", "--spans", "run.jsonl", "--model", "fast"], "one of them"),
        (["other.jsonl"], "give it as --labels"),
        (["blank.txt"], "nothing to review"),
    ],
)
def test_a_refused_start_writes_nothing(refusal, arguments, cause):
    Path("blank.txt").write_text(" \n")
    Path("other.jsonl").write_text(json.dumps(header()))
    table = Path("articles.csv").read_bytes()
    assert cause in refusal(*arguments)
    assert not LABELS.exists()
    assert Path("articles.csv").read_bytes() == table


def test_bad_changes_and_other_sites_never_reach_the_file(review):
    with review("articles.csv") as client:
        article = client.open()
        before = LABELS.read_bytes()
        for fields in (
            {"end": 9999},
            {"start": 21},
            {"start": 3, "end": 4},
            {"start": 0.5},
            {"label": "Unheard of"},
            {"status": "maybe"},
        ):
            assert client.change(article, {"model-0": fields}).status_code == 422, fields
        assert client.change(article, {}, done=True).status_code == 409
        step = {"review": client.about["id"], "article": article["key"], "spans": {}}
        for path in ("/open", "/change", "/list", "/report"):
            form = {"Content-Type": "text/plain"}
            assert client.http.post(path, content=json.dumps(step), headers=form).status_code == 415
            assert client.http.get(path).status_code == 405
            assert client.http.post(path, json=step | {"review": "other"}).status_code == 410
            asking = {"Origin": "https://example.org", "Access-Control-Request-Method": "POST"}
            answer = client.http.options(path, headers=asking)
            assert "access-control-allow-origin" not in answer.headers
        assert client.http.get("/", headers={"Host": "example.org"}).status_code == 403
        assert "frame-ancestors 'none'" in client.http.get("/").headers["content-security-policy"]
    assert LABELS.read_bytes() == before
