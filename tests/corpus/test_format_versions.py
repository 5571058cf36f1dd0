"""Files as the first release wrote them. Later releases must read these very literals."""

from pathlib import Path

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
import pytest

from tests.corpus.command import read_csv, read_lines

INPUT = "id,text\n007,A liar\n1e5,An evil plan\n"
LINE = (
    '{"id": "007", "spans": [{"entity_group": "Doubt", "score": 0.75, "word": "liar", "start": 2, '
    '"end": 6, "rule": null, "occurrences": []}], "format_version": 1, '
    '"text_sha256": "ef8dc138aab2c8b805f6fb780b6f2ef3998c9ebbba3cba4f2c30adb25e10541e"}\n'
)
RECORD = """{
  "format_version": 1,
  "input": "fcd53171c62347ac7c0d71bdfc358a60f75184b239f8e981447a350f6cf407c0",
  "provenance": {
    "model": "base",
    "threshold": 0.0,
    "techniques": ["Doubt", "Loaded_Language", "Name_Calling,Labeling"],
    "evaluation": null
  },
  "output": null,
  "tally": null
}"""


@pytest.mark.parametrize("name", ["run.jsonl", "run.parquet"])
def test_an_output_of_version_1_is_read(detect, name):
    Path("a.txt").write_text("A liar")
    Path("run.jsonl").write_text(LINE)
    pq.write_table(pa.json.read_json("run.jsonl"), "run.parquet")
    Path(f"{name}.run.json").write_text(RECORD)
    detect(f"a.txt --spans {name} --output out.csv --format counts")
    (row,) = read_csv("out.csv")
    assert (row["Doubt"], row["Loaded_Language"]) == ("1", "0")


def test_an_unfinished_run_of_version_1_is_resumed(detect):
    Path("in.csv").write_text(INPUT)
    Path("out.jsonl.partial").mkdir()
    Path("out.jsonl.partial/run.json").write_text(RECORD)
    Path("out.jsonl.partial/results.jsonl").write_text(LINE)
    detect("in.csv --output out.jsonl --resume")
    assert [row["spans"][0]["score"] for row in read_lines("out.jsonl")] == [0.75, 0.6]


@pytest.mark.parametrize("newer", ["run.jsonl", "run.jsonl.run.json"])
def test_a_newer_version_is_refused(detect, newer):
    Path("a.txt").write_text("A liar")
    for name, content in {"run.jsonl": LINE, "run.jsonl.run.json": RECORD}.items():
        version = f'"format_version": {2 if name == newer else 1}'
        Path(name).write_text(content.replace('"format_version": 1', version))
    message = detect.refusal("a.txt --spans run.jsonl")
    assert "has format version 2" in message and "upgrade" in message


def test_a_record_that_lacks_a_field_of_version_1_is_damaged(detect):
    Path("a.txt").write_text("A liar")
    Path("run.jsonl").write_text(LINE)
    Path("run.jsonl.run.json").write_text(RECORD.replace('"tally": null', '"tally": {"words": 2}'))
    assert "is damaged" in detect.refusal("a.txt --spans run.jsonl")


def test_added_fields_are_ignored(detect):
    Path("a.txt").write_text("A liar")
    Path("run.jsonl").write_text(LINE.replace('"id"', '"added": 1, "id"'))
    Path("run.jsonl.run.json").write_text(RECORD.replace('"model"', '"added": 1, "model"'))
    assert "A [liar]{Doubt 0.75}" in detect("a.txt --spans run.jsonl").out


def test_an_output_is_read_without_its_record(detect):
    Path("a.txt").write_text("A liar")
    Path("run.jsonl").write_text(LINE)
    outcome = detect("a.txt --spans run.jsonl")
    assert "A [liar]{Doubt 0.75}" in outcome.out
    assert "run.jsonl.run.json is missing" in outcome.err
