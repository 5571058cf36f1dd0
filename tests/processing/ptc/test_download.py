"""The download, against a server on loopback."""

import hashlib
import io
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.ptc import read_ptc
from propaganda_detection.processing.formats.ptc_download import download_ptc
from propaganda_detection.processing.spans import Document, Span

FILES = {
    "datasets/train-articles/article7.txt": b"a liar",
    "datasets/train-task2-TC.labels": b"7\tName\t2\t6\n",
}
DOCUMENTS = [Document("7", "a liar", (Span(2, 6, "Name"),))]


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body[: self.server.cut])

    def log_message(self, *arguments):
        pass


class Server(HTTPServer):
    body, status, cut, checksum, requests = archive(FILES), 200, None, None, 0

    def download(self, folder):
        checksum = self.checksum or hashlib.md5(self.body).hexdigest().upper()
        download_ptc(folder, f"http://127.0.0.1:{self.server_port}/ptc.tgz", checksum)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_corpus_is_fetched_once(server, tmp_path):
    for _ in range(2):
        server.download(tmp_path / "data/ptc")
        assert read_ptc(tmp_path / "data/ptc", "train") == DOCUMENTS
    assert server.requests == 1


def test_callers_that_start_together_share_one_download(server, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(server.download, [tmp_path / "ptc"] * 3))
    assert (read_ptc(tmp_path / "ptc", "train"), server.requests) == (DOCUMENTS, 1)


@pytest.mark.parametrize("hidden", [[], [".gitkeep"]])
def test_an_empty_folder_is_filled_even_if_it_is_the_current_one(
    server, tmp_path, monkeypatch, hidden
):
    (tmp_path / "ptc").mkdir()
    monkeypatch.chdir(tmp_path / "ptc")
    for name in hidden:
        Path(name).touch()
    server.download(Path())
    assert read_ptc(Path(), "train") == DOCUMENTS
    assert sorted(path.name for path in Path().iterdir()) == [*hidden, "datasets"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"checksum": "0" * 32}, "has the checksum [0-9a-f]{32}, not 0{32}"),
        ({"cut": -20}, "broke off 20 bytes early"),
        ({"status": 404}, "cannot be downloaded.*404.*--data"),
        ({"body": b"<html>Sign in</html>"}, "cannot be unpacked"),
        ({"body": archive(FILES)[:-60]}, "cannot be unpacked"),
        ({"body": archive({"notes.txt": b"a"})}, "no train-articles folder"),
        ({"body": archive(FILES | {"../../escaped": b"a"})}, "cannot be unpacked"),
    ],
    ids=["checksum", "broken off", "missing", "page", "half an archive", "not ptc", "outside"],
)
def test_a_failure_names_its_cause_and_leaves_nothing_in_the_way(server, tmp_path, fault, message):
    vars(server).update(fault)
    with pytest.raises(InputError, match=message):
        server.download(tmp_path / "ptc")
    assert {path.name for path in tmp_path.iterdir()} <= {"ptc.lock"}
    for name in fault:
        delattr(server, name)
    server.download(tmp_path / "ptc")
    assert read_ptc(tmp_path / "ptc", "train") == DOCUMENTS


@pytest.mark.parametrize(("target", "message"), [("own", "not empty"), ("own/a.txt", "is a file")])
def test_other_files_are_never_touched(server, tmp_path, target, message):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/a.txt").write_text("mine")
    with pytest.raises(InputError, match=message):
        server.download(tmp_path / target)
    assert [path.read_text() for path in (tmp_path / "own").iterdir()] == ["mine"]
    assert server.requests == 0
