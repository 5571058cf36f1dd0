"""The loopback Hub, as the real client sees it."""

import hashlib
import subprocess
import sys
from pathlib import Path

import huggingface_hub as client
import pytest
from huggingface_hub import constants, errors

REPO = "researcher/detector"
WEIGHTS = bytes(range(256)) * 10
FILES = {"config.json": b"{}", "members/a/model.safetensors": WEIGHTS, "members/a/é b.json": b"[]"}


def contents(folder):
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def put(path, content, **options):
    return client.upload_file(repo_id=REPO, path_in_repo=path, path_or_fileobj=content, **options)


def get(path, **options):
    return Path(client.hf_hub_download(REPO, path, **options)).read_bytes()


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        path = tmp_path / "model" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return tmp_path / "model"


@pytest.fixture
def filled(connected_hub, folder):
    client.create_repo(REPO, private=True)
    client.upload_folder(repo_id=REPO, folder_path=folder)
    return connected_hub


def test_creating_repositories(connected_hub):
    assert client.whoami()["name"] == connected_hub.user
    assert client.create_repo("detector").repo_id == REPO
    assert client.create_repo(REPO, private=True, exist_ok=True).repo_id == REPO
    assert client.model_info(REPO, token=False).private is False
    with pytest.raises(errors.HfHubHTTPError, match="409"):
        client.create_repo(REPO)
    with pytest.raises(errors.HfHubHTTPError, match="403"):
        client.create_repo("other/detector", exist_ok=True)


@pytest.mark.parametrize(("part_size", "puts"), [(len(WEIGHTS), 1), (1000, 3)])
def test_a_folder_comes_back_and_its_weights_go_by_lfs(connected_hub, folder, part_size, puts):
    connected_hub.part_size = part_size
    client.create_repo(REPO)
    client.upload_folder(repo_id=REPO, folder_path=folder)
    assert connected_hub.lfs_uploads == {hashlib.sha256(WEIGHTS).hexdigest(): WEIGHTS}
    assert [method for method, _ in connected_hub.requests].count("PUT") == puts
    pulled = contents(client.snapshot_download(REPO, token=False))
    assert pulled == connected_hub.files(REPO)
    del pulled[".gitattributes"]
    assert pulled == FILES


@pytest.mark.parametrize("part_size", [len(WEIGHTS), 1000])
def test_an_upload_with_another_hash_is_refused(connected_hub, part_size):
    connected_hub.part_size = part_size
    client.create_repo(REPO)
    addition = client.CommitOperationAdd("model.safetensors", WEIGHTS)
    addition.path_or_fileobj = WEIGHTS[::-1]
    with pytest.raises(RuntimeError) as refusal:
        client.create_commit(REPO, [addition], commit_message="Add weights")
    assert "SHA-256" in str(refusal.value.__cause__)
    assert not connected_hub.lfs_uploads


def test_unchanged_files_make_no_commit(filled, folder):
    client.upload_folder(repo_id=REPO, folder_path=folder)
    assert len(client.list_repo_commits(REPO)) == 2


def test_deletions(filled, folder):
    put("members/b/stale.json", b"{}")
    client.upload_folder(repo_id=REPO, folder_path=folder, delete_patterns="members/*")
    assert filled.files(REPO).keys() == {".gitattributes", *FILES}
    client.delete_folder("members", REPO)
    assert client.list_repo_files(REPO) == [".gitattributes", "config.json"]
    with pytest.raises(errors.EntryNotFoundError):
        client.delete_file("absent.json", REPO)


def test_revisions(filled):
    first = client.model_info(REPO).sha
    client.create_tag(REPO, tag="v1")
    client.create_branch(REPO, branch="try/this")
    client.create_branch(REPO, branch="try/this", exist_ok=True)
    put("config.json", b"branch", revision="try/this")
    put("config.json", b"main")
    proposed = put("config.json", b"proposed", create_pr=True).pr_revision
    expected = {first: b"{}", "v1": b"{}", "try/this": b"branch", "main": b"main"}
    for revision, content in (expected | {proposed: b"proposed"}).items():
        assert get("config.json", revision=revision) == content
        snapshot = client.snapshot_download(REPO, revision=revision)
        assert contents(snapshot) == filled.files(REPO, revision)
    refs = client.list_repo_refs(REPO)
    assert [branch.name for branch in refs.branches] == ["main", "try/this"]
    assert [(tag.name, tag.target_commit) for tag in refs.tags] == [("v1", first)]
    with pytest.raises(errors.HfHubHTTPError, match="412"):
        put("config.json", b"late", parent_commit=first)


