import pytest

from propaganda_detection.server import paste_box
from tests.corpus.documents.makers import IMAGE, pdf
from tests.report.chromium import (
    MARKUP,
    PHONE,
    chromium_only,
    scrolls_sideways,
    shown_text,
    texts_of,
)
from tests.report.editing import control, expect, is_uncovered, open_download, press, stop_time
from tests.report.fakes import LOADED, NAME, PHRASES, SAMPLE

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(autouse=True)
def still_clock(page):
    stop_time(page)


def start(page, url):
    page.goto(url)
    page.locator("mark").first.wait_for()


def ask(page, text):
    page.get_by_role("textbox").fill(text)
    control(page, "Find techniques").click()


def submit(page, text):
    ask(page, text)
    expect(page.locator("#message")).not_to_have_text("Reading…")


def drop(page, name, content):
    page.evaluate(DROP, [name, list(content)])


def decide(page, words, key):
    page.locator("mark", has_text=words).last.click()
    press(page, key)


def states(page):
    return page.locator(".tag").evaluate_all("tags => tags.map(tag => tag.dataset.state)")


def test_the_sample_is_shown_under_an_empty_box_and_only_the_server_is_asked(page, url):
    requests = set()
    page.on("request", lambda request: requests.add(request.url))
    page.set_viewport_size(PHONE)
    start(page, url)
    assert len(texts_of(page, ".tag")) == 9
    assert (shown_text(page), page.get_by_role("textbox").input_value()) == (SAMPLE, "")
    assert "41%" in page.locator(".caution").inner_text()
    assert requests == {f"{url}/", f"{url}/page/text"}
    assert not scrolls_sideways(page)


def test_pasted_markup_stays_text_and_highlights_follow_emoji(page, url):
    page.goto(url)
    text = f"💩👨‍👩‍👧 {MARKUP}\n\nA betrayal 🤡, and the mayor declared war"
    submit(page, text)
    assert texts_of(page, "mark") == ["betrayal", "declared war"]
    assert shown_text(page) == text
    assert page.locator("main img, main script").count() == 0


def test_a_problem_is_explained_and_costs_neither_her_text_nor_her_result(page, url, monkeypatch):
    page.goto(url)
    submit(page, "a betrayal")
    for name, content in [("news.csv", b"text\na betrayal"), ("empty.txt", b"")]:
        drop(page, name, content)
        expect(page.locator(".alert")).to_contain_text(name)
    assert page.get_by_role("textbox").input_value() == "a betrayal"
    monkeypatch.setattr(paste_box, "MAX_PAGE_BYTES", 2_000)
    for text, message in [
        (" ", "Paste an article first"),
        (f" {url}/news?id=1\n", "this is a link"),
        ("x" * 3_000, "split the text"),
        ("crash", "the model failed"),
    ]:
        submit(page, text)
        expect(page.locator(".alert")).to_contain_text(message)
    assert texts_of(page, "mark") == ["betrayal"]


@pytest.mark.parametrize("english_only", [True, False])
def test_another_language_gets_no_share_right(page, url, detector, english_only):
    detector.english_only = english_only
    page.goto(url)
    submit(page, "Совет утвердил плату за проезд по мосту: betrayal.")
    assert ("--model multilingual" in page.locator("main").inner_text()) == english_only
    assert "%" not in page.locator(".caution").inner_text()


def test_a_late_answer_does_not_replace_a_newer_one(page, url, detector, wait_until):
    detector.gate.clear()
    page.goto(url)
    wait_until(lambda: detector.batches)
    ask(page, "a betrayal")
    detector.gate.set()
    assert texts_of(page, "mark") == ["betrayal"]


def test_a_silent_server_is_named_and_she_can_stop_its_work(page, url, detector, wait_until):
    page.goto(url)
    ask(page, "endless")
    wait_until(lambda: ["endless"] in detector.batches)
    page.clock.run_for(5000)
    expect(page.locator(".alert")).to_contain_text("Still waiting")
    control(page, "Stop").click()
    wait_until(lambda: detector.stopped)
    expect(page.locator(".alert")).to_have_count(0)


def test_a_failed_download_is_told_where_she_is_and_covers_no_words(page, url):
    page.set_viewport_size(PHONE)
    page.goto(url)
    submit(page, "A calm line.\n" * 60 + "A betrayal." + "\nA calm line." * 60)
    press(page, "ArrowRight")
    page.route(f"{url}/page/report", lambda route: route.abort())
    control(page, "Download").click()
    expect(page.locator(".alert")).to_contain_text("does not answer")
    expect(page.locator(".alert")).to_be_in_viewport(ratio=1)
    assert is_uncovered(page, "mark.current")


def test_her_text_result_and_choices_last_and_an_edit_marks_the_result(page, url, detector):
    text = "A betrayal. Enough is enough"
    page.goto(url)
    page.get_by_role("checkbox", name="Slogan").uncheck()
    submit(page, text)
    decide(page, "betrayal", "r")
    page.goto(f"{url}/health")
    page.go_back()
    assert (texts_of(page, "mark"), states(page)) == (["betrayal"], ["rejected"])
    assert page.get_by_text("outdated").is_hidden()
    page.get_by_role("textbox").fill(f"{text}!")
    page.reload()
    assert page.get_by_role("textbox").input_value() == f"{text}!"
    assert shown_text(page) == text
    assert page.get_by_text("outdated").is_visible()
    assert detector.batches == [[SAMPLE], [text]]


