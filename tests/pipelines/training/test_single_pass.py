"""The single-pass member, and learning from a teacher."""

import json
from collections import Counter

import numpy as np
import pytest
import torch

from propaganda_detection import Document, InputError, Span, evaluate, pipeline, train
from propaganda_detection.modeling.predictors.predictor import Pace
from propaganda_detection.modeling.storage import load_member
from propaganda_detection.pipelines.training import teaching
from propaganda_detection.pipelines.training.candidates import taught_pairs
from propaganda_detection.pipelines.training.loop.batches import Collator, EpochSampler
from propaganda_detection.pipelines.training.loop.trainer import MemberTrainer
from propaganda_detection.pipelines.training.screening import excerpts
from propaganda_detection.processing.text.soft_labels import SoftLabels, soft_windows
from tests import tiny

LABELS = sorted(tiny.CUES)
UNLABELLED = [article.text for article in tiny.documents(20, seed=5)]


@pytest.fixture(scope="module")
def student(tiny_student):
    return pipeline("propaganda-detection", model=str(tiny_student))


@pytest.fixture
def rows(monkeypatch):
    """The rows of every batch that training makes."""
    rows, original = [], Collator.__call__

    def collect(collator, batch):
        rows.extend(batch)
        return original(collator, batch)

    monkeypatch.setattr(Collator, "__call__", collect)
    return rows


def test_the_student_learns_and_its_card_says_from_whom(tiny_student):
    scores = evaluate(tiny_student, tiny.documents(10, seed=9), ablation=True)
    assert min(scores[task]["f1"] for task in ("si", "tc", "flc")) > 0.9
    assert [path.name for path in (tiny_student / "members").iterdir()] == ["single-1"]
    assert "20 model-labelled articles" in (tiny_student / "README.md").read_text()


def test_a_cue_that_only_the_teacher_shows_is_learnt(tiny_model, tiny_recipe, tmp_path):
    def without_crooks(count, seed):
        return [item for item in tiny.documents(count, seed) if "crooks" not in item.text]

    crooks = [item.text for item in tiny.documents(60, seed=6) if "crooks" in item.text]
    settings = tiny.SINGLE_PASS | {"max_steps": 150, "single_pass.teacher": str(tiny_model)}
    train(without_crooks(24, 0), tmp_path, recipe=tiny_recipe, settings=settings, unlabelled=crooks)
    (span,) = pipeline("propaganda-detection", model=str(tmp_path))("We heard greedy crooks.")
    assert (span["word"], span["entity_group"]) == ("greedy crooks", "Insult")


def test_the_papers_members_learn_a_cue_from_a_teacher_too(tiny_model, tiny_recipe, tmp_path, rows):
    gold = [item for item in tiny.documents(24) if "crooks" not in item.text]
    crooks = [item.text for item in tiny.documents(60, seed=6) if "crooks" in item.text]
    settings = {"single_pass.teacher": str(tiny_model), "si.max_steps": 150}
    settings |= {"single_pass.screen": str(tiny_model), "si.seeds": 1}
    settings |= {"tc.max_steps": 80, "tc.label_smoothing_factor": 0.03}
    train(gold, tmp_path, recipe=tiny_recipe, settings=settings, unlabelled=crooks)
    detect = pipeline("propaganda-detection", model=str(tmp_path))
    assert list(detect.model.members) == ["si-1", "tc-plain", "tc-length"]
    (span,) = detect("We heard greedy crooks.")
    assert (span["word"], span["entity_group"]) == ("greedy crooks", "Insult")
    decode = detect.tokenizer.decode
    assert any("crooks" in decode(row["input_ids"]) for row in rows if "span_length" in row)
    assert f"excerpts of {len(set(crooks))} model" in (tmp_path / "README.md").read_text()


def test_a_classifier_is_taught_every_technique_inside_a_found_span(student):
    text, encoder = "The council met. We heard greedy crooks.", student.chain.predictor.encoder
    encoded, outer = encoder.encode(text), Span(17, 39, "Scare")
    labels = SoftLabels.certain(encoded, [outer, Span(26, 39, "Insult")], LABELS)
    calm = SoftLabels.certain(encoded, [], LABELS)
    gold, taught = taught_pairs(encoder, [{"labels": 2}], [(text, labels), (text, calm)], 3, 0.3)
    assert gold["labels"] == pytest.approx([0.1, 0.1, 0.8])
    assert taught.pop("labels").tolist() == [0.5, 0.5, 0]
    assert taught == encoder.span_pair(encoded, outer)


