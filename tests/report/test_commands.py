"""A page opens as the options of its command asked."""

from pathlib import Path

import pytest

from propaganda_detection.cli.main import main
from tests.corpus.command import Command, write_csv
from tests.report.chromium import texts_of
from tests.report.fakes import EVALUATION


@pytest.fixture
def detect(tmp_path, monkeypatch, capsys):
    command = Command(tmp_path, monkeypatch, capsys)
    command.detector.evaluation = EVALUATION
    rows = [["Post", "An evil plan, really."], ["Herald", "“He is a liar,” she wrote."]]
    write_csv("news.csv", [["outlet", "text"], *rows])
    return command


def test_a_report_follows_the_technique_and_then_the_voice(page, detect):
    report = "news.csv --group-by outlet --output page.html"
    detect(f"{report} --technique Doubt")
    page.goto(Path("page.html").resolve().as_uri())
    assert "highlights of Doubt were 17% right" in texts_of(page, ".caution")[0]
    detect(f"{report} --voice quoted --overwrite")
    page.reload()
    subject = texts_of(page, "#groups .subject")[0]
    assert subject.startswith("All techniques.")
    assert "●\u00a0Quoted" in subject


def test_a_comparison_follows_the_technique(page, detect):
    detect("news.csv --keep outlet --output run.jsonl")
    command = "compare run.jsonl --group-by outlet --technique Doubt --output page.html"
    assert main(command.split()) == 0
    page.goto(Path("page.html").resolve().as_uri())
    assert texts_of(page, "#groups .subject")[0].startswith("Doubt.")
