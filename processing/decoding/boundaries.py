"""The paper's post-processing of found spans."""

from collections.abc import Iterable

import regex

from propaganda_detection.processing.spans import Span

# Marks belong to the letter before them.
_ALPHANUMERIC_CORE = regex.compile(
    r"[\p{L}\p{N}](?:.*[\p{L}\p{N}])?(?:\p{M}[\u200c\u200d]?)*", regex.DOTALL
)
_QUOTE_FAMILIES = ('"“”„‟«»', "'‘’‚‛", "「」", "『』")


def tidy_spans(text: str, spans: Iterable[Span]) -> list[Span]:
    """Trim each span to alphanumeric ends, then take in quotation marks that surround it."""
    tidied = []
    for span in spans:
        core = _ALPHANUMERIC_CORE.search(text, span.start, span.end)
        if core is None:
            continue
        start, end = core.span()
        quoted = (
            start > 0
            and end < len(text)
            and any(text[start - 1] in marks and text[end] in marks for marks in _QUOTE_FAMILIES)
        )
        tidied.append(Span(start - quoted, end + quoted, span.label))
    return tidied
