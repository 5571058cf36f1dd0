"""The words of a sentence that report speech, and how far that speech reaches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from propaganda_detection.processing.voice import vocabulary as english
from propaganda_detection.processing.voice.tokens import QUOTATION

_BREAKS = frozenset((",", ";", ":", "—", "–", "--", QUOTATION))
_CLAUSE_SIGNS = english.AUXILIARIES | english.SUBJECTS | english.CLAUSE_OPENERS
_VERBS = english.SAYING | english.BEFORE_CLAUSE | english.JUDGING | english.CALLING
_CUES = _VERBS | english.WITH_PARTICLE.keys() | english.SPEECH_NOUNS | {"according"}
_CALLED = frozenset("on for upon out it him her them the that this his their those these".split())  # noqa: SIM905
_BEFORE_VERB = english.AUXILIARIES | english.NEGATIONS
_INVERTING = ("said", "says", "say", "wrote", "writes", "reports", "argues", "argued", "explains")
_NO_SUBJECT = english.PREPOSITIONS | english.SUBORDINATORS | {"and", "but", "who", "which"}
_NEVER_NOUNS = english.SAYING | {"wrote", "felt", "found", "heard", "read", "made", "spoke", "saw"}
_LONGEST_SOURCE = 10  # In words, as is the next.
_LONGEST_SETTING = 9  # Such as "on Monday in an interview with a local paper".


class Cue(NamedTuple):
    """Places among a sentence's words. The source ends before `source`, or else starts there."""

    place: int
    reported: list[range]
    source: int | None
    source_follows: bool = False


def cues_of(words: Sequence[str]) -> Iterator[Cue]:
    """`words` are a sentence's plain tokens. The writer's own "I think" is no cue."""
    for place, word in enumerate(words):
        if word in _CUES and (cue := _cue_at(words, place)):
            yield cue


def is_adverb(word: str) -> bool:
    """Of a word in small letters."""
    has_ending = word.endswith("ly") and word.islower() and word not in english.NO_ADVERBS
    return has_ending or word in english.ADVERBS


def _cue_at(words: Sequence[str], place: int) -> Cue | None:
    word, following = words[place], _at(words, place + 1)
    if word == "according":
        return _according_to(words, place) if following == "to" else None
    if _is_noun(words, place):
        if word in english.SPEECH_NOUNS and following == "that":
            is_owned = words[place - 1].endswith("'s") or words[place - 1] in ("his", "her")
            return Cue(place, [_onwards(words, place)], place if is_owned else None)
        return None
    subject = _subject_end(words, place)
    helpers = set(words[subject:place])
    if _at(words, subject - 1) in english.WRITER_OR_READER or helpers & english.NEGATIONS:
        return None
    if helpers & english.BE and not word.endswith("ing"):
        return _passive(words, place)
    if (word in english.SAYING or word in english.BEFORE_CLAUSE) and (
        tag := _tag(words, place, subject)
    ):
        return tag
    if (subject or word.endswith("ing")) and _reports_onwards(words, place):
        return Cue(place, [_onwards(words, place)], subject)
    return None


def _at(words: Sequence[str], place: int) -> str:
    return words[place] if 0 <= place < len(words) else ""


def _is_noun(words: Sequence[str], place: int) -> bool:
    word, before = words[place], _at(words, place - 1)
    if before in english.DETERMINERS - {"this", "these", "those"}:
        return True
    if _at(words, place + 1) in english.BE | {"of"} and not word.endswith(("ed", "id", "says")):
        return True
    is_bare = not word.endswith(("ed", "ing", "s")) and word not in _NEVER_NOUNS
    if is_bare and _at(words, place - 2) in english.DETERMINERS and not before.endswith("s"):
        return before not in english.AUXILIARIES | {"to", "people", "who"}
    owner = _at(words, place - 2) if before == QUOTATION and is_bare else before
    if owner.endswith("'s") and owner not in english.SUBJECTS:
        return True
    is_verb = word in _VERBS or word in english.WITH_PARTICLE
    return not is_verb or (before in english.PREPOSITIONS and not word.endswith("ing"))


def _subject_end(words: Sequence[str], place: int) -> int:
    """Before the verb's auxiliaries and adverbs."""
    while place and (words[place - 1] in _BEFORE_VERB or is_adverb(words[place - 1])):
        place -= 1
    return place


def _phrase_end(words: Sequence[str], start: int) -> int:
    return next((n for n in range(start, len(words)) if words[n] in _BREAKS), len(words))


def _reports_onwards(words: Sequence[str], place: int) -> bool:
    word, end = words[place], _phrase_end(words, place + 1)
    rest = words[place + 1 : end]
    has_quotation = QUOTATION in words[end : end + 2] or _at(words, end) == ":"
    if word in english.WITH_PARTICLE and english.WITH_PARTICLE[word] & {*rest[:6]}:
        return True
    if _at(rest, 0) in english.DEEDS.get(word, ()) and _at(rest, 1) not in english.AUXILIARIES:
        return False
    if word in english.CALLING:
        # Not "a group called Hope", but "he called Smith a liar".
        has_verdict = _at(words, place - 1) in ("he", "she", "they") or (
            bool(rest) and (has_quotation or not {"a", "an"}.isdisjoint(rest[1:5]))
        )
        return _at(rest, 0) in _CALLED or has_verdict
    if word in english.SAYING or word in english.JUDGING:
        return _at(rest, 0) != "by" and (bool(rest) or has_quotation or _at(words, end) == ",")
    if word not in english.BEFORE_CLAUSE:
        return False
    if has_quotation and len(rest) <= _LONGEST_SETTING and _is_setting(rest):
        return True
    opener = next((n for n, own in enumerate(rest) if own in english.CLAUSE_OPENERS), None)
    if opener is not None and opener <= _LONGEST_SETTING and _is_setting(rest[:opener]):
        return opener == 0 or rest[opener] in ("that", "whether")
    return _at(rest, 0) in english.SUBJECTS - {"it", "you", "there"}


