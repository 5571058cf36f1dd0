"""Going on from the bundled multilingual model, with invented Ukrainian articles."""

import json

from propaganda_detection import Document, Span
from propaganda_detection.pipelines.detection.loading import load_chain
from tests import tiny

PLAIN = ["Рада зібралася у вівторок.", "Звіт буде в березні.", "Міст збудували зі сталі."]
CUES = {"Образа": ["жалюгідні брехуни", "продажні боягузи"], "Гасло": ["разом до перемоги"]}
FRAMES = ["У листівці написано: {}.", "Із зали кричали {}!", "Ми почули {} на площі."]


def articles():
    cues = [(label, cue) for label, own in CUES.items() for cue in own]
    for number in range(9):
        (label, cue), frame = cues[number % 3], FRAMES[number // 3]
        text = f"{PLAIN[(number + number // 3) % 3]} {frame.format(cue)}"
        yield Document(
            str(number), text, (Span(text.index(cue), text.index(cue) + len(cue), label),)
        )


def test_it_learns_new_labels_in_the_users_language_and_stays_small(propaganda, tmp_path):
    data, folder = tiny.write_jsonl(tmp_path / "labels.jsonl", articles()), tmp_path / "model"
    command = ["train", "--data", data, "--from", "multilingual", "--output", folder]
    status, _, messages = propaganda(*command)
    assert status == 0, messages
    assert sum(path.stat().st_size for path in folder.rglob("*.safetensors")) < 15e6
    assert not json.loads((folder / "config.json").read_text())["english_only"]
    assert "Da San Martino" in (folder / "README.md").read_text(encoding="utf-8")
    spans = load_chain(folder)("Сесія почалася о десятій. Хтось сказав, що це продажні боягузи.")
    best = max(spans, key=lambda span: span["score"])
    assert (best["word"], best["entity_group"]) == ("продажні боягузи", "Образа")
