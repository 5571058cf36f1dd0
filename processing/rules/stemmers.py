"""nltk's stemmers, and the languages that have one."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType

import regex

from propaganda_detection.processing.errors import InputError

_importing = threading.Lock()
_STEMMED_LANGUAGES = dict(
    pair.split(":")
    for pair in """ar:arabic da:danish de:german en:english es:spanish fi:finnish fr:french
    hu:hungarian it:italian nl:dutch no:norwegian pt:portuguese ro:romanian ru:russian
    sv:swedish""".split()  # noqa: SIM905
)


def check_language(language: object) -> str | None:
    """The name that this module knows a language by, which for English is None."""
    name = regex.sub("[-_].*", "", language.lower()) if isinstance(language, str) else ""
    name = _STEMMED_LANGUAGES.get(name, name)
    if name not in _STEMMED_LANGUAGES.values() and not regex.fullmatch("[a-z]{2}", name):
        raise InputError(
            f"language must be a two-letter code such as uk, or one of "
            f"{', '.join(sorted(_STEMMED_LANGUAGES.values()))}, not {language!r}"
        )
    return None if name == "english" else name


@cache
def stemmer(language: str | None = None) -> Callable[[str], str]:
    """Porter's for English, as in the paper, Snowball's where there is one, and otherwise none."""
    stem: Callable[[str], str] = str
    with _importing:
        if language is None:
            stem = _import_alone("nltk.stem.porter").PorterStemmer().stem
        elif language in _STEMMED_LANGUAGES.values():
            stem = import_module("nltk.stem.snowball").SnowballStemmer(language).stem
    return stem


def _import_alone(name: str) -> ModuleType:
    """A module of `nltk.stem`, without running the two packages' `__init__`.

    Those import scipy, scikit-learn and pandas, which takes longer than reading an article.
    No trace stays in `sys.modules`, so a later `import nltk` is whole.
    """
    if "nltk" in sys.modules:
        return import_module(name)
    try:
        for package in ("nltk", "nltk.stem"):
            if spec := find_spec(package):
                sys.modules[package] = module_from_spec(spec)
        return import_module(name)
    finally:
        for key in [key for key in list(sys.modules) if key.partition(".")[0] == "nltk"]:
            del sys.modules[key]
