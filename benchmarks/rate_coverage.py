"""How often the intervals of `compare --reviewed` cover the true rate, on PTC dev.

The articles, which the model never saw, stand for all that an outlet might print. Each draw makes
a corpus from them with replacement, and "reviews" a random sample of it with the gold spans.
Sampling from the 75 articles themselves would review over half the corpus, and cover too easily.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.rates.counts import (
    PER_WORDS,
    Counts,
    expected_counts,
    labelled_counts,
)
from propaganda_detection.processing.rates.statistics.correction import (
    LEAST_REVIEWED,
    Correction,
    Sample,
)
from propaganda_detection.processing.rates.statistics.estimates import Estimator
from propaganda_detection.processing.spans import Document

LEAST_COVERAGE, LEAST_ADJUSTED_COVERAGE, REVIEWED = 0.92, 0.93, 40
MEASURES = {
    "All voices": (None, [1, 1, 1]),
    "Own voice": (None, [1, 0, 0]),
    "Quoted": (None, [0, 1, 0]),
    "Reported": (None, [0, 0, 1]),
    "Loaded language, own voice": ("Loaded_Language", [1, 0, 0]),
    "Doubt, own voice": ("Doubt", [1, 0, 0]),
}


def predictions(model: str, documents: list[Document], cache: Path | None) -> list[dict]:
    from propaganda_detection.pipelines.detection.loading import load_chain

    chain = load_chain(model)
    key = [chain.fingerprint, chain.backend, [document.id for document in documents]]
    if cache and cache.exists() and (stored := json.loads(cache.read_text()))["key"] == key:
        return stored["articles"]
    articles = chain([document.text for document in documents], level="article")
    if cache:
        cache.write_text(json.dumps({"key": key, "articles": articles}))
    return articles


def measured(counts: list[Counts]) -> np.ndarray:
    """Shaped (measure, article)."""
    return np.array(
        [
            [np.dot(article.get(technique, (0, 0, 0)), voices) for article in counts]
            for technique, voices in MEASURES.values()
        ]
    )


def intervals(
    words: np.ndarray, predicted: np.ndarray, gold: np.ndarray, reviewed: int
) -> np.ndarray:
    """With the first articles reviewed. Shaped (measure, corrected or alone, 2)."""
    groups, no_partner = np.zeros(len(words), int), np.array([-1])
    sample = Sample.within([()] * len(words), {place: {} for place in range(reviewed)})
    corrected = Estimator(
        words, groups, no_partner, correction=Correction(sample, words, groups, 1)
    )
    alone = Estimator(words[:reviewed], groups[:reviewed], no_partner)
    known = np.where(np.arange(len(words)) < reviewed, gold, 0)
    figures = [
        [corrected.figures(guess, truth), alone.figures(truth[:reviewed])]
        for guess, truth in zip(predicted, known, strict=True)
    ]
    return np.array(figures)[:, :, 1:3, 0]


def simulate(
    words: np.ndarray,
    predicted: np.ndarray,
    gold: np.ndarray,
    *,
    corpus: int,
    reviewed: int,
    draws: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The coverage and the mean width, each shaped (measure, corrected or alone)."""
    chosen = np.random.default_rng(0).integers(len(words), size=(draws, corpus))
    bounds = np.array([intervals(words[c], predicted[:, c], gold[:, c], reviewed) for c in chosen])
    truth = (PER_WORDS * gold.sum(axis=1) / words.sum())[:, None]
    low, high = bounds[..., 0], bounds[..., 1]
    return ((low <= truth) & (truth <= high)).mean(axis=0), (high - low).mean(axis=0)