def test_screening_keeps_every_likely_window_and_few_calm_ones(student):
    calm, likely = "A report is due in March. " * 800, "We heard greedy crooks."
    text = calm + likely + " " + calm
    (words,) = student.chain.predictor.words([text], Pace())
    kept = [text[own.start : own.end] for own in excerpts(words, np.random.default_rng(0))]
    assert sum(likely in own for own in kept) == 1
    assert 0.03 < sum(map(len, kept)) / len(text) < 0.2
    assert all(own[0].isupper() and own.endswith(".") for own in kept)


def test_training_and_inference_see_a_span_alike(student):
    text, span = "We heard greedy crooks.", Span(9, 22, "Scare")
    predictor, member = student.chain.predictor, student.model.members["single-1"]
    encoded = predictor.encoder.encode(text)
    rows = soft_windows(predictor.encoder, encoded, SoftLabels.certain(encoded, [span], LABELS))
    batch = Collator(1)(list(rows))
    with torch.no_grad():
        loss = member(**batch).loss - member(**batch | {"span_labels": torch.zeros(1, 1, 3)}).loss
    (words,) = predictor.words([text], Pace())
    (opinions,) = predictor.spans([(words, [span])], Pace())
    chance = opinions.posteriors["single-1"][0, LABELS.index("Scare")]
    assert float(loss) == pytest.approx(-10 / 64 * np.log(chance), rel=1e-4)


def test_each_span_lands_in_one_window(student):
    text = "The council met on Tuesday. " * 12
    encoder = student.chain.predictor.encoder
    encoded, spans = encoder.encode(text), [Span(0, 300, "Scare"), Span(308, 311, "Insult")]
    labels = SoftLabels.certain(encoded, [*spans, Span(3, 4, "Slogan")], LABELS)
    rows = list(soft_windows(encoder, encoded, labels))
    assert len(rows) > 2
    assert sum(row["span_labels"].sum(axis=0) for row in rows).tolist() == [1, 1, 0]
    assert sum(row["tag_labels"].sum() for row in rows) == len(encoded.starts)


def test_given_spans_may_cross_windows_or_hold_no_word(student):
    text = "We heard total ruin. " * 30
    spans = [(9, 19), (0, len(text)), (2, 3)]
    given, empty, raw = student([{"text": text, "spans": spans}, "", text])
    assert [(span["start"], span["end"]) for span in given] == spans
    assert (given[0]["entity_group"], empty) == ("Scare", [])
    assert raw == student(text) != []


def test_a_saved_copy_gives_the_same_spans(student, tmp_path):
    student.save_pretrained(tmp_path)
    copy = pipeline("propaganda-detection", model=str(tmp_path))
    assert copy(UNLABELLED) == student(UNLABELLED)


def test_it_joins_the_papers_members_and_goes_on_from_itself(
    tiny_student, tiny_data, tiny_recipe, tmp_path
):
    settings = {"max_steps": 1, "learning_rate": 1e-12, "start_from": str(tiny_student)}
    settings |= {"si.seeds": 1, "single_pass.members": 1, "si.ensemble": "mean"}
    config = json.loads(
        (
            train(tiny_data, tmp_path, recipe=tiny_recipe, settings=settings) / "config.json"
        ).read_text()
    )
    assert config["taggers"] == ["si-1", "single-1"]
    assert config["classifiers"] == ["tc-plain", "tc-length", "single-1"]
    before, after = (load_member(f / "members/single-1") for f in (tiny_student, tmp_path))
    torch.testing.assert_close(after.state_dict(), before.state_dict())


def test_each_taught_example_is_seen_once_in_a_run():
    sampler = EpochSampler(
        lengths=[1] * 12, optional=[False] * 4, optional_share=1, batch_size=2, seed=0, epochs=4
    )
    seen = Counter()
    for epoch in range(4):
        sampler.set_epoch(epoch)
        seen.update(sampler)
    assert seen == dict.fromkeys(range(4), 4) | dict.fromkeys(range(4, 12), 1)


def test_a_member_may_have_its_own_encoder_and_fewer_layers(tiny_recipe, tmp_path):
    other = tiny.write_encoder(tmp_path / "other", layers=4)
    own = {"members.single-1.encoder": str(other), "members.single-1.layers": 3}
    settings = own | {"si.seeds": 1, "single_pass.members": 1, "max_steps": 1}
    folder = train(tiny.documents(), tmp_path / "run", recipe=tiny_recipe, settings=settings)
    members = pipeline("propaganda-detection", model=str(folder)).model.members
    assert [len(member.roberta.encoder.layer) for member in members.values()] == [2, 3, 2, 2]
    assert str(tmp_path) not in (folder / "config.json").read_text()


