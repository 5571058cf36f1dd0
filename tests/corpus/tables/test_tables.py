"""Tables as people save them."""

import gzip
import re
import sys
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables import files
from propaganda_detection.processing.formats.tables.files import read_lines
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from tests.corpus.command import TEXTS, write_csv
from tests.corpus.inputs import articles, read, saved

ROWS = list(TEXTS.items())
CLEAN = 'id,text\n007,"Café, liar"\n1e5,Two\n'


pytestmark = pytest.mark.usefixtures("in_empty_folder")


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
    # Such a cell can be written exactly like two rows of a TSV that has no quoting.
    assume(delimiter != "\t" or not any("\t" in t and re.search("[\r\n]", t) for t in texts))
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


@pytest.mark.parametrize("name", ["a.tsv", "a.tab", "a.csv"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Liar," he said', '"Open', "Plain"],
        ['"Open here.', "Plain.", 'Closed here."', "Plain."],
        ['"Open here.', 'Closed here."'],
        ['"A whole quotation."', 'He said "no".'],
    ],
)
def test_a_tsv_with_no_quoting_keeps_every_row_and_mark(name, texts):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    content = "".join(f"{id}\t{text}\tPost\n" for id, text in [("id", "text"), *rows])
    assert read(saved(name, content)) == rows


def test_a_tsv_of_one_column_may_have_no_quoting():
    texts = ['"Open here.', 'He said "no".', 'Closed here."']
    assert [text for _, text in read(saved("a.tsv", "\n".join(["text", *texts])))] == texts


def test_a_tsv_from_excel_has_cells_of_several_lines():
    rows = [("1", 'One.\nHe said "no".'), ("2", "One.\n\tIndented."), ("3", "One.\nTwo.")]
    write_csv("a.tsv", [("id", "text"), *rows], delimiter="\t")
    assert read("a.tsv") == rows


def test_a_tsv_that_reads_both_ways_is_refused():
    content = 'id\ttext\n1\t"One.\nTwo."\n2\t"Open.\n3\tClosed."\n'
    with pytest.raises(InputError, match=r"line 4 opens a quotation mark.*save the table as CSV"):
        articles(saved("a.tsv", content))


@pytest.mark.parametrize(
    "cell",
    [
        '"She said "never" twice.\nThen, she left.\nThe end."',
        '"First, this.\nShe said "never".\nThen, she left."',
        '"A 6" nail.\nThen, nothing.\n\nThe end."',
        '"She said "never".\n"No", he said.\nThen, the end."',
    ],
)
@pytest.mark.parametrize(("column", "value"), [("", ""), (",outlet", ',"The Post"')])
def test_the_lines_of_a_broken_cell_are_not_rows(cell, column, value):
    rows = [f"1,{cell}", "2,Plain", f"3,{cell}", '4,"Two\nlines"']
    found = read(saved("a.csv", f"id,text{column}\n" + "".join(f"{r}{value}\n" for r in rows)))
    assert found[1::2] == [("2", "Plain"), ("4", "Two\nlines")]
    assert [(id, "runs on to line" in error) for id, error in found[::2]] == [
        *(("1", True), ("3", True))
    ]


@pytest.mark.parametrize(
    "content",
    [
        "id,kind,story\n1,article,One,extra\n2,video,Two\n",
        "kind,story\ntext,One,extra\nvideo,Two\n",
        "kind,story,note\ncontent,One,\nvideo,Two,\n",
    ],
)
def test_a_row_of_data_is_never_the_header(content):
    with pytest.raises(InputError, match=r"--text-column from .*'kind', 'story'"):
        articles(saved("a.csv", content))


@pytest.mark.parametrize(
    "second",
    ["text,id,title\nTwo,2,B", '\ufeff"ID","Body"\n2,Two', "day,title,id,text\nMay,B,2,Two"],
)
def test_each_joined_table_has_its_own_header(second):
    assert read(saved("a.csv", f"id,title,text\n1,A,One\n{second}")) == [("1", "One"), ("2", "Two")]


@pytest.mark.parametrize("second", ["id,title,story\n2,B,Two", "id;title;text\n2;B;Two, too, so"])
def test_a_second_header_that_does_not_fit_is_named(second):
    with pytest.raises(InputError, match="line 3 is a second header"):
        articles(saved("a.csv", f"id,title,text\n1,A,One\n{second}"))


@pytest.mark.parametrize("row", ["1,id,text,Liar", "a,id,article,They lied.", "2,kind,title,Liar"])
def test_data_that_spells_columns_names_is_no_second_header(row):
    found = read(saved("a.csv", f"id,lang,kind,text\n{row}\nb,en,photo,Two\n"))
    assert found == [(row[0], row.split(",")[-1]), ("b", "Two")]


def test_a_joined_table_may_name_its_columns_otherwise():
    assert read(saved("a.csv", "title,text\nA,One\ncontent,headline\nTwo,B")) == [
        *(("1", "One"), ("2", "Two"))
    ]


def test_a_short_row_is_named_since_its_text_may_go_on():
    with pytest.warns(UserWarning, match="line 3 is the first with fewer cells") as caught:
        articles(saved("a.tsv", "id\ttext\toutlet\n1\tOne\tSun\n2\tTwo\nlines\tPost\n"))
    assert len(caught) == 1


def test_the_whole_text_beats_a_cut_one_unless_a_column_is_named():
    saved("a.csv", "text,full_text\nOne…,One and all\nTwo,\n")
    assert [text for _, text in read("a.csv")] == ["One and all", "Two"]
    assert [text for _, text in read("a.csv", text="text")] == ["One…", "Two"]


@pytest.mark.parametrize("column", ["title", "Headline"])
def test_a_title_names_the_article(column):
    one, two = articles(saved("a.csv", f'{column},text\n"A\n vote",One\n,Two\n'))
    assert (one.title, one.text, two.title) == ("A vote", "One", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "id,text\na,Café"), ("a.json", '[{"id":"a","text":"Café"}]'), ("a.txt", "Café")],
)
def test_a_byte_order_mark_decides(name, content, encoding):
    saved(name, f"\ufeff{content}".encode(encoding))
    assert read(name) == read(name, encoding="cp1252") == [("a", "Café")]


def test_a_line_end_or_a_letter_may_straddle_two_reads(monkeypatch):
    monkeypatch.setattr(files, "_CHUNK_BYTES", 1)
    lines = ["é\r\n", "\r", "💩\n", "end"]
    assert list(read_lines(Path(saved("a.csv", "".join(lines))), "utf-8")) == lines


@pytest.mark.parametrize(
    ("row", "cause"),
    [("2,one, two", "has 3 cells"), ('2,"open', "quotation mark"), ("2", "has no text")],
)
def test_a_broken_csv_row_costs_only_itself(row, cause):
    first, bad, last = articles(saved("a.csv", f'id,text\n1,One\n{row}\n3,"Three"\n'))
    assert (first.text, bad.id, last.text) == ("One", "2", "Three")
    assert bad.error.startswith("a.csv, line 3") and cause in bad.error


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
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
        ("a.xml", "<article>One</article>", ".xml files cannot be read"),
        ("a.csv.zip", "", "unpack it"),
    ],
)
def test_a_file_that_is_no_table(name, content, message):
    with pytest.raises(InputError, match=message):
        articles(saved(name, content))
