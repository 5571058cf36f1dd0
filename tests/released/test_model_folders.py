"""A tiny model and its results, as the first release wrote them. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import pytest

from propaganda_detection import pipeline, train
from tests import tiny

FOLDER = Path(__file__).with_name("version-1")
EXPECTED = json.loads(FOLDER.with_suffix(".json").read_text())


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_of_version_1_gives_its_old_results(saved_again, tmp_path):
    detect = pipeline("propaganda-detection", model=str(FOLDER))
    if saved_again:
        detect.save_pretrained(tmp_path)
        detect = pipeline("propaganda-detection", model=str(tmp_path))
    for result, expected in zip(detect(EXPECTED["inputs"]), EXPECTED["results"], strict=True):
        assert result == [s | {"score": pytest.approx(s["score"], abs=1e-4)} for s in expected]
    assert detect.fingerprint == EXPECTED["digest"]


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
