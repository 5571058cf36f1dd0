"""Stored runs. `tests/released/runs` holds files as version 1 wrote them."""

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
    assert [(row.id, row.columns["outlet"], row.rates) for row in run] == [
        (id, outlet, rates_of(text))
        for (id, text), outlet in zip(TEXTS.items(), ["Post", "Herald", "Post"], strict=True)
    ]
    assert (run.version, run.columns) == (2, ["title", "outlet"])
    assert (run.provenance.model_name, run.provenance.threshold) == ("base", 0.5)


@both_formats
def test_version_1_is_read_without_its_input(name):
    run = read_run(RELEASED / name)
    first, _, bad = run
    assert (run.version, run.provenance.evaluation) == (1, EVALUATION)
    assert (first.id, first.title, first.text, len(first.spans)) == ("007", "A vote", TEXT, 2)
    # A kept column whose name version 2 uses itself.
    assert (first.columns["sentences"], first.sentences, first.rates) == ("1", None, None)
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
    edit(newer, '"format_version": 1', '"format_version": 3')
    with pytest.raises(InputError, match=r"has format version 3.*upgrade"):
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
