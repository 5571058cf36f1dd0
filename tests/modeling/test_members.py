import pytest
import torch
from datasets import Dataset
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorWithPadding,
    RobertaModel,
    Trainer,
    TrainingArguments,
)

from propaganda_detection import (
    RobertaCrfForTokenClassification,
    RobertaSpanForSequenceClassification,
    RobertaSpanLengthForSequenceClassification,
    TextEncoder,
    pair_spans,
)
from propaganda_detection.modeling.adapters import LoraLinear, prepare_for_training
from tests import tiny

CLASSIFIERS = [RobertaSpanForSequenceClassification, RobertaSpanLengthForSequenceClassification]
IDS = torch.tensor([[0, 40, 41, 2, 2, 50, 2]])


def test_a_member_encodes_as_stock_roberta_does(tiny_encoder):
    member = RobertaCrfForTokenClassification.from_pretrained(tiny_encoder, frozen_layers=1)
    ids = torch.tensor([[0, 40, 41, 2], [0, 50, 2, 1]])
    mask = (ids != 1).long()
    expected = RobertaModel.from_pretrained(tiny_encoder)(ids, mask).last_hidden_state
    torch.testing.assert_close(member.encode(ids, mask, None), expected)
    torch.testing.assert_close(member.encode(ids, mask, member.trunk(ids, mask)), expected)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_padding_does_not_change_a_classifier(tiny_encoder, kind):
    model, length = kind.from_pretrained(tiny_encoder, num_labels=4), torch.tensor([2])
    padded = torch.cat([IDS, torch.ones(1, 9, dtype=torch.long)], dim=1)
    torch.testing.assert_close(
        model(padded, (padded != 1).long(), length).logits, model(IDS, None, length).logits
    )


def test_the_length_classifier_reads_cls_the_mean_and_the_length(tiny_encoder):
    model = RobertaSpanLengthForSequenceClassification.from_pretrained(tiny_encoder)
    states = model.roberta(IDS).last_hidden_state[0]
    features = torch.cat([states[0], states[1:].mean(0), torch.tensor([6.0]).log()])
    expected = model.classifier(model.dense(features).tanh())
    torch.testing.assert_close(model(IDS, span_length=torch.tensor([5])).logits[0], expected)
    with pytest.raises(ValueError, match="span_length"):
        model(IDS)


@pytest.mark.parametrize("kind", [*CLASSIFIERS, RobertaCrfForTokenClassification])
def test_auto_classes_reload_a_member(tiny_encoder, tmp_path, kind):
    model = kind.from_pretrained(tiny_encoder)
    model.save_pretrained(tmp_path)
    auto = AutoModelForSequenceClassification if kind in CLASSIFIERS else None
    loaded = (auto or AutoModelForTokenClassification).from_pretrained(tmp_path)
    assert type(loaded) is kind
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)


def test_merged_adapters_give_the_adapted_output(tiny_encoder):
    model = RobertaSpanForSequenceClassification.from_pretrained(
        tiny_encoder, lora_rank=4, lora_alpha=8, frozen_layers=1
    )
    plain = model(IDS).logits
    prepare_for_training(model)
    adapters = [layer for layer in model.modules() if isinstance(layer, LoraLinear)]
    assert len(adapters) == 6
    for layer in adapters:
        layer.lora_up.data.normal_()
    merged = model.from_adapted_state(model.config, model.state_dict())
    assert not torch.allclose(model(IDS).logits, plain, atol=1e-3)
    torch.testing.assert_close(merged(IDS).logits, model(IDS).logits)


def test_a_classifier_learns_under_a_stock_trainer(tiny_encoder, tiny_data, tmp_path):
    tokenizer, labels = AutoTokenizer.from_pretrained(tiny_encoder), sorted(tiny.CUES)
    articles = Dataset.from_json(str(tiny_data), cache_dir=str(tmp_path))
    rows = articles.map(
        pair_spans,
        batched=True,
        fn_kwargs={"encoder": TextEncoder(tokenizer), "labels": labels},
        remove_columns=articles.column_names,
    )
    torch.manual_seed(0)
    trainer = Trainer(
        RobertaSpanLengthForSequenceClassification.from_pretrained(tiny_encoder, num_labels=3),
        TrainingArguments(tmp_path, max_steps=120, learning_rate=2e-3, use_cpu=True),
        DataCollatorWithPadding(tokenizer),
        rows,
    )
    trainer.train()
    prediction = trainer.predict(rows)
    assert (prediction.predictions.argmax(1) == prediction.label_ids).mean() > 0.9
