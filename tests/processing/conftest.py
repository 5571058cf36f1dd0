from types import SimpleNamespace

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from propaganda_detection.processing.text.encoding import InputLengths, TextEncoder

SENTENCES = [
    ' The liar said, "They will ruin us."',
    ' "No," we said (again). It\'s a well-known lie!',
    " the liar and the fool will ruin the town",
]


@pytest.fixture(scope="session")
def tokenizer():
    """A byte-level BPE that is set up like RoBERTa's."""
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.post_processor = processors.RobertaProcessing(
        ("</s>", 2), ("<s>", 0), add_prefix_space=False
    )
    trainer = trainers.BpeTrainer(
        vocab_size=400,
        special_tokens=["<s>", "<pad>", "</s>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator(SENTENCES, trainer)
    return SimpleNamespace(cls_token_id=0, sep_token_id=2, backend_tokenizer=backend)


@pytest.fixture(scope="session")
def encoder(tokenizer):
    return TextEncoder(tokenizer, InputLengths(window=12, span=8, sentence=6))


@pytest.fixture(scope="session")
def decode(tokenizer):
    return lambda ids: tokenizer.backend_tokenizer.decode(list(ids), skip_special_tokens=False)
