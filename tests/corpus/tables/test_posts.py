"""Exports of posts and feeds, and texts that lie in several columns."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.corpus.command import read_lines, write_csv
from tests.corpus.inputs import articles, saved

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def texts(*records, **columns):
    saved("a.jsonl", "\n".join(map(json.dumps, records)))
    return [article.error or article.text for article in articles("a.jsonl", **columns)]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>&quot;Liars,&quot; he said.</p><p>So.</p>", '"Liars," he said.\n\nSo.'),
        ('See <a href="/?a>b" rel="noopener"><span>this</span></a> now', "See this now"),
        ("One<br>two<br />three", "One\ntwo\nthree"),
        ("A <strong>bold lie</strong>.", "A bold lie."),
        ("<!-- wp:paragraph -->\n<p>One</p>\n<script>evil()</script>", "One"),
        ("<p>A <q>lie</q></p><blockquote><p>No</p></blockquote>", "A “lie”\n\n> No"),
        ("<p>Type &lt;b&gt; or &amp;amp;</p>", "Type <b> or &amp;"),
        ("&gt; No\n\nYou &amp; I&#39;d&amp;#x200B;", "> No\n\nYou & I'd\u200b"),
        ("<p>One<p>two", "One\n\ntwo"),
        ('<img src="https://example.org/a.jpg" alt=""> One', "One"),
        ("[removed]", ""),
        ("[deleted]", ""),
    ],
)
def test_markup_is_not_text(cell, text):
    assert texts({"body": cell}) == [text]


@pytest.mark.parametrize(
    "cell",
    [
        "Use the <p> tag, or <br> for a break.",
        "<p> opens a paragraph and </p> closes it.",
        "Put it between <b> and </b>, and 1 < 2 > 0.",
        'He typed <script>alert(1)</script> and <img src="x">.',
        "AT&T; R&D at example.org/?a=1&copy=2 &notes;",
        "It was [removed] by a <s>mod</s>.",
    ],
)
def test_plain_text_stays_as_it_is(cell):
    assert texts({"body": cell}) == [cell]


def test_offsets_index_the_kept_text_which_is_not_cleaned_twice(detect):
    write_csv("a.csv", [["text"], ["<p>&amp;amp; a <b>liar</b></p>"]])
    assert "--keep text" in detect("a.csv --output bare.jsonl").err
    assert "warning" not in detect("a.csv --output o.jsonl --keep text").err
    detect("--spans o.jsonl --output again.jsonl --keep text")
    for (row,) in map(read_lines, ("o.jsonl", "again.jsonl")):
        (span,) = row["spans"]
        assert (row["text"], row["text"][span["start"] : span["end"]]) == ("&amp; a liar", "liar")


def test_a_run_that_read_the_markup_is_still_joined_with_its_table(detect):
    cell = "<p>A <b>liar</b></p>"
    saved("a.txt", cell)
    detect("a.txt --output run.jsonl")
    write_csv("a.csv", [["text"], [cell]])
    detect("a.csv --spans run.jsonl --output o.jsonl --keep text")
    (row,) = read_lines("o.jsonl")
    assert (row["text"], row["spans"][0]["start"]) == (cell, cell.index("liar"))


def test_a_long_post_or_a_repost_from_x_is_whole():
    note = {"note_tweet": {"note_tweet_results": {"result": {"text": "They all lie to us"}}}}
    long = {"legacy": {"full_text": "They all l… https://t.co/abcdefgh"}, **note}

    def repost(post):
        return {"legacy": {"full_text": "RT @someone: They…", "retweeted_status_result": post}}

    posts = [
        {"legacy": {"full_text": "Short"}},
        long,
        repost({"result": {"legacy": {"full_text": "They all lie"}}}),
        repost({"result": {"tweet": long}}),
    ]
    assert texts(*({"data": post} for post in posts), text="data.legacy.full_text") == [
        *("Short", "They all lie to us", "They all lie", "They all lie to us")
    ]


def test_a_telegram_post_is_joined_in_a_chat_and_in_an_account():
    pieces = [{"type": "bold", "text": "They"}, " lie ", {"type": "link", "text": "t.me/a"}]
    chat = {"name": "A", "id": 9, "messages": [{"id": 1, "text": pieces}, {"id": 2, "text": "Hi"}]}
    assert texts(chat, text="messages.text") == ["They lie t.me/a", "Hi"]
    other = {"name": "C", "id": 8, "messages": [{"id": 3, "text": "Bye"}]}
    saved("b.json", json.dumps({"chats": {"list": [chat, {"name": "B", "messages": []}, other]}}))
    found = articles("b.json", text="chats.list.messages.text", keep=("chats.list.name",))
    assert [(own.id, own.text, *own.columns.values()) for own in found] == [
        *(("1", "They lie t.me/a", "A"), ("2", "Hi", "A"), ("3", "Bye", "C"))
    ]


def test_a_headline_is_read_with_its_body(detect):
    rows = [("A liar", "So."), ("", "Body"), ("Link", "[removed]"), ("Same", "Same\nand more")]
    write_csv("a.csv", [("Title", "body"), *rows])
    detect("a.csv --text-column title --text-column body --keep text --output o.jsonl")
    found = read_lines("o.jsonl")
    assert [row["text"] for row in found] == ["A liar\n\nSo.", "Body", "Link", "Same\nand more"]
    assert (found[0]["title"], found[0]["spans"][0]["start"]) == ("A liar", 2)
    assert "repeat the option" in detect.refusal("a.csv --text-column title,body")
    assert "no column 'lead'" in detect.refusal("a.csv --text-column lead --text-column body")


def test_a_time_past_the_year_9999_is_kept_as_text():
    times = pa.array([0, 253402300800000], pa.timestamp("ms"))
    nested = pa.StructArray.from_arrays([pa.ListArray.from_arrays([0, 1, 2], times)], ["all"])
    pq.write_table(pa.table({"text": ["A", "B"], "at": times, "seen": nested}), "a.parquet")
    first, second = articles("a.parquet", keep=("at", "seen.all"))
    assert first.columns["at"] == "1970-01-01T00:00:00"
    assert second.columns["at"].startswith("10000-01-01")
    assert second.columns["seen.all"] == [second.columns["at"]]
