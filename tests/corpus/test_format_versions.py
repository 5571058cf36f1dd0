"""Stored runs. `tests/released/runs` and `runs-2` are as versions 1 and 2 wrote them."""

import json
import shutil
from pathlib import Path

import pytest

from propaganda_detection.pipelines.corpus.stored import read_run
from propaganda_detection.processing.errors import InputError
from tests.corpus.command import TEXTS, read_csv, read_lines, write_news
from tests.corpus.fake_detector import EVALUATION, rates_of, spans_of

RELEASED = Path(__file__).parents[1] / "released" / "runs"
TEXT = "He is a liar, and “evil” too."
both_formats = pytest.mark.parametrize("name", ["run.jsonl", "run.parquet"])


@pytest.fixture
def released(detect):
    shutil.copytree(RELEASED, Path(), dirs_exist_ok=True)
    return detect


def edit(name, old, new):
    content = Path(name).read_text()
    assert old in content
    Path(name).write_text(content.replace(old, new))


@both_formats
def test_a_run_is_read_without_its_input(detect, name):
    write_news()
    detect(f"news.csv --output {name} --keep outlet --threshold 0.5")
    run = read_run(name)
    assert [(row.article.id, row.article.columns["outlet"], row.rates) for row in run] == [
        (id, outlet, rates_of(text))
        for (id, text), outlet in zip(TEXTS.items(), ["Post", "Herald", "Post"], strict=True)
    ]
    assert (run.version, run.columns) == (3, ["title", "outlet"])
    assert (run.provenance.model_name, run.provenance.threshold) == ("base", 0.5)


@both_formats
def test_version_1_is_read_without_its_input(name):
    run = read_run(RELEASED / name)
    first, _, bad = run
    assert (run.version, run.provenance.evaluation) == (1, EVALUATION)
    assert (first.article.id, first.article.title, first.article.text) == ("007", "A vote", TEXT)
    assert len(first.spans) == 2
    # A kept column whose name version 2 uses itself.
    assert (first.article.columns["sentences"], first.sentences, first.rates) == ("1", None, None)
    assert "has 6 cells" in bad.error


@both_formats
@pytest.mark.parametrize("source", ["news.csv", ""])
def test_version_1_becomes_any_output_and_gains_its_voices(released, name, source):
    for output in ("o.jsonl", "o.parquet", "o.html --group-by outlet", "o.csv --format counts"):
        released(f"{source} --spans {name} --output {output}", status=3)
    for output in ("o.jsonl", "o.parquet"):
        assert [row.spans for row in read_run(output)] == [spans_of(TEXT), [], []]
    counts = read_csv("o.csv")[0]
    assert (counts["spans"], counts["quoted_spans"], counts["rate"]) == ("2", "1", "")
    assert released.loads == 0


@pytest.mark.parametrize("level", ["sentence", "article"])
def test_version_1_says_what_must_be_run_again(released, level):
    assert "run the model" in released(f"news.csv --spans run.jsonl --level {level}", 1).err


@both_formats
def test_version_2_gains_voices_and_says_that_its_rates_lack_them(detect, name):
    shutil.copytree(RELEASED.with_name("runs-2"), Path(), dirs_exist_ok=True)
    outcome = detect(f"news.csv --spans {name} --output o.jsonl --level sentence")
    assert "own voice includes reported speech" in outcome.err
    row = read_lines("o.jsonl")[0]
    assert [(span["voice"], span["speaker"]) for span in row["spans"]] == [
        *(("own", None), ("quoted", None), ("reported", "Jo Smith"), ("reported", "Jo Smith"))
    ]
    assert [sentence["voice"] for sentence in row["sentences"]] == ["own", "reported"]
    assert (round(row["rates"]["own_rate"]), row["rates"]["reported_rate"]) == (120, None)
    # A kept column whose name version 3 uses itself.
    stored = next(iter(read_run(name)))
    assert (stored.article.columns["labelled_by"], stored.labelled_by) == ("Kim", None)


@both_formats
def test_a_language_models_labels_keep_their_chances_and_its_name(detect, name):
    write_news()
    detect("news.csv --output labels.jsonl --keep text")
    Path("labels.jsonl.run.json").unlink()
    rows = [
        row
        | {
            "rates": None,
            "labelled_by": "big-model",
            "spans": [s | {"chance": 0.4} for s in row["spans"]],
        }
        for row in read_lines("labels.jsonl")
    ]
    Path("labels.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    detect(f"--spans labels.jsonl --output {name}")
    assert [(row.spans, row.rates, row.labelled_by) for row in read_run(name)] == [
        (row["spans"], None, "big-model") for row in rows
    ]


def test_an_unfinished_run_of_version_1_is_refused_and_stays(released):
    line = "news.csv --output unfinished.jsonl"
    assert "an earlier release began it" in released(f"{line} --resume", status=1).err
    assert released.loads == 0
    with pytest.raises(InputError, match="is unfinished"):
        read_run("unfinished.jsonl")
    released(f"{line} --overwrite", status=3)
    assert len(read_lines("unfinished.jsonl")) == 3


@pytest.mark.parametrize("newer", ["run.jsonl", "run.jsonl.run.json"])
def test_a_newer_version_is_refused(released, newer):
    edit(newer, '"format_version": 1', '"format_version": 4')
    with pytest.raises(InputError, match=r"has format version 4.*upgrade"):
        read_run("run.jsonl")


def test_a_record_that_lacks_a_field_is_damaged(released):
    edit("run.jsonl.run.json", '"words"', '"other"')
    with pytest.raises(InputError, match=r"run\.json is damaged"):
        read_run("run.jsonl")


@pytest.mark.parametrize(
    "damage",
    [{"spans": [{}]}, {"rates": {"words": 1}}, {"sentences": "many"}, {"text_sha256": None}],
)
def test_a_damaged_field_is_named(detect, damage):
    write_news()
    detect("news.csv --output run.jsonl")
    Path("run.jsonl").write_text(json.dumps(read_lines("run.jsonl")[0] | damage))
    assert f"{min(damage)!r} of run.jsonl, line 1" in detect.refusal("news.csv --spans run.jsonl")


def test_added_fields_are_ignored(released):
    edit("run.jsonl", '"spans"', '"added": 1, "spans"')
    edit("run.jsonl.run.json", '"model"', '"added": 1, "model"')
    assert "is a [liar]" in released("news.csv --spans run.jsonl", status=3).out


def test_an_output_is_read_without_its_record(released):
    Path("run.jsonl.run.json").unlink()
    outcome = released("news.csv --spans run.jsonl", status=3)
    assert "is a [liar]" in outcome.out
    assert "run.jsonl.run.json is missing" in outcome.err
