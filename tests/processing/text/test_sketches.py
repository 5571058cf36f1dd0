import random

import pytest

from propaganda_detection.processing.text.sketches import families_of, sketch_of


def story(seed, letters="abcdefghij", gap=" "):
    draw = random.Random(seed)
    return gap.join("".join(draw.choices(letters, k=3)) for _ in range(300))


@pytest.mark.parametrize("script", [{}, {"letters": "国民政府大会议员新闻", "gap": ""}])
def test_reprints_are_one_family_and_stories_that_share_a_passage_are_not(script):
    wire, other = story(0, **script), story(1, **script)
    reprints = [
        wire,
        f"By Jo Smith\r\n\r\n{wire.upper()} Subscribe now!",
        wire[: len(wire) * 4 // 5],
    ]
    texts = [*reprints, other, wire[:200] + story(2, **script)]
    families = families_of([sketch_of(text) for text in texts]).tolist()
    assert families[:3] == [families[0]] * 3 and len(set(families)) == 3


def test_texts_without_words_are_no_copies():
    assert len(set(families_of([sketch_of("?!"), sketch_of("…"), sketch_of("Yes")]))) == 3
