"""The single-pass member, and learning from a teacher."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from propaganda_detection import Document, InputError, Span, evaluate, pipeline, train
from propaganda_detection.modeling.predictors.predictor import Pace
from propaganda_detection.modeling.storage import load_member
from propaganda_detection.pipelines.training import steps
from propaganda_detection.pipelines.training.loop.batches import EpochSampler, collate
from propaganda_detection.pipelines.training.loop.trainer import MemberTrainer
from propaganda_detection.pipelines.training.tasks import TASKS
from tests import tiny

LABELS = sorted(tiny.CUES)
UNLABELLED = [article.text for article in tiny.documents(20, seed=5)]


@pytest.fixture(scope="module")
def student(tiny_student):
    return pipeline("propaganda-detection", model=str(tiny_student))


def windows(student, document):
    task = TASKS["single_pass"](encoder=student.chain.predictor.encoder, labels=LABELS)
    return list(map(task.inputs, task.dataset([document])))


def test_the_student_learns_and_its_card_says_from_whom(tiny_student):
    scores = evaluate(tiny_student, tiny.documents(10, seed=9), ablation=True)
    assert min(scores[task]["f1"] for task in ("si", "tc", "flc")) > 0.9
    assert [path.name for path in (tiny_student / "members").iterdir()] == ["single-1"]
    assert "Model-labelled, by model" in (tiny_student / "README.md").read_text()


def test_only_a_students_card_doubts_its_held_out_scores(tiny_student, tiny_model):
    doubt = "If its teacher had learnt them"
    assert doubt in (tiny_student / "README.md").read_text()
    assert doubt not in (tiny_model / "README.md").read_text()


def test_a_cue_that_only_the_teacher_shows_is_learnt(tiny_model, tiny_recipe, tmp_path):
    def without_crooks(count, seed):
        return [item for item in tiny.documents(count, seed) if "crooks" not in item.text]

    crooks = [item.text for item in tiny.documents(60, seed=6) if "crooks" in item.text]
    settings = tiny.SINGLE_PASS | {"max_steps": 150, "teacher": str(tiny_model)}
    train(without_crooks(24, 0), tmp_path, recipe=tiny_recipe, settings=settings, unlabelled=crooks)
    (span,) = pipeline("propaganda-detection", model=str(tmp_path))("We heard greedy crooks.")
    assert (span["word"], span["entity_group"]) == ("greedy crooks", "Insult")


def test_the_papers_members_learn_a_cue_from_a_teacher_too(tiny_model, tiny_recipe, tmp_path):
    gold = [item for item in tiny.documents(24) if "crooks" not in item.text]
    crooks = [item.text for item in tiny.documents(60, seed=6) if "crooks" in item.text]
    settings = {"teacher": str(tiny_model), "si.max_steps": 150}
    settings |= tiny.members("si-1", "tc-plain", "tc-length")
    settings |= {"tc.max_steps": 80, "tc.label_smoothing_factor": 0.03}
    train(gold, tmp_path, recipe=tiny_recipe, settings=settings, unlabelled=crooks)
    detect = pipeline("propaganda-detection", model=str(tmp_path))
    assert list(detect.model.members) == ["si-1", "tc-plain", "tc-length"]
    (span,) = detect("We heard greedy crooks.")
    assert (span["word"], span["entity_group"]) == ("greedy crooks", "Insult")


def test_training_and_inference_see_a_span_alike(student):
    text, span = "We heard greedy crooks.", Span(9, 22, "Scare")
    predictor, member = student.chain.predictor, student.model.members["single-1"]
    batch = collate(windows(student, Document("1", text, (span,))), 1)
    with torch.no_grad():
        loss = member(**batch).loss - member(**batch | {"span_labels": torch.zeros(1, 1, 3)}).loss
    (words,) = predictor.words([text], Pace())
    (opinions,) = predictor.spans([(words, [span])], Pace())
    chance = opinions.posteriors["single-1"][0, LABELS.index("Scare")]
    assert float(loss) == pytest.approx(-10 / 64 * np.log(chance), rel=1e-4)


def test_each_span_lands_in_one_window(student):
    text = "The council met on Tuesday. " * 12
    spans = Span(0, 300, "Scare"), Span(308, 311, "Insult"), Span(3, 4, "Slogan")
    encoded = student.chain.predictor.encoder.encode(text)
    rows = windows(student, Document("1", text, spans))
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
    settings |= tiny.members("si-1", "tc-plain", "tc-length", "single-1")
    config = json.loads(
        (
            train(tiny_data, tmp_path, recipe=tiny_recipe, settings=settings) / "config.json"
        ).read_text()
    )
    assert config["taggers"] == ["si-1", "single-1"]
    assert config["classifiers"] == ["tc-plain", "tc-length", "single-1"]
    before, after = (load_member(f / "members/single-1") for f in (tiny_student, tmp_path))
    torch.testing.assert_close(after.state_dict(), before.state_dict())


def test_rows_with_a_fraction_of_a_pass_take_turns():
    passes = np.array([2] * 2 + [0.25] * 8 + [0] * 2)
    sampler, seen = (
        EpochSampler(lengths=np.ones(12), passes=passes, batch_size=2, seed=0),
        Counter(),
    )
    for epoch in range(4):
        sampler.set_epoch(epoch)
        seen.update(sampler)
    assert seen == dict.fromkeys(range(2), 8) | dict.fromkeys(range(2, 10), 1)


def test_a_member_may_have_its_own_encoder_and_fewer_layers(tiny_recipe, tmp_path):
    other = tiny.write_encoder(tmp_path / "other", layers=4)
    own = {"members.single-1.encoder": str(other), "members.single-1.layers": 3}
    settings = own | tiny.members("si-1", "single-1", "tc-plain", "tc-length") | {"max_steps": 1}
    folder = train(tiny.documents(), tmp_path / "run", recipe=tiny_recipe, settings=settings)
    members = pipeline("propaganda-detection", model=str(folder)).model.members
    assert [len(member.roberta.encoder.layer) for member in members.values()] == [2, 3, 2, 2]
    assert str(tmp_path) not in (folder / "config.json").read_text()


def test_members_with_unlike_tokenizers_or_unknown_names_are_refused(tiny_recipe, tmp_path):
    other = tiny.write_encoder(tmp_path / "other", vocabulary=300)
    causes = {"single-1": "share a tokenizer", "si-3": "no step or member"}
    everyone = tiny.members("si-1", "tc-plain", "single-1")
    for name, cause in (causes | {"tc-plain": "tc-plain starts from si-1"}).items():
        settings = {f"members.{name}.encoder": str(other), **everyone}
        with pytest.raises(InputError, match=cause):
            train(tiny.documents(), tmp_path / "run", recipe=tiny_recipe, settings=settings)
    assert not (tmp_path / "run").exists()


def test_a_stopped_run_keeps_the_teachers_labels_and_resumes_to_the_same_model(
    tiny_model, tiny_data, tiny_recipe, tmp_path, monkeypatch
):
    def run(name, texts=UNLABELLED):
        settings = {"max_steps": 6, "save_steps": 2, "teacher": str(tiny_model)}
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
    monkeypatch.delattr(steps, "load_chain")
    torch.testing.assert_close(tiny.weights(run("stopped")), tiny.weights(whole), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("options", "content", "cause"),
    [
        ("--teacher base", "", "needs --unlabelled"),
        ("--unlabelled news.csv", "text\nA.\n", "lacks the technique"),
        ("--unlabelled news.csv", "id,text\n1,A.\n2\n", "cannot be read"),
        ("--unlabelled news.csv", "id,text\n1, \n", "hold no text"),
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


@pytest.mark.parametrize(("case", "is_recased"), [(str, True), (str.upper, False)])
def test_a_model_that_learnt_capitals_reads_them_as_they_are(
    tiny_recipe, tmp_path, case, is_recased
):
    articles = [replace(own, text=case(own.text)) for own in tiny.documents()]
    train(articles, tmp_path, recipe=tiny_recipe, settings=tiny.SINGLE_PASS)
    assert json.loads((tmp_path / "config.json").read_text())["sentence_case"] is is_recased
