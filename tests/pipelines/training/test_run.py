import json
import shutil
from dataclasses import replace

import pytest
import torch
from datasets import Dataset
from transformers import XLMRobertaConfig, XLMRobertaModel

from propaganda_detection import (
    InputError,
    evaluate,
    pipeline,
    train,
)
from propaganda_detection.modeling.storage import load_member
from propaganda_detection.pipelines.training import run as run_module
from propaganda_detection.pipelines.training.data.splits import split_articles
from propaganda_detection.pipelines.training.loop.trainer import MemberTrainer
from tests import tiny

BRIEF = {"max_steps": 3}
STILL = {"max_steps": 1, "learning_rate": 1e-12}


def test_a_tiny_run_learns(tiny_model):
    scores = evaluate(tiny_model, tiny.documents(10, seed=9))
    assert min(scores[task]["f1"] for task in ("si", "tc", "flc")) > 0.9


def test_the_folder_holds_the_model_and_nothing_else(tiny_model):
    files = {path.name for path in tiny_model.iterdir()}
    assert files >= {"config.json", "tables.json", "stacker.json", "README.md", "run.json"}
    members = {path.name for path in (tiny_model / "members").iterdir()}
    assert members == {"si-1", "si-2", "tc-plain", "tc-length"}
    suffixes = {path.suffix for path in tiny_model.rglob("*") if path.is_file()}
    assert suffixes == {".json", ".safetensors", ".md"}
    assert "crook" not in (tiny_model / "tables.json").read_text()


def test_the_two_seeds_differ(tiny_model):
    weights = tiny.weights(tiny_model)
    assert not torch.equal(weights["si-1/classifier.weight"], weights["si-2/classifier.weight"])


def test_the_split_is_by_article_and_keeps_copies_together():
    articles = tiny.documents(30)
    copies = [replace(article, id=f"copy-{article.id}") for article in articles]
    training, held_out = split_articles(articles + copies, held_out=0.2, seed=1)
    assert (len(training), len(held_out)) == (48, 12)
    assert not {a.text for a in training} & {a.text for a in held_out}


@pytest.mark.parametrize("transfer", [True, False])
def test_a_classifier_starts_from_the_trained_taggers_encoder(
    tiny_data, tiny_recipe, tmp_path, transfer
):
    settings = BRIEF | {"tc.learning_rate": 1e-12, "tc-length.start": "si-2" if transfer else None}
    train(tiny_data, tmp_path, recipe=tiny_recipe, settings=settings, only=["si-2", "tc-length"])
    tagger, classifier = (
        load_member(tmp_path / "members" / name).roberta.encoder.layer[1].output.dense.weight
        for name in ("si-2", "tc-length")
    )
    assert torch.allclose(tagger, classifier, atol=1e-7) == transfer


def test_asking_only_for_a_step_without_data_is_refused(tiny_data, tiny_recipe, tmp_path):
    with pytest.raises(InputError, match="trunk has nothing to do"):
        train(tiny_data, tmp_path, recipe=tiny_recipe, settings=tiny.IN_STEPS, only="trunk")


def test_accumulation_gives_the_update_of_one_large_batch(tiny_data, tiny_recipe, tmp_path):
    def weights(size, steps):
        # Adam and clipping would hide a gradient of the wrong size.
        settings = BRIEF | {"optim": "sgd", "max_grad_norm": 0, "learning_rate": 0.05}
        settings |= {"per_device_train_batch_size": size, "gradient_accumulation_steps": steps}
        folder, members = tmp_path / f"{size}x{steps}", ["si-1", "tc-plain"]
        train(tiny_data, folder, recipe=tiny_recipe, settings=settings, only=members)
        return tiny.weights(folder)

    large = weights(16, 1)
    torch.testing.assert_close(weights(4, 4), large, atol=1e-5, rtol=1e-4)
    assert not torch.allclose(weights(4, 1)["si-1/classifier.bias"], large["si-1/classifier.bias"])


@pytest.mark.parametrize(
    "method", [{}, {"lora_rank": 2, "frozen_share": 0.5}], ids=["full", "lora"]
)
def test_a_run_stopped_in_every_step_resumes_to_the_same_model(
    tiny_data, tiny_recipe, tmp_path, monkeypatch, method
):
    settings = method | {"max_steps": 8, "save_steps": 2, "dropout": 0.1}

    def run(name):
        return train(tiny_data, tmp_path / name, recipe=tiny_recipe, settings=settings)

    whole, steps, real_step = run("whole"), [], MemberTrainer.training_step

    def step(trainer, *args, **kwargs):
        steps.append((trainer.args.output_dir, trainer.state.global_step))
        if steps[-1][1] == 5 and steps.count(steps[-1]) == 1:
            raise KeyboardInterrupt
        return real_step(trainer, *args, **kwargs)

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MemberTrainer, "training_step", step)
    with monkeypatch.context() as patch:
        patch.setattr(run_module, "finish_model", stop)
        for _ in range(5):
            with pytest.raises(KeyboardInterrupt):
                run("stopped")
            for work in (tmp_path / "stopped").glob("work/*/checkpoint-4"):
                work.with_name("checkpoint-6").mkdir()  # As if killed while saving.
    resumed = run("stopped")
    assert [number for _, number in steps] == [0, 1, 2, 3, 4, 5, 4, 5, 6, 7] * 4
    torch.testing.assert_close(tiny.weights(resumed), tiny.weights(whole), rtol=0, atol=0)
    for name in ("config.json", "stacker.json", "tables.json"):
        assert (resumed / name).read_text() == (whole / name).read_text()


