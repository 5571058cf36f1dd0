import errno
import os
from pathlib import Path

import pytest

from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.formats.annotations.review_file import read_review
from tests.corpus import fake_detector
from tests.report.chromium import MARKUP, PHONE, scrolls_sideways, shown_text, texts_of
from tests.report.editing import (
    control,
    expect,
    is_uncovered,
    open_download,
    pause,
    place_of,
    press,
    stop_time,
)
from tests.report.fakes import span_of
from tests.review.reviewing import DOUBT, EVIL, LIAR, TEXT, write_table


def start(page, client):
    stop_time(page)
    page.goto(client.url)
    page.locator(".editor header").wait_for()


def knob_of(page, side):
    box = page.locator(f".handle.{side}").bounding_box()
    return box["x"] + 1, box["y"] + (box["height"] + 4 if side == "end" else -4), box["height"]


def choose_by_keys(page, keys):
    press(page, keys)
    page.locator("dialog").wait_for(state="detached")


def on_disk(page, number=1):
    """The article's decided spans, once the page says that they are saved."""
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".saved")).to_have_text("✓ Saved")
    article = list(read_review(Path("review.jsonl")).articles.values())[number - 1]
    spans = (span for span in article.spans.values() if span.status != "suggested")
    return [(article.text[span.start : span.end], span.label, span.status) for span in spans]


def test_by_keyboard_alone_with_undo_across_articles_and_a_reload(review, page):
    with review("articles.csv") as client:
        start(page, client)
        expect(page.locator(".left")).to_have_text("3 left to decide")
        press(page, "a e s s Shift+S")
        choose_by_keys(page, "t d Enter")
        press(page, "ArrowRight r")
        choose_by_keys(page, "n ArrowDown ArrowUp ArrowRight e Enter Enter")
        decided = [
            ("liar", LIAR, "kept"),
            ("an evil plan", DOUBT, "kept"),
            ("really", DOUBT, "rejected"),
            ("mayor is", EVIL, "kept"),
        ]
        assert on_disk(page) == decided
        press(page, "d")
        expect(page.locator("h1")).to_have_text("Article 2")
        expect(page.locator(".where a")).to_contain_text("2 articles left")

        page.reload()
        expect(page.locator("h1")).to_have_text("Article 2")
        press(page, "Control+z")
        expect(page.locator("h1")).to_have_text("Article 1")
        expect(page.locator(".where a")).to_contain_text("3 articles left")
        press(page, "u u")
        assert on_disk(page) == [*decided[:2], ("mayor is", EVIL, "rejected")]
        assert "mayor is" not in texts_of(page, "mark")
        press(page, "Shift+U Shift+U")
        assert on_disk(page) == decided


def test_by_mouse_to_a_downloaded_report(review, page):
    markup = MARKUP.removesuffix("&amp;")  # A table's reader decodes entities.
    write_table("one.csv", [f"{TEXT} {markup}"], title=[markup])
    with review("one.csv") as client:
        start(page, client)
        page.locator("mark", has_text="evil").click()
        x, y, height = knob_of(page, "end")
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 5, y)
        to_x, to_y = place_of(page, "plan")
        page.mouse.move(to_x, to_y + height / 2 + 4)
        page.mouse.up()

        page.mouse.move(*place_of(page, "Nobody"))
        page.mouse.down()
        page.mouse.move(*place_of(page, "knows"), steps=2)
        page.mouse.up()
        control(page, "Choose technique").click()
        pause(page)
        page.locator("dialog").get_by_role("button", name="Doubt").click()
        assert on_disk(page) == [("evil plan", EVIL, "kept"), ("Nobody knows", DOUBT, "kept")]

        control(page, "Mark as done").click()
        expect(page.locator("dialog h2")).to_have_text("2 suggestions still to decide")
        control(page, "Reject them").click()
        assert texts_of(page, "h1") == [markup]
        open_download(page, control(page, "Download report"))
    assert texts_of(page, "mark") == ["evil plan", "Nobody knows"]
    assert shown_text(page) == f"{TEXT} {markup}"
    assert texts_of(page, ".badge") == ["Reviewed"]


