"""Made-up corpora whose true rates are known."""

import numpy as np

from propaganda_detection.processing.rates.statistics.correction import Sample
from propaganda_detection.processing.rates.tally import Design, Tally
from propaganda_detection.processing.text.sketches import sketch_of


def rates_of(words, own, quoted=0.0, technique="Doubt"):
    """An article's result, from its counts."""
    own, quoted = (1000 * count / words if words else 0.0 for count in (own, quoted))
    return {
        "words": int(words),
        "rate": own + quoted,
        "own_rate": own,
        "quoted_rate": quoted,
        "techniques": {technique: own + quoted},
        "own_techniques": {technique: own},
        "reported_rate": 0.0,
        "reported_techniques": {technique: 0.0},
        "speakers": [],
    }


def tally_of(words, own, design=None, quoted=0.0, texts=None, **columns):
    tally = Tally(design or Design())
    for place, counts in enumerate(np.broadcast(words, own, quoted)):
        own_columns = {name: values[place] for name, values in columns.items()}
        tally.add(rates_of(*counts), own_columns, texts and sketch_of(texts[place]))
    return tally


def sample_of(gold, places, strata=None):
    counts = {int(p): {None: (gold[p], 0, 0), "Doubt": (gold[p], 0, 0)} for p in places}
    return Sample.within(strata or [()] * len(gold), counts)


def news(random, size, rate=10.0):
    """Lengths, true counts that come in clusters, and a model's counts, which are too high."""
    words = random.integers(200, 1500, size).astype(float)
    mean = words * rate / 1000 * random.gamma(2, 1 / 2, size)
    return (
        words,
        random.poisson(mean).astype(float),
        1.3 * mean * random.gamma(20, 1 / 20, size) + 1,
    )
