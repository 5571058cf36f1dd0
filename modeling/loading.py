"""Loading pretrained files: quietly, and with clear errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from typing import Any

from safetensors import SafetensorError
from transformers import AutoTokenizer
from transformers.utils import logging

from propaganda_detection.modeling.sources import encoder_folder
from propaganda_detection.processing.errors import InputError


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' load reports and progress bars; callers check the outcome themselves."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def reading_weights(source: object) -> Iterator[None]:
    """Name the model whose weight file turns out to be damaged."""
    try:
        yield
    except SafetensorError as error:
        raise InputError(
            f"a weight file of {source} is truncated or damaged ({error}); get a new copy"
        ) from None


def load_tokenizer(name: str, revision: str | None = None, **access: Any) -> Any:
    """The tokenizer of a folder or a Hub repository."""
    folder = encoder_folder(name, revision, weights=False, **access)
    try:
        with quietly():
            tokenizer = AutoTokenizer.from_pretrained(folder)
    except JSONDecodeError as error:
        raise InputError(f"the tokenizer of {name} is truncated or damaged: {error}") from None
    # Without its files, a RoBERTa tokenizer loads as its five special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise OSError(f"{name} has no tokenizer files")
    return tokenizer