def test_by_touch_on_a_phone_from_right_to_left(review, browser):
    write_table(
        "arabic.csv", ["قال الوزير إن الخطة evil وإن المعارضة تكذب دائما على الناس في كل يوم"]
    )
    phone = browser.browser.new_context(viewport=PHONE, has_touch=True)
    with phone, review("arabic.csv") as client:
        page = phone.new_page()
        start(page, client)
        expect(page.locator("main")).to_contain_text("does not look like English")
        control(page, "Add a highlight").tap()
        x, y, width, height = control(page, "Cancel").bounding_box().values()
        for _ in range(2):  # Reject comes to lie under the second tap.
            page.touchscreen.tap(x + width / 2, y + height / 2)
        assert on_disk(page) == []
        control(page, "One word more at the start").tap()
        control(page, "Add a highlight").tap()
        for word in ("المعارضة", "تكذب"):
            page.touchscreen.tap(*place_of(page, word))
        control(page, "Choose technique").tap()
        assert is_uncovered(page, "mark.current")
        pause(page)
        page.locator("dialog").get_by_role("button", name="Doubt").tap()
        assert on_disk(page) == [("الخطة evil", EVIL, "kept"), ("المعارضة تكذب", DOUBT, "kept")]
        last = page.locator("mark.current").last.bounding_box()
        assert knob_of(page, "end")[0] == pytest.approx(last["x"], abs=2)
        assert not scrolls_sideways(page)


def test_unsaved_steps_outlive_a_full_disk_a_reload_and_a_restart(review, browser, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page, warnings = browser.new_page(), []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    with page:
        with monkeypatch.context() as patch, review("articles.csv") as client:
            start(page, client)
            patch.setattr(os, "fsync", no_space)
            control(page, "Accept").click()
            expect(page.locator(".alert")).to_contain_text("No space left")
            page.reload()
            expect(page.locator(".left")).to_have_text("2 left to decide")
            assert warnings == ["beforeunload"]
        press(page, "r")
        expect(page.locator(".alert")).to_contain_text("does not answer")
        expect(page.locator(".saved")).to_have_text("2 not saved")
        with review("articles.csv", port=client.url.rpartition(":")[2]):
            page.clock.resume()
            assert on_disk(page) == [("liar", LIAR, "kept"), ("evil", EVIL, "rejected")]
            expect(page.locator(".alert")).to_have_count(0)


def test_a_tab_that_was_overtaken_asks_before_it_overwrites(review, page):
    with review("articles.csv") as client:
        start(page, client)
        client.change(client.open(), {"model-0": {"status": "rejected"}})
        press(page, "a")
        verdicts = "“liar”: yours is accepted as Name calling; the other tab’s is rejected"
        expect(page.locator(".alert")).to_contain_text(verdicts)
        press(page, "a")  # Going on must not clear the question away.
        expect(page.locator(".left")).to_have_text("1 left to decide")
        expect(page.locator(".saved")).to_have_text("1 not saved")
        expect(page.locator(".tag").first).to_have_attribute("data-state", "rejected")
        control(page, "Use mine").click()
        assert on_disk(page) == [("liar", LIAR, "kept"), ("evil", EVIL, "kept")]


def test_the_list_is_searched_and_keeps_her_place(review, page):
    numbers = range(120)
    write_table("many.csv", [f"Story {n}." for n in numbers], title=[f"Rain #{n}" for n in numbers])
    with review("many.csv") as client:
        stop_time(page)
        page.goto(f"{client.url}/#list")
        expect(page.locator("h1")).to_have_text("120 articles left")
        control(page, "Next").click()
        expect(page.locator(".articles a").first).to_have_text("Rain #50")
        page.get_by_role("searchbox").fill("rain #77")
        expect(page.locator(".articles a")).to_have_text(["Rain #77"])
        page.locator(".articles a").click()
        control(page, "Mark as done").click()
        expect(page.locator("h1")).to_have_text("Rain #78")
        page.locator(".where a").click()
        expect(page.locator(".stage")).to_have_text(["✓ Done"])


def test_a_double_click_or_press_decides_nothing_that_she_has_not_seen(review, page):
    def click_again():
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)

    with review("articles.csv") as client:
        start(page, client)
        control(page, "Accept").dblclick()
        assert on_disk(page) == [("liar", LIAR, "kept")]
        press(page, "r")
        page.keyboard.press("r")
        assert len(on_disk(page)) == 2
        control(page, "Change").click()
        page.locator("dialog").get_by_role("button", name="Doubt").hover()
        click_again()
        choose_by_keys(page, "Escape")
        assert len(on_disk(page)) == 2
        press(page, "a")
        control(page, "Mark as done").click()
        expect(page.locator("h1")).to_have_text("Article 2")
        click_again()
        page.keyboard.press("d")
        on_disk(page)
        assert [row["status"] for row in client.rows()] == ["done", "new", "new"]


