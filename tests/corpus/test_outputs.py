"""What `--output` writes."""

import hashlib
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from propaganda_detection import report
from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.processing.text.sketches import sketch_of
from propaganda_detection.report.options import Shown
from tests.corpus.command import TEXTS, files, read_csv, read_lines, write_csv, write_news
from tests.corpus.fake_detector import FakeDetector, rates_of, spans_of

BAD_ROW = "id,text\n1,liar\n2,one, two\n3,evil\n"


def test_json_lines_have_every_article_in_order(detect):
    write_news()
    outcome = detect("news.csv --output out.jsonl --keep outlet")
    assert read_lines("out.jsonl") == [
        {
            "id": id,
            "title": None,
            "outlet": outlet,
            "spans": spans_of(text),
            "rates": rates_of(text),
            "text_sha256": hashlib.sha256(text.encode()).hexdigest(),
            "format_version": 3,
            "text_sketch": sketch_of(text),
        }
        for (id, text), outlet in zip(TEXTS.items(), ["Post", "Herald", "Post"], strict=True)
    ]
    assert outcome.out == ""
    assert outcome.err.endswith("wrote out.jsonl: 3 articles, 4 spans\n")
    assert files() == ["news.csv", "out.jsonl", "out.jsonl.run.json"]


def test_parquet_has_the_rows_of_json_lines(detect):
    write_news()
    for name in ("out.jsonl", "out.parquet"):
        detect(f"news.csv --output {name} --keep outlet --keep text")
    expected = [row | {"error": None, "not_english": None} for row in read_lines("out.jsonl")]
    assert pq.read_table("out.parquet").to_pylist() == expected


def test_parquet_gives_each_kept_column_one_type(detect):
    rows = [{"text": "a", "n": 1, "x": 1, "any": 1}, {"text": "b", "x": 0.5, "any": ["é"]}]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    detect("in.jsonl --output out.parquet --keep n --keep x --keep any")
    table = pq.read_table("out.parquet", columns=["n", "x", "any"])
    assert table.to_pydict() == {"n": [1, None], "x": [1.0, 0.5], "any": ["1", '["é"]']}


def test_a_csv_of_spans_keeps_an_article_that_has_none(detect):
    write_news()
    detect("news.csv --output out.csv")
    rows = read_csv("out.csv")
    assert ",".join(rows[0]) == (
        "id,title,technique,score,start,end,word,rule,quoted,voice,speaker,sentence,error,"
        "format_version"
    )
    assert list(rows[0].values()) == [
        *("007", "", "Name_Calling,Labeling", "0.9", "8", "12", "liar", ""),
        *("false", "own", "", TEXTS["007"], "", "3"),
    ]
    assert [(row["id"], row["word"]) for row in rows[1:]] == [
        *(("007", "evil"), ("1e5", ""), ("c", "really"), ("c", "liar"))
    ]


def test_counts_have_a_column_per_technique_and_no_zeros_for_a_bad_row(detect):
    Path("in.csv").write_text(BAD_ROW)
    detect("in.csv --output out.csv --format counts", status=3)
    names = ["words", "spans", "Doubt", "Loaded_Language", "Name_Calling,Labeling"]
    assert [[row[name] for name in names] for row in read_csv("out.csv")] == [
        list("11001"),
        [""] * 5,
        list("11010"),
    ]


@pytest.mark.parametrize("format", ["spans", "counts"])
def test_no_cell_is_a_formula(detect, format):
    cells = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"]
    write_csv("in.csv", [["id", "=note", "text"], *([cell] * 3 for cell in cells)])
    detect(f"in.csv --output out.csv --format {format} --keep =note --keep text")
    written = [[row["id"], row["'=note"], row["text"]] for row in read_csv("out.csv")]
    assert written == [[f"'{cell}"] * 3 for cell in cells]


