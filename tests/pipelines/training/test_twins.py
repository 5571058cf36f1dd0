"""Twins: examples with their names swapped."""

import numpy as np
import pytest
import torch

from propaganda_detection import Document, InputError, Span, TextEncoder, pipeline, train
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.modeling.predictors.predictor import Pace
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.pipelines.training.loop.twins import counterparts, twin_disagreement
from propaganda_detection.pipelines.training.recipe_files import load_recipe
from propaganda_detection.pipelines.training.starting_points import new_member
from propaganda_detection.processing.text.alignment import TAGS
from propaganda_detection.processing.text.swaps import swap_names
from tests import tiny

LEAN = tiny.members("si-1", "tc-length")
NAME = Span(9, 14)


def articles_where_names_decide(other_label):
    """Syria is an insult, and Egypt in the same place is another technique, or none."""
    articles = []
    for number, article in enumerate(tiny.documents(40)):
        name, label = [("Syria", "Insult"), ("Egypt", other_label)][number % 2]
        opening = f"We heard {name}. "
        spans = [Span(NAME.start, NAME.end, label)] if label else []
        spans += [
            Span(s.start + len(opening), s.end + len(opening), s.label) for s in article.spans
        ]
        articles.append(Document(article.id, opening + article.text, tuple(spans)))
    return articles


def name_effects(folder):
    """How far the name moves its own chance of being propaganda, and its technique's chance."""
    predictor = pipeline("propaganda-detection", model=str(folder)).chain.predictor
    texts = [f"We heard {name}. The vote came after lunch." for name in ("Syria", "Egypt")]
    words = predictor.words(texts, Pace())
    spans = predictor.spans([(own, [NAME]) for own in words], Pace())
    first, second = (np.mean(list(own.posteriors.values()), axis=0) for own in spans)
    return abs(words[0].chances[2] - words[1].chances[2]), abs(first - second).max()


@pytest.mark.parametrize(
    ("members", "other_label"),
    [
        (LEAN | {"tc.max_steps": 1}, None),
        (LEAN | {"si.max_steps": 1, "tc.label_smoothing_factor": 0.02}, "Scare"),
        (tiny.SINGLE_PASS | {"decoder.decoding": "techniques"}, None),
    ],
    ids=["tagger", "classifier", "single-pass"],
)
def test_twins_keep_a_name_from_deciding(members, other_label, tiny_recipe, tmp_path):
    def effect(weight):
        settings = {"max_steps": 80, "twin_weight": weight} | members
        articles = articles_where_names_decide(other_label)
        folder = train(articles, tmp_path / str(weight), recipe=tiny_recipe, settings=settings)
        return name_effects(folder)[bool(other_label)]

    assert effect(0) > 0.6
    assert effect(8) < 0.25


def test_twins_keep_a_name_from_deciding_a_taggers_technique(tiny_recipe, tmp_path):
    def effect(weight):
        settings = LEAN | {"decoder.decoding": "techniques", "si.max_steps": 150}
        settings |= {"tc.max_steps": 1, "twin_weight": weight}
        articles = articles_where_names_decide("Scare")
        folder = train(articles, tmp_path / str(weight), recipe=tiny_recipe, settings=settings)
        predictor = pipeline("propaganda-detection", model=str(folder)).chain.predictor
        texts = [f"We heard {name}. The vote came after lunch." for name in ("Syria", "Egypt")]
        first, second = (own.covering["Insult"][2] for own in predictor.words(texts, Pace()))
        return abs(first - second)

    assert effect(0) > 0.6
    assert effect(8) < 0.25


def test_dropout_is_no_disagreement(tiny_model, tiny_recipe):
    def penalty(dropout):
        recipe = load_recipe(tiny_recipe, {"dropout": dropout})
        start = tiny_model / "members/si-1"
        tagger = new_member(RobertaCrfForTokenClassification, recipe, TAGS, start).train()
        encoder = TextEncoder(load_tokenizer(str(tiny_model)))
        (window,) = encoder.windows(encoder.encode("We heard greedy Trump crooks."))
        ids = torch.tensor([window.input_ids])
        batch = {"input_ids": ids, "attention_mask": ids * 0 + 1, "labels": ids * 0}
        value = twin_disagreement(tagger, encoder, batch, tagger(**batch)).item()
        assert tagger.training
        return value

    assert penalty(0.5) == pytest.approx(penalty(0.0))
    assert penalty(0.0) > 0


def test_without_names_twins_change_nothing(tiny_data, tiny_recipe, tmp_path):
    def weights(weight):
        settings = LEAN | {"max_steps": 3, "twin_weight": weight}
        folder = train(tiny_data, tmp_path / str(weight), recipe=tiny_recipe, settings=settings)
        return {name: own.tolist() for name, own in tiny.weights(folder).items()}

    assert weights(4) == weights(0)


def test_a_twin_is_the_input_of_the_swapped_text(tiny_model):
    encoder = TextEncoder(load_tokenizer(str(tiny_model)))
    text, span = "We heard an American clown.", Span(9, 26)
    swapped = swap_names(text)
    old, new = (encoder.encode(own) for own in (text, swapped.text))
    pair = encoder.span_pair(old, span)["input_ids"]
    twin = encoder.rewritten(pair, lambda own: swap_names(own).text)
    assert pair != twin == encoder.span_pair(new, swapped.moved(span))["input_ids"]


@pytest.mark.parametrize(
    ("twin", "places"),
    [
        ([0, 7, 8, 9, 3, 4], [0, 1, 2, 4, 5]),
        ([0, 7, 3, 4], [0, 1, 1, 2, 3]),
        ([0, 1, 3, 4], [0, 1, 2, 2, 3]),
    ],
)
def test_tokens_after_a_longer_or_shorter_name_find_themselves(twin, places):
    assert counterparts([0, 1, 2, 3, 4], twin) == places


def test_a_negative_weight_is_refused():
    with pytest.raises(InputError, match="twin_weight: Input should be greater"):
        load_recipe("base", {"twin_weight": -1})