def test_the_click_that_brings_her_back_from_another_window_counts(review, page):
    with review("articles.csv") as client:
        start(page, client)
        for rejected, name in enumerate(("Accept", "Undo"), 1):
            control(page, name).hover()
            page.mouse.down()
            client.change(client.open(), {f"model-{rejected}": {"status": "rejected"}})
            page.evaluate("dispatchEvent(new Event('focus'))")
            expect(page.locator(".tag[data-state=rejected]")).to_have_count(rejected)
            page.mouse.up()
            assert (("liar", LIAR, "kept") in on_disk(page)) == (name == "Accept")


def test_a_reload_keeps_her_place_in_a_long_article(review, page):
    write_table("long.csv", [TEXT + "\nA calm line." * 200])
    with review("long.csv") as client:
        start(page, client)
        press(page, "ArrowRight")
        page.evaluate("scrollTo(0, 3000)")
        page.reload()
        assert texts_of(page, "mark.current") == ["evil"]
        assert page.evaluate("scrollY") == 3000


def test_a_finger_drags_an_end_over_a_tag_on_a_phone_on_its_side(review, browser):
    phone = browser.browser.new_context(viewport={"width": 740, "height": 360}, has_touch=True)
    with phone, review("articles.csv") as client:
        page = phone.new_page()
        start(page, client)
        assert page.locator(".editor").bounding_box()["height"] < 130
        screen = phone.new_cdp_session(page)

        def touch(kind, *points):
            fingers = [{"x": x, "y": y} for x, y in points]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

        x, y, height = knob_of(page, "end")
        touch("touchStart", (x, y))
        touch("touchMove", (x - 20, y))
        page.locator(".dragging").wait_for()
        tag = page.locator(".tag").nth(1).bounding_box()
        touch("touchMove", (tag["x"] + 40, tag["y"] + (tag["height"] + height) / 2 + 4))
        touch("touchEnd")
        expect(page.locator(".left")).to_have_text("2 left to decide")
        assert on_disk(page) == [("liar with an evil", LIAR, "kept")]
        colours = "marks => marks.map(mark => mark.style.getPropertyValue('--colour'))"
        assert len(set(page.locator("mark.current").evaluate_all(colours))) == 1


def test_each_knob_is_at_its_own_end_of_words_in_two_scripts(review, page, monkeypatch):
    text = "قال الرئيس إن Fake News Media وعدوة الشعب الأولى تكذب دائما على الناس في كل يوم"
    span = span_of(text, "Fake News Media وعدوة الشعب")
    monkeypatch.setattr(fake_detector, "spans_of", lambda _: [span])
    monkeypatch.setattr(fake_detector, "sentences_of", lambda _: [])
    write_table("mixed.csv", [text])
    with review("mixed.csv") as client:
        start(page, client)
        for side, beside, word in [("start", "F", "News"), ("end", "الشعب", "الأولى")]:
            x, y, height = knob_of(page, side)
            assert 0 < place_of(page, beside)[0] - x < 40
            to_x, to_y = place_of(page, word)
            page.mouse.move(x, y)
            page.mouse.down()
            page.mouse.move(to_x, to_y + (height / 2 + 4) * (1 if side == "end" else -1), steps=2)
            page.mouse.up()
        assert on_disk(page) == [("News Media وعدوة الشعب الأولى", EVIL, "kept")]


