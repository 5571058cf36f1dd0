"""A sentence in capitals, as it would stand in running text.

An encoder splits such words into pieces that it has hardly seen. It reads Title Case well.
"""

from collections.abc import Callable, Sequence

import regex

_WORD = regex.compile(r"\p{LC}++(?:'\p{LC}++)*+")
_FEWEST_WORDS = 3  # One or two may be a name, a dateline or a shout.


def in_sentence_case(sentence: str, token_ids: Callable[[str], Sequence[int]]) -> str:
    """A string of the same length. A sentence with a small letter comes back as it is."""
    if not sentence.isupper() or len(words := list(_WORD.finditer(sentence))) < _FEWEST_WORDS:
        return sentence

    def rarity(form: str) -> tuple[int, int]:
        """A vocabulary lists its commonest pieces first, so it tells "London" from "lonely"."""
        ids = token_ids(f" {form}")
        return len(ids), sum(ids)

    def usual(match: regex.Match[str]) -> str:
        word = match[0]
        if len(word) == 1 and "." in sentence[max(match.start() - 1, 0) : match.end() + 1]:
            return word
        form = min(word.lower(), word.capitalize(), word, key=rarity)
        form = word[0] + form[1:] if match.start() == words[0].start() else form
        return form if len(form) == len(word) else word

    return _WORD.sub(usual, sentence)
