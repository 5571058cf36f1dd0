"""Fitting on plain arrays, from simulated members whose true chances are known."""

from dataclasses import replace

import numpy as np
import pytest

from propaganda_detection.pipelines.training.fitting.fit import fit
from propaganda_detection.pipelines.training.fitting.held_out import HeldOut
from propaganda_detection.pipelines.training.fitting.operating_points import fit_finder
from propaganda_detection.pipelines.training.fitting.shares import fit_shares
from propaganda_detection.pipelines.training.fitting.skew import Skew
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.levels import curve_shares
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores
from propaganda_detection.processing.rules.stacker import log_odds
from propaganda_detection.processing.rules.tables import RuleTables
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.processing.text.encoding import EncodedText

LABELS = ["Insult", "Scare"]
SENTENCES, WORDS, WIDTH = 30, 4, 6
# What the overconfident member says of a sentence's second word, and how often that is a span.
TRUTHS = {0.001: 0.0, 0.28: 0.02, 0.7: 0.5, 0.95: 0.8}


def article(random):
    count = SENTENCES * WORDS
    text = " ".join(f"w{number:04}" for number in random.integers(10_000, size=count))
    starts, cues = np.arange(count) * WIDTH, np.arange(1, count, WORDS)
    chances, columns = np.full(count, 0.001), random.integers(2, size=count)
    chances[cues] = random.choice(list(TRUTHS), SENTENCES)
    spans = tuple(
        Span(word * WIDTH, word * WIDTH + WIDTH - 1, LABELS[columns[word]])
        for word in cues.tolist()
        if random.random() < TRUTHS[chances[word]]
    )
    techniques, edges = 0.02 + 0.96 * np.eye(2)[columns], np.arange(count + 1)
    words = WordScores(
        text=text,
        encoded=EncodedText(edges[:-1], starts, starts + WIDTH - 1, edges, edges[::WORDS]),
        window_edges=np.array([0, count]),
        emissions={"only": np.log(np.stack([1 - chances, chances, chances * 1e-6], axis=1))},
        covering=dict(zip(LABELS, techniques.T, strict=True)),
    )

    places = [Span(start, start + WIDTH - 1) for start in starts.tolist()]
    return HeldOut(
        Document("1", text, spans), words, RuleTables(), SpanScores(places, {"only": techniques})
    )


@pytest.fixture(scope="module")
def articles():
    random = np.random.default_rng(0)
    return [article(random) for _ in range(30)]


def fitted(articles, decoding="techniques", others=()):
    start = fit_finder(Decoder(labels=LABELS).with_settings(decoding=decoding), articles)
    return fit(start, articles, [*(own.document for own in articles), *others])


@pytest.mark.parametrize("decoding", ["marginals", "techniques"])
def test_hopeless_spans_are_dropped_and_the_others_score_their_true_chance(articles, decoding):
    scores, predictions = {}, fitted(articles, decoding).predictions
    for own, prediction in zip(articles, predictions, strict=True):
        for choice in prediction.found:
            said = round(own.words.chances[choice.span.start // WIDTH], 2)
            scores.setdefault(said, []).append(choice.score)
    means = {said: np.mean(own) for said, own in scores.items()}
    assert means == pytest.approx({0.7: 0.5, 0.95: 0.8}, abs=0.07)


def test_sentence_chances_and_expected_spans_add_up_to_the_gold(articles):
    predictions, gold = fitted(articles).predictions, sum(len(a.document.spans) for a in articles)
    assert sum(own.words.chances.sum() for own in articles) > 1.3 * gold
    assert sum(p.expected_spans for p in predictions) == pytest.approx(gold, rel=0.02)
    assert sum(p.sentence_chances.sum() for p in predictions) == pytest.approx(gold, rel=0.02)


def test_curves_that_favour_a_technique_still_give_its_true_part_of_the_rate(articles, monkeypatch):
    def biased(own):
        covering = own.words.covering | {"Scare": own.words.covering["Scare"] + 2}
        return replace(own, words=replace(own.words, covering=covering))

    def part(decoder):
        shares = ((own.words, curve_shares(own.words)) for own in articles)
        counts = sum(decoder.expected_spans(*own).sum(axis=0) for own in shares)
        return counts[1] / counts.sum()

    articles = list(map(biased, articles))
    decoder = fitted(articles).decoder
    truth = np.mean([span.label == "Scare" for own in articles for span in own.document.spans])
    assert part(decoder.with_settings(share_weights={})) > truth + 0.25
    assert part(decoder) == pytest.approx(truth, abs=0.03)
    # The weights settle. Were their common scale to drift, rounding would spoil them.
    monkeypatch.setattr("propaganda_detection.pipelines.training.fitting.shares._ROUNDS", 200)
    later = fit_shares(decoder, articles, [own.document for own in articles]).settings
    assert later.share_weights == pytest.approx(decoder.settings.share_weights, rel=0.01)


def test_a_sample_with_more_propaganda_than_its_corpus_gives_lower_chances(articles):
    calm = [Document("2", own.document.text) for own in articles]
    plain, shifted = (fitted(articles, others=own).predictions[0] for own in ((), calm))
    before, after = ({c.span: c.score for c in own.found} for own in (plain, shifted))
    pairs = np.array([(before[span], after[span]) for span in after])
    assert np.diff(log_odds(pairs)) == pytest.approx(np.log(0.5) / 2, abs=1e-3)
    assert (shifted.sentence_chances < plain.sentence_chances).all()


def test_a_technique_that_the_sample_lacks_gains_and_the_whole_corpus_has_no_skew():
    sample, other = (Document("1", "x" * 90, (Span(0, 9, label),) * 40) for label in LABELS)
    skew = Skew.between([sample], [sample, other])
    assert skew.sentences == skew.starts == 0
    assert skew.techniques == pytest.approx({"Insult": np.log(30 / 50), "Scare": np.log(30 / 10)})
    assert Skew.between([sample], [sample]) == Skew(sentences=0, starts=0, techniques={"Insult": 0})
