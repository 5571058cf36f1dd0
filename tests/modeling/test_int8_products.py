import pytest
import torch

from propaganda_detection.modeling import int8_products
from propaganda_detection.modeling.int8_products import Int8Matrix, quantize


@pytest.fixture(params=["with VNNI", "without"])
def either_kernel(request, monkeypatch):
    is_paired = request.param == "without"
    if is_paired and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("needs an x86 processor")
    monkeypatch.setattr(int8_products, "lacks_only_vnni", lambda: is_paired)


def test_paired_weights_use_the_range_that_cannot_saturate():
    weight = torch.randn(200, 64, generator=torch.Generator().manual_seed(0))
    weight[0], weight[1, 5] = -1, 100  # The worst case, and a lone outlier.
    levels, steps = quantize(weight, paired=True)
    assert 255 * (levels[1:].int() + levels[:-1].int()).abs().max() < 2**15
    assert levels[5, 1] > 120
    assert ((levels * steps - weight.T).abs() <= 0.501 * steps).all()


def test_an_outlying_channel_does_not_drown_the_others_in_int8(either_kernel):
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(20, 64), torch.randn(48, 64), torch.randn(48)
    rows[:, 5], weight[:, 5] = 500, 0
    exact = torch.nn.functional.linear(rows, weight, bias)
    assert (Int8Matrix(weight).forwards(rows, bias) - exact).norm() < 0.02 * exact.norm()


@pytest.mark.parametrize("spread", [0.01, 5])
def test_products_are_close_both_ways_even_when_all_levels_are_large(either_kernel, spread):
    torch.manual_seed(0)
    rows, weight, gradients = (
        1 + spread * torch.randn(shape) for shape in ((20, 64), (48, 64), (20, 48))
    )
    matrix = Int8Matrix(weight)
    for mine, exact in (
        (matrix.forwards(rows, torch.zeros(48)), rows @ weight.T),
        (matrix.backwards(gradients), gradients @ weight),
    ):
        assert (mine - exact).norm() < 0.02 * exact.norm()
