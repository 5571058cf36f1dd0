import re

import pytest

from propaganda_detection.processing.glossary import GLOSSARY
from tests.report.chromium import (
    MARKUP,
    PHONE,
    chromium_only,
    scrolls_sideways,
    shown_text,
    texts_of,
)
from tests.report.fakes import (
    DOUBT,
    EVALUATION,
    LOADED,
    NAME,
    SAMPLE,
    article,
    marked,
    span_at,
    span_of,
    with_levels,
)

ARABIC = "قال الوزير إن هؤلاء الخونة دمروا البلاد"


@pytest.fixture
def view(open_report):
    def open_(text, spans):
        open_report([marked(text, spans)])

    return open_


@pytest.fixture
def sample(open_report):
    open_report([with_levels(article("sample", SAMPLE))], evaluation=EVALUATION)


def test_highlights_are_exact_after_emoji_and_odd_white_space(page, view):
    text = "\ufeff\nliars 💩👨‍👩‍👧 cafe\u0301\r\n\u00a0 vile 🤡 clowns\u2028\0 𝕏 fools"
    phrases = ["liars", "vile 🤡 clowns", "fools"]
    view(text, [span_of(text, phrase) for phrase in phrases])
    assert texts_of(page, "mark") == phrases
    assert shown_text(page) == text


def test_lone_surrogates_do_not_shift_highlights(page, view):
    text = chr(0xD83D) + chr(0xDCA9) + " liars here"
    view(text, [span_of(text, "liars")])
    assert texts_of(page, "mark") == ["liars"]


def test_nested_and_crossing_spans_are_each_named(page, view):
    text = "one two three four five"
    outer, inner = span_of(text, "one two three", DOUBT), span_of(text, "two", LOADED)
    view(text, [outer, inner, span_of(text, "three four", NAME)])
    assert texts_of(page, "mark") == ["one ", "two", " ", "three", " four"]
    assert texts_of(page, ".tag") == ["Loaded language", "Doubt", "Name calling"]
    page.locator("mark", has_text="two").hover()
    assert texts_of(page, "#tooltip strong") == ["Loaded language", "Doubt"]


