"""Tables and folders as people save them."""

import gzip
import json
import sys
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.columns import Columns
from propaganda_detection.processing.formats.tables.files import read_lines
from propaganda_detection.processing.formats.tables.stream import ArticleStream
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from tests.corpus.command import TEXTS, write_csv

ROWS = list(TEXTS.items())
CLEAN = 'id,text\n007,"Café, liar"\n1e5,Two\n'


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def articles(*names, encoding="utf-8", **columns):
    return list(ArticleStream(names, Columns(**columns), encoding=encoding))


def read(*names, **options):
    return [(a.id, a.error or a.text) for a in articles(*names, **options)]


def saved(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "id;text\n007;Café, liar\n1e5;Two\n",
        "sep=;\nid;text\n007;Café, liar\n1e5;Two\n",
        "id\ttext\n007\tCafé, liar\n1e5\tTwo\n",
        'id, text\n007, "Café, liar"\n1e5, Two\n',
        CLEAN.replace("id,text", "ID,Text"),
        CLEAN.replace("id,text", " id , text "),
        CLEAN.replace("id,text", "Article ID,article_text"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        "Coverage, March\n\n" + CLEAN,
        "Content,\n,\n" + CLEAN,
        CLEAN.replace("1e5", "\ufeffid,text\n1e5"),
    ],
)
def test_a_csv_reads_like_the_clean_one(content):
    assert read(saved("a.csv", content)) == [("007", "Café, liar"), ("1e5", "Two")]


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(
    texts=st.lists(st.text(' ,;\t|"\r\na💩\u2028\ufeff', max_size=12), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_text_survives_a_csv(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    rows = [(str(number), text) for number, text in enumerate(texts)]
    write_csv(path, [("id", "text"), *rows], delimiter=delimiter)
    assert read(str(path)) == rows


def test_a_cell_may_be_long_up_to_the_limit_for_a_text():
    write_csv("a.csv", [["text"], ["x" * 200_000], ["x" * (MAX_CHARACTERS + 1)], ["last"]])
    long, too_long, last = articles("a.csv")
    assert (len(long.text), last.text) == (200_000, "last")
    assert "line 3 has 5,000,001 characters, over the limit" in too_long.error


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line 2 reaches the limit of 10 characters"):
        list(read_lines(Path(saved("a.jsonl", "short\n" + "x" * 100)), "utf-8", limit=10))


def test_one_column_keeps_its_unquoted_commas():
    assert read(saved("a.csv", "text\nOne, two; three\n")) == [("1", "One, two; three")]


def test_a_tsv_may_have_no_quoting():
    content = 'id\ttext\n1\t"Liar," he said\n2\t"Open\n3\tPlain\n'
    assert read(saved("a.tsv", content)) == [
        ("1", '"Liar," he said'),
        ("2", '"Open'),
        ("3", "Plain"),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("2,one, two", "has 3 cells"), ('2,"open', "quotation mark"), ("2", "has no text")],
)
def test_a_broken_csv_row_costs_only_itself(row, cause):
    first, bad, last = articles(saved("a.csv", f'id,text\n1,One\n{row}\n3,"Three"\n'))
    assert (first.text, bad.id, last.text) == ("One", "2", "Three")
    assert bad.error.startswith("a.csv, line 3") and cause in bad.error


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,text\na,Café"), ("a.jsonl", '{"id":"a","text":"Café"}')]
)
def test_another_encoding_is_named_by_the_user(name, content, encoding):
    saved(name, content.encode(encoding))
    try:
        message = articles(name)[0].error
    except InputError as error:
        message = str(error)
    assert "--encoding" in message
    assert read(name, encoding=encoding) == [("a", "Café")]


@pytest.mark.parametrize(
    ("header", "columns", "message"),
    [
        ("nr,story", {}, "no obvious text column.*--text-column from 'nr', 'story'"),
        ("nr,story", {"text": "tale"}, "no column 'tale'.*'nr', 'story'"),
        ("body,content", {}, "several columns.*'body', 'content'"),
        ("text,text", {}, "2 columns named 'text'"),
        ("nr,text", {"id": "key"}, "no column 'key'; it has 'nr', 'text'"),
        ("nr,text", {"keep": ("nr,text",)}, "repeat --keep"),
    ],
)
def test_unclear_columns_are_listed(header, columns, message):
    with pytest.raises(InputError, match=message):
        articles(saved("a.csv", f"{header}\n1,One\n2,Two\n"), **columns)


def test_named_columns():
    saved("a.csv", "Nr;Story;News Outlet\n01;One;Post\n")
    (article,) = articles("a.csv", text="story", id="nr", keep=("news_outlet",))
    assert (article.id, article.text, article.columns) == ("01", "One", {"news_outlet": "Post"})


def test_rows_without_ids_are_numbered_within_their_file():
    saved("a.csv", "text\nOne\nTwo\n")
    saved("b.csv", "id,text\nx,Three\n,Four\n")
    assert [id for id, _ in read("a.csv")] == ["1", "2"]
    assert [id for id, _ in read("a.csv", "b.csv")] == ["a.csv:1", "a.csv:2", "x", "b.csv:2"]


def test_json_lines_keep_ids_as_written_and_name_bad_lines():
    lines = ['\ufeff{"id": 1e5, "text": "One"}', "", '{"id": "007", "text": "\\ud83d"}', "{oops"]
    lines += ['{"id": 4, "text": null}', '{"id": 5, "text": 5}', "[]"]
    one, half, *bad = read(saved("a.jsonl", "\r\n".join(lines)))
    assert (one, half) == (("1e5", "One"), ("007", "\ufffd"))
    causes = ["4 is not valid JSON", "5 has no text", "6 has 5 in place", "7 is not an object"]
    assert all(f"line {cause}" in error for cause, (_, error) in zip(causes, bad, strict=True))


def test_a_json_array_is_not_taken_for_json_lines():
    with pytest.raises(InputError, match="one object on each line"):
        articles(saved("a.json", json.dumps([{"text": "One"}], indent=2)))


def test_gzip_whole_and_cut_short():
    packed = gzip.compress(CLEAN.encode())
    assert read(saved("A.CSV.gz", packed)) == read(saved("a.csv", CLEAN))
    with pytest.raises(InputError, match="not a whole gzip file"):
        articles(saved("a.csv.gz", packed[:-9]))


def test_parquet():
    day = [datetime(2024, 1, 2)] * 3
    pq.write_table(pa.table({"id": [*TEXTS], "Body": [*TEXTS.values()], "day": day}), "a.parquet")
    assert read("a.parquet") == ROWS
    assert articles("a.parquet", keep=("day",))[0].columns == {"day": "2024-01-02T00:00:00"}


def test_a_workbook_reads_as_it_is_shown():
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes on the sample"])
    sheet = book.create_sheet("Articles")
    for row in (
        ["Sample"],
        [],
        ["ID", "Text", "Day"],
        [7, "One_x000D_\nTwo", datetime(2024, 1, 2)],
    ):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    for row in ([], ["1e5", 1984], ["x", "#NAME?"]):
        sheet.append(row)
    book.save("a.xlsx")
    assert read("a.xlsx") == [
        ("007", "One\r\nTwo"),
        ("1e5", "1984"),
        ("x", "a.xlsx, row 7 has Excel's error #NAME? in place of a text"),
    ]
    assert articles("a.xlsx", keep=("day",))[0].columns == {"day": "2024-01-02"}


def test_a_workbook_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match="xlsx extra"):
        articles(saved("a.xlsx", ""))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.jsonl", "\n", "is empty"),
        ("a.parquet", CLEAN, "not a readable Parquet"),
        ("a.xlsx", CLEAN, "xlsx"),
        ("a.xls", "", "save it as .xlsx or .csv"),
        ("a.rtf", r"{\rtf1 One}", "save it as plain text"),
        ("a.csv.zip", "", "unpack it"),
    ],
)
def test_a_file_that_is_no_table(name, content, message):
    with pytest.raises(InputError, match=message):
        articles(saved(name, content))


def test_a_folder_gives_its_texts_in_order_of_name():
    saved("news/post/2.txt", "\ufeffTwo\r\n")
    saved("news/herald/007.txt.gz", gzip.compress(b"One"))
    saved("news/post/3.txt", "Café".encode("cp1252"))
    saved("news/post/._2.txt", b"\0")
    saved("news/notes.pdf", b"\0")
    with pytest.warns(UserWarning, match="not 1 more, such as notes.pdf"):
        one, two, bad = articles("news", keep=("folder",))
    assert (one.id, one.text, one.columns) == ("herald/007", "One", {"folder": "herald"})
    assert (two.id, two.text) == ("post/2", "Two\r\n")
    assert "3.txt is not utf-8 text" in bad.error
