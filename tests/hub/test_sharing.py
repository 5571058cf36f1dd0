import json
import shutil
import subprocess
import sys

import pytest
import torch
from huggingface_hub import HfApi, ModelCard, try_to_load_from_cache
from transformers import AutoModelForTokenClassification, RobertaModel

from propaganda_detection import InputError, pipeline, train
from tests import tiny

TASK, REPO = "propaganda-detection", "researcher/detector"
TEXT = "One member said greedy crooks in the hall. We heard total ruin."
PULL = """
import json, sys
from propaganda_detection import pipeline

detect = pipeline("propaganda-detection", model=sys.argv[1], revision="v1")
print(json.dumps(detect(sys.argv[2])))
"""


def test_a_repository_is_whole_and_holds_no_code_pickle_or_path(
    connected_hub, tiny_detect, tmp_path_factory
):
    tiny_detect.push_to_hub(REPO)
    files = connected_hub.files(REPO)
    members = ["si-1", "si-2", "tc-plain", "tc-length"]
    assert files.keys() == {
        *(".gitattributes", "README.md", "config.json", "stacker.json", "tables.json"),
        *("tokenizer.json", "tokenizer_config.json"),
        *(f"members/{m}/{name}" for m in members for name in ("config.json", "model.safetensors")),
    }
    assert files["members/si-1/model.safetensors"] in connected_hub.lfs_uploads.values()
    assert json.loads(files["config.json"])["format_version"] == 5
    local = tmp_path_factory.getbasetemp().name.encode()
    assert [name for name, content in files.items() if local in content] == []


def test_the_card_has_the_runs_scores_as_model_index(connected_hub, tiny_detect):
    tiny_detect.push_to_hub(REPO)
    card = ModelCard(connected_hub.files(REPO)["README.md"].decode())
    scores = tiny_detect.model.config.evaluation
    assert {result.metric_name: result.metric_value for result in card.data.eval_results} == {
        f"{task.upper()} F1": round(scores[task]["f1"], 4) for task in ("si", "tc", "flc")
    }
    assert f'model="{REPO}"' in card.text
    assert "| Slogan |" in card.text
    assert "Propaganda Techniques Corpus" not in card.text


def test_a_fresh_process_pulls_a_private_revision_and_then_works_offline(
    connected_hub, tiny_detect, tmp_path
):
    tiny_detect.push_to_hub(REPO, private=True, revision="v1")

    def pull(**variables):
        environment = connected_hub.environment(tmp_path) | variables
        output = subprocess.check_output([sys.executable, "-c", PULL, REPO, TEXT], env=environment)
        return json.loads(output)

    assert pull() == tiny_detect(TEXT) != []
    connected_hub.requests.clear()
    assert pull(HF_HUB_OFFLINE="1") == tiny_detect(TEXT)
    assert connected_hub.requests == []


def test_pull_save_push_and_pull_again(connected_hub, tiny_detect, propaganda, tmp_path):
    tiny_detect.push_to_hub(REPO)
    pipeline(TASK, model=REPO).save_pretrained(tmp_path)
    status, out, _ = propaganda("push", "researcher/copy", "--model", tmp_path)
    assert status == 0
    assert "researcher/copy" in out
    copy = pipeline(TASK, model="researcher/copy")
    assert copy(TEXT) == tiny_detect(TEXT)


def test_a_pull_request_against_a_branch_can_be_added_to(connected_hub, tiny_detect):
    commit = tiny_detect.push_to_hub(REPO, revision="next", create_pr=True)
    assert "members/si-1/model.safetensors" in connected_hub.files(REPO, commit.pr_revision)
    assert connected_hub.files(REPO, "next").keys() == {".gitattributes"}

    stale = "members/old/config.json"
    HfApi().upload_file(
        path_or_fileobj=b"{}", path_in_repo=stale, repo_id=REPO, revision=commit.pr_revision
    )
    tiny_detect.push_to_hub(REPO, revision=commit.pr_revision)
    assert stale not in connected_hub.files(REPO, commit.pr_revision)
    with pytest.raises(InputError, match="no such branch or pull request"):
        tiny_detect.push_to_hub(REPO, revision="refs/pr/9")


@pytest.mark.parametrize(("create_pr", "message"), [(True, "already"), (False, "does not exist")])
def test_a_push_that_cannot_work_makes_no_repository(
    connected_hub, tiny_detect, create_pr, message
):
    with pytest.raises(InputError, match=message):
        tiny_detect.push_to_hub(REPO, revision="refs/pr/1", create_pr=create_pr)
    assert not HfApi().repo_exists(REPO)