@chromium_only("change the theme")
def test_every_technique_has_its_own_line_in_both_themes(page, view):
    view("word", [span_at("word", 0, 4, label) for label in GLOSSARY])
    assert len(texts_of(page, ".tag")) == len(GLOSSARY)
    lines = {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        lines[scheme] = page.locator(".legend .swatch").evaluate_all(
            "all => all.map(swatch => getComputedStyle(swatch).backgroundImage)"
        )
        assert len(set(lines[scheme])) == len(GLOSSARY)
    assert lines["light"] != lines["dark"]


def test_a_long_text_is_shown_whole(page, view):
    text = "A plain line 💩.\n" * 5_000 + "The end, liars"
    view(text, [span_of(text, "plain"), span_of(text, "liars")])
    assert texts_of(page, "mark") == ["plain", "liars"]
    assert shown_text(page) == text


def test_the_keyboard_reaches_a_spans_explanation(page, sample):
    page.get_by_label("Shade sentences").focus()
    page.keyboard.press("Tab")
    explanation = page.get_by_role("tooltip").inner_text()
    entry = GLOSSARY[NAME]
    for part in (entry.name, "score 0.93", entry.definition, entry.example):
        assert part in explanation
    assert page.locator(":focus").get_attribute("aria-describedby") == "tooltip"
    page.keyboard.press("Escape")
    assert page.locator("#tooltip").is_hidden()


def test_the_explanation_names_the_deciding_rule(page, view):
    text = "rigged, rigged, rigged"
    others = [[8, 14], [16, 22]]
    view(text, [span_at(text, 0, 6, "Repetition", rule="repetition", occurrences=others)])
    page.locator("mark").hover()
    explanation = page.get_by_role("tooltip").inner_text()
    assert "2 more times" in explanation
    assert "how often the phrase occurs" in explanation


def test_the_legend_counts_and_filters(page, sample):
    assert texts_of(page, ".legend label")[0] == "Loaded language3"
    page.get_by_role("checkbox", name="Loaded language").uncheck()
    assert "Loaded language" not in texts_of(page, ".tag .name")
    assert texts_of(page, ".status") == ["6 of 9 highlights"]
    page.get_by_role("button", name="Show all").click()
    page.get_by_role("button", name="Hide all").click()
    assert page.locator("mark").count() == 0
    assert shown_text(page) == SAMPLE


def test_the_slider_filters_and_the_stated_accuracy_follows_it(page, sample):
    caution = page.locator(".caution")
    assert "A technique does not make a claim false" in caution.inner_text()
    assert "40 held-out training articles, 41%" in caution.inner_text()
    page.locator(".slider input").fill("0.7")
    assert "63% of the model’s highlights with a score of 0.50 or more" in caution.inner_text()
    page.locator(".slider input").fill("0.9")
    assert texts_of(page, ".tag .name") == ["Name calling", "Flag-waving"]
    assert texts_of(page, ".legend label")[0] == "Loaded language0"
    assert "too few highlights" in caution.inner_text()
    assert "%" not in caution.inner_text()


def test_an_article_without_spans_or_an_evaluation_says_so(page, view):
    view("Nothing here.", [])
    assert texts_of(page, ".status") == ["No techniques found"]
    assert "was not measured" in page.locator(".caution").inner_text()


def test_markup_in_an_article_or_a_label_stays_text(page, view):
    view(MARKUP, [span_of(MARKUP, "<script>", MARKUP), span_of(MARKUP, "img", "__proto__")])
    page.locator("mark").first.hover()
    assert shown_text(page) == MARKUP
    assert texts_of(page, ".tag") == [MARKUP, "__proto__"]
    assert texts_of(page, "#tooltip strong") == [MARKUP]
    assert page.locator("main img, main script").count() == 0


def test_a_phone_shows_the_text_first_and_nothing_sticks_out(page, view):
    page.set_viewport_size(PHONE)
    text = f"liars {'x' * 300} end"
    spans = [span_of(text, "liars", label) for label in GLOSSARY]
    view(text, [*spans, span_of(text, "end", "y" * 200)])
    assert page.locator("mark").first.bounding_box()["y"] < PHONE["height"] / 2
    page.locator("mark").last.click()
    assert page.get_by_role("tooltip").is_visible()
    assert not scrolls_sideways(page)
    page.locator("summary").click()
    assert page.get_by_role("checkbox", name="Doubt").is_visible()
    assert not scrolls_sideways(page)


def test_quoted_spans_are_named_and_either_voice_can_be_hidden(page, open_report):
    text = "A betrayal. “They declared war,” she said."
    open_report([article("one", text)])
    assert texts_of(page, ".tag") == ["Loaded language", "Loaded language · quoted"]
    page.get_by_label("In quotation marks").uncheck()
    assert texts_of(page, "mark") == ["betrayal"]
    page.get_by_label("In quotation marks").check()
    page.get_by_label("own words").uncheck()
    page.reload()
    assert texts_of(page, "mark") == ["declared war"]


def test_likelier_sentences_get_a_deeper_shade(page, sample):
    assert page.locator(".sentence").count() == 0
    page.get_by_label("Shade sentences").check()
    assert shown_text(page) == SAMPLE
    assert page.locator(".sentence", has_text="Enough is").count() == 0
    assert page.locator(".sentence").first.get_attribute("data-chance") == "0.93"
    likely, unlikely = (
        opacity(page.locator(".sentence", has_text=words), "backgroundColor")
        for words in ("spineless", "shops will close")
    )
    assert likely > unlikely > 0


def opacity(locator, key):
    """That of the last translucent colour in a style."""
    style = locator.evaluate("(node, key) => getComputedStyle(node)[key]", key)
    return float(re.findall(r"/ ([\d.]+)\)", style)[-1])


@pytest.mark.parametrize("step", [1, -1])
def test_the_stronger_of_two_techniques_leads_and_the_weaker_looks_it(page, view, step):
    text = "liars and fools"
    rivals = [span_of(text, "liars", NAME, 0.8), span_of(text, "liars", LOADED, 0.3)]
    view(text, [*rivals[::step], span_of(text, "fools", NAME, 0.3)])
    assert texts_of(page, ".tag:not(.weak)") == ["Name calling"]
    assert texts_of(page, ".tag")[:2] == ["Name calling", "Loaded language"]
    strong, weak = page.locator("mark").all()
    assert opacity(strong, "backgroundImage") > 1.5 * opacity(weak, "backgroundImage")
    strong.hover()
    assert texts_of(page, "#tooltip strong") == ["Name calling", "Loaded language"]


def test_the_keyboard_keeps_its_tooltip_under_a_resting_mouse_and_enter_opens_it(page, view):
    text = "liars\n" + "A plain line.\n" * 60 + "fools"
    view(text, [span_of(text, "liars"), span_of(text, "fools", NAME)])
    page.mouse.move(300, 400)
    page.locator(".tag").first.focus()
    page.keyboard.press("Tab")
    page.mouse.move(302, 401)
    tooltip = page.get_by_role("tooltip")
    box = tooltip.bounding_box()
    assert "Name calling" in tooltip.inner_text()
    assert 0 <= box["y"] <= page.viewport_size["height"] - box["height"]
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    assert tooltip.is_visible()


def test_a_span_shows_its_page_or_time(page, view):
    text = "one two three"
    places = [{"page": 3}, {"time": "00:01:02.500"}, {"time": "01:00:02.000"}]
    view(text, [span_of(text, w, **p) for w, p in zip(text.split(), places, strict=True)])
    assert texts_of(page, ".tag i") == [" · page 3", " · 01:02", " · 01:00:02"]


def test_each_paragraph_runs_in_the_direction_of_most_of_its_letters(page, view):
    text = f"مرحبا is how liars greet you\n\nBBC: {ARABIC} total fake news اليوم\n2024\nThe end"
    phrases = ["liars", "هؤلاء الخونة", "news", "2024\nThe"]
    view(text, [span_of(text, phrase) for phrase in phrases])
    assert shown_text(page) == text
    blocks = page.locator(".text > div").evaluate_all("all => all.map(block => block.dir)")
    assert blocks == ["ltr", "rtl", "ltr"]
    marks, tags = ([n.bounding_box() for n in page.locator(s).all()] for s in ("mark", ".tag"))
    gaps = [
        tag["x"] - mark["x"] - mark["width"] for mark, tag in zip(marks[:3], tags, strict=False)
    ]
    assert 0 < gaps[0] < 8
    assert 0 < marks[1]["x"] - tags[1]["x"] - tags[1]["width"] < 8
    assert 0 < gaps[2] < 8
    page.locator("mark").nth(1).hover()
    tooltip = page.get_by_role("tooltip").bounding_box()
    right_edges = [box["x"] + box["width"] for box in (tooltip, marks[1])]
    assert right_edges[0] == pytest.approx(right_edges[1], abs=2)


@pytest.mark.parametrize("english_only", [True, False])
@pytest.mark.parametrize("count", [1, 2])
def test_other_languages_get_no_share_right_and_a_model_that_reads_them_is_named(
    page, open_report, english_only, count
):
    articles = [marked(ARABIC, [span_of(ARABIC, "الخونة")])] * count
    open_report(articles, evaluation=EVALUATION, english_only=english_only)
    assert ("--model multilingual" in page.locator("main").inner_text()) == english_only
    caution = page.locator(".caution").inner_text()
    assert "not English" in caution
    assert "%" not in caution


def test_the_strongest_passages_follow_the_filters_and_a_key_jumps_to_each(page, open_report):
    text = "A plain line.\n" * 80 + SAMPLE + " Such spineless bureaucrats!"
    open_report([article("one", text)])
    best = texts_of(page, ".passages strong")
    assert [words.split()[0] for words in best] == [
        "spineless",
        "Every",
        "outrageous",
        "Can",
        "the",
    ]
    assert texts_of(page, ".passages small")[1] == "Flag-waving · 0.90 · quoted"
    page.keyboard.press("2")
    assert page.locator(":focus .name").text_content() == "Flag-waving"
    assert 0 < page.locator("mark.lit").first.bounding_box()["y"] < page.viewport_size["height"]
    page.get_by_role("checkbox", name="Name calling").uncheck()
    assert texts_of(page, ".passages strong")[:4] == best[1:]


def test_a_name_and_its_explanation_say_whose_words_they_are(page, open_report):
    open_report([article("one", "Ann Lee said that the mayor declared war. It is a betrayal.")])
    assert texts_of(page, ".tag") == ["Loaded language · reported: Ann Lee", "Loaded language"]
    page.locator("mark").first.hover()
    assert "Speaker: Ann Lee" in page.get_by_role("tooltip").inner_text()
