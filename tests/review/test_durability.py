import json
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import propaganda_detection
from propaganda_detection.pipelines.corpus.results import Result
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.review_file import (
    ReviewedArticle,
    ReviewedSpan,
    change_record,
    read_review,
)
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.review.journal import Journal, NotSavedError
from tests.corpus.fake_detector import spans_of
from tests.review.reviewing import DOUBT, PATIENCE_SECONDS, TEXT, Client

LABELS = Path("review.jsonl")
KEEP, REJECT = {"status": "kept"}, {"status": "rejected"}
ARTICLE = ReviewedArticle("1", "Ложь и обман")


def statuses():
    (article,) = read_review(LABELS).articles.values()
    return [span.status for span in article.spans.values()]


def addition(name):
    return change_record(ARTICLE.key, {name: ReviewedSpan(0, 4, "Ярлык", "kept")}, False)


@pytest.fixture
def journal():
    journal = Journal(LABELS)
    journal.create()
    journal.append(ARTICLE.record())
    journal.append(addition("added-1"))
    return journal


@pytest.mark.skipif(sys.platform != "linux", reason="limits a running process's files")
def test_a_real_process_with_a_full_disk_a_rival_and_a_kill(review, refusal, monkeypatch):
    import resource

    record = Result(Article("1", TEXT), spans_of(TEXT)).record({"text": TEXT})
    Path("run.jsonl").write_text(json.dumps(record) + "\n")
    Path("link.jsonl").symlink_to(LABELS)
    monkeypatch.setenv("PYTHONPATH", str(Path(propaganda_detection.__file__).parents[1]))
    command = [sys.executable, "-m", "propaganda_detection", "review", "--spans", "run.jsonl"]
    with subprocess.Popen([*command, "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(
                found[0] for line in process.stderr if (found := re.search(r"http\S+", line))
            )
            with closing(Client(url)) as client:
                article = client.open()
                assert client.change(article, {"model-0": KEEP}).is_success
                assert "open in another" in refusal("articles.csv", "--labels", "link.jsonl")

                whole = LABELS.read_bytes()
                limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (len(whole) + 20, limits[1]))
                assert client.change(article, {"model-1": REJECT}).status_code == 507
                assert LABELS.read_bytes() == whole
                assert [*client.open()["spans"].values()][1]["status"] == "suggested"
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
                assert client.change(article, {"model-1": REJECT}).is_success
        finally:
            process.kill()
    with review("--spans", "run.jsonl") as client:
        spans = client.open()["spans"].values()
    assert [span["status"] for span in spans] == ["kept", "rejected", "suggested"]


def test_a_write_cut_at_any_byte_costs_no_earlier_decision(journal, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    confirmed = LABELS.stat().st_size
    journal.append(addition("added-2"))
    whole = LABELS.read_bytes()
    for cut in range(confirmed, len(whole)):
        LABELS.write_bytes(whole[:cut])
        Journal(LABELS).append(addition("added-3"))
        lacks_only_newline = cut == len(whole) - 1
        assert len(statuses()) == 2 + lacks_only_newline


def test_a_line_is_synced_before_it_counts(journal, monkeypatch):
    seen = []

    def sync(descriptor):
        seen.append((len(statuses()), len(journal.review.articles[ARTICLE.key].spans)))

    monkeypatch.setattr("os.fsync", sync)
    journal.append(addition("added-2"))
    assert seen == [(2, 1)]


def test_a_file_that_another_program_changed_or_removed_is_left_alone(journal):
    Journal(LABELS).append(addition("added-2"))
    with pytest.raises(NotSavedError, match="another program"):
        journal.append(addition("added-3"))
    assert len(statuses()) == 2
    LABELS.unlink()
    with pytest.raises(NotSavedError, match="cannot be written"):
        journal.append(addition("added-3"))


def test_a_file_saved_by_a_windows_editor_goes_on(journal):
    LABELS.write_bytes(b"\xef\xbb\xbf" + LABELS.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    Journal(LABELS).append(addition("added-2"))
    assert statuses() == ["kept", "kept"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "upgrade"),
        (lambda text: text.replace('"record": "change"', '"record": "cha'), "line 3 is damaged"),
        (lambda text: text.replace("обман", "правда"), "line 2 .* altered"),
        (lambda text: text.replace('"end": 4', '"end": 40'), "line 3 .* does not fit"),
        (lambda text: text + text, "line 4 .* another review"),
    ],
)
def test_damage_is_named_and_never_skipped(journal, damage, cause):
    LABELS.write_text(damage(LABELS.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_review(LABELS)


def test_two_tabs_cannot_overwrite_each_other(review):
    with review("articles.csv") as client, ThreadPoolExecutor(3) as tabs:
        seen = client.open()
        steps = [{"model-0": KEEP}, {"model-0": REJECT}, {"model-1": KEEP}]
        codes = list(tabs.map(lambda step: client.change(seen, step).status_code, steps))
        assert (sorted(codes[:2]), codes[2]) == ([200, 409], 200)
        winner = steps[codes.index(200)]
        assert statuses() == [winner["model-0"]["status"], "kept", "suggested"]

        before = LABELS.read_bytes()
        assert client.change(seen, winner).is_success  # Sent again, as after a lost answer.
        assert (
            client.change(seen, {"model-2": KEEP, "model-1": {"label": DOUBT}}).status_code == 409
        )
        assert LABELS.read_bytes() == before


def test_a_decision_does_not_wait_for_the_model(review, chain):
    is_reading, may_finish = threading.Event(), threading.Event()
    with review("articles.csv") as client, ThreadPoolExecutor(1) as other_tab:
        first = client.open(1)
        chain.before = lambda text: (is_reading.set(), may_finish.wait(PATIENCE_SECONDS))
        opening = other_tab.submit(client.open, 2)
        assert is_reading.wait(PATIENCE_SECONDS)
        assert client.change(first, {"model-0": KEEP}).is_success
        assert not opening.done()
        may_finish.set()
