import subprocess
import sys

import pytest

from propaganda_detection.processing.rules.stems import match_key

FIRST_STEMS = """
import sys

sys.argv[0] = "propaganda"  # As the command, which does not import transformers.
from propaganda_detection.processing.rules.stemmers import stemmer

words = "dying skies generously traitors relational agreed hopping".split()
ours = list(map(stemmer(), words))
assert not {"nltk", "scipy", "sklearn"} & sys.modules.keys()

import nltk

assert ours == list(map(nltk.PorterStemmer().stem, words)) != words
assert nltk.stem.porter.PorterStemmer is nltk.PorterStemmer
"""


def test_english_stems_are_nltks_without_its_slow_import_and_leave_it_whole():
    result = subprocess.run([sys.executable, "-c", FIRST_STEMS], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [("russian", "предатели", "Предателей"), ("german", "Lügen", "Lüge")],
)
def test_a_named_language_matches_inflected_forms(language, first, second):
    assert match_key(first, language) == match_key(second, language)
    assert match_key(first, "uk") != match_key(second, "uk")
