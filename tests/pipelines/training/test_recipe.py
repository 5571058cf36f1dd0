import dataclasses

import pytest
from transformers import TrainingArguments

from propaganda_detection import InputError
from propaganda_detection.pipelines.training.loop.arguments import training_arguments
from propaganda_detection.pipelines.training.recipe import load_recipe
from propaganda_detection.pipelines.training.run import choose_recipe


def test_the_papers_recipe(tmp_path):
    recipe = load_recipe("paper")
    assert (recipe.encoder, recipe.lora_rank) == ("FacebookAI/roberta-large", 0)
    assert recipe.frozen_share == 0
    for stage in (recipe.si, recipe.tc):
        arguments = training_arguments(recipe, stage.arguments, tmp_path, 0)
        assert (arguments.learning_rate, arguments.per_device_train_batch_size) == (2e-5, 24)


def test_an_override_beats_the_file_and_a_stages_own_beats_a_general_one(tmp_path):
    recipe = load_recipe("base", {"tc.learning_rate": 0.2, "learning_rate": 0.1, "si.seeds": 3})
    rates = [
        training_arguments(recipe, stage.arguments, tmp_path, 0).learning_rate
        for stage in (recipe.si, recipe.tc)
    ]
    assert (rates, recipe.si.seeds) == ([0.1, 0.2], 3)


def test_a_members_own_settings_beat_the_file_and_yield_to_a_general_override():
    own = {"members.single-1.learning_rate": 0.3, "members.si-2.lora_rank": 4}
    recipe = load_recipe("accurate", own)
    large, tagger = recipe.for_member("single-1"), recipe.for_member("si-2")
    assert (large.encoder, large.lora_rank) == ("FacebookAI/roberta-large", 16)
    assert (tagger.encoder, tagger.lora_rank) == ("FacebookAI/roberta-base", 4)
    assert large.single_pass.arguments["learning_rate"] == 0.3
    assert tagger.single_pass == recipe.single_pass != large.single_pass
    stage = {"single_pass.arguments.learning_rate": 0.1}
    assert load_recipe("accurate", own | stage).for_member("single-1") == large
    assert load_recipe("accurate", {"encoder": "own"}).for_member("single-1").encoder == "own"


def test_accurate_may_do_without_its_second_single_pass_member():
    assert set(load_recipe("accurate", {"single_pass.members": 1}).members) == {"single-1"}


def test_going_on_adds_no_second_single_pass_member_unless_asked(tiny_student, tmp_path):
    def count(**overrides):
        overrides["start_from"] = str(tiny_student)
        return choose_recipe("accurate", overrides, tmp_path).single_pass.members

    assert (count(), count(**{"single_pass.members": 2})) == (1, 2)


def test_fast_drops_layers_of_its_own_encoder_only():
    overrides = [{}, {"encoder": "own"}, {"start_from": "base"}, {"encoder": "own", "layers": 3}]
    assert [load_recipe("fast", own).layers for own in overrides] == [5, 0, 0, 3]


def test_overrides_reach_every_training_argument():
    names = {field.name for field in dataclasses.fields(TrainingArguments) if field.init}
    own = {"output_dir", "resume_from_checkpoint", "push_to_hub", "hub_token", "seed"}
    for name in names - own:
        assert load_recipe("base", {f"tc.{name}": 1}).tc.arguments[name] == 1


def test_a_recipe_saved_on_windows(tmp_path):
    (tmp_path / "own.toml").write_bytes(b"\xef\xbb\xbfseed = 5\r\n[si]\r\nseeds = 1\r\n")
    recipe = load_recipe(tmp_path / "own.toml")
    assert (recipe.seed, recipe.si.seeds) == (5, 1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"learning_rat": 1}, "did you mean learning_rate"),
        ({"si.seeds": 0}, "at least 1"),
        ({"lora_rank": "high"}, "lora_rank must be int"),
        ({"held_out": 1}, "between 0 and 1"),
        ({"output_dir": "x"}, "cannot set output_dir"),
        ({"hub_token": "secret"}, "set HF_TOKEN instead"),
        ({"si.seed": 1}, "members must differ"),
        ({"label_smoothing_factor": 0.1}, "bypass the CRF"),
        ({"members.si-1.frozen_share": 1}, "under 1"),
        ({"members.si-1.learning_rat": 1}, "did you mean learning_rate"),
        ({"members": {"si-1": {"seed": 1}}}, "members.si-1 takes encoder"),
        ({"members": {"si-1": 1}}, "members.si-1 must be dict"),
        ({"members.si-1": 1}, "members.si-1 must be dict"),
        ({"members.si-1": 1, "members.si-1.layers": 1}, "members.si-1 must be dict"),
        ({"members.si-1.crf_learning_rate": 1}, "members.si-1 takes encoder"),
        ({"members.si-1.layers": "x"}, "for members.si-1: .* layers must be int"),
        ({"nowhere.seed": 1}, "no setting 'nowhere.seed'"),
    ],
)
def test_a_bad_setting_is_named(overrides, message):
    with pytest.raises(InputError, match=message):
        load_recipe("base", overrides)
