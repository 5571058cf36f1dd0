"""Graded labels, from the file to every head."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest

from propaganda_detection import Document, InputError, Span, TextEncoder, read_corpus, train
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.modeling.predictors.predictor import Pace
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.training.data.augmenters import recased
from propaganda_detection.pipelines.training.teaching import write_lessons
from propaganda_detection.processing.text.alignment import spans_to_tags
from propaganda_detection.processing.text.targets import Targets
from tests import tiny

LABELS = sorted(tiny.CUES)
TEXT = "We heard greedy crooks today."


@pytest.fixture(scope="module")
def encoded(tiny_encoder):
    return TextEncoder(load_tokenizer(str(tiny_encoder))).encode(TEXT)


def test_each_span_holds_with_its_own_chance(encoded):
    targets = Targets.of(encoded, [Span(3, 22, "Scare", 0.5), Span(9, 22, "Insult", 0.4)], LABELS)
    expected = [[1, 0, 0], [0.5, 0.5, 0], [0.3, 0.2, 0.5], [0.3, 0, 0.7], [1, 0, 0], [1, 0, 0]]
    assert targets.tags == pytest.approx(np.array(expected))
    assert targets.covering[2] == pytest.approx([0.4 / 0.7, 0.5 / 0.7, 0])


def test_gold_gives_the_plain_tags(encoded):
    random = np.random.default_rng(0)
    for _ in range(50):
        spans = [Span(*sorted(random.choice(30, 2, replace=False)), "Scare") for _ in range(3)]
        assert (
            Targets.of(encoded, spans, LABELS).tags == np.eye(3)[spans_to_tags(encoded, spans)]
        ).all()


def test_every_head_learns_the_chances(tiny_recipe, tmp_path):
    def graded(own):
        spans = [replace(s, chance=0.5) for s in own.spans]
        spans += [replace(s, label="Scare", chance=0.2) for s in own.spans if s.label == "Insult"]
        return replace(own, spans=tuple(spans), labelled_by="a bot")

    settings = tiny.members("si-1", "tc-plain", "tc-length", "single-1") | {"max_steps": 150}
    articles = list(map(graded, tiny.documents(40)))
    chain = load_chain(train(articles, tmp_path, recipe=tiny_recipe, settings=settings))
    (words,) = chain.predictor.words(["We heard greedy crooks."], Pace())
    assert [1 - own[2, 0] for own in words.probabilities.values()] == pytest.approx(
        [0.6] * 2, abs=0.1
    )
    (spans,) = chain.predictor.spans([(words, [Span(9, 22)])], Pace())
    assert [own[0, 0] for own in spans.posteriors.values()] == pytest.approx([5 / 7] * 3, abs=0.12)
    assert chain.evaluation is None


def test_model_labelled_articles_are_never_held_out_and_never_repeat_the_gold(
    tiny_recipe, tmp_path
):
    gold = tiny.documents(5)
    others = [replace(own, labelled_by="a bot") for own in tiny.documents(50, seed=5)]
    copies = tiny.write_jsonl(tmp_path / "copies.jsonl", [*gold, *tiny.documents(2, seed=6)])
    settings = tiny.SINGLE_PASS | {"max_steps": 1}
    folder = train(
        gold + others, tmp_path / "run", recipe=tiny_recipe, settings=settings, labels=copies
    )
    training = json.loads((folder / "config.json").read_text())["training"]
    sizes = {name: own["articles"] for name, own in training["steps"][0]["data"].items()}
    assert sizes == {"gold": 4, "copies": 2, "model-labelled": 50}
    assert training["held_out"] == {"articles": 1}


def test_a_set_that_the_recipe_leaves_out_is_named(tiny_data, tiny_recipe, tmp_path, caplog):
    labels = tiny.write_jsonl(tmp_path / "reports.jsonl", tiny.documents(2, seed=6))
    settings = {"data": {"gold": 1, "reports": 0}, "max_steps": 1}
    options = {"recipe": tiny_recipe, "settings": settings, "labels": labels, "only": "si-1"}
    train(tiny_data, tmp_path / "run", **options)
    assert "leaves out the set reports" in caplog.text


def test_labels_that_no_step_reads_are_refused(tiny_data, tiny_recipe, tmp_path):
    labels = tiny.write_jsonl(tmp_path / "news.jsonl", tiny.documents(2, seed=6))
    with pytest.raises(InputError, match="no step of the recipe reads news"):
        train(
            tiny_data,
            tmp_path / "run",
            recipe=tiny_recipe,
            settings={"data": {"gold": 1}},
            labels=labels,
        )


def test_a_file_of_ids_and_digests_takes_its_texts_from_a_table(tmp_path):
    (tmp_path / "news.csv").write_text(f"id,text\na,{TEXT}\nb,Edited since.\nc,Calm.\n")
    spans = [{"start": 9, "end": 22, "label": "Insult", "chance": 0.4}]
    digests = (hashlib.sha256(text.encode()).hexdigest() for text in (TEXT, "Not edited."))
    rows = [{"id": id_, "text_sha256": next(digests), "spans": spans} for id_ in ("renamed", "b")]
    lines = map(json.dumps, [*rows, {"id": "c", "spans": []}])
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    corpus = read_corpus(tmp_path / "labels.jsonl", texts=[tmp_path / "news.csv"])
    assert [(own.text, own.labelled_by) for own in corpus.documents] == [
        (TEXT, "a model"),
        ("Calm.", "a model"),
    ]
    assert corpus.documents[0].spans[0].chance == 0.4
    assert "it has no text: 1" in corpus.summary()


@pytest.mark.parametrize("chance", [0, 1.5, -0.1, "high", float("nan"), [1]])
def test_a_chance_that_is_none_drops_its_span(chance):
    spans = [{"start": 0, "end": 2, "label": "A", "chance": own} for own in (chance, 0.5)]
    corpus = read_corpus([{"text": TEXT, "spans": spans}])
    assert [span.chance for span in corpus.documents[0].spans] == [0.5]
    assert "its chance is not above 0" in corpus.summary()


def test_a_teachers_file_retraces_its_chances(tiny_student, tmp_path):
    teacher, text = load_chain(tiny_student), "We heard greedy steel doom. A report is enough."
    write_lessons(teacher, [text], LABELS, tmp_path / "taught.jsonl")
    (document,) = read_corpus(tmp_path / "taught.jsonl").documents
    (words,) = teacher.predictor.words([text], Pace())
    chances = 1 - Targets.of(words.encoded, document.spans, LABELS).tags[:, 0]
    assert words.chances.max() > 0.5
    assert abs(chances - words.chances).mean() < 0.05


def test_a_recased_sentence_keeps_its_labels():
    text = "No. " + " ".join(f"The {n}th fool can't rule. " for n in range(10))
    spans = tuple(
        Span(m, m + 4, "Insult", 0.4) for m in range(len(text)) if text.startswith("fool", m)
    )
    headlines = list(recased(Document("1", text, spans), 1.0))
    assert {own.text[7:] for own in headlines} == {" FOOL CAN'T RULE", " Fool Can't Rule"}
    marked = [(own.text[s.start : s.end].lower(), s.chance) for own in headlines for s in own.spans]
    assert marked == [("fool", 0.4)] * 10
