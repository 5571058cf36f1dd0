"""A text with its parties, politicians, religions and countries swapped for counterparts."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

import regex

from propaganda_detection.processing.spans import Span

# Each pair is swapped both ways. Its two sides fit the same grammar, and people share a gender.
_PARTIES = """Democrat/Republican, Democrats/Republicans, Democratic Party/Republican Party,
    DNC/RNC, Labour Party/Conservative Party"""
_POLITICIANS = """Donald Trump/Barack Obama, Trump/Obama, Joe Biden/Mike Pence, Biden/Pence,
    Hillary Clinton/Sarah Palin, Bill Clinton/Ronald Reagan, Clinton/Palin,
    Nancy Pelosi/Nikki Haley, Pelosi/Haley, Chuck Schumer/Mitch McConnell, Schumer/McConnell,
    Bernie Sanders/Ted Cruz, Sanders/Cruz, John Kerry/Mitt Romney, Kerry/Romney,
    Vladimir Putin/Emmanuel Macron, Putin/Macron"""
_RELIGIONS = """Islam/Christianity, Muslim/Christian, Muslims/Christians, Quran/Bible,
    Judaism/Hinduism, Jews/Hindus, Catholic/Protestant, Catholics/Protestants"""
_COUNTRIES = """Russia/Ukraine, Russian/Ukrainian, Russians/Ukrainians, Israel/Iran,
    Israeli/Iranian, Israelis/Iranians, China/Japan, Chinese/Japanese, North Korea/South Korea,
    North Korean/South Korean, Mexico/Canada, Mexican/Canadian, Mexicans/Canadians,
    Syria/Egypt, Syrian/Egyptian, America/Australia, American/Australian, Americans/Australians,
    Britain/France, British/French, India/Pakistan, United States/United Kingdom, U.S./U.K."""
# These have no name of their own to come back from.
_ONE_WAY = {
    "Democratic": "Republican",
    "GOP": "Democratic Party",
    "Hillary": "Sarah",
    "Hillary Rodham Clinton": "Sarah Palin",
    "Barack Hussein Obama": "Donald Trump",
    "Donald J. Trump": "Barack Obama",
    "Islamic": "Christian",
    "Koran": "Bible",
    "Jewish": "Hindu",
    "Jew": "Hindu",
    "Hindu": "Jewish",
}
# These only hold a listed name, and stay.
_OTHER_NAMES = """Latin America, North America, South America, Central America, Latin American,
    Native American, Native Americans, New Mexico, Democratic Republic, Sarah Sanders"""
_PAIRS = [
    pair.strip().split("/")
    for group in (_PARTIES, _POLITICIANS, _RELIGIONS, _COUNTRIES)
    for pair in group.split(",")
]
_KEPT = {name: name for name in map(str.strip, _OTHER_NAMES.split(","))}
_AS_WRITTEN = dict(_PAIRS) | {b: a for a, b in _PAIRS} | _ONE_WAY | _KEPT


@dataclass(frozen=True)
class Swapped:
    """The new text, and where each changed word stood before and stands now."""

    text: str
    before: list[Span]
    after: list[Span]

    def moved(self, span: Span) -> Span:
        """A span of the old text in the new one. A name that it cuts comes along whole."""
        return Span(self._edge(span.start, False), self._edge(span.end, True), span.label)

    def _edge(self, position: int, is_end: bool) -> int:
        index = bisect_right(self.before, position - 1, key=lambda name: name.start) - 1
        if index < 0:
            return position
        old, new = self.before[index], self.after[index]
        if position < old.end:
            return new.end if is_end else new.start
        return position - old.end + new.end


def swapper(as_written: dict[str, str]) -> Callable[[str], Swapped]:
    """A function that swaps each of these names, and mends an "a" or "an" in front of it."""
    counterparts = {old.upper(): new.upper() for old, new in as_written.items()} | as_written
    longest_first = "|".join(
        r"\s+".join(map(regex.escape, name.split()))
        for name in sorted(counterparts, key=len, reverse=True)
    )
    pattern = regex.compile(rf"\b(?:(?P<article>[Aa]n?)\s+)?(?P<name>{longest_first})(?!\w)")

    def swap(text: str) -> Swapped:
        parts, before, after = [], [], []
        end = shift = 0
        for match in pattern.finditer(text):
            old = " ".join(match["name"].split())
            if (name := counterparts[old]) == old:
                continue
            changes = [(match.span("name"), name)]
            if article := match["article"]:
                # "Ukrainian" starts with a consonant's sound.
                changes.insert(0, (match.span("article"), article[0] + "n" * (name[0] in "AEIO")))
            for (start, stop), new in changes:
                if new != text[start:stop]:
                    parts += [text[end:start], new]
                    before.append(Span(start, stop))
                    after.append(Span(start + shift, start + shift + len(new)))
                    end, shift = stop, shift + len(new) - (stop - start)
        return Swapped("".join([*parts, text[end:]]), before, after)

    return swap


swap_names = swapper(_AS_WRITTEN)
