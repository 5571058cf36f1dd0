"""The command on real models. The other tests here use a fake one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from propaganda_detection.pipelines.corpus.stored import read_run
from tests import tiny
from tests.corpus.command import write_csv

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize("name", ["o.jsonl", "o.parquet"])
def test_a_run_stores_what_the_chain_gives_at_each_level(propaganda, tiny_model, tiny_chain, name):
    first, second = (document.text for document in tiny.documents(2, seed=3))
    texts = [first, f"“{second}”", ""]
    write_csv("in.csv", [("id", "text"), *enumerate(texts)])
    options = ["--model", tiny_model, "--level", "sentence", "--output", name]
    assert propaganda("detect", "in.csv", *options)[0] == 0
    run = read_run(name)
    assert [row.spans for row in run] == tiny_chain(texts)
    assert [row.sentences for row in run] == tiny_chain(texts, level="sentence")
    assert [row.rates for row in run] == tiny_chain(texts, level="article")
    assert [{span["quoted"] for span in row.spans} for row in run] == [{False}, {True}, set()]


def test_after_a_models_first_use_the_command_imports_no_torch(propaganda):
    Path("a.txt").write_text("These spineless bureaucrats are a disgrace.")
    line = ["detect", "a.txt", "--model", "fast", "--device", "cpu"]
    spans = json.loads(propaganda(*line, "--json")[1])
    python = [sys.executable, "-X", "importtime", "-m", "propaganda_detection"]
    process = subprocess.run([*python, *line, "--output", "o.csv"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert process.returncode == 0 and spans[0]["word"] in Path("o.csv").read_text("utf-8")
    assert "onnxruntime" in imported and not imported & {"torch", "transformers"}
