from dataclasses import asdict
from pathlib import Path

import pytest

from propaganda_detection import bundled
from propaganda_detection.modeling.detector import read_detector_config
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from propaganda_detection.pipelines.sharing.cards import detector_card
from propaganda_detection.pipelines.training.recipe import Recipe, flatten, load_recipe
from propaganda_detection.processing.glossary import GLOSSARY

ROOT = Path(__file__).parents[2]
# As docs/training.md says.
WITH_TWINS = {"folds": 2, "twin_weight": 4.0, "single_pass.teacher": "fast"}
OVERRIDES = {
    "base": WITH_TWINS,
    "accurate": WITH_TWINS,
    "fast": {"single_pass.screen": "fast", "single_pass.units": 1536, "twin_weight": 4.0},
    "multilingual": {
        "average_folds": True,
        "single_pass.screen": "fast",
        "single_pass.num_train_epochs": 2.5,
        "single_pass.learning_rate": 7e-4,
        "single_pass.taught.learning_rate": 9e-4,
    },
}


@pytest.mark.parametrize("model", BUNDLED_NAMES)
def test_it_is_small_and_comes_from_the_committed_recipe(model):
    files = [path for path in Path(bundled(model)).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 30e6
    assert not {"run.json", "README.md"} & {path.name for path in files}
    config = read_detector_config(Path(bundled(model)), model)
    # A model does not record the settings that came after it, which it had at their defaults.
    recorded = flatten(asdict(Recipe())) | config.training["recipe"]
    assert recorded == flatten(asdict(load_recipe(model, OVERRIDES.get(model))))
    assert set(config.labels) == set(GLOSSARY)


@pytest.mark.parametrize("model", BUNDLED_NAMES)
def test_its_card_is_the_generated_one(model):
    card = (ROOT / f"model_cards/{model}.md").read_text(encoding="utf-8")
    assert card == detector_card(read_detector_config(Path(bundled(model)), model), bundled=model)
    assert all(
        part in card for part in ("Da San Martino", "(PTC dev)", "Sentence F1", "Leaning: left")
    )
