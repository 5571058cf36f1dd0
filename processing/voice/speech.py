"""Reported speech, and the speakers of that and of quotations, in English prose."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from propaganda_detection.processing.voice import vocabulary as english
from propaganda_detection.processing.voice.cues import Cue, cues_of, is_adverb
from propaganda_detection.processing.voice.names import Mention, Named, Names
from propaganda_detection.processing.voice.tokens import QUOTATION, Sentence, Token

_LONGEST_SENTENCE = 200  # In tokens. Only a run of quotations makes a longer one.
_LONGEST_DESCRIPTION = 8  # Before a name, as in "said the campaign's new manager Jo Smith".
_LONGEST_SCARE_QUOTATION = 25  # In characters.
_JOINING = ("and", "but", "to", "or", "before", "after", "by", "while", "when", "for", "in")
_NEAR = 4  # Words between a quotation and the name that it goes with.
_BEFORE_TIME = ("on", "in", "this")
_OWNERS = {"his": "he", "her": "she"}
_NO_SUBJECTS = (",", "—", "–", "--", "that", "which", QUOTATION)


class Speech(NamedTuple):
    """`text[start:end]` is somebody else's words, who may have a name."""

    start: int
    end: int
    speaker: str | None


def speech_in(sentences: Sequence[Sentence]) -> Iterator[Speech]:
    """In the order of their cues. Of two that overlap, the later lies within the earlier."""
    names = Names(sentences)
    last: tuple[int, str | None] | None = None  # The paragraph and speaker of the latest speech.
    waiting: list[Speech] = []  # Quotations whose cue may follow, as in `“No!” Smith said.`
    for number, sentence in enumerate(sentences):
        tokens = sentence.tokens[:_LONGEST_SENTENCE]
        words = list(map(_word, tokens))
        sources = _Sources(words, names.mentions(number), names)
        cues = [(cue, sources.of(cue)) for cue in cues_of(words)]
        sources.finish()
        if (
            cues
            and number
            and sentences[number - 1].paragraph == sentence.paragraph
            and not any(cues[0][0].reported)
        ):
            waiting = [speech._replace(speaker=cues[0][1]) for speech in waiting]
        yield from waiting
        waiting = []
        for place, token in enumerate(tokens):
            if token.plain != QUOTATION:
                continue
            if cues:
                before = [speaker for cue, speaker in cues if cue.place < place]
                yield Speech(token.start, token.end, before[-1] if before else cues[0][1])
            elif len(tokens) == 1:
                goes_on = last and last[0] >= sentence.paragraph - 1
                last = (sentence.paragraph, last[1] if last and goes_on else None)
                waiting.append(Speech(token.start, token.end, last[1]))
            else:
                is_long = token.end - token.start > _LONGEST_SCARE_QUOTATION
                speaker = sources.of_quotation(place, is_long=is_long)
                if speaker or is_long:
                    last = (sentence.paragraph, speaker)
                    yield Speech(token.start, token.end, speaker)
        for cue, speaker in cues:
            for places in filter(None, cue.reported):
                end = sentence.end if places.stop == len(tokens) else tokens[places[-1]].end
                yield Speech(tokens[places.start].start, end, speaker)
        if not cues and QUOTATION not in words and (subject := sources.person_before(len(words))):
            last = (sentence.paragraph, subject)
        if cues:
            last = (sentence.paragraph, cues[0][1])
            if words[-1] == ":" and (block := _paragraph_after(sentences, number)):
                yield Speech(*block, cues[-1][1])
    yield from waiting


def _word(token: Token) -> str:
    """In small letters, but for "United States", which is no verb, or "Kelly", no adverb."""
    is_alike = token.plain in english.BEFORE_CLAUSE or is_adverb(token.plain)
    is_capitalised = token.text[0].isupper() and not token.text.isupper()
    is_name = is_alike and is_capitalised and token.plain not in english.ADVERBS
    return token.text if is_name else token.plain


def _paragraph_after(sentences: Sequence[Sentence], number: int) -> tuple[int, int] | None:
    """A block quotation has lost its indent in plain text, but "He wrote:" still announces it."""
    paragraph, end = sentences[number].paragraph + 1, number + 1
    while end < len(sentences) and sentences[end].paragraph == paragraph:
        end += 1
    return (sentences[number + 1].start, sentences[end - 1].end) if end > number + 1 else None


