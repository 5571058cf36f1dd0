import sys
from importlib.resources import files

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.web_page import MAX_PAGE_BYTES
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
    assert text.splitlines() == [*before, slogan, slogan, slogan]


def test_a_page_of_several_articles_from_a_database_is_refused():
    article = f'<div class="article"><p class="articleParagraph">{PARAGRAPHS[0]}</p></div>'
    assert extract_article(saved_page(article)) == PARAGRAPHS[0]
    with pytest.raises(InputError, match=r"database export of several articles \(3\)"):
        extract_article(saved_page(article * 3))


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
