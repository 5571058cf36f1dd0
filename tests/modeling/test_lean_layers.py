import pytest
import torch

from propaganda_detection.modeling.adapters import halve_frozen_weights, prepare_for_training
from propaganda_detection.modeling.classifiers import RobertaSpanForSequenceClassification
from propaganda_detection.modeling.lean_layers import _dropped, quantize_frozen_weights
from propaganda_detection.modeling.member_configs import RobertaSpanConfig


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_states_and_gradients_are_those_of_the_stock_layers(precision):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    adapted = {"lora_rank": 4, "lora_alpha": 8, "frozen_layers": 1, "initializer_range": 0.2}
    config = RobertaSpanConfig(vocab_size=50, num_hidden_layers=3, **sizes, **adapted)
    member = RobertaSpanForSequenceClassification(config).eval()
    prepare_for_training(member)
    adapters = [weights for name, weights in member.named_parameters() if "lora" in name]
    for weights in adapters:
        weights.data.normal_(std=0.1)
    ids, direction = torch.randint(4, 50, (2, 9)), torch.randn(32)
    mask = torch.tensor([[1] * 9, [1] * 4 + [0] * 5])

    def run():
        states = member.encode(ids, mask, None)[mask.bool()]
        gradients = torch.autograd.grad((states.float() * direction).sum(), adapters)
        return states, torch.cat([part.flatten() for part in gradients])

    stock = run()
    (halve_frozen_weights if precision == "bf16" else quantize_frozen_weights)(member.roberta)
    with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
        lean = run()
    for mine, theirs in zip(lean, stock, strict=True):
        assert 1e-4 * theirs.norm() < (mine - theirs).norm() < 0.04 * theirs.norm()


def test_dropout_drops_its_share_anew_each_time_and_only_in_training():
    torch.manual_seed(0)
    dropout, ones = torch.nn.Dropout(0.2), torch.ones(200, 100, dtype=torch.bfloat16)
    first, second = _dropped(dropout, ones), _dropped(dropout, ones)
    assert float((first == 0).float().mean()) == pytest.approx(0.2, abs=0.01)
    assert float((first * second).float().mean()) == pytest.approx(1, abs=0.03)
    assert _dropped(dropout.eval(), ones) is ones
