"""JSON as scrapers and APIs write it."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables import files
from tests.corpus.inputs import articles, read, saved

pytestmark = pytest.mark.usefixtures("in_empty_folder")
ROWS = [{"id": "a", "text": 'One, "[two]" }'}, {"id": "b", "text": "Three"}]
ONE, TWO = map(json.dumps, ROWS)


def lines(*rows):
    return saved("a.jsonl", "\n".join(map(json.dumps, rows)))


def test_json_lines_keep_ids_as_written_and_name_bad_lines():
    lines = ['\ufeff{"id": 1e5, "text": "One"}', "", '{"id": "007", "text": "\\ud83d"}', "{oops"]
    lines += ['{"id": 4, "text": null}', '{"id": 5, "text": 5}', "[]"]
    one, half, *bad = read(saved("a.jsonl", "\r\n".join(lines)))
    assert (one, half) == (("1e5", "One"), ("007", "\ufffd"))
    causes = ["4 is not valid JSON", "5 has no text", "6 has 5 in place", "7 is not an object"]
    assert all(f"line {cause}" in error for cause, (_, error) in zip(causes, bad, strict=True))


@pytest.mark.parametrize("chunk", [7, 1 << 16])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
        f"\ufeff\n[\n{ONE},\n{TWO}\n]",
        f"[\n{ONE}\n][\n{TWO}\n]",
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
    ],
    ids=["one line", "indented", "an item to a line", "appended to", "indented objects"],
)
def test_an_array_reads_however_it_is_laid_out(content, chunk, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK_BYTES", chunk)
    assert read(saved("a.json", content)) == [(row["id"], row["text"]) for row in ROWS]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"[{ONE},", "cut short"),
        (f"[{ONE}, {TWO[:-5]}", "item 2 is not valid JSON"),
        ('["One", "Two"]', "item 1 is not an object"),
        ("[" * 5000, "nested too deeply"),
    ],
    ids=["no end", "half an item", "strings", "deep"],
)
def test_a_broken_array_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        articles(saved("a.json", content))


@pytest.mark.parametrize("depth", [100, 900, 100_000])
@pytest.mark.parametrize("key", ["id", "title", "kept"])
def test_a_deeply_nested_value_is_one_bad_row(key, depth):
    content = (
        f'{{"{key}": {"[" * depth}{"]" * depth}, "text": "One"}}\n{{"kept": 1, "text": "Two"}}'
    )
    bad, good = articles(saved("a.jsonl", content), keep=("kept",))
    assert (bad.error, good.text) == ("a.jsonl, line 1 is nested too deeply", "Two")


@pytest.mark.parametrize(
    "whole",
    [
        {"extended_tweet": {"full_text": "One and all"}},
        {"note_tweet": {"text": "One and all"}},
        {"retweeted_status": {"extended_tweet": {"full_text": "One and all"}}},
        {"maintext": "One and all", "text": None},
    ],
)
def test_the_whole_text_is_found_even_in_a_late_row(whole):
    *short, last = articles(lines(*[{"text": "Short"}] * 150, {"text": "One…"} | whole))
    assert (short[0].text, last.text) == ("Short", "One and all")


@pytest.mark.parametrize(
    "tweet",
    [
        {
            "text": "One and… https://t.co/abcdefghij",
            "extended_tweet": {"full_text": "One and all"},
        },
        {"text": "RT @somebody: One and…", "retweeted_status": {"text": "One and all"}},
    ],
)
def test_a_cut_tweet_may_be_longer_than_the_whole_one(tweet):
    assert read(lines(tweet)) == [("1", "One and all")]


def test_a_kept_key_within_a_list_gives_each_items_value():
    (article,) = articles(lines({"text": "One", "by": [{"name": "A"}, {}]}), keep=("by.name",))
    assert article.columns == {"by.name": ["A", None]}


def test_the_list_in_an_apis_answer_has_a_row_for_each_item():
    pages = [{"query": "tax", "answer": {"results": rows}} for rows in (ROWS, [], ROWS[:1])]
    with pytest.raises(InputError, match=r"--text-column from .*'answer\.results\.text'"):
        articles(lines(*pages))
    one, two, none, again = articles("a.jsonl", text="answer.results.text", keep=("query",))
    assert [{"id": a.id, "text": a.text} for a in (one, two, again)] == [*ROWS, ROWS[0]]
    assert one.columns == {"query": "tax"} and none.error.endswith("has no text")


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_nested_keys_are_columns(name):
    rows = [{"post": {"body": "One", "by": {"name": "Ann"}}}, {"post": None}]
    lines(*rows)
    pq.write_table(pa.Table.from_pylist(rows), "a.parquet")
    one, two = articles(name, text="post.body", keep=("post.by.name",))
    assert (one.text, one.columns) == ("One", {"post.by.name": "Ann"})
    assert two.error.endswith("has no text")
    with pytest.raises(InputError, match=r"--text-column from 'post', 'post\.body', 'post\.by'"):
        articles(name)


def test_a_text_that_is_always_null_gets_a_hint(detect):
    assert "--text-column" in detect.refusal(lines({"text": None, "story": "One"}))
