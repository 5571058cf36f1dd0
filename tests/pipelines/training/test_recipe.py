import dataclasses

import pytest
from transformers import TrainingArguments

from propaganda_detection import InputError
from propaganda_detection.pipelines.training.loop.arguments import training_arguments
from propaganda_detection.pipelines.training.recipe_files import load_recipe
from tests import tiny


def arguments_of(recipe):
    trained = (step for step in recipe.steps if step.do == "train")
    return {step.name: training_arguments(recipe, step, "out") for step in trained}


def test_the_papers_recipe():
    recipe = load_recipe("paper")
    assert (recipe.encoder, recipe.lora_rank) == ("FacebookAI/roberta-large", 0)
    assert (recipe.frozen_share, recipe.decoder.decoding) == (0, "viterbi")
    assert {
        name: (own.learning_rate, own.per_device_train_batch_size, own.num_train_epochs)
        for name, own in arguments_of(recipe).items()
    } == dict.fromkeys(["si-1", "si-2", "tc-plain", "tc-length"], (2e-5, 24, 30))


def test_an_override_beats_the_file_and_a_narrower_one_beats_a_general_one():
    overrides = {"tc.learning_rate": 0.2, "learning_rate": 0.1, "members.si-2.learning_rate": 0.3}
    rates = {
        n: own.learning_rate for n, own in arguments_of(load_recipe("base", overrides)).items()
    }
    assert [rates[name] for name in ("trunk", "si-2", "tc-plain", "tc-length")] == [
        0.1,
        0.3,
        0.2,
        0.2,
    ]


def test_a_members_own_settings_beat_the_file_and_yield_to_a_general_override():
    recipe = load_recipe("accurate", {"tc-plain.lora_rank": 4})
    large, small = recipe.for_member("single-1"), recipe.for_member("tc-plain")
    assert (large.encoder, large.lora_rank) == ("FacebookAI/roberta-large", 16)
    assert (small.encoder, small.lora_rank) == ("FacebookAI/roberta-base", 4)
    assert load_recipe("accurate", {"encoder": "own"}).for_member("tc-plain").encoder == "own"


def test_fast_drops_layers_of_its_own_encoder_only():
    overrides = [{}, {"encoder": "own"}, {"start_from": "base"}, {"encoder": "own", "layers": 3}]
    assert [load_recipe("fast", own).layers for own in overrides] == [5, 0, 0, 3]


def test_overrides_reach_every_training_argument():
    names = {field.name for field in dataclasses.fields(TrainingArguments) if field.init}
    own = {"output_dir", "resume_from_checkpoint", "push_to_hub", "hub_token", "seed"}
    for name in names - own:
        steps = {step.name: step for step in load_recipe("base", {f"tc.{name}": 1}).steps}
        assert steps["tc-plain"].arguments[name] == 1


def test_a_recipe_saved_on_windows(tmp_path):
    text = tiny.recipe("own", seed=5).replace("\n", "\r\n")
    (tmp_path / "own.toml").write_bytes(text.encode("utf-8-sig"))
    assert load_recipe(tmp_path / "own.toml").seed == 5


def test_a_recipe_of_an_earlier_release_is_sent_to_the_upgrade_steps(tmp_path):
    (tmp_path / "old.toml").write_text("[si]\nseeds = 1\n")
    with pytest.raises(InputError, match=r"no setting 'si'.*CHANGELOG"):
        load_recipe(tmp_path / "old.toml")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"learning_rat": 1}, "did you mean learning_rate"),
        ({"si.seeds": 1}, "CHANGELOG"),
        ({"lora_rank": "high"}, "lora_rank: Input should be a valid integer"),
        ({"held_out": 1}, "held_out: Input should be less than 1"),
        ({"folds": 1}, "at least 2"),
        ({"output_dir": "x"}, "cannot set output_dir"),
        ({"hub_token": "secret"}, "set HF_TOKEN instead"),
        ({"si.seed": 1}, "steps must differ"),
        ({"members.si-1.frozen_share": 1}, "si-1.frozen_share: Input should be less than 1"),
        ({"members": {"si-1": 1}}, "members.si-1: Input should be"),
        ({"lengths.windo": 1}, "did you mean window"),
        ({"nowhere.max_steps": 1}, "no step or member of this recipe takes nowhere.max_steps"),
        ({"trunk.start": "si-2"}, "no step before trunk is called si-2"),
        ({"si-2.name": "si-1"}, "same name"),
        (tiny.members("si-1"), "must name found spans"),
        (tiny.members("tc-plain"), "must find the spans"),
        (tiny.SINGLE_PASS | {"decoder.decoding": "viterbi"}, "viterbi needs taggers with a CRF"),
        (tiny.SINGLE_PASS | {"steps": []}, "no step trains the member single-1"),
    ],
)
def test_a_bad_setting_is_named(overrides, message):
    with pytest.raises(InputError, match=message):
        load_recipe("base", overrides)


def test_a_held_out_share_that_the_user_sets_replaces_the_recipes_folds():
    recipe = load_recipe("fast", {"held_out": 0.2})
    assert (load_recipe("fast").folds, recipe.folds, recipe.held_out) == (2, 0, 0.2)