def test_a_finished_model_or_other_files_are_never_replaced(
    tiny_model, tiny_data, tiny_recipe, tmp_path
):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    with pytest.raises(InputError, match="finished model of another recipe"):
        train(tiny_data, folder, recipe=tiny_recipe, settings={"seed": 1})
    with pytest.raises(InputError, match="other data"):
        train(tiny.documents(seed=1), folder, recipe=tiny_recipe)
    with pytest.raises(InputError, match="not empty"):
        train(tiny_data, tmp_path, recipe=tiny_recipe)
    train(tiny_data, folder, recipe=tiny_recipe)
    assert (folder / "config.json").stat().st_mtime == (tiny_model / "config.json").stat().st_mtime


def test_a_changed_step_is_done_again_with_those_that_follow_from_it(
    tiny_data, tiny_recipe, tmp_path, caplog
):
    def done(**settings):
        caplog.clear()
        only = ["tc-plain", "tc-length"]
        train(tiny_data, tmp_path, recipe=tiny_recipe, settings=BRIEF | settings, only=only)
        return [line.split()[1] for line in caplog.messages if line.startswith("Step ")]

    caplog.set_level("INFO", "propaganda_detection")
    assert done() == ["si-1", "si-2", "tc-plain", "tc-length"]
    assert done() == []
    assert done(**{"si-2.learning_rate": 1e-3}) == ["si-2", "tc-length"]


def test_held_out_scores_can_choose_the_checkpoint(tiny_data, tiny_recipe, tmp_path, capsys):
    settings = {"max_steps": 4, "eval_strategy": "steps", "eval_steps": 2, "save_steps": 2}
    settings |= {"load_best_model_at_end": True, "metric_for_best_model": "f1"}
    train(tiny_data, tmp_path, recipe=tiny_recipe, settings=settings, only="tc-plain")
    assert capsys.readouterr().out.count("eval_f1") == 4


def test_two_articles_and_one_label_are_enough(tiny_recipe, tmp_path):
    rows = [
        {"text": a.text, "spans": [{"start": s.start, "end": s.end, "label": "X"} for s in a.spans]}
        for a in tiny.documents(2)
    ]
    train(Dataset.from_list(rows), tmp_path, recipe=tiny_recipe, settings=BRIEF)
    detect = pipeline("propaganda-detection", model=str(tmp_path))
    assert detect({"text": "We heard doom.", "spans": [(9, 13)]})[0]["entity_group"] == "X"


@pytest.mark.parametrize("precision", ["bf16", "int8_products"])
def test_training_in_a_lower_precision_learns(tiny_data, tiny_recipe, tmp_path, precision):
    settings = {precision: True, "lora_rank": 8, "frozen_share": 0.5, "learning_rate": 2e-2}
    train(tiny_data, tmp_path, recipe=tiny_recipe, settings=settings)
    assert evaluate(tmp_path, tiny.documents(10, seed=9))["si"]["f1"] > 0.8


def test_arguments_that_drop_predictions_do_not_spoil_scoring(tiny_data, tiny_recipe, tmp_path):
    settings = BRIEF | {"dataloader_drop_last": True, "prediction_loss_only": True}
    train(tiny_data, tmp_path, recipe=tiny_recipe, settings=settings, only=["si-1", "tc-plain"])
    assert (tmp_path / "members/tc-plain").is_dir()


def test_a_member_that_diverged_is_not_kept(tiny_data, tiny_recipe, tmp_path):
    with pytest.raises(InputError, match="si-1 diverged; lower the learning rate"):
        train(tiny_data, tmp_path, recipe=tiny_recipe, settings=BRIEF | {"learning_rate": 1e30})
    assert not (tmp_path / "members").exists()


def test_an_xlm_roberta_encoder_trains(tiny_encoder, tiny_data, tiny_recipe, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    sizes = json.loads((encoder / "config.json").read_text())
    del sizes["model_type"], sizes["architectures"]
    original = XLMRobertaModel(XLMRobertaConfig(**sizes))
    original.save_pretrained(encoder)
    settings = STILL | {"encoder": str(encoder)}
    train(tiny_data, tmp_path / "run", recipe=tiny_recipe, settings=settings, only="si-1")
    loaded = load_member(tmp_path / "run/members/si-1").roberta.encoder
    torch.testing.assert_close(loaded.state_dict(), original.encoder.state_dict())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lengths.window": 500}, "need 502 tokens"),
        ({"tc.learning_rate": "fast"}, "learning_rate takes a value like"),
        ({"tc.lr_scheduler_type": "zigzag"}, "zigzag"),
        ({"per_device_train_batch_size": 8.0}, "per_device_train_batch_size takes a value like"),
        ({"label_smoothing_factor": 0.1}, "bypass the CRF"),
        ({"report_to": "abacus"}, "report_to cannot be used"),
        ({"encoder": "./mistyped/folder"}, "neither a folder nor a Hub id"),
    ],
)
def test_a_bad_recipe_fails_before_any_work(tiny_data, tiny_recipe, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        train(tiny_data, tmp_path / "run", recipe=tiny_recipe, settings=settings)
    assert not (tmp_path / "run").exists()
