"""Loading pretrained files: quietly, from the cache where possible, with clear errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from pathlib import Path
from typing import Any, TypeVar

from safetensors import SafetensorError
from transformers import AutoTokenizer
from transformers.utils import logging

from propaganda_detection.processing.errors import InputError

T = TypeVar("T")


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


def cache_first(load: Callable[..., T], name: str, **options: Any) -> T:
    """Use the network only for what is not in the cache yet."""
    try:
        with quietly():
            return load(name, **{**options, "local_files_only": True})
    except OSError:
        if Path(name).is_dir() or options.get("local_files_only"):
            raise
        return load(name, **options)


def load_tokenizer(name: str, **options: Any) -> Any:
    """The tokenizer of a folder or a Hub repository."""

    def load(name: str, **options: Any) -> Any:
        try:
            tokenizer = AutoTokenizer.from_pretrained(name, **options)
        except JSONDecodeError as error:
            raise InputError(f"the tokenizer of {name} is truncated or damaged: {error}") from None
        # Without its files, a RoBERTa tokenizer loads as its five special tokens.
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise OSError(f"{name} has no tokenizer files")
        return tokenizer

    return cache_first(load, name, **options)
