"""Pretrained encoders, in the form that members have: RoBERTa's.

BERT has the same layers. It only counts positions from 0, where RoBERTa starts past its padding id.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from transformers import BertConfig, BertModel, PreTrainedConfig, RobertaModel

from propaganda_detection.modeling.loading import load_tokenizer, quietly, reading_weights
from propaganda_detection.modeling.sources import encoder_folder
from propaganda_detection.processing.errors import InputError

_KINDS = ("roberta", "xlm-roberta", "camembert", "bert")
_ARCHITECTURE = """vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size
    hidden_act max_position_embeddings type_vocab_size initializer_range layer_norm_eps
    pad_token_id bos_token_id eos_token_id""".split()  # noqa: SIM905
_POSITIONS = "roberta.embeddings.position_embeddings.weight"


def encoder_architecture(name: str) -> dict[str, Any]:
    """The sizes of a pretrained encoder or a member, as values for a member's config."""
    values = _config_values(name, encoder_folder(name, weights=False))
    kind = str(values.get("model_type"))
    if kind not in _KINDS and "base_encoder" not in values:
        advice = "; to go on from it, use --from" if kind == "propaganda-detector" else ""
        raise InputError(f"the encoder {name} is a {kind!r} model, not a RoBERTa or BERT{advice}")
    if kind == "bert":
        config, tokenizer = BertConfig.from_dict(values), load_tokenizer(name)
        values = config.to_dict() | {
            "max_position_embeddings": config.max_position_embeddings + _first_position(config),
            "pad_token_id": config.pad_token_id or 0,
            "bos_token_id": tokenizer.cls_token_id,
            "eos_token_id": tokenizer.sep_token_id,
        }
    return {key: values[key] for key in _ARCHITECTURE if key in values}


def encoder_state(name: str, revision: str | None = None, **access: Any) -> dict[str, Tensor]:
    """A pretrained encoder's weights, under the names that they have in a member."""
    folder = encoder_folder(name, revision, **access)
    is_bert = _config_values(name, folder).get("model_type") == "bert"
    load: Callable[..., Any] = (BertModel if is_bert else _Roberta).from_pretrained
    with reading_weights(name), quietly():
        encoder, report = load(
            folder, add_pooling_layer=False, output_loading_info=True, dtype="float32"
        )
    if report["missing_keys"]:
        raise InputError(f"{name} is not a RoBERTa or BERT encoder: it lacks their weights")
    state = dict(encoder.state_dict(prefix="roberta."))
    if is_bert:
        unused_rows = _first_position(encoder.config)
        state[_POSITIONS] = nn.functional.pad(state[_POSITIONS], (0, 0, unused_rows, 0))
    return state


def _config_values(name: str, folder: Path) -> dict[str, Any]:
    values, _ = PreTrainedConfig.get_config_dict(folder)
    if not values:
        raise OSError(f"the encoder {name} has no config.json")
    return values


def _first_position(config: Any) -> int:
    return int(config.pad_token_id or 0) + 1


class _Roberta(RobertaModel):
    _keys_to_ignore_on_load_unexpected = [r"^lm_head\.", r"pooler\."]  # noqa: RUF012
