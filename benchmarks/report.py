"""How long a large report takes to write and to open. Needs Debian's chromium.

The model reads one article of news length, made from the sample, and the report holds many copies.
"""

import argparse
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.report import write_report

SAMPLES_PER_ARTICLE = 7
OUTLETS = 20
TRIES = 3
MAX_OPENING_SECONDS = 3
PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def seconds_to_open(browser: Browser, report: Path) -> tuple[float, float]:
    """Until the summary is painted in a new tab, and then until an article is."""
    page = browser.new_page()
    start = time.perf_counter()
    page.goto(report.as_uri())
    page.wait_for_selector("#articles tbody a")
    page.evaluate(PAINTED)
    opened = time.perf_counter()
    page.locator("#articles tbody a").first.click()
    page.wait_for_selector(".text")
    page.evaluate(PAINTED)
    end = time.perf_counter()
    page.close()
    return opened - start, end - opened


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="base")
    parser.add_argument("--articles", type=int, nargs="+", default=[1_000, 10_000])
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("install Debian's chromium package first")

    detect = load_chain(arguments.model)
    sample = files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8")
    text = "\n".join([sample] * SAMPLES_PER_ARTICLE)
    (result,) = detect.analyse([text])
    print(f"Each article has {len(text.split())} words and {len(result.spans)} spans.")
    print(f"Times to open are the slowest of {TRIES}.\n")
    print("| Articles | File | Write | Open the summary | Open an article |\n|---|---|---|---|---|")
    slowest = 0.0
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        report = Path(folder) / "report.html"
        for count in arguments.articles:
            articles = (
                replace(result, article=Article(str(n), text, {"outlet": n % OUTLETS}))
                for n in range(count)
            )
            start = time.perf_counter()
            write_report(articles, report, group_by="outlet")
            writing = time.perf_counter() - start
            tries = [seconds_to_open(browser, report) for _ in range(TRIES)]
            summary, article = map(max, zip(*tries, strict=True))
            slowest = max(slowest, summary)
            print(
                f"| {count:,} | {report.stat().st_size / 1e6:.1f} MB | {writing:.1f} s "
                f"| {summary:.2f} s | {article:.2f} s |"
            )
        browser.close()
    if slowest > MAX_OPENING_SECONDS:
        sys.exit(f"a report took more than {MAX_OPENING_SECONDS} s to open")


if __name__ == "__main__":
    main()
