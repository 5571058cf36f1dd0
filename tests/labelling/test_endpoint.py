"""`propaganda label --endpoint`, against a mock on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from propaganda_detection import read_corpus
from tests import tiny
from tests.labelling.replies import reply_to

KEY = "sk-a-secret-key"


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(body | {"key": self.headers["Authorization"]})
        message = {"content": reply_to(body["messages"][1]["content"])}
        status, changes = self.server.faults.get(len(self.server.seen), (200, {}))
        data = json.dumps({"choices": [{"message": message}]} | changes).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "0.01")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as own:
        own.seen, own.faults = [], {}
        threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
        yield own
        own.shutdown()


@pytest.fixture
def label(propaganda, server, tiny_data, tmp_path, monkeypatch):
    """Labels four articles, one in each request."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    articles = tiny.write_jsonl(tmp_path / "articles.jsonl", tiny.documents(4, seed=5))
    options = ("--examples", tiny_data, "--output", tmp_path / "labels.jsonl", "--overwrite")
    options += ("--endpoint", f"http://127.0.0.1:{server.server_port}/v1")
    options += ("--request-words", 10, "--parallel", 1)
    return lambda llm="bot": propaganda("label", articles, *options, "--llm", llm)


def test_every_request_begins_with_the_same_examples(label, server, tmp_path):
    status, _, err = label()
    assert status == 0 and err.index("Requests: 4, of about") < err.index("Sending them to 127.")
    assert len({(own["model"], own["key"], str(own["messages"][0])) for own in server.seen}) == 1
    assert server.seen[0]["key"] == f"Bearer {KEY}"
    assert sum(len(own.spans) for own in read_corpus(tmp_path / "labels.jsonl").documents) == 12


def test_rate_limits_are_retried(label, server):
    server.faults = {2: (429, {}), 3: (429, {}), 5: (503, {})}
    assert label()[0] == 0 and len(server.seen) == 7


def test_nothing_is_paid_for_twice_and_the_key_is_never_shown(label, server, tmp_path):
    server.faults = {3: (401, {"error": {"message": f"{KEY} has expired"}})}
    status, out, err = label()
    assert status == 1 and "check OPENAI_API_KEY" in err and KEY not in out + err
    assert label()[0] == 0 and len(server.seen) == 5
    assert not any(KEY in path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert label("another")[0] == 0 and len(server.seen) == 9


def test_a_cut_off_reply_is_a_bad_row_until_it_is_asked_again(label, server):
    server.faults = {2: (200, {"choices": [{"message": {"content": None}}]})}
    status, _, err = label()
    assert status == 3 and "Bad rows: 1" in err
    assert label()[0] == 0 and len(server.seen) == 5


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((400, {"error": {"message": "maximum context length is 8"}}), "--example-articles"),
        ((200, {"usage": {"prompt_tokens": 100}}), "it read only 100"),
        ((200, {"choices": []}), "did not answer as a chat server"),
        ((307, {}), "refused the request"),
    ],
)
def test_a_failure_names_its_cause_and_sends_no_more(label, server, fault, cause):
    server.faults = {1: fault}
    status, _, err = label()
    assert status == 1 and cause in err and len(server.seen) == 1


def test_a_proxy_in_the_environment_never_reads_the_text(label, server, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as proxy:
        proxy.seen, proxy.faults = [], {}
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("no_proxy", "")
        status = label()[0]
        proxy.shutdown()
    assert (status, len(proxy.seen), len(server.seen)) == (0, 0, 4)


@pytest.mark.parametrize(
    "url", ["127.0.0.1:8080", "http://127.0.0.1:port/v1", "http://[::1/v1", "http://127.0.0.1/v1\r"]
)
def test_a_malformed_address_is_refused(propaganda, tiny_data, url):
    status, _, err = propaganda("label", tiny_data, "--endpoint", url, "--llm", "bot")
    assert status == 1 and "takes an address such as" in err
