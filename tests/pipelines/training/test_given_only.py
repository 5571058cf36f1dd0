"""A classifier that reads only given spans."""

import pytest

from propaganda_detection import InputError, evaluate, pipeline, train
from propaganda_detection.modeling.predictors.pytorch import TorchPredictor
from propaganda_detection.pipelines.training.recipe_files import load_recipe
from tests import tiny

TEXT = "We heard greedy crooks."
MEMBERS = tiny.members("si-1", "tc-length", "single-1")


def test_it_is_run_for_given_spans_and_not_for_found_ones(tiny_recipe, tmp_path, monkeypatch):
    settings = MEMBERS | {"decoder.given_only": ["tc-length"], "single_pass.max_steps": 120}
    folder = train(tiny.documents(), tmp_path / "run", recipe=tiny_recipe, settings=settings)
    pipeline("propaganda-detection", model=str(folder)).save_pretrained(tmp_path / "saved")
    detect = pipeline("propaganda-detection", model=str(tmp_path / "saved"))
    called, run_batch = set(), TorchPredictor.run_batch

    def spy(predictor, members, rows):
        called.update(members)
        return run_batch(predictor, members, rows)

    monkeypatch.setattr(TorchPredictor, "run_batch", spy)
    assert [(s["word"], s["entity_group"]) for s in detect(TEXT)] == [("greedy crooks", "Insult")]
    assert called == {"si-1", "single-1"}
    assert detect({"text": TEXT, "spans": [(9, 22)]})[0]["entity_group"] == "Insult"
    assert "tc-length" in called
    stackers = detect.model.stacker
    assert "log_odds:tc-length" in stackers["given"].keys() - stackers["found"].keys()
    assert evaluate(detect, tiny.documents(3, seed=9))["flc"]["f1"] > 0.9


def test_something_must_be_left_to_judge_found_spans():
    with pytest.raises(InputError, match="must name found spans"):
        load_recipe("base", {"decoder.given_only": ["tc-plain", "tc-length"]})
