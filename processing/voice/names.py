"""The names in a text, and which of them a surname, a title or "he" stands for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from propaganda_detection.processing.voice import vocabulary as english
from propaganda_detection.processing.voice.tokens import QUOTATION, Sentence, Token

_LONGEST_NAME = 6
_REMEMBERED = 12  # People whom a pronoun may still mean.
_SUFFIXES = ("jr", "sr", "ii", "iii")
_ROLES = {"sen": "senator", "gov": "governor", "rep": "congressman", "gen": "general"}


@dataclass(eq=False)
class Named:
    """A person or a body, under the fullest name that the text has for it."""

    name: str
    is_person: bool = False
    pronoun: str | None = None


class Mention(NamedTuple):
    """Places among a sentence's tokens, with any titles."""

    start: int
    end: int
    named: Named
    has_title: bool
    is_possessive: bool


class _Run(NamedTuple):
    start: int
    end: int
    titles: list[str]
    words: list[str]
    is_possessive: bool
    has_title: bool  # Also an unlisted one, as in "Speaker of the House Jo Smith".


class Names:
    """Follows a text sentence by sentence, and remembers who was spoken of last."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        small = {t.plain for sentence in sentences for t in sentence.tokens if t.text.islower()}
        small -= {  # Within a sentence, a capital shows that "Rice" or "Page" is a name too.
            token.plain
            for sentence in sentences
            for before, token in pairwise(sentence.tokens)
            if token.text.istitle() and (before.text.islower() or _pronoun((), before.plain))
        }
        self._runs = [list(_runs(sentence.tokens, small)) for sentence in sentences]
        runs = [run for own in self._runs for run in own]
        self._alone = Counter(run.words[0] for run in runs if len(run.words) == 1)
        # Only places and bodies follow these words.
        self._impersonal = {
            " ".join(run.words)
            for sentence, own in zip(sentences, self._runs, strict=True)
            for run in own
            if run.start
            and not (run.titles or run.is_possessive)
            and sentence.tokens[run.start - 1].plain in ("in", "the")
        }
        self._named: dict[str, Named] = {}
        self._by_surname: dict[str, dict[str | None, Named]] = {}
        for run in runs:
            if len(run.words) > 1:
                self._introduce(run)
        self._by_role: dict[str, Named] = {}
        self._recent: list[Named] = []

    def mentions(self, sentence: int) -> list[Mention]:
        """The names in the sentence of this number."""
        found = []
        for run in self._runs[sentence]:
            named = self._introduce(run) if len(run.words) > 1 else self._by_one_word(run)
            role = _ROLES.get(run.titles[-1], run.titles[-1]) if run.titles else None
            if role and named.is_person:
                self._by_role[role] = named
            found.append(Mention(run.start, run.end, named, run.has_title, run.is_possessive))
        return found

    def notice(self, named: Named, *, is_subject: bool) -> None:
        """A pronoun goes back to a subject or a speaker before any other name."""
        if not named.is_person or (named in self._recent and not is_subject):
            return
        others = [other for other in self._recent if other is not named][-_REMEMBERED:]
        self._recent = [*others, named] if is_subject else [*others[:-1], named, *others[-1:]]

    def heard(self, named: Named) -> None:
        """What speaks and has a name like a person's is taken for one."""
        if not (named.name in self._impersonal or named.name.isupper()):
            named.is_person |= _could_be_person(named.name.lower().split())
        self.notice(named, is_subject=True)

    def meant_by(self, word: str) -> Named | None:
        """Whom "he", "she" or a role such as "president" stands for."""
        if word not in ("he", "she"):
            return self._by_role.get(word)
        named = next((n for n in reversed(self._recent) if n.pronoun in (word, None)), None)
        if named:
            named.pronoun = word
        return named

    def _introduce(self, run: _Run) -> Named:
        name = " ".join(run.words)
        named = self._named.setdefault(name, Named(name))
        plain = [word.lower() for word in run.words]
        surname = run.words[-2 if plain[-1] in _SUFFIXES else -1]
        if english.INSTITUTIONS.isdisjoint(plain):
            named.pronoun = named.pronoun or _pronoun(run.titles, plain[0])
            is_used_alone = self._alone[surname] and _could_be_person(plain)
            named.is_person |= bool(named.pronoun or run.titles or is_used_alone)
        if named.is_person and plain[-1] not in _SUFFIXES:
            namesakes = self._by_surname.setdefault(surname, {})
            namesakes.setdefault(None, named)
            namesakes.setdefault(named.pronoun, named)
        return named

    def _by_one_word(self, run: _Run) -> Named:
        (word,) = run.words
        pronoun, namesakes = _pronoun(run.titles, ""), self._by_surname.get(word, {})
        named = namesakes.get(pronoun) or namesakes.get(None)
        if named is None or (pronoun and named.pronoun not in (pronoun, None)):
            named = self._named.setdefault(word, Named(word))
        named.is_person |= bool(run.titles)
        named.pronoun = named.pronoun or pronoun
        return named


