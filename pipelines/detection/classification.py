"""Technique classification: the classifiers' posteriors, the rules, the stacker, then top-n."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.pipelines.detection.batching import run_members, softmax
from propaganda_detection.pipelines.detection.identification import Article, Tagging
from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import RULES, RuleConstants, Rules, Scores
from propaganda_detection.processing.rules.stacker import (
    Features,
    log_odds,
    stack,
    technique_features,
)
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.encoding import TextEncoder


@dataclass(frozen=True)
class Request:
    """An article's spans to classify: given ones, with repeats, or those found in `tagging`."""

    article: Article
    spans: Sequence[Span]
    tagging: Tagging | None = None

    def distinct_spans(self) -> list[Span]:
        return list(dict.fromkeys(Span(span.start, span.end) for span in self.spans))


@dataclass(frozen=True)
class Opinions:
    """Each classifier's posteriors, [distinct spans, techniques], for one request."""

    request: Request
    evidence: SpanEvidence
    posteriors: dict[str, Scores]


@dataclass(frozen=True)
class Choice:
    """One technique for one span. `row` and `column` index the scores that it came from."""

    span: Span
    score: float
    row: int
    column: int


def ask_classifiers(
    model: PropagandaDetector, encoder: TextEncoder, requests: Sequence[Request], batch_size: int
) -> list[Opinions]:
    """Run the classifiers, with batches that span articles."""
    spans = [request.distinct_spans() for request in requests]
    rows = [
        encoder.span_pair(request.article.encoded, span)
        for request, own in zip(requests, spans, strict=True)
        for span in own
    ]
    logits = {n: iter(all_) for n, all_ in run_members(model.classifiers, rows, batch_size).items()}
    width = len(model.config.labels)
    return [
        Opinions(
            request,
            SpanEvidence(request.article.text, own),
            {
                name: softmax(np.array(list(islice(stream, len(own)))).reshape(-1, width))
                for name, stream in logits.items()
            },
        )
        for request, own in zip(requests, spans, strict=True)
    ]


class Judge:
    """Turns opinions into techniques, with a model's current tables, constants and stacker."""

    def __init__(self, model: PropagandaDetector) -> None:
        config = model.config
        constants = RuleConstants(**(config.rule_constants or {}))
        self.rules = Rules(labels=config.labels, tables=model.tables, constants=constants)
        self.stacker = model.stacker
        self.further_threshold = config.further_technique_threshold

    def features(self, opinions: Opinions, enabled: Collection[str] = RULES) -> Features:
        """The stacker's inputs. A found span may be no propaganda at all, so it has two more."""
        features = technique_features(opinions.posteriors, opinions.evidence, self.rules, enabled)
        if tagging := opinions.request.tagging:
            spans = opinions.evidence.spans
            confidence = np.array([tagging.confidence(span) for span in spans])
            words = [last - first for first, last in map(tagging.article.encoded.words_of, spans)]
            features["found:confidence"] = log_odds(confidence)[:, None]
            features["found:length"] = np.log(np.array(words, float))[:, None]
        return features

    def scores(
        self, opinions: Opinions, enabled: Collection[str] = RULES, *, stacked: bool = True
    ) -> Scores:
        """[distinct spans, techniques]: the stacker's chances, or else the classifiers' mean."""
        if stacked:
            weights = self.stacker["found" if opinions.request.tagging else "given"]
            return stack(weights, self.features(opinions, enabled))
        ruled = [
            self.rules.apply(p, opinions.evidence, enabled) for p in opinions.posteriors.values()
        ]
        mean = np.mean(ruled, axis=0)
        return np.asarray(mean / mean.sum(axis=1, keepdims=True).clip(min=1e-9))

    def choose(self, opinions: Opinions, scores: Scores) -> list[Choice]:
        """A span given n times gets its n best techniques, in order.

        A found span gets its best one, and any other that passes the fitted threshold.
        """
        rows = {span: row for row, span in enumerate(opinions.evidence.spans)}
        ranking = (-scores).argsort(axis=1, kind="stable").tolist()
        taken: Counter[int] = Counter()
        choices = []
        for span in opinions.request.spans:
            row = rows[Span(span.start, span.end)]
            columns = [ranking[row][taken[row] % len(self.rules.labels)]]
            taken[row] += 1
            if opinions.request.tagging:
                columns += [c for c in ranking[row][1:] if scores[row, c] > self.further_threshold]
            choices += [
                Choice(Span(span.start, span.end, self.rules.labels[c]), scores[row, c], row, c)
                for c in columns
            ]
        return choices

    def spans(
        self, opinions: Opinions, enabled: Collection[str] = RULES, *, stacked: bool = True
    ) -> list[Span]:
        """The labelled spans alone."""
        scores = self.scores(opinions, enabled, stacked=stacked)
        return [choice.span for choice in self.choose(opinions, scores)]

    def deciding_rules(
        self, opinions: Opinions, enabled: Collection[str], *, stacked: bool
    ) -> dict[Span, str | None]:
        """For each result, the rule that first brought it about; None if it needed no rule."""
        causes: dict[Span, str | None] = {}
        order = [rule for rule in RULES if rule in enabled]
        for count, rule in enumerate([None, *order]):
            for span in self.spans(opinions, order[:count], stacked=stacked):
                causes.setdefault(span, rule)
        return causes