@chromium_only("see a download")
def test_a_report_holds_what_she_kept_and_names_her_filters(page, url):
    page.goto(url)
    submit(page, "💩 A betrayal: they declared war, those spineless bureaucrats. Enough is enough")
    decide(page, "betrayal", "r r u e")
    decide(page, "spineless", "r")
    page.get_by_role("checkbox", name="Slogan").uncheck()
    open_download(page, control(page, "Download a report of 1 highlight"))
    assert texts_of(page, "mark") == ["declared war, those"]
    assert texts_of(page, ".badge") == ["Reviewed"]
    assert "only highlights of Loaded language" in page.locator(".omissions").inner_text()
    assert "%" not in page.locator(".caution").inner_text()


def test_decisions_stay_with_their_words_through_edits_and_other_articles(page, url):
    first, second = "The toll was a betrayal of the town.", "Her vote is a betrayal of the poor."
    rest = "So they declared war on the council, which had met on Monday to talk about the bridge."
    page.goto(url)
    submit(page, f"{first} {second} {rest}")
    decide(page, "betrayal", "r")
    decide(page, "declared", "a")
    for text, expected in [
        (f"💩 News\n{first}\n\n{second} {rest}".replace("d war", "d war\n"), "s r k"),
        ("In another story, a betrayal: the king declared war.", "s s"),
        (f"{second} {rest} {first}", "r k s"),
        (f"{first} {rest}", "s k"),
        (f"{first} {second} {rest}", "s r k"),
    ]:
        submit(page, text)
        assert [state[0] for state in states(page)] == expected.split(), text


def test_every_count_and_the_shading_follow_every_filter(page, url):
    page.goto(url)
    submit(page, "“They declared war on us.” Such spineless bureaucrats. A betrayal.")
    page.get_by_label("Shade sentences").check()
    assert (texts_of(page, ".legend .count"), len(texts_of(page, ".sentence"))) == (list("2121"), 2)
    page.get_by_label("In quotation marks").uncheck()
    assert (texts_of(page, ".legend .count"), len(texts_of(page, ".sentence"))) == (list("1121"), 1)
    page.get_by_role("checkbox", name="Name calling").uncheck()
    assert texts_of(page, ".legend .count") == list("1111")
    assert page.locator(".sentence").count() == 0
    assert texts_of(page, ".left") == ["1 left to decide"]


def test_the_focus_goes_on_to_the_next_flag_also_on_the_same_words(page, url, monkeypatch):
    monkeypatch.setitem(PHRASES, "vile clowns", (NAME, 0.9))
    monkeypatch.setitem(PHRASES, "vile clown", (LOADED, 0.6))
    page.goto(url)
    submit(page, "Such vile clowns. Enough is enough")
    page.locator(".tag").first.focus()
    press(page, "Enter Tab")
    assert page.locator(":focus .name").text_content() == "Name calling"
    press(page, "Shift+Tab r")
    assert page.locator(":focus .name").text_content() == "Name calling"
    press(page, "Enter Tab Tab Enter")
    assert states(page) == ["rejected", "rejected", "suggested"]
    assert page.locator(":focus .name").text_content() == "Slogan"


def test_a_file_is_read_once_and_its_spans_keep_their_times(page, url, tmp_path):
    start(page, url)
    path = tmp_path / "speech.srt"
    path.write_bytes(b"1\r\n00:01:02,500 --> 00:01:04,000\r\nA betrayal.\r\n")
    page.locator("input[type=file]").set_input_files(path)
    expect(page.locator(".result-heading")).to_have_text("speech.srt")
    path.write_text("Saved again.")
    submit(page, page.get_by_role("textbox").input_value())
    assert texts_of(page, ".tag i") == [" · 01:02"]
    assert page.locator(".alert").count() == 0
    assert page.get_by_text("outdated").is_hidden()


@chromium_only("see a download")
def test_a_readers_warning_is_on_the_page_and_in_its_report(page, url):
    start(page, url)
    drop(page, "scan.pdf", pdf(["A cover that was typed."], IMAGE, IMAGE))
    expect(page.locator(".omissions:visible")).to_contain_text("run OCR")
    open_download(page, control(page, "Download"))
    assert "run OCR" in texts_of(page, ".omissions")[-1]
    assert texts_of(page, ".badge") == ["Unfinished review"]


def test_a_jump_brings_the_panel_back_from_above_the_filters(page, url):
    page.set_viewport_size({"width": 1280, "height": 500})
    start(page, url)
    side = page.locator(".side")
    assert side.evaluate("side => (side.scrollTop = 200, side.scrollTop)") > 0
    press(page, "2")
    assert side.evaluate("side => side.scrollTop") == 0


@chromium_only("drag text")
def test_text_that_is_dragged_in_or_typed_and_pasted_never_joins_the_sample(page, url, detector):
    start(page, url)
    box, screen = page.get_by_role("textbox"), page.context.new_cdp_session(page)
    x, y, width, height = box.bounding_box().values()
    data = {"items": [{"mimeType": "text/plain", "data": "A betrayal."}], "dragOperationsMask": 1}
    drag = {"x": x + width / 2, "y": y + height / 2, "data": data}
    for kind in ("dragEnter", "dragOver", "drop"):
        screen.send("Input.dispatchDragEvent", {"type": kind, **drag})
    expect(box).to_have_value("A betrayal.")
    box.focus()
    press(page, "Control+a Control+x")
    page.keyboard.type("So: ")
    press(page, "Control+v Control+Enter")
    expect(page.locator("mark")).to_have_text(["betrayal"])
    assert detector.batches == [[SAMPLE], ["So: A betrayal."]]