def simulate_adjusted(
    words: np.ndarray, predicted: np.ndarray, gold: np.ndarray, *, corpus: int, draws: int
) -> tuple[float, float, float]:
    """Two outlets that differ only in their mix of two topics, 95/5 against 5/95.

    The topics are the calmer and the shriller half of the articles, by their gold. Gives the
    coverage of the true ratio, 1, and of the true rate, and the geometric mean of the ratios.
    """
    random, groups = np.random.default_rng(0), np.arange(corpus) % 2
    halves = np.array_split(np.argsort(gold / words), 2)
    rates = np.array([PER_WORDS * gold[half].sum() / words[half].sum() for half in halves])
    sample = Sample.within(groups.tolist(), {place: {} for place in range(2 * REVIEWED)})
    outcomes = []
    for _ in range(draws):
        topics = (random.random(corpus) < 0.05 + 0.9 * groups).astype(int)
        chosen = np.choose(topics, [random.choice(half, corpus) for half in halves])
        correction = Correction(sample, words[chosen], groups, 2)
        estimator = Estimator(
            words[chosen], groups, np.zeros(2, int), strata=topics, correction=correction
        )
        known = np.where(np.arange(corpus) < 2 * REVIEWED, gold[chosen], 0)
        _, low, high, ratio, least, most = estimator.figures(predicted[chosen], known)
        truth = np.average(rates[topics], weights=words[chosen])
        is_covered = (low <= truth) & (truth <= high)
        outcomes.append([least[1] <= 1 <= most[1], is_covered.mean(), np.log(ratio[1])])
    ratios, rates_covered, logarithm = np.nanmean(outcomes, axis=0)
    return ratios, rates_covered, np.exp(logarithm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("ptc", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--cache", type=Path, help="keeps the model's rates for another run")
    parser.add_argument("--corpus", type=int, default=2000, help="articles in a corpus")
    parser.add_argument("--draws", type=int, default=1000)
    arguments = parser.parse_args()

    documents = read_corpus(arguments.ptc, split="dev").documents
    articles = predictions(arguments.model, documents, arguments.cache)
    words = np.array([article["words"] for article in articles], float)
    predicted = measured([expected_counts(article) for article in articles])
    gold = measured([labelled_counts(document.text, document.spans) for document in documents])
    print(f"Counts correlate at {np.corrcoef(predicted[0], gold[0])[0, 1]:.2f}, ", end="")
    excess = [c[0] - words * c[0].sum() / words.sum() for c in (predicted, gold)]
    print(f"and at {np.corrcoef(*excess)[0, 1]:.2f} once length is allowed for.\n")

    print(
        "| Reviewed | Rate | True | Model's | Coverage | Width | Sample alone: coverage | Width |"
    )
    print("|---" * 8 + "|")
    faults = []
    for reviewed, shown in ((REVIEWED, len(MEASURES)), (LEAST_REVIEWED, 2), (100, 2)):
        options = {"corpus": arguments.corpus, "reviewed": reviewed, "draws": arguments.draws}
        coverage, width = simulate(words, predicted[:shown], gold[:shown], **options)
        for row, name in enumerate(list(MEASURES)[:shown]):
            rates = [PER_WORDS * counts[row].sum() / words.sum() for counts in (gold, predicted)]
            cells = [f"{coverage[row, kind]:.1%} | {width[row, kind]:.2f}" for kind in (0, 1)]
            print(
                f"| {reviewed} | {name} | {rates[0]:.2f} | {rates[1]:.2f} | {' | '.join(cells)} |"
            )
            if reviewed == REVIEWED and row < 2:
                faults += [f"{name} covers too seldom"] * int(coverage[row, 0] < LEAST_COVERAGE)
                faults += [f"{name} is no narrower"] * int(width[row, 0] >= width[row, 1])
    print("\n| Adjusted, 95/5 against 5/95 | Coverage of the ratio | Of the rates | Mean ratio |")
    print("|---" * 4 + "|")
    for row, name in enumerate(list(MEASURES)[:2]):
        ratios, adjusted, mean = simulate_adjusted(
            words, predicted[row], gold[row], corpus=arguments.corpus, draws=arguments.draws
        )
        print(f"| {name} | {ratios:.1%} | {adjusted:.1%} | {mean:.2f} |")
        if min(ratios, adjusted) < LEAST_ADJUSTED_COVERAGE:
            faults.append(f"{name} covers too seldom when adjusted")
    if faults:
        sys.exit("; ".join(faults))


if __name__ == "__main__":
    main()
