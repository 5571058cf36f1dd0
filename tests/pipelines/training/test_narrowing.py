"""Single-pass members with fewer feed-forward units."""

import shutil
from dataclasses import replace

import pytest
import torch

from propaganda_detection import InputError, TextEncoder, evaluate, train
from propaganda_detection.modeling.adapters import ADAPTER_FILE
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.modeling.narrowing import narrow
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.storage import load_member, member_config, save_trained
from propaganda_detection.pipelines.training.loop.batches import Collator
from propaganda_detection.pipelines.training.loop.trainer import MemberTrainer
from propaganda_detection.pipelines.training.recipe import load_recipe
from propaganda_detection.pipelines.training.starting_points import new_member
from propaganda_detection.processing.text.soft_labels import SoftLabels, soft_windows
from tests import tiny

LABELS = sorted(tiny.CUES)
ADAPTED = {"lora_rank": 2, "frozen_share": 0.5}


@pytest.fixture(scope="module")
def batch(tiny_encoder):
    encoder, rows = TextEncoder(load_tokenizer(str(tiny_encoder))), []
    for article in tiny.documents():
        encoded = encoder.encode(article.text)
        rows += soft_windows(encoder, encoded, SoftLabels.certain(encoded, article.spans, LABELS))
    return Collator(1)(rows)


def logits(member, batch):
    with torch.no_grad():
        return member.eval()(**batch).logits[batch["attention_mask"].bool()]


def shaken(recipe):
    """A member whose feed-forward parts and adapters matter."""
    torch.manual_seed(0)
    member = new_member(RobertaSinglePassModel, recipe, LABELS, None)
    for name, weights in member.named_parameters():
        if ".dense." in name:
            weights.data = 0.2 * torch.randn_like(weights)
    return member


@pytest.mark.parametrize("method", [{}, ADAPTED], ids=["full", "lora"])
def test_of_units_that_repeat_each_other_one_does_the_work_of_all(tiny_recipe, batch, method):
    member = shaken(load_recipe(tiny_recipe, method))
    for name, weights in member.named_parameters():
        if "intermediate" in name and len(weights) == 64:
            weights.data = weights.data[:8].repeat_interleave(8, dim=0)
    before = logits(member, batch)
    narrow(member, [batch], 8)
    for layer in member.roberta.encoder.layer:
        assert (layer.kept_units // 8).tolist() == list(range(8))
    assert (logits(member, batch) - before).abs().mean() < 0.02 * before.std()


@pytest.mark.parametrize("frozen", [0, 0.5])
def test_adapters_store_a_member_that_was_narrowed_twice(
    tiny_encoder, tiny_recipe, batch, tmp_path, frozen
):
    recipe = load_recipe(tiny_recipe, {"lora_rank": 2, "frozen_share": frozen})
    member = new_member(RobertaSinglePassModel, recipe, LABELS, None)
    member.config.base_encoder = str(tiny_encoder)
    for units in (40, 16):
        for name, weights in member.named_parameters():
            if "lora_up" in name:
                weights.data.normal_(std=0.1)
        narrow(member, [batch], units)
        save_trained(member, folder := tmp_path / str(units))
        expected = logits(member, batch)
        member = new_member(RobertaSinglePassModel, recipe, LABELS, folder)
        assert (folder / ADAPTER_FILE).exists()
        for reopened in (member, load_member(folder)):
            assert reopened.config.intermediate_size == units
            torch.testing.assert_close(logits(reopened, batch), expected, atol=2e-3, rtol=0)
    shallow = new_member(RobertaSinglePassModel, replace(recipe, layers=1), LABELS, folder)
    assert [own.output.dense.weight.shape[1] for own in shallow.roberta.encoder.layer] == [16]


@pytest.mark.parametrize(("units", "kept"), [(24, 24), (100, 64)])
def test_folds_go_on_from_one_narrowed_member(tiny_student, tiny_recipe, tmp_path, units, kept):
    settings = tiny.SINGLE_PASS | {"start_from": str(tiny_student), "single_pass.units": units}
    settings |= {"folds": 2, "average_folds": True, "max_steps": 2, "learning_rate": 1e-4}
    train(tiny.documents(), tmp_path, recipe=tiny_recipe, settings=settings)
    assert member_config(tmp_path / "members/single-1").intermediate_size == kept
    assert evaluate(tmp_path, tiny.documents(10, seed=9))["flc"]["f1"] > 0.9


@pytest.mark.parametrize("method", [{}, ADAPTED], ids=["full", "lora"])
def test_a_run_resumes_after_its_start_was_narrowed(
    tiny_student, tiny_recipe, tmp_path, monkeypatch, method
):
    def run(name, source, **own):
        settings = tiny.SINGLE_PASS | {"start_from": str(source), "max_steps": 4, "save_steps": 2}
        settings |= method | own
        return train(tiny.documents(), tmp_path / name, recipe=tiny_recipe, settings=settings)

    def step(trainer, *arguments, real=MemberTrainer.training_step):
        if trainer.state.global_step == 3:
            raise KeyboardInterrupt
        return real(trainer, *arguments)

    start = shutil.copytree(tiny_student, tmp_path / "start")
    whole = run("whole", start)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(MemberTrainer, "training_step", step)
        run("stopped", start)
    shutil.rmtree(start)
    run("start", tiny_student, **{"single_pass.units": 24})
    torch.testing.assert_close(tiny.weights(run("stopped", start)), tiny.weights(whole))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"single_pass.members": 1, "single_pass.units": 24}, "so it needs --from"),
        ({"single_pass.members": 1, "single_pass.units": 1}, "at least 2"),
        ({"single_pass.units": 24}, "needs a single-pass member"),
    ],
)
def test_what_cannot_be_narrowed_is_refused_at_once(tiny_recipe, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        train(
            tiny.documents(), tmp_path / "run", recipe=tiny_recipe, settings=settings, only=["si-1"]
        )
    assert not (tmp_path / "run").exists()
