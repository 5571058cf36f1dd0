"""`propaganda export`. benchmarks/deployment.py runs one in an environment without torch."""

import json
import shutil

import pytest

from propaganda_detection import InputError, PropagandaDetector, load
from propaganda_detection.cli.main import main
from propaganda_detection.modeling.predictors import cache, choice, export, quantization
from propaganda_detection.pipelines.detection.loading import load_chain
from tests import tiny

TEXTS = [article.text for article in tiny.documents(4, seed=3)]
INPUTS = [*TEXTS, "", {"text": TEXTS[0], "spans": [(0, 9), (20, 60)]}]


@pytest.fixture(scope="module")
def exported(tiny_model, tmp_path_factory):
    """Of a model that is gone, and moved since."""
    folder = tmp_path_factory.mktemp("export")
    source = shutil.copytree(tiny_model, folder / "source")
    assert main(["export", "--model", str(source), str(folder / "new/first")]) == 0
    shutil.rmtree(source)
    return (folder / "new/first").rename(folder / "moved")


@pytest.mark.parametrize("has_vnni", [True, False])
def test_it_gives_its_models_results_on_either_kind_of_processor(
    has_vnni, exported, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(choice, "NARROWEST_ACCELERATED", 0)
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(quantization, "sums_exactly", lambda: has_vnni)
    model, chain = load_chain(tiny_model, device="cpu"), load_chain(exported)
    assert (chain.fingerprint, chain.quantization) == (model.fingerprint, model.quantization)
    assert load(exported, threads=1)(INPUTS) == model(INPUTS)
    assert any(model(TEXTS))


def test_the_command_takes_it_and_leaves_the_gpu_alone(exported, propaganda, tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "has_gpu", lambda: True)
    (file := tmp_path / "a.txt").write_text(TEXTS[0])
    status, out, err = propaganda("detect", file, "--model", exported, "--json")
    assert (status, json.loads(out), err) == (0, load(exported)(TEXTS[0]), "")
    status, _, err = propaganda("detect", file, "--model", exported, "--dtype", "float32")
    assert status == 1 and "only in int8" in err


def test_what_needs_the_weights_asks_for_the_original(exported):
    with pytest.raises(InputError, match="is an int8 export"):
        PropagandaDetector.from_pretrained(exported)


@pytest.mark.parametrize("pattern", ["int8/*.npy", "int8/*.onnx", "export.json", "stacker.json"])
def test_a_cut_file_is_named(pattern, exported, tmp_path):
    for file in shutil.copytree(exported, tmp_path / "copy").glob(pattern):
        file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(InputError, match=rf"{pattern.rpartition('.')[2]} is .* damaged"):
        load(tmp_path / "copy")


def test_a_later_releases_export_is_refused(exported, tmp_path):
    (shutil.copytree(exported, tmp_path / "copy") / "export.json").write_text(
        '{"format_version": 2}'
    )
    with pytest.raises(InputError, match="version 2, but this release reads versions up to 1"):
        load(tmp_path / "copy")


def test_a_folder_with_files_is_left_alone(tiny_model, propaganda, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    status, _, err = propaganda("export", "--model", tiny_model, tmp_path)
    assert status == 1 and "not an empty folder" in err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_an_interrupted_export_leaves_nothing(tiny_model, propaganda, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(export._MemberExport, "_upper", interrupt)
    assert propaganda("export", "--model", tiny_model, tmp_path)[0] == 130
    assert list(tmp_path.iterdir()) == []
