import json
import textwrap
from dataclasses import asdict
from pathlib import Path

import pytest

from propaganda_detection import bundled, evaluate, pipeline, read_corpus
from propaganda_detection.modeling.detector import read_detector_config
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from propaganda_detection.pipelines.sharing.cards import detector_card
from propaganda_detection.pipelines.training.recipe import Recipe, flatten, load_recipe
from propaganda_detection.processing.glossary import GLOSSARY

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "propaganda_detection/sample.txt"
INSULT = "The mayor is a spineless coward and a pathetic liar."
PLAIN = "The library opens at nine on weekdays. Members may borrow six books at a time. "


@pytest.fixture(scope="module", params=["base", "fast"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def detect(name, base_detect):
    return base_detect if name == "base" else pipeline("propaganda-detection", model=bundled(name))


def words(result):
    return [(" ".join(span["word"].split()), span["entity_group"]) for span in result]


def test_it_finds_an_insult_after_plain_text_and_nothing_in_that_text(detect):
    spans = detect(PLAIN * 20 + INSULT)
    assert min(span["start"] for span in spans) >= len(PLAIN) * 20
    assert any("coward" in word and "Name_Calling" in label for word, label in words(spans))


def test_it_names_given_spans(detect):
    text = "That pathetic clown unleashed a savage, horrific rampage."
    result = detect({"text": text, "spans": [(5, 19), (32, 56)]})
    assert [s["entity_group"] for s in result] == ["Name_Calling,Labeling", "Loaded_Language"]


def test_layout_and_batch_change_no_span(detect):
    text = SAMPLE.read_text(encoding="utf-8")
    wrapped = "\r\n\r\n".join(textwrap.fill(part, 72) for part in text.split("\n\n"))
    expected = words(detect(text, batch_size=1))
    assert len(expected) >= 3
    assert [words(result) for result in detect([text, PLAIN, wrapped])[::2]] == [expected] * 2


@pytest.mark.parametrize("name", ["fast"], indirect=True)
def test_the_command_shows_the_pipelines_spans(name, detect, propaganda):
    status, out, _ = propaganda("detect", SAMPLE, "--json", "--model", name)
    assert status == 0
    assert words(json.loads(out)) == words(detect(SAMPLE.read_text(encoding="utf-8")))


def test_accurate_finds_the_insult_and_nothing_in_plain_text():
    """Its encoder is large, so this is its only run, and without an export to int8."""
    detect = pipeline("propaganda-detection", model=bundled("accurate"), dtype="float32")
    spans = detect(PLAIN + INSULT)
    assert min(span["start"] for span in spans) >= len(PLAIN)
    assert any("coward" in word and "Name_Calling" in label for word, label in words(spans))


@pytest.mark.parametrize("model", BUNDLED_NAMES)
def test_it_is_small_and_comes_from_the_committed_recipe(model):
    files = [path for path in Path(bundled(model)).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 30e6
    assert not {"run.json", "README.md"} & {path.name for path in files}
    config = read_detector_config(Path(bundled(model)), model)
    # A model does not record the settings that came after it, which it had at their defaults.
    recorded = flatten(asdict(Recipe())) | config.training["recipe"]
    assert recorded == flatten(asdict(load_recipe(model)))
    assert set(config.labels) == set(GLOSSARY)


@pytest.mark.parametrize("model", BUNDLED_NAMES)
def test_its_card_is_the_generated_one(model):
    card = (ROOT / f"model_cards/{model}.md").read_text(encoding="utf-8")
    assert card == detector_card(read_detector_config(Path(bundled(model)), model), bundled=model)
    assert all(part in card for part in ("Da San Martino", "(PTC dev)", "Leaning: left"))


def test_it_scores_near_its_card_on_a_slice_of_real_articles(detect, real_data):
    scores = evaluate(detect, read_corpus(real_data / "ptc", split="dev").documents[::10])
    for task in ("si", "tc", "flc"):
        assert scores[task]["f1"] > 0.75 * detect.model.config.evaluation[task]["f1"]
