"""A quick check for text that is plainly not English."""

from collections import Counter

import regex

_SAMPLE_CHARACTERS = 5000
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# A capital elsewhere marks a name, which shows no language. Nor does part of a link or a compound.
_COMMON_WORD = regex.compile(
    r"(?:(?<!\S)[\p{P}--[#@]]?(?=\p{Ll})|(?:^|[.!?]\s)[\s\p{P}]{0,4})"
    r"(\p{L}[\p{Ll}\p{M}]*+)(?![\w-]|[./]\w)",
    regex.V1,
)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}--\p{Common}]", regex.V1)
# Not the accents of café and naïve.
_FOREIGN_LETTER = regex.compile(r"[\p{Latin}--[\p{ASCII}éèï]]", regex.V1)


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_ENGLISH = _words(
    """the and of that with for this these are it you they have has not be been were from but
    will would what who which their our his her its she we at by is was said
    says after over about how why when into than can should could new out up"""
)
_ALSO_GERMAN_OR_DUTCH = _words("is was we will over")
# Frequent words of languages in Latin script, by language, that English lacks.
_FOREIGN = _words(
    """das und ist nicht ein eine einen einem einer mit sich auf sind sie wir ich uns unser unsere
    diese dieser dieses wird werden haben kein keine nur auch aber oder wenn dass noch nach aus
    bei zum zur im zu ihr ihre ihm ihnen sein seine alle alles sehr schon wie mehr immer nichts
    gegen wieder gibt kann wollen muss wurde niemand jetzt durch vom er viele
    que por para es una un unos sus su se lo pero como muy este esta estos ellos nos todos todo
    nuestro nuestra nuestros nadie sobre porque contra entre fue
    les une est et dans qui sont ne pas nous vous ils elle il ce ces cette sur avec mais ont aux
    au notre nos leur leurs tout tous sa ses je qu
    che sono gli della delle degli dei nel nella alla questo questa questi anche hanno tutti
    nostro nostra loro essere stato ci si sul sulla ed ogni quando perche
    uma os um ao aos na nas mas seu sua eles nosso nossa isso foi pelo pela muito tem
    het een niet zijn en deze dat voor ze wij zij ons onze hij maar ook naar wordt worden geen
    och att inte ett det som jag har til og ikke av af
    nie jest jak ale tego przez nas tylko czy ich jsou jsme nebo jako za od
    este sunt din pentru nu cu sau az egy nem hogy meg ja ei ovat mutta
    bir ve bu ile ama gibi yang dan ini itu tidak dengan untuk adalah mereka kita akan
    ang mga ng ay kwa katika ya wa"""
)
# Others that are also English words, or parts of names.
_DOUBTFUL = _words(
    """die der den dem des von hat war man el la los las del y al con son sin le du pour plus de
    di da non per ma ha e o dos em com van op met te i w z"""
)


def is_plainly_not_english(text: str) -> bool:
    """True for another script or another language's common words; False when in doubt."""
    sample = text[:_SAMPLE_CHARACTERS]
    words = _WORD.findall(sample.lower())
    letters = sum(map(str.isalpha, sample))
    if len(_OTHER_SCRIPT.findall(sample)) > max(letters / 2, 2):
        return True
    english = sum(word in _ENGLISH for word in words)
    if len(set(words)) >= 40 and english < len(words) / 50:
        return True
    cased = sample.lower() if sample.isupper() else sample
    common = Counter(map(str.lower, _COMMON_WORD.findall(cased)))
    sure = {word for word in common if word in _FOREIGN or _FOREIGN_LETTER.search(word)}
    doubtful = {word for word in common if word in _DOUBTFUL or not word.isascii()} - sure
    if len(sure) + min(len(doubtful), 1) < 2:
        return False
    foreign = sum(common[word] for word in sure | doubtful)
    english -= sum(word in _ALSO_GERMAN_OR_DUTCH for word in words)
    return foreign >= len(words) / 6 and foreign > 2 * english