def test_a_kept_column_never_hides_one_of_the_format(detect):
    Path("in.csv").write_text("text,spans,error\nliar,mine,none\n")
    detect("in.csv --output out.jsonl --keep spans --keep error")
    (row,) = read_lines("out.jsonl")
    assert (row["input_spans"], row["input_error"]) == ("mine", "none")
    assert row["spans"] == spans_of("liar") and "error" not in row


@pytest.mark.parametrize(
    "options",
    [
        "out.json --format label-studio",
        "out.json --format label-studio --keep outlet --keep text",
        "out.jsonl --format doccano",
        "out.jsonl --format doccano --keep outlet --keep text",
        "out.jsonl --keep text",
    ],
)
def test_predictions_read_back_as_annotations(detect, options):
    write_news()
    detect(f"news.csv --output {options}")
    assert read_corpus(options.split()[0]).documents == [
        Document(id, t, tuple(Span(s["start"], s["end"], s["entity_group"]) for s in spans_of(t)))
        for id, t in TEXTS.items()
    ]


def test_exports_carry_kept_columns_and_voices(detect):
    Path("in.csv").write_text('headline,label,outlet,text\nVote,mine,Post,"liar ""evil"""\n')
    kept = {"title": "Vote", "input_label": "mine", "outlet": "Post"}
    detect("in.csv --keep label --keep outlet --output o.json --format label-studio")
    (task,) = json.loads(Path("o.json").read_text())
    assert task["data"] == {"id": "1", "text": 'liar "evil"'} | kept
    assert [r.get("meta") for r in task["predictions"][0]["result"]] == [None, {"text": ["quoted"]}]
    detect("in.csv --keep label --keep outlet --output o.jsonl --format doccano")
    (row,) = read_lines("o.jsonl")
    assert kept.items() <= row.items() and (len(row["label"]), row["quoted"]) == (2, [False, True])


@pytest.mark.parametrize("keep", ["", "--keep title"])
def test_a_title_is_stored_once(detect, keep):
    Path("in.csv").write_text("Title,text\nVote,liar\n")
    detect(f"in.csv --output o.jsonl {keep}")
    assert {k: v for k, v in read_lines("o.jsonl")[0].items() if "title" in k} == {"title": "Vote"}


def test_a_bad_row_is_recorded_and_the_run_goes_on(detect):
    Path("in.csv").write_text(BAD_ROW)
    outcome = detect("in.csv --output out.jsonl", status=3)
    rows = read_lines("out.jsonl")
    assert [len(row["spans"]) for row in rows] == [1, 0, 1]
    assert rows[1]["error"].startswith("in.csv, line 3 has 3 cells")
    assert "3 articles, 2 spans; 1 bad row, recorded with the cause" in outcome.err


def test_an_export_names_the_bad_row_that_it_leaves_out(detect):
    Path("in.csv").write_text(BAD_ROW)
    outcome = detect("in.csv --output out.jsonl --format doccano", status=3)
    assert [row["id"] for row in read_lines("out.jsonl")] == ["1", "3"]
    assert "bad row: in.csv, line 3" in outcome.err and "1 bad row, left out" in outcome.err


def test_a_text_that_breaks_the_model_is_one_bad_row(detect):
    write_news()
    detect.detector = FakeDetector(before=lambda text: 1 / (text != TEXTS["1e5"]))
    detect("news.csv --output out.jsonl", status=3)
    rows = read_lines("out.jsonl")
    assert [len(row["spans"]) for row in rows] == [2, 0, 2]
    assert "the model failed on article '1e5': ZeroDivisionError" in rows[1]["error"]


def test_repeated_ids_get_a_warning(detect):
    Path("in.csv").write_text("id,text\n1,a\n1,b\n")
    assert "the ids of 1 of 2 articles repeat" in detect("in.csv --output out.jsonl").err
    assert len(read_lines("out.jsonl")) == 2


