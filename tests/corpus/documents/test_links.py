"""`propaganda detect LINK`, against a server on loopback."""

import gzip
import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents import links
from tests.corpus.command import read_lines
from tests.corpus.documents.makers import pdf
from tests.corpus.inputs import articles

PAGE = """<html><body><nav>evil</nav><img src="/tracker"><article><h1>The café’s vote</h1>
<p>The mayor called him a liar in a long speech about the harbour bridge.</p></article></html>"""
HTML = {"Content-Type": "text/html; charset=utf-8"}
LATIN = {"Content-Type": "text/html; charset=ISO-8859-1"}
RUSSIAN = PAGE.replace("café’s", "ложь")
ANSWERS = {
    "/not-latin": (200, LATIN, PAGE.encode()),
    "/not-utf8": (200, HTML, f'<meta charset="cp1252">{PAGE}'.encode("cp1252")),
    "/declared": (200, LATIN, f'<meta charset="koi8-r">{RUSSIAN}'.encode("koi8-r")),
    "/undeclared": (200, LATIN, RUSSIAN.encode("cp1251")),
    "/undecodable": (200, HTML, RUSSIAN.encode("cp1251")),
    "/cut": (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(PAGE.encode())[:-20]),
    "/short": (200, HTML | {"Content-Length": "9000"}, PAGE.encode()),
    "/mislabelled": (200, HTML, pdf(["A liar."])),
    "/story.csv": (200, HTML, PAGE.encode()),
    "/latin": (200, LATIN, PAGE.encode("cp1252")),
    "/packed": (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(PAGE.encode())),
    "/moved": (302, {"Location": "/story.csv"}, None),
    "/leaflet": (200, {"Content-Type": "application/pdf"}, pdf(["A liar."])),
    "/download": (200, {"Content-Type": "application/octet-stream"}, pdf(["A liar."])),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/local": (302, {"Location": "file:///a.txt"}, b""),
    "/gone": (404, HTML, PAGE.encode()),
    "/photo": (200, {"Content-Type": "image/png"}, b""),
    "/bomb": (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(bytes(100_001))),
    "/endless": (200, HTML, None),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        with suppress(ConnectionError):
            while self.path == "/slow" and not self.server.over.wait(0.01):
                self.wfile.write(b"H")
            status, headers, body = ANSWERS.get(self.path, ANSWERS["/gone"])
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            while body is None and not self.server.over.is_set():
                self.wfile.write(bytes(10_000))
            self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(links, "MAX_PAGE_BYTES", 100_000)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.over = [], threading.Event()
        server.link = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.mark.parametrize(
    "path", ["/story.csv", "/latin", "/packed", "/moved", "/not-latin", "/not-utf8"]
)
def test_a_link_gives_its_article(detect, site, path):
    out = detect(site.link + path).out
    assert out.startswith("The café’s vote") and "a [liar]" in out and "1 span found" in out


@pytest.mark.parametrize("path", ["/declared", "/undeclared --encoding cp1251"])
def test_the_page_and_the_user_know_better_than_a_servers_default(detect, site, path):
    assert detect(site.link + path).out.startswith("The ложь vote")


def test_a_run_fetches_that_one_page_once(detect, site):
    detect(f"{site.link}/story.csv --output o.jsonl")
    (row,) = read_lines("o.jsonl")
    assert (row["id"], row["title"]) == (f"{site.link}/story.csv", "The café’s vote")
    assert site.asked == ["/story.csv"]


@pytest.mark.parametrize("path", ["/leaflet", "/download", "/mislabelled"])
def test_a_link_may_lead_to_a_document(detect, site, path):
    assert json.loads(detect(f"{site.link}{path} --json").out)[0]["page"] == 1


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/gone", "answered 404"),
        ("/cut", "cut short"),
        ("/short", "cut short"),
        ("/undecodable", "--encoding"),
        ("/photo", "holds image/png"),
        ("/loop", "redirects"),
        ("/local", "cannot be fetched"),
        ("/bomb", "over the limit of 100,000 bytes"),
        ("/endless", "over the limit of 100,000 bytes"),
    ],
)
def test_a_link_without_an_article_gets_its_cause(detect, site, path, cause):
    assert cause in detect.refusal(site.link + path)
    assert detect.loads == 0


def test_a_server_that_trickles_is_given_up(detect, site, monkeypatch):
    monkeypatch.setattr(links, "MAX_SECONDS", 0.2)
    assert "did not arrive in 0.2 seconds" in detect.refusal(f"{site.link}/slow")


def test_a_port_where_nothing_listens(detect, site):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        assert "Connection refused" in detect.refusal(f"http://127.0.0.1:{ours.getsockname()[1]}")


def test_only_the_command_fetches(site):
    with pytest.raises(InputError, match="only `propaganda detect` fetches"):
        articles(f"{site.link}/story.csv")
    assert site.asked == []
