"""Folders of articles."""

import gzip
import os
from pathlib import Path

import pytest

from tests.corpus.inputs import articles, read, saved

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def test_a_folder_gives_its_texts_in_order_of_name():
    saved("news/post/2.txt", "\ufeffTwo\r\n")
    saved("news/herald/007.txt.gz", gzip.compress(b"One"))
    saved("news/post/3.txt", "Café".encode("cp1252"))
    for name in ("post/._2.txt", "~$open.docx", "photo.png"):
        saved(f"news/{name}", b"\0")
    with pytest.warns(UserWarning, match=r"not 1 more, such as photo\.png"):
        one, two, bad = articles("news", keep=("folder",))
    assert (one.id, one.text, one.columns) == ("herald/007", "One", {"folder": "herald"})
    assert (two.id, two.text) == ("post/2", "Two\r\n")
    assert "3.txt: the file is not utf-8 text" in bad.error


def test_linked_folders_are_read_once():
    saved("news/post/1.txt", "One")
    saved("elsewhere/2.txt", "Two")
    for link, target in {"news/herald": "elsewhere", "news/again": "news/post"}.items():
        Path(link).symlink_to(Path(target).absolute())
    Path("elsewhere/loop").symlink_to(Path("news").absolute())
    with pytest.warns(UserWarning, match="read already") as notices:
        assert read("news") == [("herald/2", "Two"), ("post/1", "One")]
    assert len(notices) == 2


def test_a_pipe_or_a_broken_link_in_a_folder_is_a_bad_row():
    saved("news/3.txt", "Three")
    os.mkfifo("news/1.txt")
    Path("news/2.txt").symlink_to("gone")
    assert [text for _, text in read("news")] == [
        *("news/1.txt is not a file", "news/2.txt is not a file", "Three")
    ]


@pytest.mark.parametrize("output", ["news/page.html", "news/a.txt --format jsonl", "link.html"])
def test_an_article_in_the_folder_is_never_overwritten(detect, output):
    saved("news/a.txt", "liar")
    saved("news/page.html", "<html>saved</html>")
    Path("link.html").symlink_to("news/page.html")
    assert "is also an input" in detect.refusal(f"news --overwrite --output {output}")
    assert {path.read_text() for path in Path("news").iterdir()} == {"liar", "<html>saved</html>"}


def test_a_report_in_the_folder_is_not_an_article(detect):
    saved("a.txt", "liar")
    for _ in range(2):
        messages = detect(". --output report.html --overwrite").err
        assert "1 article, 1 span" in messages and "warning" not in messages
    saved("old.html", '<link rel="icon" href="data:,">\n<title>Propaganda report</title>')
    messages = detect(". --output run.jsonl").err
    assert "1 article, 1 span" in messages and "without 2 of them, such as old.html" in messages
    assert "is a report" in detect.refusal("report.html")
