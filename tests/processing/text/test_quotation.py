import textwrap

import pytest

from propaganda_detection.processing.text.quotation import Quotations


def quoted(text):
    return [" ".join(text[span.start : span.end].split()) for span in Quotations(text).spans]


def marked(example):
    """The text without its braces, and the passages that they enclose."""
    passages = [" ".join(part.partition("}")[0].split()) for part in example.split("{")[1:]]
    return example.replace("{", "").replace("}", ""), passages


EXAMPLES = {
    "straight": 'He called them {"crooks"} and {"liars."} They left.',
    "curly": "{“They lie,”} she said, {“and they know it.”}",
    "mixed shapes": '{“They lie,"} she said of the {”reform“} plan.',
    "no space before": 'He said,{"They lie."} Then he left.',
    "spaces inside": 'He said {" they lie "} and left.',
    "dashes": 'He said—{"they lie—"} and left.',
    "ellipsis": 'He said {"...they lie"} and left.',
    "tex": "He said {``they lie''} and left.",
    "single": "He called it {'a witch hunt'} and {‘a disgrace’}.",
    "apostrophes": "The voters' anger isn't the mayor’s, nor the U.S.'s.",
    "apostrophe inside": "{‘It isn’t the voters’ fault,’} he said of the unions’ plan.",
    "plural at the end": "The {'crooks'} took the workers' money. They're gone.",
    "elisions": "In the '90s we got 'em with rock 'n' roll, and the boys' band.",
    "elision first": "'Tis the season for the bosses' lies.",
    "nested": "{“He said ‘never’ and “no” to us,”} she said.",
    "double in single": "{'He said \"never\" to us,'} she said.",
    "inches": 'A 12" pipe hit the 6\'2" guard, who cried {"thugs"} at them.',
    "inches inside": '{"A 12" pipe is a weapon,"} he said.',
    "number at the end": '{"We win in 2020"} was the slogan of {"Agenda 21"} fans.',
    "paragraphs": '{"They lie.\n\n"They cheat.\n\n"They steal,"} he said.\n\nHe left.',
    "single paragraphs": "{‘They lie.\n\n‘They cheat,’} he said.",
    "paragraphs with one pair": "He wrote: {“They lie.\n\nThey cheat.”} He left.",
    "unclosed": 'He said, {"Mr. Smith lies.} The crook left. They cried {"shame"} at him.',
    "unclosed paragraph": 'He said, {"They lie. They cheat.}\n\nThe crook cried {"no"} and left.',
    "nested in paragraphs": "{“They say “no” to us.\n\n“They cheat,”} he said.",
    "unclosed, then speech": "{“They lie.}\n\nThe crook left.\n\n{“Go,”} we said.",
    "unopened": 'They lie," he said of the {"reform"} plan.',
    "french": "Il a dit {« ils mentent »}, puis {« non »} encore.",
    "french, nested": "Il dit {« c'est l'« ennemi » du peuple »} et part.",
    "korean": "그는 {'도둑'}이라고 했고 {‘배신자’}라고 했다.",
    "russian": "Он сказал: {«Они „лгут“ нам»}, и ушёл.",
    "german": "Er sagte: {„Sie lügen“}, und {»nie wieder«} oder {‚nein‘} dazu.",
    "swedish": "Han sa {”de ljuger”} och gick.",
    "japanese": "彼は{「嘘だ『本当』」}と言った。",
    "chinese": "他说{“骗子”}和{“小偷”}都来了。",
    "arabic": 'قال {«إنهم يكذبون»}، ثم {"غادر"}؟',
    "hebrew abbreviation": 'דובר צה"ל אמר {"שקר"} היום',
    "arrows": "Home » News » The crooks won. Read more »",
    "empty": "",
}


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_quotations_are_found_in_any_layout(example):
    text, expected = marked(example)
    assert quoted(text) == expected
    assert quoted(text.replace(". ", ".\n")) == expected
    for width in (8, 20):
        lines = (
            textwrap.wrap(part, width, break_long_words=False, break_on_hyphens=False)
            for part in text.split("\n\n")
        )
        assert quoted("\r\n\r\n".join(map("\r\n".join, lines))) == expected


def test_paragraphs_may_be_single_lines():
    assert quoted('"They lie.\n"They cheat," he said.') == ['"They lie. "They cheat,"']


def test_two_distant_slips_are_no_pair():
    text = "“They lie. " + "The day went on. " * 300 + "They cheat,” he said."
    assert quoted(text) == ["“They lie."]


def test_a_span_is_quoted_if_most_of_it_is():
    holds = Quotations('so "abc" or "def" then').holds
    assert [holds(4, 7), holds(3, 17), holds(1, 6)] == [True, True, True]
    assert [holds(0, 2), holds(0, 6), holds(8, 12), holds(15, 22), holds(5, 5)] == [False] * 5