def test_one_member_alone(connected_hub, tiny_model, tiny_detect, propaganda):
    assert propaganda("push", REPO, "--model", tiny_model, "--member", "si-2")[0] == 0
    member = AutoModelForTokenClassification.from_pretrained(REPO)
    torch.testing.assert_close(member.state_dict(), tiny_detect.model.members["si-2"].state_dict())


def test_adapters_over_a_named_encoder_are_pushed_whole(
    connected_hub, tiny_encoder, tiny_data, tiny_recipe, propaganda, tmp_path, monkeypatch
):
    api, encoder = HfApi(), "researcher/encoder"
    api.create_repo(encoder)
    api.upload_folder(repo_id=encoder, folder_path=tiny_encoder)
    command = ["train", "--data", tiny_data, "--recipe", tiny_recipe, "--output", tmp_path / "a"]
    command += ["--encoder", encoder, "--set", "lora_rank=4", "--set", "frozen_share=0.5"]
    assert propaganda(*command, "--set", "max_steps=5", "--push-to-hub", REPO)[0] == 0
    adapters = tiny.weights(tmp_path / "a")
    assert not any("embeddings" in name for name in adapters)
    given = {"text": TEXT, "spans": [(16, 29)]}
    assert pipeline(TASK, model=REPO)(given) == pipeline(TASK, model=str(tmp_path / "a"))(given)
    assert "members/si-1/model.safetensors" in connected_hub.files(REPO)

    settings = {"start_from": str(tmp_path / "a"), "lora_rank": 4, "frozen_share": 0.5}
    settings |= {"max_steps": 1, "learning_rate": 1e-12}
    monkeypatch.setattr(
        "propaganda_detection.pipelines.training.loop.trainer._CRF_LEARNING_RATE", 0.0
    )
    train(tiny_data, tmp_path / "b", recipe=tiny_recipe, settings=settings)
    torch.testing.assert_close(tiny.weights(tmp_path / "b"), adapters)

    changed = RobertaModel.from_pretrained(tiny_encoder)
    changed.encoder.layer[0].output.dense.bias.data += 1
    changed.save_pretrained(try_to_load_from_cache(encoder, "config.json").rpartition("/")[0])
    with pytest.raises(ValueError, match="no longer has the weights"):
        pipeline(TASK, model=str(tmp_path / "a"))


@pytest.mark.parametrize(("first", "second"), [(None, "si-1"), ("si-1", None)])
def test_a_member_and_a_detector_never_share_a_repository(
    connected_hub, tiny_detect, first, second
):
    tiny_detect.push_to_hub(REPO, member=first)
    files = connected_hub.files(REPO)
    with pytest.raises(InputError, match="which this push would ruin"):
        tiny_detect.push_to_hub(REPO, member=second)
    assert connected_hub.files(REPO) == files


def test_a_missing_or_wrong_token_stops_training_before_it_starts(
    connected_hub, tiny_data, tiny_recipe, propaganda, tmp_path, monkeypatch
):
    command = ["train", "--data", tiny_data, "--recipe", tiny_recipe, "--output", tmp_path / "run"]
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    assert "refused the token" in propaganda(*command, "--push-to-hub", REPO)[2]
    monkeypatch.delenv("HF_TOKEN")
    assert "needs a Hub token" in propaganda(*command, "--push-to-hub", REPO)[2]
    assert not (tmp_path / "run").exists()


def test_a_private_model_never_goes_to_a_public_repository(connected_hub, tiny_detect):
    HfApi().create_repo(REPO)
    with pytest.raises(InputError, match="exists and is public"):
        tiny_detect.push_to_hub(REPO, private=True)
    assert connected_hub.files(REPO).keys() == {".gitattributes"}


def test_what_cannot_be_pulled_is_named(
    connected_hub, tiny_detect, tiny_model, propaganda, tmp_path, monkeypatch
):
    def error(*model):
        (tmp_path / "text.txt").write_text(TEXT)
        status, out, err = propaganda("detect", tmp_path / "text.txt", "--model", *model)
        assert (status, out) == (1, "")
        return err.splitlines()[-1]

    folder = shutil.copytree(tiny_model, tmp_path / "model")
    shutil.rmtree(folder / "members/tc-plain")
    HfApi().create_repo("researcher/partial")
    HfApi().upload_folder(repo_id="researcher/partial", folder_path=folder)
    tiny_detect.push_to_hub(REPO, private=True)
    assert "member tc-plain is missing" in error("researcher/partial")
    assert "no such repository" in error("researcher/absent")
    assert "no revision 'v9'" in error(REPO, "--revision", "v9")
    monkeypatch.delenv("HF_TOKEN")
    assert "a private one needs a token" in error(REPO)
    with pytest.raises(OSError, match="token"):
        pipeline(TASK, model=REPO)
    assert pipeline(TASK, model=REPO, token=connected_hub.token)(TEXT) == tiny_detect(TEXT)
