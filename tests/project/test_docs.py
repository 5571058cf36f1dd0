import re
from pathlib import Path

import pytest

import propaganda_detection
from benchmarks.score_table import with_table

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / name for name in ("README.md", "CHANGELOG.md", "labels/README.md")]
PAGES += sorted((ROOT / "docs").glob("*.md"))


def examples(page):
    """Blocks marked `python`. Those marked `py` need an account, a server or the reader's data."""
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in examples(page):
        exec(compile(code, page.name, "exec"), names)
        printed = capsys.readouterr().out.splitlines()
        if shown := re.findall(r"^# → (.*)", code, re.M):
            assert printed == shown
    assert names.keys() & set(propaganda_detection.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_public_name_exists_and_is_listed():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    for name in propaganda_detection.__all__:
        assert callable(getattr(propaganda_detection, name))
        assert re.search(rf"`{name}[`(]", page), name


def test_the_readmes_scores_are_those_that_the_models_store():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert with_table(readme) == readme
