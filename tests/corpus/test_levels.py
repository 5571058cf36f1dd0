"""Sentences, rates and voices, on standard output and in files."""

import json
from pathlib import Path

import pytest

from propaganda_detection.pipelines.corpus.stored import read_run
from tests.corpus.command import read_csv, read_lines, write_csv
from tests.corpus.fake_detector import rates_of, sentences_of

TEXT = "He is a liar. Nothing more. “So evil."


@pytest.fixture(autouse=True)
def _input(detect):
    Path("a.txt").write_text(TEXT, encoding="utf-8")
    write_csv("in.csv", [("text",), (TEXT,)])


def test_the_terminal_shows_whose_words_a_span_is(detect):
    assert detect("a.txt").out.endswith(
        "[evil]{Loaded_Language 0.60, quoted}.\n\n2 spans found, 1 quoted.\n"
    )


@pytest.mark.parametrize(
    ("voice", "words"), [("own", ["liar"]), ("quoted", ["evil"]), ("all", ["liar", "evil"])]
)
@pytest.mark.parametrize("source", ["", "--spans run.jsonl"])
def test_a_voice_filters_spans(detect, voice, words, source):
    detect("a.txt --output run.jsonl")
    spans = json.loads(detect(f"a.txt {source} --json --voice {voice}").out)
    assert [span["word"] for span in spans] == words


def test_sentences_are_listed_and_filtered(detect):
    assert json.loads(detect("a.txt --level sentence --json").out) == sentences_of(TEXT)
    assert detect("a.txt --level sentence --threshold 0.5").out == (
        "0.90  He is a liar. {Name_Calling,Labeling}\n"
        "0.60  “So evil. {Loaded_Language, quoted}\n\n2 sentences.\n"
    )


def test_rates_ignore_filters_and_mark_a_weak_technique(detect):
    outcome = detect("a.txt --level article --json --threshold 0.8")
    assert json.loads(outcome.out) == rates_of(TEXT) and "do not change rates" in outcome.err
    detect.detector.evaluation = {"techniques": {"flc": {"Doubt": {"f1": 0.0, "support": 9}}}}
    assert [line.split() for line in detect("a.txt --level article").out.splitlines()[1:5]] == [
        ["All", "techniques", "112.5", "75.0", "0.0", "187.5"],
        ["Name_Calling,Labeling", "112.5", "0.0", "0.0", "112.5"],
        ["Loaded_Language", "0.0", "75.0", "0.0", "75.0"],
        ["Doubt", "†", "0.0", "0.0", "0.0", "0.0"],
    ]


@pytest.mark.parametrize("name", ["run.jsonl", "run.parquet"])
def test_a_run_stores_sentences_only_if_asked(detect, name):
    detect(f"in.csv --output {name}")
    assert [(row.sentences, row.rates) for row in read_run(name)] == [(None, rates_of(TEXT))]
    assert "has no sentences" in detect.refusal(f"in.csv --spans {name} --level sentence")
    detect(f"in.csv --output {name} --level sentence --overwrite")
    assert [row.sentences for row in read_run(name)] == [sentences_of(TEXT)]
    detect(f"in.csv --spans {name} --level sentence --voice own --output o.csv")
    assert [(row["word"], row["score"], row["quoted"]) for row in read_csv("o.csv")] == [
        ("He is a liar.", "0.9", "false"),
        ("Nothing more.", "0.1", "false"),
    ]


@pytest.mark.parametrize("option", ["--level article", "--format rates"])
def test_a_csv_of_rates(detect, option):
    detect(f"in.csv --output o.csv {option}")
    (row,) = read_csv("o.csv")
    names = ["words", "rate", "own_rate", "quoted_rate", "Loaded_Language", "own_Loaded_Language"]
    assert [float(row[name]) for name in names] == [8, 187.5, 112.5, 75, 75, 0]


def test_a_csv_of_spans_has_each_ones_sentence(detect):
    detect("in.csv --output o.csv")
    assert [(row["sentence"], row["quoted"]) for row in read_csv("o.csv")] == [
        ("He is a liar.", "false"),
        ("“So evil.", "true"),
    ]


def test_a_spans_sentence_is_split_in_the_runs_language(detect):
    sentence = "Am 3. Oktober war er ein liar."
    Path("de.txt").write_text(f"{sentence} Es regnete.")
    detect("de.txt --language de --output o.csv")
    assert [row["sentence"] for row in read_csv("o.csv")] == [sentence]


def test_the_language_reaches_the_model_and_the_record(detect):
    detect("a.txt --language de --output o.jsonl")
    assert detect.detector.language == read_run("o.jsonl").provenance.language == "german"
    detect("a.txt --language German --output o.jsonl --resume")


def test_a_wrong_language_is_refused_before_the_model_loads(detect):
    assert "two-letter code" in detect.refusal("a.txt --language klingon")
    assert detect.loads == 0


@pytest.mark.parametrize("output", ["", "--output o.jsonl"])
def test_foreign_articles_are_named(detect, output):
    write_csv("in.csv", [("id", "text"), ("en", "A liar"), *((f"ru{n}", "ложь") for n in range(7))])
    messages = detect(f"in.csv {output}").err
    assert "article 'ru0' is not English" in messages and "--model multilingual" in messages
    assert "'en'" not in messages and "7 articles in all" in messages
    if output:
        assert [row.get("not_english") for row in read_lines("o.jsonl")] == [None] + [True] * 7