def test_enter_names_new_words_whichever_button_she_used_last(review, page):
    with review("articles.csv") as client:
        start(page, client)
        press(page, "a")
        control(page, "Undo").focus()
        press(page, "n ArrowRight Enter")
        expect(page.locator("dialog h2")).to_have_text("Which technique is this?")
        choose_by_keys(page, "Escape")
        assert on_disk(page) == [("liar", LIAR, "kept")]


def test_an_unfinished_article_is_published_as_such_with_its_filter(review, page):
    with review("articles.csv", "--threshold", "0.5") as client:
        start(page, client)
        open_download(page, control(page, "Download a report"))
    assert texts_of(page, ".badge") == ["Unfinished review"]
    assert texts_of(page, ".tag b") == [" · unchecked"] * 2
    assert "only suggestions with a score of 0.5 or more" in texts_of(page, ".omissions")[0]


def test_done_waits_with_a_clash_that_covers_no_words_on_a_phone(review, page):
    page.set_viewport_size(PHONE)
    write_table("long.csv", ["A calm line.\n" * 40 + TEXT + "\nA calm line." * 40, "Rain."])
    with review("long.csv") as client:
        start(page, client)
        client.change(client.open(), {"model-1": {"status": "kept"}})
        press(page, "d")
        assert is_uncovered(page, "mark.current")
        control(page, "Reject them").click()
        expect(page.locator(".alert")).to_contain_text("“evil”: yours is rejected")
        press(page, "ArrowRight")
        assert is_uncovered(page, "mark.current")
        control(page, "Use mine").click()
        assert [status for *_, status in on_disk(page)] == ["rejected"] * 3
        assert client.rows()[0]["status"] == "done"


def test_a_key_takes_the_editor_to_a_strong_passage(review, page):
    write_table("one.csv", [f"Is it really so? {TEXT}"])
    with review("one.csv") as client:
        start(page, client)
        press(page, "2 a")
        assert on_disk(page) == [("evil", EVIL, "kept")]


def test_a_row_added_at_the_top_keeps_her_progress_and_counts_no_article_twice(review, page):
    write_table("rows.csv", ["Rain.", "Sun."])
    with review("rows.csv") as client:
        start(page, client)
        press(page, "d")
        expect(page.locator("h1")).to_have_text("Article 2")
    write_table("rows.csv", ["Snow.", "Rain.", "Sun."])
    with review("rows.csv") as client:
        page.goto(client.url)
        expect(page.locator(".where a")).to_contain_text("2 articles left")
        for text in ("Sun.", "Snow."):
            expect(page.locator(".text")).to_have_text(text)
            press(page, "d")
        expect(page.locator(".stage")).to_have_text(["✓ Done"] * 3)
    documents = read_corpus(Path("review.jsonl")).documents
    assert sorted(document.text for document in documents) == ["Rain.", "Snow.", "Sun."]
    assert len({document.id for document in documents}) == 3


def test_a_tab_that_outlives_its_threshold_saves_each_decision_on_its_words(review, page):
    write_table("one.csv", ["Is it really an evil liar?"])
    with review("one.csv") as client:
        start(page, client)
    with review("one.csv", "--threshold", "0.5", port=client.url.rpartition(":")[2]) as client:
        client.open()  # In another tab, "evil" is now the first suggestion.
        press(page, "a r")
        assert sorted(on_disk(page)) == [("evil", EVIL, "rejected"), ("really", DOUBT, "kept")]
        expect(page.locator(".left")).to_have_text("1 left to decide")
        expect(page.locator(".alert")).to_have_count(0)
