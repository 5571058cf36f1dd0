from propaganda_detection.server import guards
from tests.report.chromium import MARKUP, PHONE, scrolls_sideways, shown_text, texts_of
from tests.report.fakes import SAMPLE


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
    assert requests == {f"{url}/"}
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
        ("Совет утвердил плату за проезд по мосту.", "does not look like English"),
        ("x" * 3_000, "split the text"),
        ("crash", "the model failed"),
    ]:
        submit(page, text)
        assert message in texts_of(page, "#message.error")[0]
    page.route(f"{url}/", lambda route: route.abort())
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
