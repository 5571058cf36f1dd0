"""Inference in a linear-chain CRF. `torchcrf` trains the same scores."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Crf:
    """Methods take an article's emissions, [words, tags], and the edges of its windows.

    Each window is a sequence of its own, and all of them advance together.
    """

    start: np.ndarray  # [tags]
    transitions: np.ndarray  # [from, to]
    end: np.ndarray  # [tags]

    def marginals(self, emissions: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Each word's probability of each tag, over all paths."""
        steps, sums = _steps(edges), np.logaddexp.reduce
        forward, backward = emissions.astype(float), np.empty(emissions.shape)
        forward[edges[:-1]] += self.start
        backward[edges[1:] - 1] = self.end
        for words in steps:
            forward[words] += sums(forward[words - 1, :, None] + self.transitions, axis=1)
        for words in reversed(steps):
            ahead = emissions[words] + backward[words]
            backward[words - 1] = sums(self.transitions + ahead[:, None], axis=2)
        return softmax(forward + backward)

    def best_tags(self, emissions: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Each word's tag on the likeliest path (Viterbi)."""
        steps, lasts = _steps(edges), edges[1:] - 1
        best, previous = emissions.astype(float), np.zeros(emissions.shape, int)
        best[edges[:-1]] += self.start
        for words in steps:
            arriving = best[words - 1, :, None] + self.transitions
            previous[words] = arriving.argmax(axis=1)
            best[words] += arriving.max(axis=1)
        tags = np.zeros(len(emissions), int)
        tags[lasts] = (best[lasts] + self.end).argmax(axis=1)
        for words in reversed(steps):
            tags[words - 1] = previous[words, tags[words]]
        return tags


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities over the last axis, in double precision."""
    weights = np.exp(logits.astype(float) - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _steps(edges: np.ndarray) -> list[np.ndarray]:
    """The second word of every window, then the third of those that have one, and so on."""
    lengths = np.diff(edges)
    return [edges[:-1][lengths > step] + step for step in range(1, lengths.max(initial=0))]
