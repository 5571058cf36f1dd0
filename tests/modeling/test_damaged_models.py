import json
import shutil

import pytest
from safetensors.torch import load_file, save_file

from propaganda_detection import pipeline


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def load(folder):
    return pipeline("propaganda-detection", model=str(folder))


def test_a_truncated_weight_file(folder):
    path = folder / "members/tc-plain/model.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=r"tc-plain is truncated or damaged"):
        load(folder)


def test_a_missing_member(folder):
    shutil.rmtree(folder / "members/si-2")
    with pytest.raises(ValueError, match="member si-2 is missing"):
        load(folder)


@pytest.mark.parametrize("name", ["classifier.weight", "crf.transitions"])
def test_a_missing_weight_is_never_made_up(folder, name):
    path = folder / "members/si-1/model.safetensors"
    save_file({key: value for key, value in load_file(path).items() if key != name}, path)
    with pytest.raises(ValueError, match=f"lacks the weight {name}"):
        load(folder)


@pytest.mark.parametrize("name", ["tables.json", "stacker.json", "tokenizer.json"])
def test_a_missing_or_truncated_part(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:40])
    with pytest.raises(ValueError, match="truncated or damaged"):
        load(folder)
    (folder / name).unlink()
    with pytest.raises(ValueError, match=f"{name} is missing"):
        load(folder)


@pytest.mark.parametrize("name", ["tables.json", "stacker.json"])
@pytest.mark.parametrize("content", ["{}", "[]"])
def test_a_part_of_the_wrong_shape(folder, name, content):
    (folder / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name} is truncated or damaged"):
        load(folder)


def test_saving_replaces_only_an_earlier_save(tiny_detect, folder, tmp_path):
    (tmp_path / "README.md").write_text("My notes")
    for target, message in ((tmp_path, "would overwrite"), (folder, "holds a training run")):
        with pytest.raises(ValueError, match=message):
            tiny_detect.save_pretrained(target)
    assert (tmp_path / "README.md").read_text() == "My notes"
    for _ in range(2):
        tiny_detect.save_pretrained(tmp_path / "copy")
    assert load(tmp_path / "copy")("We heard total ruin.") == tiny_detect("We heard total ruin.")
    with pytest.raises(ValueError, match="only saves"):
        tiny_detect.save_pretrained(tmp_path / "copy", push_to_hub=True)


def test_a_folder_with_a_bundled_models_name_is_ambiguous(folder, propaganda, monkeypatch):
    monkeypatch.chdir(folder.rename(folder.with_name("base")).parent)
    status, _, err = propaganda("detect", "base/README.md", "--model", "base")
    assert status == 1
    assert "write ./base" in err


@pytest.mark.parametrize("name", ["config.json", "members/si-1/config.json"])
def test_a_newer_format_version(folder, name):
    config = json.loads((folder / name).read_text())
    (folder / name).write_text(json.dumps(config | {"format_version": 99}))
    with pytest.raises(ValueError, match=r"format version 99.*upgrade"):
        load(folder)


def test_a_plain_encoder_or_a_single_member(tiny_encoder, tiny_model):
    with pytest.raises(ValueError, match="'roberta' checkpoint, not a trained propaganda detector"):
        load(tiny_encoder)
    with pytest.raises(ValueError, match="'roberta-crf' checkpoint"):
        load(tiny_model / "members/si-1")