class _Sources:
    """Finds who is behind each cue of one sentence, from left to right."""

    def __init__(self, words: Sequence[str], mentions: Sequence[Mention], names: Names) -> None:
        self._words, self._mentions, self._names = words, mentions, names
        self._ending = {mention.end: mention for mention in mentions}
        self._speakers: list[Named | None] = []
        self._cues: list[Cue] = []
        self._unnoticed = list(reversed(mentions))
        self._subject = self._find_subject()

    def of(self, cue: Cue) -> str | None:
        """The name of the cue's source, if the text has one."""
        self._notice_until(cue.place)
        named = None
        if cue.source is not None:
            named = self._after(cue.source) if cue.source_follows else self._before(cue)
        if named is None and self._is_nested(cue):
            named = self._speakers[-1]
        if named is None and not cue.source_follows and self._lacks_subject(cue):
            earlier = next(filter(None, reversed(self._speakers)), None)
            named = earlier or self._sentence_subject(cue.place)
        self._speakers.append(named)
        self._cues.append(cue)
        return named.name if named else None

    def finish(self) -> None:
        """Leave the sentence's first speaker as the one whom the next pronoun means."""
        self._notice_until(len(self._words))
        for named in filter(None, self._speakers[:1]):
            self._names.heard(named)

    def person_before(self, end: int) -> str | None:
        """The sentence's subject, who is likely to have said a quotation that has no cue."""
        named = self._sentence_subject(end)
        return named.name if named and named.is_person else None

    def of_quotation(self, place: int, *, is_long: bool) -> str | None:
        """Without a cue: "Smith's “wall”", "“No,” whined Smith", or "Acme apologised: “…”"."""
        near = self._ending.get(place)
        if not (near and near.is_possessive):
            near = self._subject
        is_near = near and (0 <= place - near.end < _NEAR if place else near.start <= _NEAR)
        if near and is_near and near.named.is_person:
            return near.named.name
        if place and self._words[place - 1] == ":" and (subject := self._sentence_subject(place)):
            return subject.name
        return self.person_before(place or len(self._words)) if is_long else None

    def _is_nested(self, cue: Cue) -> bool:
        """Whether it is part of what the last source says, and not a reply to that."""
        if not self._cues:
            return False
        outer = self._cues[-1]
        if cue.source is None and cue.place - outer.place <= _LONGEST_DESCRIPTION:
            return True  # "Smith said in a statement that"
        is_within = any(cue.place in places for places in outer.reported)
        return is_within and {"but", "while"}.isdisjoint(self._words[outer.place : cue.place])

    def _lacks_subject(self, cue: Cue) -> bool:
        """As after an aside, in "is heard telling", or in "a statement that called"."""
        before = self._words[cue.source - 1] if cue.source else ""
        is_participle = self._words[cue.place].endswith("ing") and cue.source == cue.place
        return before in _NO_SUBJECTS or is_participle

    def _notice_until(self, place: int) -> None:
        while self._unnoticed and self._unnoticed[-1].end <= place:
            mention = self._unnoticed.pop()
            is_subject = mention is self._subject and not self._speakers
            is_subject = is_subject and {"he", "she"}.isdisjoint(self._words[: mention.start])
            self._names.notice(mention.named, is_subject=is_subject)

    def _is_free(self, mention: Mention) -> bool:
        """Whether it could be a subject: it follows no preposition, and owns nothing."""
        before = self._words[mention.start - 1] if mention.start else ""
        is_object = before in english.PREPOSITIONS - {"after", "before"} or before == "to"
        return not (mention.is_possessive or is_object)

    def _find_subject(self) -> Mention | None:
        """The first free name, unless it only describes the next: "the Ohio lawyer Jo Smith"."""
        free = filter(self._is_free, self._mentions)
        first, second = next(free, None), next(free, None)
        if not first or not second or first.named.is_person or self._has_verb(first):
            return first
        between = self._words[first.end : second.start]
        is_description = len(between) < 3 and not any(own.endswith("s") for own in between)
        return second if is_description and second.named.is_person else first

    def _has_verb(self, mention: Mention) -> bool:
        following = (w for w in self._words[mention.end :] if not is_adverb(w))
        verb = next(following, "")
        return verb.endswith("ed") or verb in english.AUXILIARIES or verb in english.SAYING

    def _after(self, start: int) -> Named | None:
        found = None
        for place in range(start, min(start + _LONGEST_DESCRIPTION, len(self._words))):
            word = self._words[place]
            mention = self._ending.get(place + 1)
            if mention and not mention.is_possessive:
                if mention.named.is_person:
                    return mention.named
                found = mention.named
            elif word in (",", QUOTATION, "who", "and", "to") or word in english.PREPOSITIONS:
                if found or word not in ("of", "for"):
                    break
            elif not any(own.start <= place < own.end for own in self._mentions):
                found = self._names.meant_by(word)
        return found

    def _before(self, cue: Cue) -> Named | None:
        words, end = self._words, self._without_setting(cue.source or 0)
        word = words[end - 1] if end else ""
        if word in _OWNERS:
            return self._names.meant_by(_OWNERS[word])
        if word == "who":
            subject = self._subject  # As in "Smith is the lawyer who said".
            is_described = subject and subject.end < end and words[subject.end] in english.BE
            named = self._named_at(end - 1 - (words[end - 2] == ","))
            return named or (self._sentence_subject(end) if is_described else None)
        if word in _JOINING or not end or (word == "," and words[cue.place].endswith("ing")):
            return self._speakers[-1] if self._speakers else self._sentence_subject(end)
        return self._described(end - 1) if word == "," else self._named_at(end)

    def _without_setting(self, end: int) -> int:
        """Before "on Monday", "aptly" or "in a tweet" between a subject and its verb."""
        words = self._words
        while end and end not in self._ending:
            word = words[end - 1]
            if not (word in english.TIMES or word in english.AUXILIARIES or is_adverb(word)):
                break
            end -= 1 + (end > 1 and word in english.TIMES and words[end - 2] in _BEFORE_TIME)
        for start in range(end - 2, max(end - _LONGEST_DESCRIPTION, 0), -1):
            before = start - (words[start - 1] in english.AUXILIARIES)
            subject = self._ending.get(before)
            if words[start] in ("in", "on", "during") and subject and subject.named.is_person:
                return before
        return end

    def _named_at(self, end: int) -> Named | None:
        """Whom the words before `end` stand for."""
        if not (mention := self._ending.get(end)):
            owner = self._ending.get(end - 1)
            if owner and owner.is_possessive and self._words[end - 1] in english.WRITINGS:
                return owner.named
            return self._names.meant_by(self._words[end - 1].partition("'")[0]) if end else None
        # "Smith's claim", or "Secretary of State Smith".
        if mention.is_possessive or mention.has_title:
            return mention.named
        link = mention.start - 1 - (self._words[max(mention.start - 1, 0)] == "the")
        if link > 0 and self._words[link] in ("of", "from", "at", "with", "for", "by"):
            owner = self._ending.get(link)  # "Jo Smith of Ohio", but not "a lawyer for Jo Smith".
            if owner and owner.named.is_person:
                return owner.named
            if self._words[link] != "of" or not owner:
                return None
        return mention.named

    def _described(self, end: int) -> Named | None:
        """The name in "Jo Smith, a lawyer," or in "a lawyer, Jo Smith,"."""
        words = self._words
        if (own := self._ending.get(end)) and own.named.is_person and words[own.start - 1] == ",":
            return own.named
        commas = [place for place in range(end - 1, 0, -1) if words[place] == ","]
        named = list(filter(None, map(self._named_at, commas)))
        return next((own for own in named if own.is_person), named[-1] if named else None)

    def _sentence_subject(self, end: int) -> Named | None:
        pronoun = next(
            (n for n, word in enumerate(self._words[:end]) if word in ("he", "she")), None
        )
        subject = self._subject
        if pronoun is not None and (subject is None or pronoun < subject.start):
            return self._names.meant_by(self._words[pronoun])
        if subject is None or subject.start >= end:
            return None
        is_main = subject.start < 2 or self._words[subject.start - 1] == ","
        is_named = subject.named.is_person or (is_main and self._has_verb(subject))
        return subject.named if is_named else None
