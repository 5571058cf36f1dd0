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
    "example",
    [
        'He said no. |She said "No." |They went to No. 10 with case no. A12.',
        "They lie, cheat, etc. |Voters know of bribes etc. and of gifts etc. (see below).",
        "He left the U.S. |It's over for Vole Inc. |The U.S. Senate saw Mr. He and J. A. Vole.",
        "هل يكذب؟ |نعم. |وہ جھوٹا ہے۔ |سچ۔|بس",
        "डॉ. शर्मा ने कहा है. |प्रो. राव नहीं।",
        "वह झूठा है। |सब जानते हैं॥ |हाँ।|नहीं",
        "他说谎。 |iPhone也是！|真的？|「嘘だ！」と言った。|３．５です｡|はい",
        "他说：“骗子。” |没有人信。",
        "Նա ստում է։ |Բոլորը գիտեն։ |ውሸት ነው። |አዎ",
        "ის იტყუება. |ყველამ იცის. |그건 거짓말인 것. |모두 안다.",
        "Он лжёт. |А. С. Волков сказал «нет». |Всё.",
    ],
)
def test_where_sentences_end(example):
    text = example.replace("|", "")
    found = [text[one.starts[0] : one.ends[-1]] for one in split_sentences(text)]
    assert found == [part.strip() for part in example.split("|")]


def test_a_french_closing_mark_stays_with_its_sentence():
    assert sentences("Il crie « menteur ! » Elle part.") == ['Il crie " menteur ! "', "Elle part."]


def test_a_space_ends_a_thai_sentence_but_not_a_short_phrase():
    sentence = "รัฐมนตรีโกหก ประชาชนไม่เชื่อคำพูดของเขาอีกต่อไปแล้ว"
    assert sentences(f"{sentence} {sentence}") == [sentence, sentence]


def test_wrapping_chinese_adds_no_space():
    assert sentences("他说\r\n谎，\n没有人信。\n真的") == ["他说谎，没有人信。", "真的"]


@pytest.mark.parametrize(
    "word", ["كَذَّابٌ", "می\u200cخواهم", "झूठा", "क्\u200dष", "র\u200d্যাব", "അവന്\u200d", "м’ясо"]
)
def test_a_word_keeps_its_marks_and_joiners(word):
    assert words(f"{word} {word}.") == [word, word, "."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't, won’t", ["don't", ",", "won’t"]),
        ("'liars'", ["'", "liars", "'"]),
        ("cafe\u0301s!", ["cafe\u0301s", "!"]),
        ("a👩‍👧b🇫🇷1\ufe0f\u20e3", ["a", "👩‍👧", "b", "🇫🇷", "1\ufe0f\u20e3"]),
        ("🇫🇷🇩🇪🇺👍🏽", ["🇫🇷", "🇩🇪", "🇺", "👍🏽"]),
        ("น้ำดีニュース2", ["น้ำ", "ดี", "ニ", "ュ", "ー", "ス", "2"]),
        ("说谎 лжец", ["说", "谎", "лжец"]),
        ("\ufeffa\0b \ud83d", ["a", "b", "\ud83d"]),
        (" \n\ufeff\u200b", []),
        ("", []),
    ],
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


@pytest.mark.parametrize(
    ("text", "german", "otherwise"),
    [
        ("Sie kam am 3. Oktober an. Zum 75. Jahrestag fehlte sie.", 2, 4),
        ("Berlin, 9. Mai. Seine 2. Rede kostete ca. 3 Mio. Euro.", 2, 6),
        ("Er wurde 75. Danach ging er. Das war im 2024. Niemand kam.", 4, 4),
    ],
)
def test_german_ordinals_end_no_sentence(text, german, otherwise):
    assert len(list(split_sentences(text, "german"))) == german
    assert len(list(split_sentences(text))) == otherwise