def _is_setting(words: Sequence[str]) -> bool:
    """Whether they can only say when, where or to whom something was said."""
    opening = english.PREPOSITIONS | english.TIMES | {"to", "out", "this", "earlier", "later"}
    return not words or (words[0] in opening and _CLAUSE_SIGNS.isdisjoint(words))


def _onwards(words: Sequence[str], place: int) -> range:
    """To the sentence's end, unless the cue stands in a clause that a comma closes."""
    start = place
    while start and words[start - 1] not in _BREAKS - {QUOTATION}:
        start -= 1
    is_inserted = words[start] in ("who", "which", "whom") or (
        words[start] in english.SUBORDINATORS - {"in"} and start == 0
    )
    stops = (";", ",", "—", "–", "--") if is_inserted else (";",)
    ends = (
        n
        for n in range(place + 2, len(words))
        if words[n] in stops or (words[n] == "," and _at(words, n + 1) in ("though", "although"))
    )
    end = next(ends, len(words))
    opener = next((n for n in range(place + 1, end) if words[n] in ("that", QUOTATION)), end)
    setting = words[place + 1 : opener]
    is_set_off = opener < end and len(setting) <= _LONGEST_SETTING and _is_setting(setting)
    return range(opener if is_set_off and "to" not in setting else place + 1, end)


def _tag(words: Sequence[str], place: int, subject: int) -> Cue | None:
    """Speech that comes first: "It failed, officials said", or "It failed, said Smith"."""
    word, end = words[place], _phrase_end(words, place + 1)
    rest = words[place + 1 : end]
    if word.endswith("ing") or not subject:
        return None
    if _source_follows(words, place, subject, rest):
        return Cue(place, [range(subject)], place + 1, source_follows=True)
    start = _source_start(words, subject)
    if start is None:
        is_alone = end == len(words) and len(rest) <= _LONGEST_SETTING and _is_setting(rest)
        return Cue(place, [], subject) if is_alone and "to" not in rest else None
    if words[start - 1] == QUOTATION and (start == 1 or _is_setting(rest)):
        return Cue(place, [range(start)], subject)
    is_told = word in ("told", "tells") and _CLAUSE_SIGNS.isdisjoint(rest)
    is_bare = len(rest) <= _LONGEST_SETTING and (is_told or _is_setting(rest)) and "to" not in rest
    if not is_bare or not (word in english.SAYING or word in english.TAGS):
        return None
    if end < len(words) and _reports_onwards(words, place):
        is_opening = words[0] in english.PREPOSITIONS | english.SUBORDINATORS or start < 3
        if is_opening or QUOTATION in words[end : end + 2] or words[end] == ":":
            return None
    goes_on = _at(words, end) == "," and not _at(words, end + 1).endswith("ing")
    return Cue(place, [range(start), range(end, len(words) if goes_on else end)], subject)


def _source_follows(words: Sequence[str], place: int, subject: int, rest: Sequence[str]) -> bool:
    """As in ", said Smith", but not in "Smith, a lawyer, said nothing"."""
    if words[subject - 1] == QUOTATION and subject == 1:
        return True
    is_source = _CLAUSE_SIGNS.isdisjoint(rest) and len(rest) <= _LONGEST_SOURCE
    if not (is_source and not _is_setting(rest) and words[subject - 1] in (",", QUOTATION)):
        return False
    return words[place] in _INVERTING and _at(words, place + len(rest) + 1) != QUOTATION


def _source_start(words: Sequence[str], subject: int) -> int | None:
    """Where a subject starts, if it is a phrase of its own after something else."""
    end = subject
    if words[end - 1] == ",":  # The subject lies before its description.
        end = next((n for n in range(end - 2, 0, -1) if words[n] == ","), 0)
    starts = range(end - 1, max(end - _LONGEST_SOURCE - 1, 0), -1)
    start = next((n for n in starts if words[n - 1] in _BREAKS), None)
    if start is None or words[start] in _NO_SUBJECT or words[start].endswith("ing"):
        return None
    return start if english.AUXILIARIES.isdisjoint(words[start:end]) else None


def _passive(words: Sequence[str], place: int) -> Cue | None:
    """Such as "he was denounced as a traitor by Smith"."""
    word = words[place]
    if word not in english.JUDGING and word not in ("told", "said", "warned", "alleged", "urged"):
        return None
    reported = _onwards(words, place)
    agent = next((n + 1 for n in reported[:4] if words[n] == "by"), None)
    return Cue(place, [reported], agent, source_follows=True)


def _according_to(words: Sequence[str], place: int) -> Cue:
    end = _phrase_end(words, place)
    is_opening = place < 4
    reported = [range(place), range(end, len(words) if is_opening else end)]
    return Cue(place, reported, place + 2, source_follows=True)
