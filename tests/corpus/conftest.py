import pytest

from tests.corpus.command import Command


@pytest.fixture
def detect(tmp_path, monkeypatch, capsys):
    """The command, in an empty working folder."""
    return Command(tmp_path, monkeypatch, capsys)


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