def test_members_with_unlike_tokenizers_or_unknown_names_are_refused(tiny_recipe, tmp_path):
    other = tiny.write_encoder(tmp_path / "other", vocabulary=300)
    causes = {"single-1": "share a tokenizer", "si-3": "no member is called si-3"}
    for name, cause in (causes | {"tc-plain": "tc-plain starts from si-1"}).items():
        settings = {f"members.{name}.encoder": str(other), "single_pass.members": 1}
        with pytest.raises(InputError, match=cause):
            train(tiny.documents(), tmp_path / "run", recipe=tiny_recipe, settings=settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("is_swapped", [False, True])
def test_swapped_names_carry_their_labels_into_training(is_swapped, rows, tiny_recipe, tmp_path):
    text = "We heard Trump. We heard steel. A report is due in March. "
    articles = [Document(str(n), text + str(n), (Span(9, 14, "Insult"),)) for n in range(40)]
    settings = {"single_pass.swapped_names": is_swapped, "num_train_epochs": 1}
    train(articles, tmp_path, recipe=tiny_recipe, settings=tiny.SINGLE_PASS | settings)
    decode = pipeline("propaganda-detection", model=str(tmp_path)).model.tokenizer.decode
    labelled = {decode(row["input_ids"]).split()[3] for row in rows if len(row["span_labels"])}
    assert labelled == ({"Trump.", "Obama."} if is_swapped else {"Trump."})


@pytest.mark.parametrize("stage", ["si", "tc"])
def test_the_papers_members_swap_names_each_by_its_own_setting(stage, rows, tiny_recipe, tmp_path):
    text = "We heard Trump. We heard steel. "
    articles = [Document(str(n), text + str(n), (Span(9, 14, "Insult"),)) for n in range(40)]
    settings = {f"{stage}.swapped_names": True, "num_train_epochs": 1, "si.seeds": 1}
    train(articles, tmp_path, recipe=tiny_recipe, settings=settings)
    decode = pipeline("propaganda-detection", model=str(tmp_path)).model.tokenizer.decode
    swapped = [row for row in rows if "Obama" in decode(row["input_ids"])]
    assert {"span_length" in row for row in swapped} == {stage == "tc"}


def test_a_stopped_run_keeps_the_teachers_labels_and_resumes_to_the_same_model(
    tiny_model, tiny_data, tiny_recipe, tmp_path, monkeypatch
):
    def run(name, texts=UNLABELLED):
        settings = {"max_steps": 6, "save_steps": 2, "single_pass.teacher": str(tiny_model)}
        options = {"recipe": tiny_recipe, "settings": tiny.SINGLE_PASS | settings}
        return train(tiny_data, tmp_path / name, unlabelled=texts, **options)

    def stop_at_step_3(trainer, *arguments):
        if trainer.state.global_step == 3:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    whole, step = run("whole"), MemberTrainer.training_step
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(MemberTrainer, "training_step", stop_at_step_3)
        run("stopped")
    with pytest.raises(InputError, match="other data"):
        run("stopped", UNLABELLED[1:])
    (labels,) = (tmp_path / "stopped/work/teacher-labels").iterdir()
    other = labels.rename(labels.with_name("another-teacher"))
    aside = (other / "0.safetensors").rename(tmp_path / "aside")
    with pytest.raises(InputError, match="has changed"):
        run("stopped")
    aside.rename(other / "0.safetensors")
    monkeypatch.delattr(teaching, "load_chain")
    torch.testing.assert_close(tiny.weights(run("stopped")), tiny.weights(whole), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("options", "content", "cause"),
    [
        ("--teacher base", "", "needs --unlabelled"),
        ("--set single_pass.members=1 --unlabelled news.csv", "text\nA.\n", "lacks the technique"),
        ("--unlabelled news.csv", "id,text\n1,A.\n2\n", "cannot be read"),
        ("--unlabelled news.csv", "id,text\n1, \n", "hold no text"),
        ("--set single_pass.members=1 --set si.decoding=viterbi", "", "must be marginals"),
    ],
)
def test_what_cannot_work_is_refused_before_training(
    propaganda, tiny_data, tiny_recipe, tmp_path, monkeypatch, options, content, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news.csv").write_text(content)
    command = ["train", "--data", tiny_data, "--recipe", tiny_recipe, "--output", "out"]
    status, _, messages = propaganda(*command, *options.split())
    assert status == 1 and cause in messages.splitlines()[-1]
    assert not (tmp_path / "out").exists()
