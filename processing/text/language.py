"""A quick check for text that is plainly not English."""

import regex

_SAMPLE_CHARACTERS = 5000
_WORD = regex.compile(r"\p{L}+")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
# Frequent words that the two sides do not share.
_ENGLISH = frozenset(
    """the and of that with for this these are it you they have has not be been were from but
    will would what who which their our his her its she we at by is was said""".split()  # noqa: SIM905
)
_FOREIGN = frozenset(
    """el la los las una que por para del es y le les des une est et dans pour qui du sont der
    das und ist nicht ein eine mit sich auf dem il che di della sono não uma os het een niet
    zijn de en och att är się nie jest bir ve yang dan""".split()  # noqa: SIM905
)


def is_plainly_not_english(text: str) -> bool:
    """True for another script or another language's function words; False when in doubt."""
    sample = text[:_SAMPLE_CHARACTERS].lower()
    words = _WORD.findall(sample)
    letters = sum(map(len, words))
    if len(_OTHER_SCRIPT.findall(sample)) > max(letters / 2, 5):
        return True
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN for word in words)
    if foreign >= max(3, len(words) / 10) and foreign > 3 * english:
        return True
    return len(set(words)) >= 40 and english < len(words) / 50