def test_blank_texts_get_a_warning(detect):
    Path("in.csv").write_text("id,text\n1,\n2,liar\n")
    assert "blank in 1 of 2 articles" in detect("in.csv --output out.jsonl").err
    assert [len(row["spans"]) for row in read_lines("out.jsonl")] == [0, 1]


def test_a_report_is_told_all_that_shaped_it(detect, monkeypatch):
    def write_report(articles, path, **options):
        told.update(options, articles=list(articles))

    told = {}
    monkeypatch.setattr(report, "write_report", write_report)
    Path("in.csv").write_text("title,outlet,year,text\nVote,Post,2020,Calm. A liar.\n")
    detect("in.csv --output run.jsonl --technique Doubt --voice own")
    filters = {"filters": Shown(0.5, ["Doubt"], ["own"])}
    options = "--threshold 0.5 --group-by Outlet --group-by year"
    detect(f"in.csv --spans run.jsonl --output a.html {options}")
    assert (filters | {"group_by": ["Outlet", "year"], "model": "base"}).items() <= told.items()
    detect(f"in.csv --output b.html {options}")
    (result,) = told["articles"]
    assert (result.article.title, result.rates) == ("Vote", rates_of(result.article.text))
    assert (len(result.sentences), told["filters"]) == (2, Shown(0.5))
    assert result.article.columns == {"Outlet": "Post", "year": "2020"}
    assert files() == ["a.html", "b.html", "in.csv", "run.jsonl", "run.jsonl.run.json"]


@pytest.mark.parametrize("stored", ["run.jsonl", "run.parquet"])
@pytest.mark.parametrize(
    "options", ["a.html --group-by outlet", "a.csv --format counts --threshold 0.5", "a.jsonl"]
)
def test_an_earlier_run_gives_the_same_file_without_the_model(detect, stored, options):
    write_news()
    detect(f"news.csv --output {stored} --level sentence")
    detect(f"news.csv --output {options}")
    output = Path(options.split()[0])
    direct, detect.loads = output.read_bytes(), 0
    detect(f"news.csv --spans {stored} --overwrite --output {options}")
    assert (output.read_bytes(), detect.loads) == (direct, 0)


def test_a_run_that_kept_its_texts_needs_no_other_input(detect):
    write_news()
    detect("news.csv --output run.jsonl --keep text --keep outlet")
    detect("--spans run.jsonl --output again.jsonl --keep text --keep outlet")
    assert read_lines("again.jsonl") == read_lines("run.jsonl")


@pytest.mark.parametrize("stored", ["run.jsonl", "run.parquet"])
def test_an_earlier_run_serves_any_of_its_articles_in_any_order(detect, stored):
    write_news()
    detect(f"news.csv --output {stored}")
    chosen = [TEXTS["c"], TEXTS["007"], TEXTS["c"]]
    write_csv("some.csv", [["text"], *([text] for text in chosen)])
    detect(f"some.csv --spans {stored} --output some.jsonl")
    assert [row["spans"] for row in read_lines("some.jsonl")] == list(map(spans_of, chosen))


def test_an_earlier_run_must_fit(detect):
    write_news()
    detect("news.csv --output run.jsonl --threshold 0.5 --voice own")
    Path("other.csv").write_text("text\nliar\n")
    for line, cause in {
        "other.csv --spans run.jsonl": "article '1' was not analysed in run.jsonl",
        "news.csv --spans run.jsonl --voice quoted": "only the spans of --voice own",
        "news.csv --spans run.jsonl --language de": "leave out --language",
        "news.csv --spans run.jsonl --threshold 0.1": "only the spans above --threshold 0.5",
        "news.csv --spans run.jsonl --technique Fear": "unknown technique 'Fear'",
        "news.csv --spans other.csv": "JSON Lines or Parquet",
        "run.jsonl": "give the articles as the input, and this file as --spans",
    }.items():
        assert cause in detect.refusal(f"{line} --output report.html")
    assert files() == ["news.csv", "other.csv", "run.jsonl", "run.jsonl.run.json"]
