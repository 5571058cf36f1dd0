"""`propaganda detect` on standard output, and the options that it refuses."""

import json
import warnings
from pathlib import Path

import pytest

from propaganda_detection.cli import progress
from propaganda_detection.pipelines.corpus.results import Tally
from propaganda_detection.processing.text.limits import MAX_CHARACTERS
from tests.corpus.command import TEXTS, Command, files, in_process_of_its_own, write_news
from tests.corpus.fake_detector import FakeDetector, spans_of

TEXT = "Café 💩\r\nA liar, really."


@pytest.fixture
def detect(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    return Command(tmp_path, monkeypatch, capsys)


def test_a_file_is_shown_with_its_spans_named(detect):
    outcome = detect("a.txt")
    assert outcome.out == (
        "Café 💩\nA [liar]{Name_Calling,Labeling 0.90}, [really]{Doubt 0.30}.\n\n2 spans found.\n"
    )
    assert outcome.err == ""


@pytest.mark.parametrize(
    ("encoding", "option"), [("utf-8", ""), ("utf-8-sig", ""), ("utf-16", "--encoding utf-16")]
)
def test_json_offsets_index_the_text_with_its_line_ends(detect, encoding, option):
    Path("a.txt").write_bytes(TEXT.encode(encoding))
    assert json.loads(detect(f"a.txt --json {option}").out) == spans_of(TEXT)


@pytest.mark.parametrize(
    ("option", "words"), [("--threshold 0.5", ["liar"]), ("--technique Doubt", ["really"])]
)
def test_filters(detect, option, words):
    assert [span["word"] for span in json.loads(detect(f"a.txt --json {option}").out)] == words


def test_an_empty_file_has_no_spans(detect):
    Path("a.txt").write_text("")
    assert (detect("a.txt").out, detect("a.txt --json").out) == ("0 spans found.\n", "[]\n")


def test_standard_input_on_a_terminal_without_unicode(detect):
    process = in_process_of_its_own("-", input="💩 evil", PYTHONIOENCODING="ascii")
    assert process.stdout.startswith("? [evil]{Loaded_Language 0.60}")
    assert (process.returncode, process.stderr) == (0, "")


def test_several_articles_are_told_apart(detect):
    write_news()
    rows = [json.loads(line) for line in detect("a.txt news.csv --json").out.splitlines()]
    assert [row["id"] for row in rows] == ["a", *TEXTS]
    assert "==> 1e5 <==\nNothing here.\n\n0 spans found." in detect("news.csv").out


def test_a_saved_page_gives_its_article(detect):
    pytest.importorskip("trafilatura")
    body = "<p>The mayor called him a liar in a long speech about the harbour bridge.</p>"
    body += "".join(f"<p>The council will hold meeting {n} on the toll.</p>" for n in range(9))
    Path("page.html").write_text(
        f"<html><body><nav>evil menu</nav><article>{body}</article><script>really</script></html>"
    )
    out = detect("page.html").out
    assert "called him a [liar]" in out and "1 span found" in out


def test_a_warning_is_one_plain_line(detect):
    detect.detector = FakeDetector(before=lambda text: warnings.warn("not English", stacklevel=1))
    assert detect("a.txt a.txt").err.count("propaganda: warning: not English\n") == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Café".encode("cp1252"), "--encoding cp1252"),
        ("liar".encode("utf-16-le"), "has a NUL character"),
        (b"x" * (MAX_CHARACTERS + 1), "over the limit of 5,000,000"),
        (b"x" * (5 * MAX_CHARACTERS), "over the limit of 5,000,000"),
    ],
    ids=["cp1252", "utf-16", "long", "huge"],
)
def test_a_bad_file_is_refused_before_the_model_loads(detect, content, cause):
    Path("a.txt").write_bytes(content)
    assert cause in detect.refusal("a.txt")
    assert detect.loads == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a file"),
        ("missing.txt", "missing.txt: No such file"),
        (".", "is a folder"),
        ("a.txt --text-column body", "no input is a table"),
        ("a.txt --technique Fear --output o.jsonl", "unknown technique"),
        ("a.txt --resume", "--resume needs --output"),
        ("a.txt --output o.jsonl --json", "either --json"),
        ("a.txt --output o.xlsx", "does not tell the format"),
        ("a.txt --output o.jsonl --format counts", "writes a .csv file"),
        ("a.txt --output o.csv --group-by outlet", "is for an .html report"),
        ("a.txt --output o.jsonl --format doccano --level sentence", "cannot hold"),
        ("a.txt --output a.txt --format jsonl --overwrite", "is also an input"),
        ("a.txt --output nowhere/o.jsonl", "the folder nowhere does not exist"),
    ],
)
def test_a_wrong_command_gets_one_line_and_leaves_nothing(detect, line, cause):
    assert cause in detect.refusal(line)
    assert files() == ["a.txt"]


@pytest.mark.parametrize("option", ["--threshold 2", "--threshold nan", "--encoding hex"])
def test_a_wrong_value_is_a_usage_error(detect, option):
    assert option.split()[1] in detect.refusal(f"a.txt {option}", status=2)


def test_progress_counts_only_this_attempt_in_its_rate(monkeypatch, capsys):
    monkeypatch.setattr(progress, "monotonic", iter([100, 110]).__next__)
    shown, total = progress.Progress(), Tally(articles=100, words=100_000)
    shown.saved(Tally(articles=50, words=50_000), total)
    shown.saved(Tally(articles=54, words=54_000), total)
    assert "54 of 100 articles (54%), 400 words/s, 0:01:55 left" in capsys.readouterr().err


def test_a_text_file_imports_no_library_that_it_does_not_need(detect):
    process = in_process_of_its_own("a.txt", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "2 spans found" in process.stdout and "argparse" in imported
    assert not imported & {
        *("docx", "filelock", "lxml", "numpy", "openpyxl", "pyarrow", "pypdf", "ray"),
        *("requests", "torch", "trafilatura", "transformers", "webvtt"),
    }
