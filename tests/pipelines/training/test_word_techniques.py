"""CRF taggers that also learn which techniques cover a word."""

import json
from dataclasses import replace

from propaganda_detection import Span, pipeline, train
from propaganda_detection.modeling.predictors.predictor import Pace
from tests import tiny

TEXT = "We heard greedy crooks. One member said total ruin in the hall."
CUES = [Span(9, 22), Span(40, 50)]
SETTINGS = {"decoder.decoding": "techniques"}


def likeliest(folder):
    (words,) = pipeline("propaganda-detection", model=str(folder)).chain.predictor.words(
        [TEXT], Pace()
    )
    return [list(words.covering)[column] for column in words.technique_peaks(CUES).argmax(axis=1)]


def test_the_curves_name_the_cues_and_the_stacker_weighs_them(tiny_with_curves):
    assert likeliest(tiny_with_curves) == ["Insult", "Scare"]
    stacker = json.loads((tiny_with_curves / "stacker.json").read_text())
    assert stacker["found"]["log_odds:words"] > 0
    assert "log_odds:words" not in stacker["given"]


def test_each_technique_keeps_its_weights_when_a_new_one_sorts_first(
    tiny_with_curves, tiny_recipe, tmp_path
):
    def renamed(span):
        return replace(span, label="Chant") if span.label == "Slogan" else span

    articles = [replace(own, spans=tuple(map(renamed, own.spans))) for own in tiny.documents()]
    settings = SETTINGS | {"start_from": str(tiny_with_curves), "max_steps": 1}
    assert likeliest(train(articles, tmp_path, recipe=tiny_recipe, settings=settings)) == [
        "Insult",
        "Scare",
    ]


def test_going_on_may_add_the_head(tiny_model, tiny_recipe, tmp_path):
    settings = SETTINGS | {"start_from": str(tiny_model), "si.max_steps": 120}
    folder = train(tiny.documents(), tmp_path, recipe=tiny_recipe, settings=settings)
    assert likeliest(folder) == ["Insult", "Scare"]


def test_a_teacher_trains_the_head(tiny_with_curves, tiny_recipe, tmp_path):
    def without_ruin(count):
        return [own for own in tiny.documents(count) if "total ruin" not in own.text]

    settings = SETTINGS | {"teacher": str(tiny_with_curves), "si.max_steps": 150}
    news = [own.text for own in tiny.documents(60, seed=5) if "total ruin" in own.text]
    folder = train(
        without_ruin(24), tmp_path, recipe=tiny_recipe, settings=settings, unlabelled=news
    )
    assert likeliest(folder) == ["Insult", "Scare"]
