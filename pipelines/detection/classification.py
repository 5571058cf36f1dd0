"""Technique classification: the classifiers' posteriors, the rules, the stacker, then top-n."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch

from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.pipelines.detection.batching import Runner, softmax
from propaganda_detection.pipelines.detection.identification import Article, Tagging, read_windows
from propaganda_detection.processing.rules.evidence import SpanEvidence
from propaganda_detection.processing.rules.heuristics import RULES, RuleConstants, Rules, Scores
from propaganda_detection.processing.rules.stacker import (
    Features,
    log_odds,
    stack,
    technique_features,
)
from propaganda_detection.processing.spans import Span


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

    def about(self, spans: Sequence[Span]) -> "Opinions":
        """The opinions of some of the distinct spans, as if the others had not been found."""
        rows = {span: row for row, span in enumerate(self.evidence.spans)}
        kept = [rows[span] for span in spans]
        return Opinions(
            replace(self.request, spans=spans),
            SpanEvidence(self.request.article.text, spans),
            {name: scores[kept] for name, scores in self.posteriors.items()},
        )


@dataclass(frozen=True)
class Choice:
    """One technique for one span. `row` and `column` index the scores that it came from."""

    span: Span
    score: float
    row: int
    column: int


def ask_classifiers(
    model: PropagandaDetector, runner: Runner, requests: Sequence[Request]
) -> list[Opinions]:
    """Run the classifiers, with batches that span articles."""
    spans = [request.distinct_spans() for request in requests]
    work = [(request.article, own) for request, own in zip(requests, spans, strict=True) if own]
    logits = {name: iter(rows) for name, rows in _logits(model, runner, work).items()}
    width = len(model.config.labels)
    return [
        Opinions(
            request,
            SpanEvidence(request.article.text, own),
            {
                name: softmax(np.array(list(islice(logits[name], len(own)))).reshape(-1, width))
                for name in model.classifiers
            },
        )
        for request, own in zip(requests, spans, strict=True)
    ]


def _logits(
    model: PropagandaDetector, runner: Runner, work: Sequence[tuple[Article, list[Span]]]
) -> dict[str, list[np.ndarray]]:
    """Each classifier's logits for each span. A single-pass member reads no article twice."""
    single = {n: m for n, m in model.classifiers.items() if isinstance(m, RobertaSinglePassModel)}
    paired = {name: member for name, member in model.classifiers.items() if name not in single}
    logits = {}
    if paired:
        rows = [runner.encoder.span_pair(article.encoded, s) for article, own in work for s in own]
        logits = runner.logits(paired, rows)
    if single:
        read_windows(single, runner, [article for article, _ in work if not article.word_features])
    for name, member in single.items():
        logits[name] = [row for item in work for row in _pooled_logits(member, name, *item)]
    return logits


@torch.inference_mode()
def _pooled_logits(
    member: RobertaSinglePassModel, name: str, article: Article, spans: Sequence[Span]
) -> np.ndarray:
    ranges = [article.encoded.words_of(span) for span in spans]
    # A given span may hold no word. Its features are then zeros.
    parts = np.zeros((3, len(spans), member.config.word_features), np.float32)
    for row, (first, last) in enumerate(ranges):
        if first < last:
            words = article.word_features[name][first:last]
            parts[:, row] = words.mean(axis=0), words[0], words[-1]
    lengths = torch.tensor([max(last - first, 1) for first, last in ranges], device=member.device)
    mean, opening, closing = torch.from_numpy(parts).to(member.device)
    return member.classify(mean, opening, closing, lengths).cpu().numpy()


class Judge:
    """Turns opinions into techniques, with a model's current tables, constants and stacker."""

    def __init__(self, model: PropagandaDetector) -> None:
        config = model.config
        constants = RuleConstants(**(config.rule_constants or {}))
        self.rules = Rules(labels=config.labels, tables=model.tables, constants=constants)
        self.stacker = model.stacker
        self.further_threshold = config.further_technique_threshold

    def features(self, opinions: Opinions, enabled: Collection[str] = RULES) -> Features:
        """The stacker's inputs. A found span may be no propaganda at all, so it has more."""
        features = technique_features(opinions.posteriors, opinions.evidence, self.rules, enabled)
        if tagging := opinions.request.tagging:
            spans = opinions.evidence.spans
            confidence = np.array([tagging.confidence(span) for span in spans])
            words = [last - first for first, last in map(tagging.article.encoded.words_of, spans)]
            features["found:confidence"] = log_odds(confidence)[:, None]
            features["found:length"] = np.log(np.array(words, float))[:, None]
            if tagging.covering:
                peaks = np.array([tagging.technique_peaks(span) for span in spans], float)
                features["log_odds:words"] = log_odds(peaks.reshape(-1, len(self.rules.labels)))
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

        A found span gets its best one, and any other that passes the fitted threshold. One that
        was found for a technique keeps that.
        """
        rows = {span: row for row, span in enumerate(opinions.evidence.spans)}
        ranking = (-scores).argsort(axis=1, kind="stable").tolist()
        taken: Counter[int] = Counter()
        choices = []
        tagging = opinions.request.tagging
        for span in opinions.request.spans:
            row = rows[Span(span.start, span.end)]
            columns = [ranking[row][taken[row] % len(self.rules.labels)]]
            taken[row] += 1
            if tagging and tagging.covering:
                columns = [self.rules.labels.index(str(span.label))]
            elif tagging:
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
        if (tagging := opinions.request.tagging) and tagging.covering:
            return dict.fromkeys(opinions.request.spans)
        causes: dict[Span, str | None] = {}
        order = [rule for rule in RULES if rule in enabled]
        for count, rule in enumerate([None, *order]):
            for span in self.spans(opinions, order[:count], stacked=stacked):
                causes.setdefault(span, rule)
        return causes
