"""Tiny models and their results, as earlier releases wrote them. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import pytest

from propaganda_detection import InputError, pipeline, train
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


@pytest.fixture
def unfinished(tiny_encoder, tmp_path, monkeypatch):
    """A run that lacks only its last stage. Version 3 stored these just as version 2 did."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_encoder, "encoder")
    shutil.copytree(FOLDER.with_name("version-2"), "run")
    Path("run/config.json").unlink()
    return Path("run/run.json")


def test_an_unfinished_run_of_version_2_is_refused(unfinished):
    with pytest.raises(InputError, match=r"format version 2, .* the release that began it"):
        train(tiny.documents(), "run")


def test_an_unfinished_run_of_version_3_goes_on_although_its_shipped_recipe_changed(unfinished):
    unfinished.write_text(json.dumps(json.loads(unfinished.read_text()) | {"format_version": 3}))
    train(tiny.documents(), "run", recipe="fast")
    detect = pipeline("propaganda-detection", model="run")
    assert [span["word"] for span in detect("We heard total ruin.")] == ["total ruin"]
