"""A detector, or one member, as a self-contained folder or Hub repository."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import (
    CommitInfo,
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    get_token,
)
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    OfflineModeIsEnabled,
    RevisionNotFoundError,
)
from huggingface_hub.utils import httpx, validate_repo_id

from propaganda_detection.modeling.detector import MEMBERS_FOLDER, PropagandaDetector
from propaganda_detection.modeling.loading import quietly
from propaganda_detection.pipelines.sharing.cards import member_card, write_card
from propaganda_detection.processing.errors import InputError

_LOG_IN = "run `hf auth login` or set HF_TOKEN to a token that may write"


def save_with_card(
    model: PropagandaDetector, folder: Path, name: str | None = None, **options: Any
) -> None:
    """Write the members, tokenizer, tables, stacker, config and card."""
    model.save_pretrained(folder, **options)
    write_card(model.config, folder, name)


def check_access(repo_id: str, token: str | bool | None = None) -> None:
    """Fail now, and not after hours of work, on a bad name or a missing or refused token."""
    if token is False or not (isinstance(token, str) or get_token()):
        raise InputError(f"pushing needs a Hub token, and there is none; {_LOG_IN}")
    with _hub_errors(repo_id):
        validate_repo_id(repo_id)
        HfApi(token=token).whoami()


def push(
    model: PropagandaDetector,
    repo_id: str,
    *,
    member: str | None = None,
    private: bool | None = None,
    token: str | bool | None = None,
    revision: str | None = None,
    commit_message: str = "Upload a propaganda detector",
    commit_description: str | None = None,
    create_pr: bool = False,
) -> CommitInfo:
    """Upload in one commit, to the branch `revision` if given. `member` picks one member.

    With `create_pr`, the commit is a pull request against that branch.
    """
    is_pull_request = bool(revision and revision.startswith("refs/pr/"))
    if create_pr and is_pull_request:
        raise InputError(f"{revision} is a pull request already; to add to it, ask for no new one")
    if member is not None and member not in model.members:
        raise InputError(f"the model has no member {member!r}, only {', '.join(model.members)}")
    check_access(repo_id, token)
    api = HfApi(token=token)
    with _hub_errors(repo_id), tempfile.TemporaryDirectory() as temporary:
        if not is_pull_request:
            repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if private and not api.model_info(repo_id).private:
            raise InputError(f"{repo_id} exists and is public; make it private, or pick a new name")
        if revision and not is_pull_request:
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        present = api.list_repo_files(repo_id, revision=revision)
        _check_same_kind(present, repo_id, member)
        if member is None:
            save_with_card(model, Path(temporary), repo_id)
        else:
            _save_member(model, member, Path(temporary), repo_id)
        # Not `upload_folder`, which opens pull requests against the main branch alone.
        return api.create_commit(
            repo_id,
            _operations(Path(temporary), present),
            revision=revision,
            commit_message=commit_message,
            commit_description=commit_description,
            create_pr=create_pr,
        )


def _operations(folder: Path, present: list[str]) -> list[CommitOperation]:
    """Add the folder's files, and delete the members of the model that it replaces."""
    files = {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}
    stale = [
        name for name in present if name.startswith(f"{MEMBERS_FOLDER}/") and name not in files
    ]
    return [*map(CommitOperationDelete, stale), *map(CommitOperationAdd, files, files.values())]


def _check_same_kind(files: list[str], repo_id: str, member: str | None) -> None:
    holds_detector = any(name.startswith(f"{MEMBERS_FOLDER}/") for name in files)
    if "config.json" in files and holds_detector != (member is None):
        held = "a whole detector" if holds_detector else "another kind of model"
        raise InputError(f"{repo_id} holds {held}, which this push would ruin; pick a new name")


def _save_member(model: PropagandaDetector, name: str, folder: Path, repo_id: str) -> None:
    member = {**model.taggers, **model.classifiers}[name]
    with quietly():
        member.save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)
    card = member_card(model.config, name, type(member).__name__, repo_id)
    (folder / "README.md").write_text(card, encoding="utf-8")


@contextmanager
def _hub_errors(repo_id: str) -> Iterator[None]:
    try:
        yield
    except HFValidationError:
        raise InputError(f"{repo_id!r} is not a Hub id such as user/name") from None
    except RevisionNotFoundError:
        raise InputError(f"{repo_id} has no such branch or pull request") from None
    except HfHubHTTPError as error:
        if error.response.status_code == 404:
            raise InputError(f"{repo_id} does not exist, or the token cannot see it") from None
        if error.response.status_code not in (401, 403):
            raise
        raise InputError(f"the Hub refused the token for {repo_id}; {_LOG_IN}") from None
    except (httpx.TransportError, OfflineModeIsEnabled) as error:
        raise InputError(f"the Hub cannot be reached: {error}") from None
