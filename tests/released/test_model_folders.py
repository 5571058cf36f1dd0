"""Tiny models and their results, as earlier releases wrote them. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import pytest

from propaganda_detection import InputError, pipeline, train
from tests import tiny

FOLDER = Path(__file__).with_name("version-1")


@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_of_an_earlier_version_gives_its_old_results(version, saved_again, tmp_path):
    folder = FOLDER.with_name(f"version-{version}")
    old = json.loads(folder.with_suffix(".json").read_text())
    detect = pipeline("propaganda-detection", model=str(folder))
    if saved_again:
        detect.save_pretrained(tmp_path)
        detect = pipeline("propaganda-detection", model=str(tmp_path))
    for result, expected in zip(detect(old["inputs"]), old["results"], strict=True):
        assert [{key: new[key] for key in expected[0]} for new in result] == [
            span | {"score": pytest.approx(span["score"], abs=1e-4)} for span in expected
        ]


@pytest.mark.parametrize("version", [2, 3, 4])
def test_an_unfinished_run_of_an_earlier_release_is_refused(version, tmp_path):
    folder = shutil.copytree(FOLDER.with_name(f"version-{version}"), tmp_path / "run")
    (folder / "config.json").unlink()
    with pytest.raises(InputError, match=rf"version {version}, .* the release that began it"):
        train(tiny.documents(), folder)


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_training_goes_on_from_an_earlier_version(version, tmp_path):
    start = str(FOLDER.with_name(f"version-{version}"))
    train(tiny.documents(4), tmp_path, settings={"start_from": start, "max_steps": 1})
    before, after = (
        pipeline("propaganda-detection", model=str(own))("We heard total ruin.")
        for own in (start, tmp_path)
    )
    assert [span["word"] for span in after] == [span["word"] for span in before] == ["total ruin"]
