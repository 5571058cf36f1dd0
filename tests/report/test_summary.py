import pytest

from propaganda_detection.processing.rates.comparing import compare_rates
from propaganda_detection.processing.rates.tally import Design, Tally
from propaganda_detection.report import contents, write_comparison
from propaganda_detection.report.options import Shown
from tests.report.chromium import (
    MARKUP,
    PHONE,
    chromium_only,
    printed_sheets,
    scrolls_sideways,
    shown_text,
    texts_of,
)
from tests.report.fakes import DOUBT, EVALUATION, SAMPLE, article, bad_row, flagged, with_levels

ARTICLES = [
    flagged("a10", 1, 100, outlet="Post"),
    flagged("a9", 6, 400, outlet="Post"),
    flagged("007", 3, 50, outlet="Beacon"),
    article("plain", "Enough is enough " + "word " * 447, outlet="Post"),
]
IDS = "#articles tbody a"
RATES = "td.figure span"


@chromium_only("see requests for files")
def test_the_summary_gives_rates_and_loads_nothing(page, open_report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    open_report(ARTICLES)
    assert texts_of(page, ".totals dd") == ["4", "11", "11.0", "0.0", "0.0"]
    assert texts_of(page, "#techniques tbody th") == ["Loaded language", "Slogan"]
    assert texts_of(page, f"#techniques {RATES}") == ["10.0", "1.0"]
    assert page.locator("#groups").count() == 0
    assert requests == [page.url]


@chromium_only("await Back within a page")
def test_the_list_sorts_and_leads_to_an_article_and_back(page, open_report):
    open_report(ARTICLES)
    assert texts_of(page, IDS) == ["a9", "007", "a10", "plain"]
    page.get_by_role("button", name="Own voice").click()
    assert texts_of(page, IDS) == ["007", "a9", "a10", "plain"]
    page.get_by_role("button", name="Article").click()
    page.get_by_role("button", name="Article").click()
    assert texts_of(page, IDS) == ["plain", "a10", "a9", "007"]
    page.get_by_role("link", name="007").click()
    assert texts_of(page, "mark") == ["betrayal"] * 3
    page.go_back()
    assert texts_of(page, IDS) == ["plain", "a10", "a9", "007"]


def test_next_shows_the_first_row_and_a_reload_keeps_the_place(page, open_report):
    open_report(flagged(f"{'no'[number % 2]}{number}", 0, 5) for number in range(220))
    page.get_by_role("button", name="Article").click()
    page.get_by_role("searchbox").fill("O")
    page.get_by_role("button", name="Next").click()
    assert 0 < page.locator(IDS).first.bounding_box()["y"] < 200
    page.evaluate("scrollBy(0, 300)")
    place = page.locator(IDS).first.bounding_box()
    page.reload()
    assert texts_of(page, IDS) == [f"o{number}" for number in range(101, 200, 2)]
    assert page.get_by_role("searchbox").input_value() == "O"
    assert page.locator(IDS).first.bounding_box() == pytest.approx(place, abs=1)


def test_titles_are_searched_whatever_the_accents_and_the_order_of_words(page, open_report):
    titles = ["The mayor’s toll", "Peña Nieto meets Wałęsa", "A tax on steel, says Trump"]
    open_report([*ARTICLES, *(flagged("x", 1, 9, title=title) for title in titles)])
    for query, found in [
        ("pena nieto", 1),
        ("walesa PEN\u0303A", 1),
        ("trump tax", 2),
        ("Mayor's", 0),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert texts_of(page, IDS) == [titles[found]]
    page.locator(IDS).click()
    page.locator(".text").wait_for()
    assert texts_of(page, "h1") == ["The mayor’s toll"]


def test_a_filter_is_named_wherever_it_shaped_a_figure(page, open_report):
    doubting = "Can anyone really trust a council that cannot even fill a pothole"
    texts = {"left": f"{doubting} " + "word " * 88, "right": "betrayal " * 50}
    articles = [with_levels(article(name, text, leaning=name)) for name, text in texts.items()]
    filters = Shown(0.5, [DOUBT], ["own"])
    open_report(articles, group_by="leaning", filters=filters, evaluation=EVALUATION)
    assert "Doubt, at any score, were 17% right" in page.locator(".caution").inner_text()
    assert "63%" not in page.locator(".caution").inner_text()
    named = "only highlights of Doubt, in the writer’s own words, with a score of 0.5 or more"
    assert named in page.locator(".omissions").inner_text()
    assert texts_of(page, "#groups .subject")[0].startswith("Doubt.")
    assert texts_of(page, f"#groups {RATES}") == ["8.0", "0.0"]
    assert "All techniques" not in page.locator("main").text_content()
    page.locator(IDS, has_text="left").click()
    page.locator(".text").wait_for()
    assert named in page.locator(".omissions").inner_text()


def test_outlets_are_ranked_by_their_own_voice_with_quoted_speech_beside_it(page, open_report):
    texts = {"Quoter": "“betrayal betrayal betrayal” Enough is enough", "Ranter": "betrayal " * 2}
    articles = [with_levels(article(name, t + " x" * 94, outlet=name)) for name, t in texts.items()]
    open_report(articles, group_by="outlet", evaluation=EVALUATION)
    assert texts_of(page, "#groups bdi") == ["Ranter", "Quoter"]
    assert texts_of(page, "#groups .detail span") == ["0.0", "0.0", "13.5", "0.0"]
    assert "These are the model's rates" in page.locator(".basis").inner_text()
    assert texts_of(page, "#techniques tbody th") == ["Loaded language", "Slogan †"]
    page.get_by_label("Whose words").select_option(label="All voices")
    assert texts_of(page, "#groups bdi") == ["Quoter", "Ranter"]
    page.get_by_label("Technique").select_option(label="Slogan †")
    assert "can hardly find" in page.locator("#groups").inner_text()


def test_a_comparison_shows_ratios_and_the_chart_over_time(page, tmp_path):
    tally = Tally(Design(group_by=("outlet",), period="month"))
    for n in range(12):
        entry = flagged(
            n, 2 + 2 * (n % 2), 100, outlet=["Post", MARKUP][n % 2], date=f"2024-0{n % 3 + 1}-20"
        )
        tally.add(with_levels(entry).rates, entry.article.columns)
    write_comparison(compare_rates(tally, reference="Post"), tmp_path / "rates.html", model="base")
    page.set_viewport_size(PHONE)
    page.goto((tmp_path / "rates.html").as_uri())
    assert texts_of(page, ".totals dd") == ["12", "1,200", "13.5", "0.0", "0.0"]
    assert [text for text in texts_of(page, "#groups td span") if "×" in text] == [
        "× 2.00",
        "× 1.00",
    ]
    picture = page.locator("#time img:visible")
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") <= 400
    assert "2024" in picture.get_attribute("src")
    assert page.locator("main img[src=x], main script").count() == 0
    assert not scrolls_sideways(page)


@chromium_only("print at full size")
def test_paper_has_every_row_and_group_and_each_sheet_its_headings(page, open_report):
    articles = (flagged(f"story{n:03}", 1, 9, outlet=f"outlet{n % 40:02}") for n in range(120))
    open_report(articles, group_by="outlet", filters=Shown(0.3))
    page.get_by_role("searchbox").fill("story")
    sheets = printed_sheets(page)
    assert sum(sheet.count("3articles") for sheet in sheets) == 40
    assert all(f"story{number:03}" in "".join(sheets) for number in range(120))
    for sheet in sheets:
        if "story0" in sheet or "story1" in sheet:
            assert all(part in sheet for part in ("Highlights", "0.3ormore", "contain“story”"))
        if "3articles" in sheet:
            assert all(part in sheet for part in ("Alltechniques", "Ownvoice"))
    assert len(texts_of(page, IDS)) == 50


def test_groups_are_compared_with_intervals(page, open_report):
    open_report(ARTICLES, group_by="outlet")
    assert texts_of(page, "#groups bdi") == ["Beacon", "Post"]
    assert texts_of(page, f"#groups {RATES}") == ["60.0", "8.4"]
    alone, interval = texts_of(page, "#groups td.figure small")
    low, high = map(float, interval.split(" to "))
    assert alone == "too few"
    assert low < 8.4 < high
    assert page.locator("#groups .interval").count() == 1
    page.get_by_label("Technique").select_option(label="Slogan")
    assert texts_of(page, "#groups bdi") == ["Post", "Beacon"]


def test_the_page_says_what_it_leaves_out(page, open_report, monkeypatch):
    monkeypatch.setattr(contents, "MAX_TEXTS", 2)
    bad = bad_row("row 5 has no text")
    open_report([*ARTICLES, bad], evaluation=EVALUATION, filters=Shown(0.5))
    assert texts_of(page, IDS) == ["a9", "007"]
    assert texts_of(page, "#left-out .error") == ["row 5 has no text"]
    omissions = page.locator(".omissions").inner_text()
    for part in ("score of 0.5 or more", "1 article, listed below", "only the 2 with"):
        assert part in omissions
    assert "63%" in page.locator(".caution").inner_text()


def test_markup_in_an_id_a_group_a_column_or_an_error_stays_text(page, open_report):
    articles = [article(MARKUP, MARKUP, **{MARKUP: MARKUP}), bad_row(MARKUP)]
    open_report(articles, group_by=MARKUP, evaluation=EVALUATION | {"corpus": MARKUP})
    for selector in (IDS, "#groups bdi", "#left-out .error"):
        assert texts_of(page, selector) == [MARKUP]
    assert page.locator("main img, main script").count() == 0
    page.locator(IDS).click()
    assert shown_text(page) == MARKUP
    assert texts_of(page, "h1") == [MARKUP]
    assert page.locator("main img, main script").count() == 0
    assert page.title() == "Propaganda report"


def test_no_articles_make_an_empty_summary(page, open_report):
    open_report([], group_by="outlet")
    assert texts_of(page, ".totals dd") == ["0", "0", "–", "–", "–"]


def test_the_narrowest_phone_cuts_no_number_and_paper_gives_a_plot_its_width(page, open_report):
    page.set_viewport_size({"width": 320, "height": 600})
    open_report([*ARTICLES, article("i" * 200, SAMPLE, outlet="o" * 200)], group_by="outlet")
    assert len(texts_of(page, IDS)) == 5
    assert not scrolls_sideways(page)
    cut = """cells => cells
      .filter(cell => !cell.offsetWidth || cell.scrollWidth > cell.offsetWidth + 1)
      .map(cell => cell.textContent)"""
    assert page.locator("td.figure, td.detail, dd").evaluate_all(cut) == []
    page.set_viewport_size({"width": 720, "height": 1000})  # A4 less its margins.
    page.emulate_media(media="print")
    assert page.locator("#groups tbody .plot").first.bounding_box()["width"] > 600
    heights = page.locator(".chart td").evaluate_all("all => all.map(cell => cell.offsetHeight)")
    assert max(heights) < 30  # No figure is broken over two lines.


def test_a_report_that_is_made_again_opens_as_its_command_asked(page, open_report):
    open_report(ARTICLES, group_by="outlet")
    page.get_by_label("Whose words").select_option(label="All voices")
    page.reload()
    assert "●\u00a0All voices" in texts_of(page, "#groups .subject")[0]
    open_report(ARTICLES, group_by="outlet", filters=Shown(voices=["quoted"]))
    page.reload()
    assert "●\u00a0Quoted" in texts_of(page, "#groups .subject")[0]


def test_a_comparison_opens_on_the_technique_that_was_asked_for(page, tmp_path):
    tally = Tally(Design(group_by=("outlet",)))
    for entry in ARTICLES:
        tally.add(with_levels(entry).rates, entry.article.columns)
    for technique, name in [(None, "All techniques"), ("Slogans", "Slogan")]:
        write_comparison(compare_rates(tally), tmp_path / "rates.html", technique=technique)
        page.goto((tmp_path / "rates.html").as_uri())
        assert texts_of(page, "#groups .subject")[0].startswith(f"{name}.")
