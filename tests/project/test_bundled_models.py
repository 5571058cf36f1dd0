from pathlib import Path

import pytest

from propaganda_detection import bundled
from propaganda_detection.modeling.detector import read_detector_config
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from propaganda_detection.pipelines.sharing.cards import detector_card
from propaganda_detection.pipelines.training.recipe_files import load_recipe
from propaganda_detection.processing.glossary import GLOSSARY

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("model", BUNDLED_NAMES)
def test_it_is_small_and_comes_from_the_committed_recipe(model):
    files = [path for path in Path(bundled(model)).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 30e6
    assert not {"run.json", "README.md"} & {path.name for path in files}
    config = read_detector_config(Path(bundled(model)), model)
    assert config.training["recipe"] == load_recipe(model).model_dump(exclude_none=True)
    assert set(config.labels) == set(GLOSSARY)


@pytest.mark.parametrize("model", BUNDLED_NAMES)
def test_its_card_is_the_generated_one(model):
    card = (ROOT / f"model_cards/{model}.md").read_text(encoding="utf-8")
    assert card == detector_card(read_detector_config(Path(bundled(model)), model), bundled=model)
    assert all(
        part in card for part in ("Da San Martino", "(PTC dev)", "Sentence F1", "Leaning: left")
    )


def test_all_the_weights_together_are_small():
    files = [path for name in BUNDLED_NAMES for path in Path(bundled(name)).rglob("*.safetensors")]
    assert 0 < sum(path.stat().st_size for path in files) < 50e6
