"""A stand-in for the pipeline, which finds fixed phrases."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from importlib.resources import files

from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.glossary import GLOSSARY
from propaganda_detection.processing.results import VOICES, Result
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.processing.voice.voices import Voices

SAMPLE = files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8")
LOADED, NAME, DOUBT = "Loaded_Language", "Name_Calling,Labeling", "Doubt"
PHRASES = {
    "spineless bureaucrats": (NAME, 0.93),
    "declared war": (LOADED, 0.58),
    "outrageous act of highway robbery": (LOADED, 0.88),
    "the worst betrayal in the history of this town": ("Exaggeration,Minimisation", 0.71),
    "betrayal": (LOADED, 0.45),
    "Can anyone really trust a council that cannot even fill a pothole": (DOUBT, 0.8),
    "our shops will close, our streets will empty": ("Appeal_to_fear-prejudice", 0.66),
    "Every true patriot must stand up for our great nation": ("Flag-Waving", 0.9),
    "Enough is enough": ("Slogans", 0.29),
}
EVALUATION = {
    "corpus": "held-out training articles",
    "articles": 40,
    "thresholds": [
        {"threshold": 0.0, "spans": 500, "precision": 0.41, "recall": 0.52},
        {"threshold": 0.5, "spans": 200, "precision": 0.63, "recall": 0.27},
        {"threshold": 0.8, "spans": 10, "precision": 0.8, "recall": 0.02},
    ],
    "techniques": {
        "flc": {
            "Slogans": {"f1": 0.0, "precision": 0.0, "recall": 0.0, "support": 40},
            DOUBT: {"f1": 0.2, "precision": 0.17, "recall": 0.24, "support": 60},
        }
    },
}
_voices_in = lru_cache(Voices)


def span_at(text, start, end, label=LOADED, score=0.9, **extra):
    offsets = {"word": text[start:end], "start": start, "end": end}
    return {
        "entity_group": label,
        "score": score,
        **offsets,
        **_voices_in(text).of(start, end),
        "rule": None,
        "occurrences": [],
    } | extra


def span_of(text, phrase, label=LOADED, score=0.9, **extra):
    start = text.index(phrase)
    return span_at(text, start, start + len(phrase), label, score, **extra)


def spans_in(text):
    found = [
        span_at(text, *match.span(), label, score)
        for phrase, (label, score) in PHRASES.items()
        for match in re.finditer(re.escape(phrase), text)
    ]
    return sorted(found, key=lambda span: span["start"])


def sentences_in(text):
    """Each scores as much as its best span."""
    spans = spans_in(text)
    sentences = []
    for match in re.finditer(r"\w[^.!?\n]*[.!?]?", text):
        inside = [span for span in spans if match.start() <= span["start"] < match.end()]
        best = max(inside, key=lambda span: span["score"], default={})
        sentence = span_at(
            text, *match.span(), best.get("entity_group", DOUBT), best.get("score", 0.05)
        )
        sentences.append({k: v for k, v in sentence.items() if k not in ("rule", "occurrences")})
    return sentences


def rates_in(text):
    """Each span is expected as often as its score says."""
    words, both, by_voice = len(text.split()), Counter(), {voice: Counter() for voice in VOICES}
    for span in spans_in(text):
        both[span["entity_group"]] += 1000 * span["score"] / words
        for voice, rates in by_voice.items():
            rates[span["entity_group"]] += 1000 * span["score"] / words * (span["voice"] == voice)
    return {
        "words": words,
        "rate": both.total(),
        **{f"{voice}_rate": rates.total() for voice, rates in by_voice.items()},
        "techniques": dict(both),
        "own_techniques": dict(by_voice["own"]),
        "reported_techniques": dict(by_voice["reported"]),
        "speakers": [],
    }


def with_levels(result):
    """The result with its sentences and rates, as a run gives it."""
    text = result.article.text
    return replace(result, sentences=sentences_in(text), rates=rates_in(text))


def marked(text, spans):
    return Result(Article("one", text), spans)


def bad_row(error):
    return Result(Article("bad", "", error=error), [], error)


def article(identifier, text, title=None, **columns):
    return Result(Article(str(identifier), text, columns, title=title), spans_in(text))


def flagged(identifier, spans, words, **columns):
    """An article of `words` words, `spans` of which are loaded language."""
    return article(identifier, "betrayal " * spans + "plain " * (words - spans), **columns)


class FakeDetector:
    """Enough of a chain for the server, and of a pipeline for the notebook."""

    labels, evaluation, english_only = list(GLOSSARY), EVALUATION, True
    name, fingerprint = "fake", "0123"

    @property
    def chain(self):
        return self

    def __call__(self, text):
        return spans_in(text)

    def analyse(self, articles, **_):
        return [
            Result(
                own,
                own.locate(spans_in(own.text)),
                sentences=own.locate(sentences_in(own.text)),
                rates=rates_in(own.text),
                not_english=self.english_only and is_plainly_not_english(own.text),
            )
            for own in articles
        ]
