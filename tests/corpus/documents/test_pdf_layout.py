"""PDFs that draw their text in another way than it is read."""

import textwrap
import zlib

import pytest

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.uploads import read_upload
from tests.corpus.documents.makers import pdf

STORY = (
    "The ferry company raised its fares again on Friday, and the islanders who need the boat "
    "to get to work say that they cannot pay. Their greedy masters on the mainland have never "
    "once set foot on the pier, one of them told the meeting, and they will not listen until "
    "the school has closed and the last young family has packed its bags and gone for good."
)


def drawn(*pieces, spacing=0):
    """Drawing commands for (x, y, text)."""
    return " ".join(f"BT /F 9 Tf {spacing} Tw {x} {y} Td ({text}) Tj ET" for x, y, text in pieces)


def words_of(data):
    return read_upload(data, "a.pdf").text.split()


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("by_row", [True, False])
@pytest.mark.parametrize("stagger", [0, 5])
def test_columns_are_read_one_after_the_other(columns, by_row, stagger):
    lines = textwrap.wrap(STORY, 30)
    rows = -(-len(lines) // columns)
    cells = [(*divmod(number, rows), line) for number, line in enumerate(lines)]
    cells.sort(key=lambda cell: cell[by_row])
    body = [(50 + 150 * column, 700 - 12 * row - stagger * column, s) for column, row, s in cells]
    page = drawn((210, 730, "Fares rise"), *body, (50, 40, "1"))
    assert words_of(pdf(page)) == f"Fares rise {STORY}".split()


def test_a_table_is_read_by_row():
    rows = [("North pier", "12 boats"), ("South pier", "7 boats"), ("Bay", "none"), ("Cove", "2")]
    cells = [(x, 700 - 12 * n, s) for n, row in enumerate(rows) for x, s in zip((50, 200), row)]  # noqa: B905
    assert words_of(pdf(drawn(*cells))) == " ".join(map(" ".join, rows)).split()


def test_wide_spaces_that_line_up_are_no_gutter():
    lines = [f"we shall hold this town and we shall hold that {noun}" for noun in "abcde"]
    page = drawn(*((50, 700 - 12 * n, line) for n, line in enumerate(lines)), spacing=8)
    assert words_of(pdf(page)) == " ".join(lines).split()


@pytest.mark.parametrize("whole_block", [False, True])
def test_what_is_drawn_twice_is_read_once_but_a_chant_repeats(whole_block):
    lines = [(50, 700 - 12 * n, "Never again") for n in range(8)]
    copies = [(x + 0.3, y, text) for x, y, text in lines]
    pieces = lines + copies if whole_block else sorted(lines + copies, key=lambda p: -p[1])
    assert words_of(pdf(drawn(*pieces))) == ["Never", "again"] * 8


def test_a_page_of_columns_with_each_glyph_placed_keeps_its_words():
    lines = [(20 + 290 * (n // 2), 780 - 9 * (n % 2), "0123456789" * 2) for n in range(4)]
    lines += [(20, 760 - 9 * n, "0123456789" * 2) for n in range(80)]
    glyphs = [(x + 5 * n, y, digit) for x, y, text in lines for n, digit in enumerate(text)]
    assert set(words_of(pdf(drawn(*glyphs)))) == {"0123456789" * 2}


def with_font(text, entries):
    return pdf([text]).replace(b"/BaseFont /Helvetica", b"/BaseFont /Helvetica " + entries)


def test_a_letter_that_its_font_does_not_name_gets_a_warning():
    data = with_font(r"These \001lthy crooks lie.", b"/Encoding << /Differences [1 /g1] >>")
    with pytest.warns(UserWarning, match=r"letters are missing on 1 page\(s\)"):
        assert words_of(data) == ["These", "\ufffdlthy", "crooks", "lie."]


def test_a_text_layer_of_glyph_numbers_is_refused():
    names = " ".join(f"/g{number}" for number in range(60)).encode()
    data = with_font("7KH FRXQFLO YRWHG", b"/Encoding << /Differences [48 %s] >>" % names)
    with pytest.raises(InputError, match="text layer is unreadable"):
        words_of(data)


def test_a_detailed_drawing_does_not_stop_the_text():
    drawing = "0 0 m " + "1 1 l " * 400_000 + "S " + drawn((50, 700, "The map."))
    assert words_of(pdf(["Before."], drawing)) == ["Before.", "The", "map."]


def test_a_page_that_unpacks_too_far_is_refused():
    packed = zlib.compress(bytes(80_000_000), 1).hex() + ">"
    data = pdf(packed).replace(b"<< /Length", b"<< /Filter [/ASCIIHexDecode /FlateDecode] /Length")
    with pytest.raises(InputError, match="unpacks to over the limit"):
        words_of(data)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("one- minute", "one-minute"),
        ("coal- burning", "coal-burning"),
        ("state-of- the-art", "state-of-the-art"),
        ("some- thing", "something"),
        ("har- bour", "harbour"),
        ("Zelen- skyy", "Zelenskyy"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_in_a_compound(broken, whole):
    first, second = f"They said that it was the {broken} of the day.".split("- ")
    assert words_of(pdf([f"{first}-", second]))[6] == whole


def test_english_compounds_are_not_sought_in_another_language():
    lines = [
        "Die Regierung hat sich gestern mit dem neuen Bundes-",
        "rat und dem Land-",
        "rat getroffen.",
    ]
    assert "Landrat" in words_of(pdf(lines))
