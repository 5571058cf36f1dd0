"""Out-of-fold fitting, and what a run keeps of the model that it goes on from."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from propaganda_detection import evaluate, train
from propaganda_detection.modeling.storage import load_member
from propaganda_detection.pipelines.training.examples import fold_articles
from propaganda_detection.pipelines.training.loop.trunk_cache import TrunkCache
from propaganda_detection.pipelines.training.members import MemberStages
from tests import tiny

STILL = {"max_steps": 1, "learning_rate": 1e-12, "si.crf_learning_rate": 0}
OPEN_FILES = Path("/dev/fd")
LEAN = {"si.seeds": 1, "tc.plain": False}


def config_of(folder):
    return json.loads((folder / "config.json").read_text())


def test_folds_hold_out_each_article_once_and_keep_copies_together():
    articles = tiny.documents(10)
    articles += [replace(article, id=f"copy-{article.id}") for article in articles]
    folds = fold_articles(articles, folds=3, seed=1)
    assert sorted(a.id for _, out in folds for a in out) == sorted(a.id for a in articles)
    assert sorted(len(out) for _, out in folds) == [6, 6, 8]
    for training, held_out in folds:
        assert len(training) + len(held_out) == 20
        assert not {a.text for a in training} & {a.text for a in held_out}
    assert len(fold_articles(articles[:2], folds=5, seed=1)) == 2


def test_all_articles_are_fitted_on_and_learnt_from(tiny_recipe, tmp_path, monkeypatch):
    seen, real = [], MemberStages.train_tagger

    def train_tagger(stages, *arguments):
        seen.append(len(stages.training))
        real(stages, *arguments)

    monkeypatch.setattr(MemberStages, "train_tagger", train_tagger)
    train(tiny.documents(), tmp_path, recipe=tiny_recipe, settings=LEAN | {"folds": 2})
    assert seen == [10, 10, 20]
    assert config_of(tmp_path)["evaluation"]["articles"] == 20
    assert config_of(tmp_path)["classifiers"] == ["tc-length"]
    assert evaluate(tmp_path, tiny.documents(10, seed=9))["flc"]["f1"] > 0.8
    assert not (tmp_path / "work").exists()


def test_the_taught_member_starts_every_fold_and_the_model_is_their_mean(
    tiny_model, tiny_recipe, tmp_path
):
    settings = LEAN | {"folds": 2, "average_folds": True, "max_steps": 2, "si.ensemble": "mean"}
    settings |= {"single_pass.members": 1, "single_pass.teacher": str(tiny_model)}
    settings |= {"single_pass.gold_last": True, "si.learning_rate": 1e-12}
    unlabelled = [article.text for article in tiny.documents(4, seed=5)]
    options = {"settings": settings, "unlabelled": unlabelled, "only": ["si-1", "single-1"]}
    train(tiny.documents(6), tmp_path, recipe=tiny_recipe, **options)
    taught, first, second = (
        tiny.weights(tmp_path / "work" / n) for n in ("taught", "fold-1", "fold-2")
    )
    final, name = tiny.weights(tmp_path), "single-1/tagger.weight"
    assert not torch.allclose(first[name], second[name])
    torch.testing.assert_close(final, {key: (first[key] + second[key]) / 2 for key in first})
    torch.testing.assert_close(final["si-1/classifier.weight"], taught[name])


@pytest.mark.parametrize(
    ("names", "settings", "expected"),
    [
        ({"Scare": "Scare"}, {}, ["Insult", "Scare", "Slogan"]),
        ({"Scare": "Scare"}, {"keep_labels": False}, ["Scare"]),
        ({"Scare": "Scare", "Slogan": "Chant"}, {}, ["Chant", "Scare"]),
    ],
)
def test_going_on_with_a_few_of_a_models_techniques_keeps_the_others_and_its_credits(
    tiny_student, tiny_recipe, tmp_path, names, settings, expected
):
    start, config = shutil.copytree(tiny_student, tmp_path / "start"), config_of(tiny_student)
    config["training"]["credits"] = ["Articles by the Gazette."]
    (start / "config.json").write_text(json.dumps(config))
    articles = [
        replace(
            a, spans=tuple(replace(s, label=names[s.label]) for s in a.spans if s.label in names)
        )
        for a in tiny.documents(6)
    ]
    settings = tiny.SINGLE_PASS | STILL | settings | {"start_from": str(start)}
    folder = train(articles, tmp_path / "run", recipe=tiny_recipe, settings=settings)
    assert list(config_of(folder)["label2id"]) == expected
    assert "Articles by the Gazette." in (folder / "README.md").read_text()


@pytest.mark.skipif(not OPEN_FILES.is_dir(), reason="needs a list of the open files")
def test_the_trunk_cache_gives_the_trunks_states_and_keeps_no_file_open(tiny_model, tmp_path):
    member = load_member(tiny_model / "members/si-1")
    member.config.frozen_layers = 1
    examples = [[0, 5 + n % 20, *[5 + n // 20] * (1 + n % 3), 2] for n in range(400)]
    before = len(list(OPEN_FILES.iterdir()))
    cache = TrunkCache(member, examples, tmp_path, "fp32")
    for ids in examples[::57]:
        expected = member.trunk(torch.tensor([ids]), None)
        torch.testing.assert_close(cache.states([ids]), expected, atol=5e-3, rtol=0)
    assert len(list(OPEN_FILES.iterdir())) <= before
