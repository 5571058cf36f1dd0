"""Tiny models and their results, as earlier releases wrote them. Never regenerate these files."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from propaganda_detection import pipeline, train
from propaganda_detection.pipelines.training.recipe import load_recipe
from propaganda_detection.pipelines.training.run_folder import recipe_as_begun
from tests import tiny

FOLDER = Path(__file__).with_name("version-1")


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_of_an_earlier_version_gives_its_old_results(version, saved_again, tmp_path):
    folder = FOLDER.with_name(f"version-{version}")
    old = json.loads(folder.with_suffix(".json").read_text())
    detect = pipeline("propaganda-detection", model=str(folder))
    if saved_again:
        detect.save_pretrained(tmp_path)
        detect = pipeline("propaganda-detection", model=str(tmp_path))
    for result, expected in zip(detect(old["inputs"]), old["results"], strict=True):
        scores = (pytest.approx(span["score"], abs=1e-4) for span in expected)
        assert result == [span | {"score": next(scores), "quoted": False} for span in expected]


@pytest.mark.parametrize("decoding", ["marginals", "viterbi"])
def test_an_unfinished_training_run_of_version_1_is_finished(
    decoding, tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_encoder, "encoder")
    shutil.copytree(FOLDER, "run", ignore=shutil.ignore_patterns("tc-length", "stacker.json"))
    Path("run/config.json").unlink()
    Path("recipe.toml").write_text(tiny.RECIPE.format(encoder='"encoder"'))
    train(tiny.documents(), "run", recipe="recipe.toml", settings={"si.decoding": decoding})
    detect = pipeline("propaganda-detection", model="run")
    assert detect.model.config.decoding == decoding
    assert [span["word"] for span in detect("We heard total ruin.")] == ["total ruin"]


def test_an_unfinished_training_run_of_version_2_is_finished(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_encoder, "encoder")
    shutil.copytree(FOLDER.with_name("version-2"), "run")
    Path("run/config.json").unlink()
    Path("recipe.toml").write_text(tiny.RECIPE.format(encoder='"encoder"'))
    settings = tiny.SINGLE_PASS | {"max_steps": 120}
    train(tiny.documents(), "run", recipe="recipe.toml", settings=settings)
    detect = pipeline("propaganda-detection", model="run")
    assert [span["word"] for span in detect("We heard total ruin.")] == ["total ruin"]


def test_a_run_of_the_earlier_recipe_fast_goes_on_with_that_recipe(tmp_path):
    old, new = FOLDER.with_name("fast-2.toml"), load_recipe("fast")
    run = {"format_version": 2, "recipe": tomllib.loads(old.read_text()), "data": ""}
    (tmp_path / "run.json").write_text(json.dumps(run))
    assert recipe_as_begun(tmp_path, new) == load_recipe(old) != new
    for other in (load_recipe("fast", {"seed": 1}), load_recipe(old, {"layers": 5})):
        assert recipe_as_begun(tmp_path, other) == other
