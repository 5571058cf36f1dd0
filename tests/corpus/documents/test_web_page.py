import sys
from importlib.resources import files

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.web.reading import MAX_PAGE_BYTES
from propaganda_detection.processing.formats.tables.uploads import read_upload
from tests.corpus.inputs import articles, saved

SAMPLE = files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8")
HEADLINE, *PARAGRAPHS = SAMPLE.strip().split("\n\n")
WESTERN = "The café’s “naïve” owner paid £5 — twice."
HEADING, BODY = f"<h1>{HEADLINE}</h1>", "".join(f"<p>{words}</p>" for words in PARAGRAPHS)


def extract_article(data, name="a.html"):
    return read_upload(data, name).text


def saved_page(content, *, title=f"{HEADLINE} | Gazette", encoding="utf-8"):
    return f"""<!doctype html><html><head><meta charset="{encoding}"><title>{title}</title>
        <script>var tracker = "from a script";</script></head><body>
        <nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>{content}
        <div id="comments"><p>First comment: what a load of rubbish all this is.</p></div>
        <footer>Cookie policy</footer></body></html>""".encode(encoding)


@pytest.mark.parametrize(
    "page",
    [
        saved_page(f"<article>{HEADING}{BODY}</article>"),
        saved_page(
            f'<header><h1>Gazette</h1>{HEADING}</header><div class="post-body">{BODY}</div>'
        ),
        saved_page(
            f'<article><header>{HEADING}</header><div class="entry-content">{BODY}</div></article>',
            title="A title for search engines",
        ),
        saved_page(
            f'<h1><a href="/">Gazette</a></h1><div>{HEADING}</div><div class="post">{BODY}</div>',
            title="A title for search engines",
        ),
        saved_page(f'<div class="big">{HEADLINE}</div><article>{BODY}</article>'),
        saved_page(f'<h1>Gazette</h1><h3><b>{HEADLINE}</b></h3><div class="post">{BODY}</div>'),
        saved_page(f"<div>{HEADING.replace(' ', '<br>', 1)}</div><article>{BODY}</article>"),
    ],
    ids=["in the body", "beside the name", "unlike the title", "apart", "div", "h3", "two lines"],
)
def test_the_headline_and_the_body_are_all_that_is_read(page):
    assert extract_article(page).splitlines() == [HEADLINE, *PARAGRAPHS]
    assert read_upload(page, "a.html").title == HEADLINE


@pytest.mark.parametrize("name", ["a.xhtml", "a.HTM", "index.php", "a.txt"])
def test_markup_is_never_the_article(name):
    page = b'<?xml version="1.0" encoding="utf-8"?>\n' + saved_page(f"<article>{BODY}</article>")
    assert extract_article(page, name).splitlines() == PARAGRAPHS


@pytest.mark.parametrize(
    "markup", ["<p>{}</p>", "<p><b><i>{}</i></b></p>", "<blockquote>{}</blockquote>"]
)
@pytest.mark.parametrize("before", [[], PARAGRAPHS], ids=["alone", "in an article"])
def test_a_repeated_paragraph_is_kept(markup, before):
    slogan = "We shall hold this town, whatever they may say and whatever it may cost."
    body = "".join(f"<p>{words}</p>" for words in before) + markup.format(slogan) * 3
    text = extract_article(saved_page(f"<article>{body}</article>"))
    assert text.splitlines() == [*before, *["> " * ("blockquote" in markup) + slogan] * 3]


def test_a_page_of_several_articles_from_a_database_is_refused():
    article = f'<div class="article"><p class="articleParagraph">{PARAGRAPHS[0]}</p></div>'
    assert extract_article(saved_page(article)) == PARAGRAPHS[0]
    with pytest.raises(InputError, match=r"database export of several articles \(3\)"):
        extract_article(saved_page(article * 3))


def paragraphs(texts):
    return "".join(f"<p>{words}</p>" for words in texts)


@pytest.mark.parametrize("wrapper", ["article", "main", "div"])
@pytest.mark.parametrize(
    "classes",
    [
        ["article-body"] * 3,
        ["entry-content", "entry-content rest", "paywall"],
        ["c1 content", "c2 content", "c3 content"],
    ],
    ids=["alike", "continued", "numbered"],
)
def test_a_body_that_advertisements_cut_is_whole(wrapper, classes):
    parts = [[*PARAGRAPHS, *(words[::-1] for words in PARAGRAPHS)], [WESTERN], [WESTERN.upper()]]
    body = '<div class="ad">Advertisement</div>'.join(
        f'<div class="row"><div class="{name}">{paragraphs(part)}</div></div>'
        for name, part in zip(classes, parts, strict=True)
    )
    lines = extract_article(saved_page(f"<{wrapper}>{HEADING}{body}</{wrapper}>")).splitlines()
    assert lines == [HEADLINE, *parts[0], *parts[1], *parts[2]]