def test_the_lookups_of_from_pretrained(filled):
    revision = client.HfApi().resolve_revision(REPO)
    assert get("members/a/model.safetensors", revision=revision) == WEIGHTS
    assert client.file_exists(REPO, "config.json")
    assert not client.file_exists(REPO, "adapter_config.json")
    assert [entry.path for entry in client.list_repo_tree(REPO, "members")] == ["members/a"]
    with pytest.raises(errors.EntryNotFoundError):
        list(client.list_repo_tree(REPO, "additional_chat_templates"))


@pytest.mark.parametrize(
    ("change", "error", "status"),
    [
        ({"token": False}, errors.RepositoryNotFoundError, 401),
        ({"token": "hf_wrong"}, errors.HfHubHTTPError, 401),
        ({"repo_id": "researcher/absent"}, errors.RepositoryNotFoundError, 404),
        ({"repo_id": "absent"}, errors.RepositoryNotFoundError, 404),
        ({"repo_id": "researcher/absent", "token": False}, errors.RepositoryNotFoundError, 401),
        ({"revision": "absent"}, errors.RevisionNotFoundError, 404),
        ({"filename": "absent.json"}, errors.RemoteEntryNotFoundError, 404),
    ],
)
def test_failed_downloads(filled, change, error, status):
    with pytest.raises(error) as failure:
        client.hf_hub_download(**{"repo_id": REPO, "filename": "config.json"} | change)
    assert (type(failure.value), failure.value.response.status_code) == (error, status)


def test_writing_needs_the_token(connected_hub, monkeypatch):
    client.create_repo(REPO)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(errors.HfHubHTTPError, match="401"):
        client.create_repo("another")
    with pytest.raises(errors.RepositoryNotFoundError):
        put("config.json", b"{}")
    with pytest.raises(errors.HfHubHTTPError, match="Invalid user token"):
        client.whoami("hf_wrong")


def test_a_card_gives_the_repository_its_metadata(filled):
    result = client.EvalResult("token-classification", "ptc", "PTC", "f1", 0.5)
    data = client.ModelCardData(model_name="detector", pipeline_tag="ner", eval_results=[result])
    client.ModelCard(f"---\n{data.to_yaml()}\n---\nText").push_to_hub(REPO)
    info = client.model_info(REPO)
    assert (info.pipeline_tag, info.card_data.eval_results) == ("ner", [result])


@pytest.mark.parametrize(
    ("metadata", "fault"),
    [
        ("tags: [", "Invalid YAML"),
        ("base_model: ./runs/first", "base_model"),
        ("model-index: [{name: a, results: [{metrics: [{type: f1}]}]}]", "metrics.value"),
    ],
)
def test_a_faulty_card_is_refused(filled, metadata, fault):
    with pytest.raises(ValueError, match=fault):
        put("README.md", f"---\n{metadata}\n---\n".encode())


def test_the_cache_serves_offline(filled, monkeypatch):
    online = client.snapshot_download(REPO)
    filled.requests.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert client.snapshot_download(REPO) == online
    assert filled.requests == []


def test_another_process_needs_only_the_environment(filled, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    program = f"""
import huggingface_hub as client
client.upload_file(repo_id={REPO!r}, path_in_repo="new.safetensors", path_or_fileobj=b"new")
print(client.snapshot_download({REPO!r}))
"""
    environment = filled.environment(tmp_path / "home")
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    snapshot = Path(printed.strip())
    assert snapshot.is_relative_to(tmp_path / "home")
    assert contents(snapshot) == filled.files(REPO)
    assert b"new" in filled.lfs_uploads.values()
    assert "HF_TOKEN" not in filled.environment(tmp_path, token=False)
