import torch

from propaganda_detection.modeling.adapters import merge_adapters


def test_a_merged_layer_holds_on_to_none_of_the_encoders_memory():
    state = {
        "dense.weight": torch.zeros(2, 2),
        "dense.bias": torch.ones(2),
        "dense.lora_down": torch.ones(1, 2),
        "dense.lora_up": torch.ones(2, 1),
    }
    merged = merge_adapters(state, rank=1, alpha=2)
    assert {name: tensor.tolist() for name, tensor in merged.items()} == {
        "dense.weight": [[2, 2], [2, 2]],
        "dense.bias": [1, 1],
    }
    assert all(tensor.data_ptr() != state[name].data_ptr() for name, tensor in merged.items())
