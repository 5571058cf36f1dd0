"""Out-of-fold fitting, and a recipe of several steps."""

import json
from dataclasses import replace

import torch
from safetensors.torch import load_file

from propaganda_detection import evaluate, train
from propaganda_detection.modeling.storage import member_config
from propaganda_detection.pipelines.training.data.splits import fold_articles
from tests import tiny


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


def jobs_of(folder):
    return [(job["name"], job["fold"]) for job in config_of(folder)["training"]["steps"]]


def test_all_articles_are_fitted_on_and_learnt_from(tiny_recipe, tmp_path):
    settings = tiny.members("si-1", "tc-length") | {"folds": 2}
    train(tiny.documents(40), tmp_path, recipe=tiny_recipe, settings=settings)
    config = config_of(tmp_path)
    assert [job["data"]["gold"]["articles"] for job in config["training"]["steps"]][:3] == [
        20,
        20,
        40,
    ]
    assert config["evaluation"]["articles"] == 40
    assert evaluate(tmp_path, tiny.documents(10, seed=9))["flc"]["f1"] > 0.8
    assert not (tmp_path / "work").exists()


def test_folds_share_the_steps_without_gold_and_the_model_is_their_mean(tiny_recipe, tmp_path):
    labels = tiny.write_jsonl(tmp_path / "news.jsonl", tiny.documents(6, seed=5))
    options = {"recipe": tiny_recipe, "settings": tiny.IN_STEPS, "labels": labels}
    folder = train(tiny.documents(6), tmp_path / "run", only="single-1", **options)
    first, second = (load_file(path) for path in folder.glob("work/mixed.*/model.safetensors"))
    assert not torch.allclose(first["tagger.weight"], second["tagger.weight"])
    mean = {f"single-1/{key}": (first[key] + second[key]) / 2 for key in first}
    torch.testing.assert_close(tiny.weights(folder), mean)
    train(tiny.documents(6), folder, **options)
    assert jobs_of(folder) == [
        ("trunk", None),
        ("narrowed", None),
        ("mixed", 1),
        ("mixed", 2),
        ("mean", None),
    ]
    assert member_config(folder / "members/single-1").intermediate_size == 24
    card = (folder / "README.md").read_text(encoding="utf-8")
    assert f"`{config_of(folder)['training']['steps'][0]['data']['news']['digest']}`" in card
    assert "| mean | mixed, fold 1; mixed, fold 2 | average |" in card


def test_without_other_labels_their_steps_give_way_and_nothing_is_averaged(tiny_recipe, tmp_path):
    train(tiny.documents(6), tmp_path, recipe=tiny_recipe, settings=tiny.IN_STEPS)
    expected = [(name, fold) for name in ("alone", "mixed") for fold in (1, 2, None)]
    assert jobs_of(tmp_path) == expected
