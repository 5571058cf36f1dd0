import os
import sys

import pytest
from huggingface_hub import close_session, constants
from huggingface_hub.hf_api import api as default_api

from tests.hub.hub_server import HubServer


@pytest.fixture
def hub():
    """An empty Hub. Give `hub.environment(folder)` to the processes that use it."""
    with HubServer() as server:
        yield server


@pytest.fixture
def connected_hub(hub, tmp_path_factory, monkeypatch):
    """`hub`, with this process signed in to it and an empty cache.

    The client reads `HF_TOKEN` at each call, so a test can delete or change that variable.
    """
    home = tmp_path_factory.mktemp("hf-home")
    environment = hub.environment(home)
    for name in os.environ.keys() - environment.keys():
        monkeypatch.delenv(name)
    for name, value in environment.items():
        if os.environ.get(name) != value:
            monkeypatch.setenv(name, value)

    # The client read these from the environment when it was imported.
    settings = {
        "ENDPOINT": hub.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_URL_HOSTS": constants.HF_URL_HOSTS | {"127.0.0.1"},
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_STORED_TOKENS_PATH": str(home / "stored_tokens"),
        "AGENT_HARNESSES_PATH": str(home / ".agent_harnesses.json"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_XET": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(default_api, "endpoint", hub.url)

    _forget_clients()
    yield hub
    _forget_clients()


def _forget_clients():
    """Drop the shared objects that remember a proxy or an endpoint; both are rebuilt on use."""
    close_session()
    if transformers_hub := sys.modules.get("transformers.utils.hub"):
        transformers_hub._hf_api = None
