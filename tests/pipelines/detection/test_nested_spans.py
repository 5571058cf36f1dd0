"""Decoding by technique, which lets spans nest."""

import pytest

from propaganda_detection import Document, Span, evaluate, pipeline, train
from tests import tiny

SETTINGS = tiny.SINGLE_PASS | {"decoder.decoding": "techniques"}
BY_TAGGERS = tiny.members("si-1", "si-2", "tc-length") | {"decoder.decoding": "techniques"}
WARNING = "Beware, the greedy crooks will burn the town"


def with_a_nested_span(article):
    start = len(article.text) + 1
    nested = Span(start, start + len(WARNING), "Scare"), Span(start + 12, start + 25, "Insult")
    return Document(article.id, f"{article.text} {WARNING}.", (*article.spans, *nested))


@pytest.fixture(scope="module", params=[SETTINGS, BY_TAGGERS], ids=["single-pass", "taggers"])
def detect(request, tiny_recipe, tmp_path_factory):
    articles, folder = list(map(with_a_nested_span, tiny.documents())), tmp_path_factory.mktemp("m")
    train(articles, folder, recipe=tiny_recipe, settings=request.param | {"max_steps": 200})
    return pipeline("propaganda-detection", model=str(folder))


def test_a_span_inside_another_is_returned_after_it(detect):
    empty, spans, plain = detect(["", f"We heard total ruin. {WARNING}.", "The council met."])
    assert [(span["word"], span["entity_group"]) for span in spans] == [
        ("total ruin", "Scare"),
        (WARNING, "Scare"),
        ("greedy crooks", "Insult"),
    ]
    assert empty == plain == []


def test_it_is_scored_ablated_and_saved_like_any_model(detect, tmp_path):
    articles = list(map(with_a_nested_span, tiny.documents(5, seed=9)))
    scores = evaluate(detect, articles, ablation=True)
    assert min(scores["flc"]["f1"], scores["ablation"]["si"][-1]["f1"]) > 0.9
    detect.save_pretrained(tmp_path)
    assert "do not nest" not in (tmp_path / "README.md").read_text()
    text = articles[0].text
    assert pipeline("propaganda-detection", model=str(tmp_path))(text) == detect(text)
