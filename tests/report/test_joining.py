from graphlib import CycleError
from importlib.resources import files

import pytest

from propaganda_detection.report.joining import join

ENTRIES = ["notebook", "paste/main", "review/main", "summary/report", "summary/comparison"]


def write(folder, **modules):
    for name, source in modules.items():
        (folder / name.replace("_", ".")).write_text(source)


def test_modules_keep_their_own_names_and_bring_their_styles_in_order(page, tmp_path):
    write(
        tmp_path,
        main_js='import {\n  twice,\n} from "./a.js";\nconst own = 3;\nwindow.sum = twice(own);',
        a_js='import { add } from "./b.js";\nexport function twice(n) { return add(n, n); }\n',
        b_js="const own = 100;\nexport const add = (a, b) => a + b + own;\n",
        main_css="last",
        b_css="first",
    )
    joined = join("main.js", tmp_path)
    assert page.evaluate(f"() => {{ {joined.script}; return window.sum; }}") == 106
    assert joined.style == "first\nlast"


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("export let changing = 1;", ValueError),
        ('import * as all from "./main.js";', ValueError),
        ('import { me } from "./main.js";', CycleError),
    ],
)
def test_what_would_run_otherwise_than_written_is_refused(tmp_path, source, error):
    write(tmp_path, main_js=source)
    with pytest.raises(error):
        join("main.js", tmp_path)


def test_every_style_sheet_reaches_a_page():
    styles = "".join(join(f"{entry}.js").style for entry in ENTRIES)
    sheets = list((files("propaganda_detection") / "web").rglob("*.css"))
    assert sheets
    assert [sheet.name for sheet in sheets if sheet.read_text("utf-8") not in styles] == []
