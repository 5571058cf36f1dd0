import json
import re

import pytest

from propaganda_detection.report import write_report
from tests.report.chromium import browser, page  # noqa: F401


@pytest.fixture
def open_report(page, tmp_path):  # noqa: F811
    """Writes a report, and opens it in `page`."""

    def open_(articles, **options):
        write_report(articles, tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())

    return open_


@pytest.fixture
def report_data(tmp_path):
    """Writes a report, and returns the data in it by name."""

    def read(articles, **options):
        write_report(articles, tmp_path / "report.html", **options)
        html = (tmp_path / "report.html").read_text(encoding="utf-8")
        found = re.findall(r'id="data-(\w+)">(.*?)</script>', html, re.DOTALL)
        return {name: json.loads(value) for name, value in found}

    return read
