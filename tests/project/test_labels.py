import gzip
import json
import re
from pathlib import Path

import pytest
from datasets import get_dataset_config_names, load_dataset

from propaganda_detection.processing.glossary import GLOSSARY

LABELS = Path(__file__).parents[2] / "labels"
SETS = sorted(path.name.partition(".")[0] for path in LABELS.glob("*.jsonl.gz"))
OWN_TEXTS = {"written", "arguments", "prose", "reference", "translated", "commentary"}


def test_the_card_lists_every_set():
    assert sorted(get_dataset_config_names(str(LABELS))) == SETS


@pytest.mark.parametrize("name", SETS)
def test_a_set_opens_as_a_dataset_of_the_cards_size(name, tmp_path):
    rows = load_dataset(str(LABELS), name, split="train", cache_dir=str(tmp_path))
    cells = re.search(rf"^\| `{name}` \|(.*)", (LABELS / "README.md").read_text("utf-8"), re.M)[1]
    counts = [cell.strip() for cell in cells.split("|")]
    assert counts[0] == f"{len(rows):,}"
    assert f"{sum(map(len, rows['spans'])):,}" in counts[1:3]


@pytest.mark.parametrize("name", SETS)
def test_rows_say_who_labelled_them_and_hold_no_one_elses_text(name):
    with gzip.open(LABELS / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    assert all(row["labelled_by"] and ("text" in row) == (name in OWN_TEXTS) for row in rows)
    assert {span["label"] for row in rows for span in row["spans"]} <= set(GLOSSARY)