ADVERT = '<div class="ad-slot">Advertisement</div>'


@pytest.mark.parametrize(
    ("first", "second", "paragraph"),
    [
        *[('<div itemprop="articleBody">{}</div>',) * 2 + ("<p>{}</p>",)],
        *[('<article class="body">{}</article>',) * 2 + ("<p>{}</p>",)],
        *[('<div class="article-body">{}</div>',) * 2 + (p,) for p in ("<div>{}</div>", "{}<br>")],
        ('<div class="entry-content">{}</div>', '<div class="two">{}</div>', "<p>{}</p>"),
        ('<div class="entry-content">{}</div>', "{}", "<p>{}</p>"),
    ],
    ids=["itemprop", "articles", "divs", "line breaks", "unlike", "bare"],
)
def test_the_body_goes_on_after_an_advertisement_however_it_is_marked(first, second, paragraph):
    last = PARAGRAPHS[0][::-1]
    blocks = first.format("".join(map(paragraph.format, PARAGRAPHS))), paragraph.format(last)
    page = saved_page(f"<div>{HEADING}{blocks[0]}{ADVERT}{second.format(blocks[1])}</div>")
    assert extract_article(page).splitlines() == [HEADLINE, *PARAGRAPHS, last]


@pytest.mark.parametrize(
    "after",
    [
        '<div class="author-bio">{}</div>',
        '<div><h3><a href="/next">Next</a></h3>{}</div>',
        '<article><div class="entry-content">{}</div></article>',
    ],
)
def test_what_follows_the_last_advertisement_is_not_always_the_body(after):
    rest = ADVERT + after.format(paragraphs([PARAGRAPHS[0][::-1]]))
    page = saved_page(f'<div>{HEADING}<div class="entry-content">{BODY}</div>{rest}</div>')
    assert extract_article(page).splitlines() == [HEADLINE, *PARAGRAPHS]


def test_the_next_story_is_not_joined_on():
    story = '<article>{}<div class="article-body">{}</div></article>'
    page = story.format(HEADING, BODY) + story.format("<h2>Next</h2>", paragraphs([WESTERN]))
    assert extract_article(saved_page(page)).splitlines() == [HEADLINE, *PARAGRAPHS]


@pytest.mark.parametrize(
    ("style", "attributes", "is_shown"),
    [
        ("", "hidden", False),
        ("", 'style="visibility: hidden"', False),
        ("", 'class="sr-only"', False),
        ("", 'class="hidden"', False),
        ("", 'class="hidden md:inline"', True),
        ("b, p > .card { color: red; display : NONE } a:hover .card { display: block }", "", False),
        (".card { display: none !important }", 'style="display: inline"', False),
        (".card { display: none } p .card { display: inline }", "", True),
        (".card::after { display: none } :bad-selector( { display: none }", "", True),
        ("@media print { .card { display: none } }", "", True),
        ("@media (max-width: 30em) { .card { display: none } }", "", True),
        ("body, article { display: none }", "", True),
    ],
)
def test_what_a_browser_hides_is_left_out(style, attributes, is_shown):
    last = f'<p>The council <span {attributes} class="card">of crooks </span>voted on it.</p>'
    page = saved_page(f"<style>{style}</style><article>{BODY}{last}</article>")
    assert (
        extract_article(page).splitlines()[-1]
        == f"The council {'of crooks ' * is_shown}voted on it."
    )


def test_quotations_have_their_marks():
    last = "<p><q>He said <q>no</q> to us,</q> she said, <q>“twice”</q>.</p>"
    text = extract_article(saved_page(f"<article>{BODY}{last}</article>"))
    assert text.splitlines()[-1] == "“He said ‘no’ to us,” she said, “twice”."


