import re

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.report import show
from tests.report.chromium import MARKUP, shown_text, texts_of
from tests.report.fakes import (
    DOUBT,
    EVALUATION,
    LOADED,
    NAME,
    SAMPLE,
    FakeDetector,
    span_of,
    spans_in,
)


def display(page, *views):
    """Put outputs into a page as a notebook does, and return their frames."""
    page.set_content("".join(view._repr_html_() for view in views))
    return page.frames[1:]


def test_outputs_fit_their_frames_and_filter_apart(page):
    first, second = display(page, show(SAMPLE, FakeDetector()), show(SAMPLE, spans_in(SAMPLE)))
    assert "41%" in first.locator(".caution").inner_text()
    first.locator(".slider input").fill("0.9")
    assert len(texts_of(first, ".tag")) == 2
    assert len(texts_of(second, ".tag")) == 9
    second.wait_for_function("() => document.documentElement.scrollHeight <= innerHeight")


def test_gold_and_predicted_spans_get_verdicts(page):
    text = "💩 one two three four"
    spans = [span_of(text, word) for word in ("one", "two", "three")]
    gold = [(2, 5, LOADED), (6, 9, NAME), (16, 20, DOUBT)]
    (frame,) = display(page, show(text, spans, gold=gold))
    assert texts_of(frame, "mark") == ["one", "two", "three", "four"]
    assert texts_of(frame, ".tag:not(.gold) b") == [
        " ✓ correct",
        " ✗ wrong technique",
        " ✗ not in gold",
    ]
    assert texts_of(frame, ".tag.gold") == [
        "Gold: Loaded language ✓ found",
        "Gold: Name calling ✗ missed",
        "Gold: Doubt ✗ missed",
    ]


def test_markup_stays_text_and_unlabelled_gold_matches_any_technique(page):
    (frame,) = display(page, show(MARKUP, [span_of(MARKUP, "</script>")], gold=[(0, 4)]))
    assert shown_text(frame) == MARKUP
    assert texts_of(frame, ".tag.gold") == ["Gold: Any technique ✓ found"]
    assert page.locator("body img, body script").count() == 0
    assert MARKUP.removeprefix("</script>") in page.locator(".tex2jax_ignore").text_content()


def test_an_untrusted_notebook_shows_highlights_without_the_frame(page):
    text = "مرحبا, a betrayal of $5 and $6\n\nهؤلاء الخونة"
    html = show(text, spans_in(text), gold=[(32, 37)])._repr_html_()
    page.set_content(re.sub("<iframe.*</iframe>", "", html, flags=re.DOTALL))
    assert texts_of(page, "[style*=background]") == ["betrayal"]
    assert texts_of(page, "[title]") == ["Loaded language 0.45", "Gold: Any technique"]
    assert texts_of(page, "div[dir=rtl] [style*=border-top]") == ["هؤلاء"]
    assert page.locator("div[dir=ltr]").first.is_visible()


def test_the_view_follows_the_notebooks_theme_and_keeps_tooltips_inside_its_pane(page):
    pane = "height:330px;overflow:auto;color:#eee;background:#111"
    page.set_content(f'<div id="pane" style="{pane}">{show(SAMPLE, FakeDetector())._repr_html_()}')
    frame = page.frames[1]
    frame.locator("mark", has_text="Can anyone").hover()
    assert page.locator(".tex2jax_ignore").is_hidden()
    tooltip, edges = (n.bounding_box() for n in (frame.locator("#tooltip"), page.locator("#pane")))
    assert edges["y"] <= tooltip["y"] <= edges["y"] + edges["height"] - tooltip["height"]
    colours = "() => ['color', 'backgroundColor'].map(key => getComputedStyle(document.body)[key])"
    assert frame.evaluate(colours) == ["rgb(233, 233, 230)", "rgb(17, 17, 17)"]
    page.locator("#pane").evaluate("pane => pane.style = 'color:#000;background:#fff'")
    frame.wait_for_function("() => getComputedStyle(document.body).color === 'rgb(28, 30, 33)'")


def test_every_way_to_give_the_same_spans_gives_the_same_view():
    expected = show(SAMPLE, spans_in(SAMPLE), gold=[(0, 7, DOUBT)], evaluation=EVALUATION)
    detect, span = FakeDetector(), Span(0, 7, DOUBT)
    assert show(Document("id", SAMPLE, (span,)), detect) == expected
    assert show(SAMPLE, detect, gold=[span]) == expected
    assert show(SAMPLE, detect, gold=[{"start": 0, "end": 7, "label": DOUBT}]) == expected
    assert show(SAMPLE, detect) != expected


def test_a_terminal_gets_one_line():
    assert repr(show(SAMPLE, FakeDetector())).startswith("<article with 9 spans;")


@pytest.mark.parametrize(
    ("text", "spans", "gold", "cause"),
    [
        (None, [], None, "must be a string, not NoneType"),
        (["a", "b"], FakeDetector(), None, "must be a string, not list"),
        ("liars", None, None, "expected a list of spans"),
        ("liars", [[span_of("liars", "liars")]], None, "result for one text"),
        ("fools", [span_of("liars", "liars")], None, "belong to another text"),
        ("liar", [span_of("liars", "liars")], None, "out of range"),
        ("liars", [span_of("liars", "liars", score=float("nan"))], None, "score: input should be"),
        ("liars", [], [(3, 1)], "reversed"),
        ("liars", [], [("0", "3")], "not two integers"),
        ("liars", [], [(0, 3, 7)], "label must be a string"),
        ("liars", [], (0, 3), r"is not \(start, end, label\)"),
    ],
)
def test_bad_input_names_the_cause(text, spans, gold, cause):
    with pytest.raises(InputError, match=cause):
        show(text, spans, gold=gold)
