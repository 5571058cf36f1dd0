from propaganda_detection.server import guards
from tests.report.chromium import (
    MARKUP,
    PHONE,
    chromium_only,
    scrolls_sideways,
    shown_text,
    texts_of,
)
from tests.report.fakes import SAMPLE

DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([content], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def submit(page, text):
    page.get_by_role("textbox").fill(text)
    page.get_by_role("button", name="Find techniques").click()


def test_the_page_opens_on_the_sample_and_asks_only_its_own_server(page, url):
    requests = set()
    page.on("request", lambda request: requests.add(request.url))
    page.set_viewport_size(PHONE)
    page.goto(url)
    assert len(texts_of(page, ".tag")) == 9
    assert shown_text(page) == page.get_by_role("textbox").input_value() == SAMPLE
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


def test_problems_are_explained_in_place(page, url, monkeypatch):
    page.goto(url)
    monkeypatch.setattr(guards, "MAX_BODY_BYTES", 2_000)
    for text, message in [
        (" ", "Paste an article first"),
        ("Совет утвердил плату за проезд по мосту.", "--model multilingual"),
        ("Die Regierung hat uns belogen. Diese Verräter zerstören unser Land.", "like English"),
        (f" {url}/news?id=1\n", "This is a link"),
        ("x" * 3_000, "split the text"),
        ("crash", "the model failed"),
    ]:
        submit(page, text)
        assert message in texts_of(page, "#message.error")[0]
        assert "No techniques found" not in page.locator("main").inner_text()
    page.route(f"{url}/page/text", lambda route: route.abort())
    submit(page, "a betrayal")
    assert "still running?" in texts_of(page, "#message.error")[0]
    assert page.locator("mark").count() == 0


def test_a_late_answer_does_not_replace_a_newer_one(page, url, detector, wait_until):
    detector.gate.clear()
    page.goto(url)
    wait_until(lambda: detector.batches)
    submit(page, "a betrayal")
    detector.gate.set()
    assert texts_of(page, "mark") == ["betrayal"]


def test_clear_stops_the_work(page, url, detector, wait_until):
    page.goto(url)
    submit(page, "endless")
    wait_until(lambda: ["endless"] in detector.batches)
    page.get_by_role("button", name="Clear").click()
    submit(page, "a betrayal")
    assert texts_of(page, "mark") == ["betrayal"]
    assert len(detector.stopped) == 1


def test_the_sample_is_named_and_only_it_is_replaced_by_a_paste(page, url):
    page.goto(url)
    box = page.get_by_role("textbox", name="An invented sample")
    box.evaluate("box => { box.focus(); box.setSelectionRange(0, 7); }")
    page.keyboard.press("ControlOrMeta+C")
    box.click()
    page.keyboard.press("ControlOrMeta+V")
    page.keyboard.press("ControlOrMeta+V")
    assert page.get_by_role("textbox", name="Your article").input_value() == "CouncilCouncil"


def test_her_text_result_and_choices_last_and_an_edit_marks_the_result(page, url, detector):
    text = "A betrayal. Enough is enough"
    page.goto(url)
    page.get_by_role("checkbox", name="Slogan").uncheck()
    submit(page, text)
    assert texts_of(page, "mark") == ["betrayal"]
    page.goto(f"{url}/health")
    page.go_back()
    assert texts_of(page, "mark") == ["betrayal"]
    assert page.get_by_text("outdated").is_hidden()
    page.get_by_role("textbox").fill(f"{text}!")
    page.reload()
    assert page.get_by_role("textbox").input_value() == f"{text}!"
    assert shown_text(page) == text
    assert page.get_by_text("outdated").is_visible()
    assert detector.batches == [[SAMPLE], [text]]


@chromium_only("see a download")
def test_a_report_holds_only_the_highlights_that_she_kept(page, url, tmp_path):
    page.goto(url)
    submit(page, "💩 A betrayal: they declared war, those spineless bureaucrats. Enough is enough")
    for words, action in [("betrayal", "Remove"), ("war", "Remove"), ("war", "Restore")]:
        page.locator("mark", has_text=words).click()
        page.get_by_role("button", name=action).click()
    page.locator(".tag", has_text="Name calling").press("Enter")
    page.keyboard.press("Enter")
    assert page.locator(":focus").get_attribute("data-state") == "rejected"
    page.get_by_role("checkbox", name="Slogan").uncheck()
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a report of 1 highlight").click()
    download.value.save_as(tmp_path / "kept.html")
    page.goto((tmp_path / "kept.html").as_uri())
    assert texts_of(page, "mark") == ["declared war"]
    assert texts_of(page, ".badge") == ["Reviewed"]
    assert "only highlights of Loaded language" in page.locator(".omissions").inner_text()
    assert "%" not in page.locator(".caution").inner_text()


def test_asking_again_brings_back_no_removed_highlight(page, url):
    text = "A betrayal: they declared war"
    page.goto(url)
    submit(page, text)
    page.locator("mark", has_text="betrayal").click()
    page.get_by_role("button", name="Remove").click()
    for asked, kept in [(f"{text}!", "2 highlights"), (text, "1 highlight")]:
        submit(page, asked)
        assert texts_of(page, ".keeping button") == [f"Download a report of {kept}"]


def test_a_dropped_file_is_read_and_its_spans_keep_their_times(page, url):
    page.goto(url)
    page.locator("mark").first.wait_for()
    page.evaluate(DROP, ["news.csv", "text\na betrayal"])
    assert "news.csv" in texts_of(page, "#message.error")[0]
    page.evaluate(DROP, ["speech.srt", "1\r\n00:01:02,500 --> 00:01:04,000\r\nA betrayal.\r\n"])
    assert texts_of(page, ".result-heading") == ["speech.srt"]
    assert page.get_by_role("textbox").input_value().strip() == "A betrayal."
    page.get_by_role("button", name="Find techniques").click()
    assert texts_of(page, ".tag") == ["Loaded language · 01:02"]
    assert page.get_by_text("outdated").is_hidden()


def test_a_model_for_many_languages_gives_no_warning_and_no_share_right(page, url, detector):
    detector.english_only = False
    page.goto(url)
    submit(page, "Совет утвердил плату за проезд по мосту: betrayal.")
    assert texts_of(page, "mark") == ["betrayal"]
    assert texts_of(page, "#message") == [""]
    assert "%" not in page.locator(".caution").inner_text()