@pytest.mark.parametrize(
    "body", [BODY, f"<font>{'<br><br>'.join(PARAGRAPHS)}</font>"], ids=["p", "br"]
)
@pytest.mark.parametrize(
    "layout",
    [
        '<div id="content"><div class="promo"><p>{teaser}</p></div><div>{story}</div></div>',
        '<table><tr><td><a href="/">Home</a></td><td>{story}</td>'
        '<td><a href="/a">Sport</a></td></tr></table>',
    ],
    ids=["teaser", "table"],
)
def test_the_text_starts_at_the_headline(layout, body):
    page = saved_page(layout.format(teaser=WESTERN * 3, story=HEADING + body))
    assert extract_article(page).split() == " ".join([HEADLINE, *PARAGRAPHS]).split()


def test_a_telegram_export_is_refused_for_its_json():
    post = f'<div class="message default"><div class="body">{PARAGRAPHS[0]}</div></div>'
    with pytest.raises(InputError, match=r"Telegram export.*as JSON"):
        extract_article(saved_page(f'<div class="history">{post * 2}</div>'))


def test_a_sites_name_is_no_headline():
    page = saved_page(f"<header><h1>Gazette</h1></header><article>{BODY}</article>")
    assert extract_article(page).splitlines() == PARAGRAPHS


def test_a_headline_is_kept_where_the_body_has_its_words_too():
    page = saved_page(
        f"<h1>Traitors</h1><article>{BODY}<p>No Traitors here.</p></article>", title=""
    )
    assert extract_article(page).splitlines()[:2] == ["Traitors", PARAGRAPHS[0]]


def test_a_short_article_comes_without_the_menu():
    page = saved_page("<article><p>The clowns have spoken.</p></article>")
    assert extract_article(page) == "The clowns have spoken."


def test_an_article_without_spaces_is_not_too_short():
    text = "市议会星期一通过了预算，辩论持续了几个小时。" * 3
    article = read_upload(
        saved_page(f"<div><p>{text}</p></div>").replace(b"<p>First", b"First"), "a.html"
    )
    assert (article.text, article.words) == (text, 60)


def test_inline_markup_goes_and_escaped_markup_stays_text():
    last = '<p>A <em>very</em> <a href="/x">bad</a>\n   plan &amp; a &lt;script&gt; 💩 here.</p>'
    text = extract_article(saved_page(f"<article>{BODY}{last}</article>"))
    assert text.splitlines()[-1] == "A very bad plan & a <script> 💩 here."


@pytest.mark.parametrize(
    ("declared", "actual", "last"),
    [
        *((name, name, WESTERN) for name in ("utf-8", "windows-1252", "utf-16")),
        ("iso-8859-1", "cp1252", WESTERN),
        ("iso-8859-1", "utf-8", WESTERN),
        ("latin1", "cp1252", WESTERN),
        ("gb2312", "gb18030", "朱镕基说了𠮷字。"),
        ("Shift_JIS", "cp932", "髙橋は①と言った。"),
        ("iso-2022-jp", "iso-2022-jp", "高橋は言った。"),
        ("windows-874", "cp874", "เขาโกหก…"),
        ("windows-1251", "cp1251", "He called it «ложь»."),
    ],
)
def test_a_page_is_read_in_its_encoding(declared, actual, last):
    page = f'<html><meta charset="{declared}"><article>{BODY}<p>{last}</p></article></html>'
    assert extract_article(page.encode(actual)).splitlines()[-1] == last


def test_an_encoding_that_a_page_does_not_declare_is_not_guessed(in_empty_folder):
    saved("a.html", "<html><article><p>He called it ложь.</p></article></html>".encode("cp1251"))
    assert "--encoding" in articles("a.html")[0].error
    assert articles("a.html", encoding="cp1251")[0].text == "He called it ложь."


@pytest.mark.parametrize(
    "data",
    [
        b"",
        bytes(range(128)) * 20,
        saved_page('<div id="root"></div>'),
        saved_page('<noscript><p>Please turn scripts on.</p></noscript><div id="root"></div>'),
        saved_page('<p>This site needs JavaScript.</p><div id="root"></div>'),
        saved_page('<div id="root"><p>Loading…</p></div>'),
        b"<html><head><title>News</title></head><body><div>Loading...</div></body></html>",
    ],
    ids=["empty", "binary", "filled in by scripts", "noscript", "asks", "placeholder", "loading"],
)
def test_a_page_without_an_article_is_refused(data):
    with pytest.raises(InputError, match="no article found"):
        extract_article(data)


def test_an_oversized_page_is_refused():
    with pytest.raises(InputError, match="over the limit of 20,000,000"):
        extract_article(bytes(MAX_PAGE_BYTES + 1))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    with pytest.raises(InputError, match=r"pip install .*\[html\]"):
        extract_article(saved_page(BODY))
