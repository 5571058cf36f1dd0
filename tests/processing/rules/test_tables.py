import json
import random
from collections import Counter
from dataclasses import asdict
from itertools import permutations

import pytest

from propaganda_detection.processing.rules.stems import match_key
from propaganda_detection.processing.rules.tables import MAX_NESTING_DEPTH, RuleTables, nested_pairs
from propaganda_detection.processing.spans import Document, Span

DOCUMENTS = [
    Document("1", "the liar will ruin us", (Span(4, 8, "Name"), Span(0, 21, "Fear"))),
    Document("2", "Liars! It is", (Span(0, 6, "Loaded"), Span(0, 6, "Name"), Span(7, 12, "Doubt"))),
]
TABLES = RuleTables.from_documents(DOCUMENTS)


@pytest.mark.parametrize(
    ("phrase", "techniques"),
    [("a liar", ["Loaded", "Name"]), ("liars ruined", ["Fear"]), ("ruin", []), ("It is", [])],
)
def test_a_phrase_has_every_technique_that_it_was_seen_with(phrase, techniques):
    assert TABLES.techniques_seen(match_key(phrase)) == techniques


def test_the_nesting_table_is_ordered_outer_then_inner():
    assert TABLES.nesting == {"Fear": ["Name"]}
    assert TABLES.allows(outer="Fear", inner="Name")
    assert not TABLES.allows(outer="Name", inner="Fear")


def test_tables_are_plain_json_with_no_text_in_any_order_of_articles():
    stored = json.dumps(asdict(TABLES))
    assert "liar" not in stored.lower()
    assert RuleTables(**json.loads(stored)) == TABLES
    assert json.dumps(asdict(RuleTables.from_documents(DOCUMENTS[::-1]))) == stored


def test_nested_pairs_equal_a_check_of_every_pair():
    draw = random.Random(0)
    for _ in range(200):
        spans = [Span(*sorted(draw.sample(range(9), 2))) for _ in range(draw.randrange(8))]
        places = [set(range(span.start, span.end)) for span in spans]
        pairs = [(a, b) for a, b in permutations(range(len(spans)), 2) if places[a] > places[b]]
        assert sorted(nested_pairs(spans)) == pairs


def test_deep_nesting_gives_a_bounded_number_of_pairs_for_each_span():
    pairs = list(nested_pairs([Span(n, 2000 - n) for n in range(1000)]))
    assert max(Counter(inner for _, inner in pairs).values()) == MAX_NESTING_DEPTH
    assert (998, 999) in pairs


def test_a_long_span_is_paired_with_any_number_of_separate_inner_ones():
    spans = [Span(0, 1000), *(Span(n, n + 1) for n in range(1000))]
    assert list(nested_pairs(spans)) == [(0, n) for n in range(1, 1001)]
