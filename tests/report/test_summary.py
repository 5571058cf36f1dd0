from propaganda_detection.report import contents
from tests.report.chromium import MARKUP, PHONE, scrolls_sideways, shown_text, texts_of
from tests.report.fakes import EVALUATION, SAMPLE, article, flagged

ARTICLES = [
    flagged("a10", 1, 100, outlet="Post"),
    flagged("a9", 6, 400, outlet="Post"),
    flagged("007", 3, 50, outlet="Beacon"),
    article("plain", "Enough is enough " + "word " * 447, outlet="Post"),
]
IDS = "#articles tbody a"


def test_the_summary_gives_rates_and_loads_nothing(page, open_report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    open_report(ARTICLES)
    assert texts_of(page, ".totals dd") == ["4", "1,000", "11", "11.0"]
    assert texts_of(page, "#techniques tbody th") == ["Loaded language", "Slogan"]
    assert texts_of(page, "#techniques .figure") == ["10.0", "1.0"]
    assert page.locator("#groups").count() == 0
    assert requests == [page.url]


def test_the_list_sorts_and_leads_to_an_article_and_back(page, open_report):
    open_report(ARTICLES)
    assert texts_of(page, IDS) == ["a9", "007", "a10", "plain"]
    page.get_by_role("button", name="Per 1,000 words").click()
    assert texts_of(page, IDS) == ["007", "a9", "a10", "plain"]
    page.get_by_role("button", name="Article").click()
    page.get_by_role("button", name="Article").click()
    assert texts_of(page, IDS) == ["plain", "a10", "a9", "007"]
    page.get_by_role("link", name="007").click()
    assert texts_of(page, "mark") == ["betrayal"] * 3
    page.go_back()
    assert texts_of(page, IDS) == ["plain", "a10", "a9", "007"]


def test_a_long_list_has_pages_and_a_filter(page, open_report):
    open_report(flagged(f"n{number}", 0, 5) for number in range(60))
    page.get_by_role("button", name="Next").click()
    assert texts_of(page, IDS) == [f"n{number}" for number in range(50, 60)]
    page.get_by_role("searchbox").fill("N17")
    assert texts_of(page, IDS) == ["n17"]


def test_groups_are_compared_with_intervals(page, open_report):
    open_report(ARTICLES, group_by="outlet")
    assert texts_of(page, "#groups bdi") == ["Beacon", "Post"]
    assert texts_of(page, "#groups .figure") == ["60.0", "8.4"]
    alone, interval = texts_of(page, "#groups .detail")
    low, high = map(float, interval.split(" to "))
    assert alone == "too few"
    assert low < 8.4 < high
    assert page.locator("#groups .interval").count() == 1
    page.get_by_role("combobox").select_option(label="Slogan")
    assert texts_of(page, "#groups bdi") == ["Post", "Beacon"]


def test_the_page_says_what_it_leaves_out(page, open_report, monkeypatch):
    monkeypatch.setattr(contents, "MAX_TEXTS", 2)
    bad = {"id": "bad", "error": "row 5 has no text"}
    open_report([*ARTICLES, bad], evaluation=EVALUATION, threshold=0.5)
    assert texts_of(page, IDS) == ["a9", "007"]
    assert texts_of(page, "#articles .error") == ["row 5 has no text"]
    omissions = page.locator(".omissions").inner_text()
    for part in ("score of 0.5 or more", "1 article that could not be read", "only the 2 with"):
        assert part in omissions
    assert "63%" in page.locator(".caution").inner_text()


def test_markup_in_an_id_a_group_a_column_or_an_error_stays_text(page, open_report):
    articles = [article(MARKUP, MARKUP, **{MARKUP: MARKUP}), {"id": "bad", "error": MARKUP}]
    open_report(articles, group_by=MARKUP, evaluation=EVALUATION | {"corpus": MARKUP})
    for selector in (IDS, "#groups bdi", "#articles .error"):
        assert texts_of(page, selector) == [MARKUP]
    assert page.locator("main img, main script").count() == 0
    page.locator(IDS).click()
    assert shown_text(page) == MARKUP
    assert texts_of(page, "h1") == [MARKUP]
    assert page.locator("main img, main script").count() == 0
    assert page.title() == "Propaganda report"


def test_no_articles_make_an_empty_summary(page, open_report):
    open_report([], group_by="outlet")
    assert texts_of(page, ".totals dd") == ["0", "0", "0", "0.0"]


def test_the_summary_fits_a_phone(page, open_report):
    page.set_viewport_size(PHONE)
    open_report([*ARTICLES, article("i" * 200, SAMPLE, outlet="o" * 200)], group_by="outlet")
    assert len(texts_of(page, IDS)) == 5
    assert not scrolls_sideways(page)
