import textwrap
import unicodedata

import pytest

from propaganda_detection.processing.text.segmentation import (
    MAX_SENTENCE_WORDS,
    MAX_WORD_CHARACTERS,
    split_sentences,
)

SENTENCES = [
    'Mr. Vole, the café\'s so-called "expert", lied to the U.S. Senate.',
    "Was it a well-known trick?",
    '"They will ruin us!" he said.',
    "Nobody asked (or cared.)",
    "It cost 3.5 million.",
]
ARTICLE = " ".join(SENTENCES)


def sentences(text):
    return [sentence.text.strip() for sentence in split_sentences(text)]


def words(text):
    found = split_sentences(text)
    return [text[a:b] for one in found for a, b in zip(one.starts, one.ends, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        ARTICLE,
        "\n".join(SENTENCES),
        "\r\n\r\n".join(SENTENCES) + "\r\n",
        "\ufeff\n" + ARTICLE,
        ARTICLE.replace(" ", "\xa0"),
        ARTICLE.replace(" ", " \t  "),
        ARTICLE.replace("'", "’").replace(' "', " “").replace('"', "”"),
        ARTICLE.replace("expert", "ex\xadpert").replace("trick", "tr\u200bick"),
        unicodedata.normalize("NFD", ARTICLE),
    ],
    ids=["plain", "lines", "crlf", "bom", "nbsp", "spaces", "curly", "invisible", "nfd"],
)
def test_layout_and_spelling_do_not_change_what_the_encoder_reads(text):
    assert sentences(text) == SENTENCES


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_hard_wrapping_at_any_width_changes_nothing(newline):
    for width in range(12, 73):
        assert sentences(newline.join(textwrap.wrap(ARTICLE, width))) == SENTENCES


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n", "\u2029"])
def test_a_blank_line_ends_a_headline(gap):
    assert sentences(f"A headline{gap}the story") == ["A headline", "the story"]


def test_sentences_with_no_space_between_them():
    assert sentences("他说谎。「真的吗？！」没有人信。") == [
        "他说谎。",
        "「真的吗？！」",
        "没有人信。",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't, won’t", ["don't", ",", "won’t"]),
        ("'liars'", ["'", "liars", "'"]),
        ("cafe\u0301s!", ["cafe\u0301s", "!"]),
        ("a👩‍👧b🇫🇷1\ufe0f\u20e3", ["a", "👩‍👧", "b", "🇫🇷", "1\ufe0f\u20e3"]),
        ("说谎 лжец", ["说", "谎", "лжец"]),
        ("\ufeffa\0b \ud83d", ["a", "b", "\ud83d"]),
        (" \n\ufeff\u200b", []),
        ("", []),
    ],
    ids=["apostrophes", "quotes", "accent", "emoji", "scripts", "controls", "blank", "empty"],
)
def test_words_are_whole_and_index_the_original(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize("unit", ["liar ", ")", "! ", "说"])
def test_text_with_no_sentence_end_is_read_whole_in_bounded_pieces(unit):
    sizes = [len(one.starts) for one in split_sentences(unit * (2 * MAX_SENTENCE_WORDS + 1))]
    assert sizes == [MAX_SENTENCE_WORDS, MAX_SENTENCE_WORDS, 1]


def test_an_enormous_word_keeps_its_offsets_but_is_read_only_in_part():
    (sentence,) = split_sentences("a" * 100_000 + " liar")
    assert (sentence.starts, sentence.ends) == ([0, 100_001], [100_000, 100_005])
    assert sentence.text == " " + "a" * MAX_WORD_CHARACTERS + " liar"
