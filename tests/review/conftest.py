import queue
import threading
from contextlib import closing, contextmanager

import pytest

from propaganda_detection.cli import review as command
from propaganda_detection.cli.main import main
from propaganda_detection.server import listening
from tests.corpus.fake_detector import FakeDetector
from tests.report.chromium import browser, page  # noqa: F401
from tests.review.reviewing import PATIENCE_SECONDS, TEXT, Client, write_table


@pytest.fixture(autouse=True)
def chain(tmp_path, monkeypatch):
    """Every test runs in its own folder, where `articles.csv` has three articles."""
    monkeypatch.chdir(tmp_path)
    write_table("articles.csv", [TEXT, "A calm report on rain.", "What an evil tax."])
    fake = FakeDetector()
    monkeypatch.setattr(command, "load_detector", lambda arguments: fake)
    return fake


@pytest.fixture
def review(monkeypatch):
    """`with review(*arguments) as client` runs the command until the block ends."""
    started = queue.Queue()

    def serve(app, listener):
        server = listening.create_server(app, listener)
        started.put((server, listening.url_of(listener)))
        server.run([listener])

    def run(arguments):
        try:
            main(["review", *arguments])
        finally:
            started.put((None, None))

    @contextmanager
    def running(*arguments, port=0):
        thread = threading.Thread(target=run, args=([*arguments, "--port", str(port)],))
        thread.start()
        server, url = started.get(timeout=PATIENCE_SECONDS)
        assert server, "the command ended before it served"
        try:
            with closing(Client(url)) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
            started.get()

    monkeypatch.setattr(listening, "serve_until_stopped", serve)
    return running


@pytest.fixture
def refusal(monkeypatch, capsys):
    """What the command says when it will not start."""

    def refused(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(listening, "serve_until_stopped", lambda app, listener: None)
            assert main(["review", *arguments, "--port", "0"]) == 1
        return capsys.readouterr().err.splitlines()[-1]

    return refused
