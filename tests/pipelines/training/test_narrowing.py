"""Single-pass members with fewer feed-forward units."""

import pytest
import torch

from propaganda_detection import InputError, TextEncoder, evaluate, train
from propaganda_detection.modeling.adapters import ADAPTER_FILE
from propaganda_detection.modeling.loading import load_tokenizer
from propaganda_detection.modeling.narrowing import narrow
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.storage import load_member, member_config, save_trained
from propaganda_detection.pipelines.training.loop.batches import collate
from propaganda_detection.pipelines.training.recipe_files import load_recipe
from propaganda_detection.pipelines.training.starting_points import new_member
from propaganda_detection.pipelines.training.tasks import TASKS
from tests import tiny

LABELS = sorted(tiny.CUES)
ADAPTED = {"lora_rank": 2, "frozen_share": 0.5}


@pytest.fixture(scope="module")
def batch(tiny_encoder):
    task = TASKS["single_pass"](
        encoder=TextEncoder(load_tokenizer(str(tiny_encoder))), labels=LABELS
    )
    return collate(list(map(task.inputs, task.dataset(tiny.documents()))), 1)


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
    shallow = new_member(
        RobertaSinglePassModel, recipe.model_copy(update={"layers": 1}), LABELS, folder
    )
    assert [own.output.dense.weight.shape[1] for own in shallow.roberta.encoder.layer] == [16]


@pytest.mark.parametrize(("units", "kept"), [(24, 24), (100, 64)])
def test_a_model_that_is_narrowed_keeps_its_skill(tiny_student, tiny_recipe, tmp_path, units, kept):
    steps = [
        tiny.step("single-1", name="narrowed", do="narrow", units=units),
        tiny.step("single-1"),
    ]
    settings = tiny.SINGLE_PASS | {"steps": steps, "start_from": str(tiny_student)}
    settings |= {"max_steps": 2, "learning_rate": 1e-4}
    train(tiny.documents(), tmp_path, recipe=tiny_recipe, settings=settings)
    assert member_config(tmp_path / "members/single-1").intermediate_size == kept
    assert evaluate(tmp_path, tiny.documents(10, seed=9))["flc"]["f1"] > 0.9


def test_an_untrained_member_is_not_narrowed(tiny_recipe):
    steps = [tiny.step("single-1", name="narrowed", do="narrow", units=24), tiny.step("single-1")]
    with pytest.raises(InputError, match="must follow a step that trains single-1"):
        load_recipe(tiny_recipe, tiny.SINGLE_PASS | {"steps": steps})
