import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest

from propaganda_detection.cli import serve
from propaganda_detection.cli.main import main
from propaganda_detection.server.listening import listen

# The command, with a model that never finishes. Its name spares it the import of transformers.
STUCK_SERVER = """
import sys, threading
sys.argv[0] = "propaganda"
from propaganda_detection.cli import main, serve
from tests.report.fakes import FakeDetector

class Stuck(FakeDetector):
    def analyse(self, texts, **_):
        print("working", *{"torch", "transformers"} & sys.modules.keys(), file=sys.stderr)
        threading.Event().wait()

serve.load_detector = lambda arguments: Stuck()
sys.exit(main.main(["serve", "--port", "0"]))
"""


@pytest.fixture
def refusal(capsys, monkeypatch):
    """Runs the command, which must fail before it loads a model, and returns what it said."""
    monkeypatch.setattr(serve, "load_detector", lambda _: pytest.fail("the model was loaded"))

    def run(*options):
        assert main(["serve", *options]) == 1
        return capsys.readouterr().err

    return run


def test_it_listens_on_loopback_without_torch_and_ctrl_c_stops_it_during_a_request():
    command, root = [sys.executable, "-c", STUCK_SERVER], Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.match(r"Open http://(127\.0\.0\.1:\d+) ", server.stderr.readline())
            connection = HTTPConnection(address[1])
            connection.request("POST", "/", '{"inputs": "a"}', {"Content-Type": "application/json"})
            assert server.stderr.readline() == "working\n"
            server.send_signal(signal.SIGINT)
            assert server.wait(timeout=60) == -signal.SIGINT
            assert "Traceback" not in server.stderr.read()
            connection.close()
        finally:
            server.kill()


def test_a_taken_port_is_reported(refusal):
    with listen("127.0.0.1", 0) as taken:
        assert "choose another --port" in refusal("--port", str(taken.getsockname()[1]))


def test_an_impossible_port_or_host_is_reported(refusal):
    assert "from 0 to 65535" in refusal("--port", "70000")
    assert "must be an address of this machine" in refusal("--host", "a..b")


def test_the_missing_extra_is_named(refusal, monkeypatch):
    monkeypatch.setattr(serve, "find_spec", lambda _: None)
    assert 'pip install ".[serve]"' in refusal()
