"""Draw the README's picture: the report on the sample article. Needs Debian's chromium."""

import argparse
import shutil
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import sync_playwright

from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.report import write_report

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "report.png"
WIDTH = 1280


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="base")
    parser.add_argument("--output", type=Path, default=PICTURE)
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("install Debian's chromium package first")

    detect = load_chain(arguments.model)
    text = files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8")
    (result,) = detect.analyse([Article("sample.txt", text)])
    if not (spans := result.spans):
        sys.exit("the model found nothing in the sample, so there is nothing to show")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder) / "report.html"
        write_report([result], report, model=detect.name, evaluation=detect.evaluation)
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        # The last span's explanation hides the least of the text.
        page.locator(".tag").last.hover()
        bottom = page.evaluate(
            """() => Math.max(...[...document.querySelectorAll(".article, #tooltip")]
                .map(node => node.getBoundingClientRect().bottom))"""
        )
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 28}
        page.screenshot(path=arguments.output, clip=clip, full_page=True)
        browser.close()
    print(f"wrote {arguments.output}, with {len(spans)} spans")


if __name__ == "__main__":
    main()
