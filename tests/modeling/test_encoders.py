import pytest
import torch
from transformers import BertConfig, BertForMaskedLM, BertModel, BertTokenizer, GPT2Config

import propaganda_detection
from propaganda_detection.modeling.encoders import encoder_architecture
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.training.recipe_files import load_recipe
from propaganda_detection.pipelines.training.starting_points import new_member
from propaganda_detection.processing.errors import InputError
from tests import tiny

POSITIONS = 40


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    words = {
        word for own in tiny.documents() for word in own.text.lower().replace(".", " ").split()
    }
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *sorted(words)]
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=POSITIONS,
    )
    BertForMaskedLM(config).save_pretrained(folder)
    return folder


def test_a_member_on_bert_has_berts_states_up_to_its_last_position(bert):
    member = new_member(
        RobertaSinglePassModel, load_recipe("paper", {"encoder": str(bert)}), ["Insult"], None
    ).eval()
    ids = torch.randint(1, 20, (2, POSITIONS), generator=torch.Generator().manual_seed(0))
    ids[1, 25:] = 0
    real = ids != 0
    expected = BertModel.from_pretrained(bert)(ids, real.long()).last_hidden_state
    torch.testing.assert_close(member.encode(ids, real.long(), None)[real], expected[real])


def test_a_detector_on_bert_trains_and_keeps_offsets(bert, tiny_data, tiny_recipe, tmp_path):
    settings = tiny.SINGLE_PASS | {"max_steps": 120, "encoder": str(bert)}
    model = propaganda_detection.train(
        tiny_data, tmp_path / "model", recipe=tiny_recipe, settings=settings
    )
    text = "Two mem\u00adbers were abse\u0301nt. We heard GREEDY cro\u0301oks."
    for detect in (
        load_chain(model),
        propaganda_detection.pipeline("propaganda-detection", str(model)),
    ):
        spans = [(text[span["start"] : span["end"]], span["entity_group"]) for span in detect(text)]
        assert spans == [("GREEDY cro\u0301oks", "Insult")]


def test_an_encoder_of_another_kind_is_refused(tmp_path):
    GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="'gpt2' model, not a RoBERTa or BERT"):
        encoder_architecture(str(tmp_path))