def without_initials(words: Sequence[str]) -> list[str]:
    """A middle initial would make two people of one."""
    ends = (0, len(words) - 1)
    return [word for n, word in enumerate(words) if len(word.rstrip(".")) > 1 or n in ends]


def _could_be_person(plain: Sequence[str]) -> bool:
    is_plural = plain[-1].endswith(("ans", "ats", "ers", "ists", "ives"))
    return len(plain) < 4 and not is_plural and english.INSTITUTIONS.isdisjoint(plain)


def _pronoun(titles: Sequence[str], first_name: str) -> str | None:
    if first_name in english.FEMALE_NAMES or not english.FEMALE_TITLES.isdisjoint(titles):
        return "she"
    if first_name in english.MALE_NAMES or not english.MALE_TITLES.isdisjoint(titles):
        return "he"
    return None


def _runs(tokens: Sequence[Token], small: set[str]) -> Iterator[_Run]:
    """Runs of capitalised words. `small` are the words that the text also has in small letters."""
    start = None
    for place, token in enumerate(tokens):
        is_name = token.text[0].isupper() and not _is_common(tokens, place, small)
        if not is_name and start is not None:
            is_name = _is_link(tokens, place)
        if is_name and start is None:
            start = place
        is_last = place + 1 == len(tokens) or token.plain.endswith("'s")
        if start is not None and (is_last or not is_name):
            if run := _run(tokens, start, place + is_name):
                yield run
            start = None


def _is_link(tokens: Sequence[Token], place: int) -> bool:
    """A small word within a name: "Ursula von der Leyen", or "the Center for Rural Health"."""
    word = tokens[place].plain
    if word in ("of", "for") and tokens[place - 1].plain in english.INSTITUTIONS:
        return any(token.text[0].isupper() for token in tokens[place + 1 : place + 2])
    return word in english.NAME_PARTICLES or word.startswith("al-")


def _is_common(tokens: Sequence[Token], place: int, small: set[str]) -> bool:
    token = tokens[place]
    if place and tokens[place - 1].plain == QUOTATION:
        return token.plain in english.COMMON_WORDS
    if place and tokens[place - 1].text[0].isalnum():
        is_surname = token.plain == "may" and tokens[place - 1].text[0].isupper()
        return not is_surname and token.plain in english.TIMES | english.WRITER_OR_READER
    if token.plain in english.COMMON_WORDS:
        return True
    is_alone = place + 1 == len(tokens) or not tokens[place + 1].text[0].isupper()
    return is_alone and (
        token.plain in small
        or (token.plain.endswith(("ing", "ally")) and not _speaks(tokens[place + 1 : place + 2]))
    )


def _speaks(following: Sequence[Token]) -> bool:
    return any(token.plain in english.SAYING or token.plain in english.TAGS for token in following)


def _run(tokens: Sequence[Token], start: int, end: int) -> _Run | None:
    plain = [token.plain for token in tokens[start:end]]
    words = [token.text for token in tokens[start:end]]
    if is_possessive := plain[-1].endswith("'s"):
        plain[-1], words[-1] = plain[-1][:-2], words[-1][:-2]
    if words[-1][-2:-1] == ".":  # A token leaves out the last dot of "U.S.".
        words[-1] += "."
    first = max((n + 1 for n, word in enumerate(plain[:-1]) if word in english.TITLES), default=0)
    if not english.INSTITUTIONS.isdisjoint(plain[first:]):
        # "New York Times" stays whole, and "Fox News Sean Hannity" is cut at the first name.
        given = (n for n, word in enumerate(plain[:-1]) if _pronoun((), word))
        first = next((n for n in given if english.INSTITUTIONS.isdisjoint(plain[n:])), 0)
    is_title = plain[-1] in english.TITLES and (len(plain) == 1 or plain[-2] in english.TITLES)
    if is_title or len(plain) - first > _LONGEST_NAME:
        return None
    titles = [word for word in plain[:first] if word in english.TITLES]
    return _Run(start, end, titles, without_initials(words[first:]), is_possessive, first > 0)
