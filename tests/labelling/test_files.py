"""`propaganda label` through --requests and --answers."""

import json

import pytest

from propaganda_detection import read_corpus
from tests import tiny
from tests.labelling.replies import reply_to

TEXT = "Rats! The rats’ nest is a “total   ruin”.\r\nThey are rats, and more rats. So it ends."


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def label(propaganda, tiny_data, tmp_path):
    """Writes the requests, answers each with a function, and reads the answers back."""

    def run(inputs, answer, *options):
        asked, answered = tmp_path / "requests", tmp_path / "answers"
        common = ("label", *inputs, "--examples", tiny_data)
        status, _, err = propaganda(*common, "--requests", asked, "--request-words", 100)
        assert status == 0 and "Requests: " in err and "tokens in all" in err
        answered.mkdir()
        for request in asked.glob("request-*"):
            reply = answer(request.read_text(encoding="utf-8"))
            (answered / request.name).write_text(reply, encoding="utf-8")
        return propaganda(*common, "--answers", answered, "--llm", "a bot", *options)

    return run


@pytest.fixture
def one(label, tmp_path):
    """The row and the messages for one article, whose answer is these lines."""

    def run(lines):
        (article := tmp_path / "article.txt").write_bytes(TEXT.encode())
        output = tmp_path / "labels.jsonl"
        status, _, err = label([article], lambda r: r[:18] + lines, "--output", output)
        return status, rows(output)[0], err

    return run


@pytest.fixture
def articles(tmp_path):
    return tiny.write_jsonl(tmp_path / "articles.jsonl", tiny.documents(8, seed=5))


@pytest.mark.parametrize(
    ("line", "words", "before"),
    [
        ("3|insult|7|rats", "rats", "They are "),
        ("3|Insult|7|rats@2", "rats", "and more "),
        ('2|insult|7|"total ruin"', "“total   ruin”", "is a "),
        ("2|insult|7|The rats' ... a", "The rats’ nest is a", "Rats! "),
        ("4|insult|7|*", "So it ends.", "rats. "),
        ("3-4|insult|7|more ... it", "more rats. So it", "and "),
    ],
)
def test_quoted_words_become_offsets_in_the_users_own_text(one, line, words, before):
    status, row, _ = one(f"{line}\nEND")
    (span,) = row["spans"]
    assert (status, span["entity_group"], span["chance"]) == (0, "Insult", 0.7)
    assert row["text"][span["start"] : span["end"]] == words
    assert row["text"][: span["start"]].endswith(before) and row["labelled_by"] == "a bot"


def test_lines_that_do_not_fit_are_counted(one):
    status, row, err = one("1|insult|5|Rats\n1|insult|5|mice\n9|insult|5|*\n1|irony|5|*\nHi\nEND")
    assert status == 0 and [span["word"] for span in row["spans"]] == ["Rats"]
    assert "not in that sentence: 2" in err and "technique is unknown: 1" in err
    assert "not in the form of an answer: 1" in err


@pytest.mark.parametrize(
    ("lines", "cause"),
    [("1|insult|5|Rats\n", "cut off"), ("I cannot help.\nEND", "usable"), ("END", "usable")],
)
def test_an_article_without_a_usable_answer_is_a_bad_row(one, lines, cause):
    status, row, err = one(lines)
    assert status == 3 and cause in row["error"] and "Bad rows: 1" in err


@pytest.mark.parametrize(
    "header", ["TEXT f21572652e4", "TEXT 88da2efd651a (the vote)", "## 88da2efd651a", "Text 2:"]
)
def test_lines_under_a_garbled_header_never_mark_the_text_before(one, header):
    status, row, _ = one(f"1|insult|5|Rats\n{header}\n4|insult|8|*\nEND")
    assert status == 0 and [span["word"] for span in row["spans"]] == ["Rats"]


def test_score_warns_of_bad_rows(one, propaganda, tmp_path):
    one("1|insult|5|Rats\n")
    labels = tmp_path / "labels.jsonl"
    status, _, err = propaganda("score", "--task", "si", labels, labels)
    assert status == 0 and "rows with an error count as articles without a span: 1" in err


def test_none_is_a_clean_article(one):
    status, row, _ = one("none\nEND")
    assert (status, row["spans"], row.get("error")) == (0, [], None)


def test_asking_again_leaves_out_what_is_answered(label, propaganda, articles, tiny_data, tmp_path):
    first = tiny.documents(1, seed=5)[0].text.split(". ")[1]
    assert label([articles], lambda own: "" if first in own else reply_to(own))[0] == 3
    options = ("--answers", tmp_path / "answers", "--requests", tmp_path / "again")
    assert propaganda("label", articles, "--examples", tiny_data, *options)[0] == 0
    again = [path.read_text() for path in (tmp_path / "again").glob("request-*")]
    assert first in again[0] and 0 < "".join(again).count("TEXT ") < 8


def test_check_scores_articles_that_the_examples_do_not_show(label, tmp_path):
    status, out, err = label(["--check", 5], reply_to)
    assert "too few annotated spans (15)" in err
    assert status == 0 and "On 5 annotated articles" in out and out.count("100.0") == 6
    study = (tmp_path / "requests/system.txt").read_text(encoding="utf-8")
    assert study.count("# Example article") == 15 and "⟦scare: " in study


def test_the_other_commands_take_the_labels(label, propaganda, articles, tmp_path):
    label([articles], reply_to, "--output", output := tmp_path / "labels.jsonl")
    status, out, _ = propaganda("score", "--task", "flc", "--json", articles, output)
    assert (status, json.loads(out)["f1"]) == (0, 1)
    assert propaganda("detect", "--spans", output, "--output", tmp_path / "page.html")[0] == 0
    assert "a bot" in (tmp_path / "page.html").read_text(encoding="utf-8")
    documents = read_corpus(output).documents
    assert {(own.labelled_by, s.chance) for own in documents for s in own.spans} == {("a bot", 0.8)}


def test_without_text_the_file_holds_no_word_and_takes_them_from_a_table(label, articles, tmp_path):
    label([articles], reply_to, "--no-text", "--output", output := tmp_path / "labels.jsonl")
    assert not any(cue in output.read_text() for cues in tiny.CUES.values() for cue in cues)
    found = read_corpus(output, texts=[articles]).documents
    assert [(own.text, [(s.start, s.end, s.label) for s in own.spans]) for own in found] == [
        (own.text, [(s.start, s.end, s.label) for s in own.spans])
        for own in tiny.documents(8, seed=5)
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "name a way to the language model"),
        (["--answers", "missing"], "not a folder of answers"),
        (["--endpoint", "http://127.0.0.1:1/v1"], "--llm"),
        (["--answers", ".", "--llm", "a", "--output", "articles.jsonl"], "also an input"),
        (["--requests", "."], "not empty"),
    ],
)
def test_bad_options_are_refused(propaganda, articles, monkeypatch, options, cause):
    monkeypatch.chdir(articles.parent)
    status, _, err = propaganda("label", articles, *options)
    assert status == 1 and cause in err
