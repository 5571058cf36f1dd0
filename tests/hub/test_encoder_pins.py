"""Adapters over an encoder on the Hub, which changes or fails under them."""

import json
import shutil
import time
from pathlib import Path

import pytest
from huggingface_hub import HfApi, constants

from propaganda_detection import bundled, pipeline, train
from propaganda_detection.modeling.member_configs import MemberConfig
from propaganda_detection.pipelines.sharing.bundled import BUNDLED_NAMES
from tests import tiny
from tests.hub import hub_server

ENCODER, TEXT = "researcher/encoder", "We heard total ruin."


@pytest.fixture
def adapters(connected_hub, tiny_encoder, tiny_data, tiny_recipe, tmp_path):
    HfApi().create_repo(ENCODER)
    HfApi().upload_folder(repo_id=ENCODER, folder_path=tiny_encoder)
    settings = tiny.SINGLE_PASS | {"encoder": ENCODER, "lora_rank": 4, "max_steps": 1}
    folder = train(tiny_data, tmp_path / "model", recipe=tiny_recipe, settings=settings)
    return str(folder)


def scores(model):
    return pipeline("propaganda-detection", model=model)({"text": TEXT, "spans": [(9, 19)]})


def test_a_change_upstream_does_not_reach_a_new_install(adapters, connected_hub, tmp_path):
    before = scores(adapters)
    other = tiny.write_encoder(tmp_path / "other", layers=3, vocabulary=300)
    HfApi().upload_folder(repo_id=ENCODER, folder_path=other)
    shutil.rmtree(constants.HF_HUB_CACHE)
    assert scores(adapters) == before
    connected_hub.requests.clear()
    assert scores(adapters) == before
    assert not connected_hub.requests


def test_a_commit_that_is_gone_gives_way_to_the_same_files(adapters):
    before = scores(adapters)
    for path in Path(adapters).glob("members/*/config.json"):
        gone = {"base_encoder_revision": "0" * 40}
        path.write_text(json.dumps(json.loads(path.read_text()) | gone))
    assert scores(adapters) == before


def test_a_changed_tokenizer_is_refused(adapters):
    (path,) = Path(constants.HF_HUB_CACHE).glob("*/snapshots/*/tokenizer.json")
    original = path.read_text()
    fewer_merges, swapped = json.loads(original), json.loads(original)
    del fewer_merges["model"]["merges"][-20:]
    ids = swapped["model"]["vocab"]
    ids["a"], ids["b"] = ids["b"], ids["a"]
    for changed in (fewer_merges, swapped):
        path.write_text(json.dumps(changed))
        with pytest.raises(ValueError, match="no longer has the tokenizer"):
            scores(adapters)


def test_a_dropped_download_is_one_line_and_the_next_try_works(adapters, propaganda, tmp_path):
    respond = hub_server._Handler.respond

    def drop(handler):
        if not handler.path.endswith("model.safetensors"):
            return respond(handler)
        handler.send_response(200)
        handler.send_header("Content-Length", "100000")
        return handler.end_headers()

    shutil.rmtree(constants.HF_HUB_CACHE)
    (tmp_path / "a.txt").write_text(TEXT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hub_server._Handler, "do_GET", drop)
        patch.setattr(time, "sleep", lambda seconds: None)
        status, _, err = propaganda("detect", tmp_path / "a.txt", "--model", adapters)
    assert status == 1
    assert err.startswith(f"propaganda: the download of the encoder {ENCODER} broke off")
    assert err.count("\n") == 1
    assert propaganda("detect", tmp_path / "a.txt", "--model", adapters)[0] == 0


@pytest.mark.parametrize("model", BUNDLED_NAMES)
def test_a_bundled_member_is_pinned_and_so_are_earlier_adapters_over_its_encoder(model):
    for path in Path(bundled(model)).glob("members/*/config.json"):
        stored = json.loads(path.read_text())
        earlier = MemberConfig(**{k: stored[k] for k in ("base_encoder", "base_encoder_digest")})
        assert all(earlier.pin.values())
        assert earlier.pin.items() <= stored.items()
