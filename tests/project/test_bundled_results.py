"""Every bundled model, on the back end that users get."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from propaganda_detection import pipeline, read_corpus
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.evaluation.evaluation import evaluate_documents
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES

SAMPLE = Path(__file__).parents[2] / "propaganda_detection/sample.txt"
TEXT = SAMPLE.read_text(encoding="utf-8")
INSULT = "The mayor is a spineless coward and a pathetic liar."
PLAIN = "The library opens at nine on weekdays. Members may borrow six books at a time. "
# SI, TC and FLC on the slice of PTC dev below, in int8.
SLICE_SCORES = json.loads(Path(__file__).with_name("slice_scores.json").read_text())
OFFLINE_COMMAND = """
import runpy, sys

def refuse(event, arguments):
    is_heavy = event == "import" and arguments[0] in ("torch", "transformers")
    if is_heavy or event in ("socket.connect", "socket.getaddrinfo"):
        print("refused:", event, arguments[0], file=sys.stderr)

sys.addaudithook(refuse)
sys.argv[0] = "propaganda"
runpy.run_module("propaganda_detection", run_name="__main__")
"""


@pytest.fixture(scope="module", params=BUNDLED_NAMES)
def detect(request):
    return load_chain(request.param, device="cpu")


def words(result):
    return [(" ".join(span["word"].split()), span["entity_group"]) for span in result]


def test_it_finds_an_insult_after_plain_text_and_nothing_in_that_text(detect):
    spans = detect(PLAIN * 12 + INSULT)
    assert detect.backend == "onnx-int8"
    assert min(span["start"] for span in spans) >= len(PLAIN) * 12
    assert any("coward" in word and "Name_Calling" in label for word, label in words(spans))


def test_it_names_given_spans(detect):
    text = "That pathetic clown unleashed a savage, horrific rampage."
    result = detect({"text": text, "spans": [(5, 19), (32, 56)]})
    assert [s["entity_group"] for s in result] == ["Name_Calling,Labeling", "Loaded_Language"]


def test_layout_and_batch_change_no_span(detect):
    wrapped = "\r\n\r\n".join(textwrap.fill(part, 72) for part in TEXT.split("\n\n"))
    expected = words(detect(TEXT, batch_size=1))
    assert len(expected) >= 3
    assert [words(result) for result in detect([TEXT, PLAIN, wrapped])[::2]] == [expected] * 2


def test_int8_gives_nearly_the_exact_sentence_scores(detect):
    exact = pipeline("propaganda-detection", model=detect.name, dtype="float32", device="cpu")
    ours, theirs = ([s["score"] for s in own(TEXT, level="sentence")] for own in (detect, exact))
    assert 0 < np.abs(np.subtract(ours, theirs)).mean() < 0.025


def test_the_command_then_needs_neither_torch_nor_the_network(detect):
    command = [sys.executable, "-c", OFFLINE_COMMAND, "detect", SAMPLE, "--json", "--device", "cpu"]
    result = subprocess.run([*command, "--model", detect.name], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout) == detect(TEXT)


def test_it_keeps_its_scores_on_a_slice_of_real_articles(detect, real_data):
    articles = read_corpus(real_data / "ptc", split="dev").documents[::10]
    scores = evaluate_documents(detect, articles, corpus="ptc")
    found = [round(100 * scores[task]["f1"], 1) for task in ("si", "tc", "flc")]
    # Another processor's rounding moves a few borderline spans.
    assert found == pytest.approx(SLICE_SCORES[detect.name], abs=2.5)
