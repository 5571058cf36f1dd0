"""`train --from` and `fit`."""

import json
import shutil
from dataclasses import replace

import pytest
import torch

from propaganda_detection import Document, Span, evaluate, pipeline, train
from propaganda_detection.modeling.folder import ModelFolder
from propaganda_detection.processing.rules.stems import match_key
from tests import tiny

STILL = {"max_steps": 1, "learning_rate": 1e-12}


def opened(folder):
    return ModelFolder.read(folder, "model")


def test_a_few_articles_keep_the_members_the_decoder_and_the_credits(tiny_model, tmp_path):
    start = shutil.copytree(tiny_model, tmp_path / "start")
    config = json.loads((start / "config.json").read_text())
    config["training"]["credits"] = ["Articles by the Gazette."]
    (start / "config.json").write_text(json.dumps(config))
    folder = train(
        tiny.documents(5, seed=3), tmp_path / "run", settings=STILL | {"start_from": start}
    )
    kept = opened(start).decoder
    assert replace(opened(folder).decoder, tables=kept.tables) == kept
    before, after = (
        {k: v for k, v in tiny.weights(own).items() if "crf" not in k} for own in (start, folder)
    )
    torch.testing.assert_close(after, before)
    card = (folder / "README.md").read_text(encoding="utf-8")
    assert "Articles by the Gazette." in card and "## Scores" not in card
    assert str(tmp_path) not in card + (folder / "config.json").read_text()


def test_a_kept_decoder_remembers_the_new_articles_too(tiny_student, tmp_path):
    text = "We heard total ruin today."
    article = Document("1", text, (Span(0, 25, "Scare"), Span(9, 19, "Haste")))
    folder = train([article], tmp_path, settings=STILL | {"start_from": tiny_student})
    before, after = (opened(own).decoder.tables for own in (tiny_student, folder))
    assert before.techniques_seen(match_key("total ruin")) == ["Scare"]
    assert after.techniques_seen(match_key("total ruin")) == ["Haste"]
    assert after.allows(outer="Scare", inner="Haste")
    assert before.seen_spans.keys() < after.seen_spans.keys()


def test_many_articles_fit_a_decoder_of_their_own(tiny_student, tmp_path):
    settings = STILL | {"start_from": tiny_student, "folds": 2}
    model = opened(train(tiny.documents(70, seed=3), tmp_path, settings=settings))
    assert model.decoder.stackers != opened(tiny_student).decoder.stackers
    assert model.config["evaluation"]["articles"] == 70


@pytest.mark.parametrize(
    ("names", "settings", "expected"),
    [
        ({"Scare": "Scare"}, {}, ["Insult", "Scare", "Slogan"]),
        ({"Scare": "Scare"}, {"keep_labels": False}, ["Scare"]),
        ({"Slogan": "Chant"}, {}, ["Chant", "Insult", "Scare", "Slogan"]),
        ({"Scare": "Dread", "Slogan": "Chant"}, {}, ["Chant", "Dread"]),
    ],
)
def test_its_other_techniques_stay_unless_the_data_has_its_own_scheme(
    tiny_student, tmp_path, names, settings, expected
):
    articles = [
        replace(
            a, spans=tuple(replace(s, label=names[s.label]) for s in a.spans if s.label in names)
        )
        for a in tiny.documents(6)
    ]
    folder = train(articles, tmp_path, settings=STILL | settings | {"start_from": tiny_student})
    assert opened(folder).decoder.labels == expected
    found = pipeline("propaganda-detection", model=str(folder))(articles[0].text, threshold=0)
    assert found and {span["entity_group"] for span in found} <= set(expected)
    assert evaluate(folder, articles)["si"]["recall"] > 0.9


def test_rehearsal_keeps_the_old_techniques_while_a_new_one_is_learnt(
    tiny_student, tiny_recipe, tmp_path, monkeypatch
):
    def scores(name, rehearsed):
        monkeypatch.setattr(
            "propaganda_detection.pipelines.training.plan.written_examples", lambda: rehearsed
        )
        settings = tiny.SINGLE_PASS | {"start_from": tiny_student, "max_steps": 100}
        folder = train(articles, tmp_path / name, recipe=tiny_recipe, settings=settings)
        spans = pipeline("propaganda-detection", model=str(folder))("We heard steel lunch.")
        assert [span["entity_group"] for span in spans] == ["Haste"]
        return evaluate(folder, tiny.documents(10, seed=9))["flc"]["f1"]

    texts = [frame.format("steel lunch") for frame in ("We heard {}.", "One member said {} today.")]
    articles = [
        Document(t, t, (Span(t.index("steel"), t.index("lunch") + 5, "Haste"),)) for t in texts
    ]
    assert scores("without", []) < 0.7
    assert scores("with", [own.text for own in tiny.documents(40, seed=4)]) > 0.9


def a_third_rejected(count):
    return [replace(own, spans=own.spans[:2]) for own in tiny.documents(count, seed=3)]


def test_fit_lowers_the_scores_of_spans_that_reviewers_reject(propaganda, tiny_student, tmp_path):
    data = tiny.write_jsonl(tmp_path / "reviewed.jsonl", a_third_rejected(60))
    status, out, err = propaganda(
        "fit", "--model", tiny_student, "--data", data, "--output", tmp_path / "own"
    )
    assert (status, out) == (0, "") and "On 60 articles" in err
    before, after = (
        pipeline("propaganda-detection", model=str(own))("We heard total ruin.")[0]["score"]
        for own in (tiny_student, tmp_path / "own")
    )
    assert before > 0.85 and 0.55 < after < before - 0.1
    torch.testing.assert_close(tiny.weights(tmp_path / "own"), tiny.weights(tiny_student))
    assert "refitted on 60 texts, 120 spans" in (tmp_path / "own/README.md").read_text()


@pytest.mark.parametrize(
    ("articles", "output", "cause"),
    [
        (a_third_rejected(5), "own", "at least 100 spans"),
        ([Document("1", "Odd.", (Span(0, 3, "Irony"),))], "own", "lacks the technique 'Irony'"),
        (
            [replace(own, labelled_by="a bot") for own in a_third_rejected(60)],
            "own",
            "all model-labelled",
        ),
        (a_third_rejected(60), ".", "not empty"),
    ],
)
def test_fit_refuses_what_would_spoil_a_model(
    propaganda, tiny_student, tmp_path, articles, output, cause
):
    data = tiny.write_jsonl(tmp_path / "reviewed.jsonl", articles)
    status, _, err = propaganda(
        "fit", "--model", tiny_student, "--data", data, "--output", tmp_path / output
    )
    assert status == 1 and cause in err
    assert [path.name for path in tmp_path.iterdir()] == ["reviewed.jsonl"]
