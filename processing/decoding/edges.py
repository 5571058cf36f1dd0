"""Where a span starts and ends: a curve fades slowly, and a reader expects a whole clause."""

import numpy as np

from propaganda_detection.processing.decoding.scores import WordScores
from propaganda_detection.processing.spans import Span

# Stored models decode with these values, which were chosen on PTC's training articles.
_REACH = 8  # Words that a run may gain at each end.
_PEAK_SHARE = 0.3
_CLAUSE_BONUS = 2.0
_DANGLING_COST = 9.0
# Particles are not here, since they complete a verb: "sold out", "covered up".
_DANGLING = frozenset(
    """a an the this these those each some any such my our your his its their
    i we he she they who whom whose which what that when where why how
    am is are was were be been being have has had do does did can could will would shall should
    and but or nor if than because as while so very just only also not no
    of at by for with about against between into during to from in on under until
    """.split()  # noqa: SIM905
)


def with_best_edges(words: WordScores, curve: np.ndarray, run: Span, threshold: float) -> Span:
    """The stretch around the run's peak that is worth most.

    A word is worth the log ratio of its curve to the threshold, or to a share of the peak if that
    is higher. An edge gains at a clause's edge, and loses after a word that needs another.
    """
    own = words.words_of(run)
    low, high = _room(words, own)
    starts, ends = words.encoded.starts[low:high].tolist(), words.encoded.ends[low:high].tolist()
    tokens = [words.text[start:end].lower() for start, end in zip(starts, ends, strict=True)]
    worth = np.log(curve[low:high] / max(threshold, _PEAK_SHARE * curve[own].max()) + 1e-9)
    cannot_be_edge = np.array([0.0 if token[0].isalnum() else -np.inf for token in tokens])

    # One flag for each gap between words, and for the two outer ones.
    is_break = words.clause_edges[low : high + 1]
    dangles = np.array([token in _DANGLING for token in tokens]) & ~is_break[1:]
    as_first = cannot_be_edge + _CLAUSE_BONUS * is_break[:-1]
    as_last = cannot_be_edge + _CLAUSE_BONUS * is_break[1:] - _DANGLING_COST * dangles
    # The span keeps its peak, so a peak on a last "and" would leave no other end.
    peak = own.start - low + int((curve[own] - dangles[own.start - low : own.stop - low]).argmax())
    first = int((worth[peak::-1].cumsum()[::-1] + as_first[: peak + 1]).argmax())
    last = peak + int((worth[peak:].cumsum() + as_last[peak:]).argmax())
    return Span(starts[first], ends[last], run.label)


def _room(words: WordScores, run: slice) -> tuple[int, int]:
    """A run may grow within its sentences, but not past the start of a span."""
    sentences, opens = words.encoded.first_words, words.opens
    low = max(run.start - _REACH, sentences[sentences.searchsorted(run.start, "right") - 1])
    high = min(run.stop + _REACH, sentences[sentences.searchsorted(run.stop)])
    later = np.flatnonzero(opens[run.stop : high])
    high = run.stop + later[0] if later.size else high
    return run.start if opens[run.start] else int(low), int(high)
