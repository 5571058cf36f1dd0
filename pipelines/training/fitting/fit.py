"""From stored outputs and gold spans to a decoder. No model is touched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from propaganda_detection.pipelines.evaluation.predictions import Prediction
from propaganda_detection.pipelines.training.fitting import operating_points
from propaganda_detection.pipelines.training.fitting.held_out import HeldOut
from propaganda_detection.pipelines.training.fitting.levels import fit_levels
from propaganda_detection.pipelines.training.fitting.shares import fit_shares
from propaganda_detection.pipelines.training.fitting.skew import Skew
from propaganda_detection.pipelines.training.fitting.stacking import fit_and_cross_validate
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.spans import Document


@dataclass(frozen=True)
class Fitted:
    """The decoder, and its predictions for the articles, with the stackers cross-validated."""

    decoder: Decoder
    predictions: Sequence[Prediction]


def fit(
    start: Decoder,
    articles: Sequence[HeldOut],
    corpus: Sequence[Document],
    *,
    fit_rules: bool = True,
) -> Fitted:
    """`start` has the labels, the final tables and the thresholds from `fit_finder`.

    Chances are calibrated for articles like those of `corpus`, from which the others were held out.
    """
    skew = Skew.between([own.document for own in articles], corpus)
    decoder = operating_points.fit_rule_constants(start, articles) if fit_rules else start
    decoder = fit_levels(decoder, articles, skew)
    decoder = fit_shares(decoder, articles, corpus)
    given = fit_and_cross_validate(decoder, articles, [own.given(decoder) for own in articles])
    cases = [own.found(decoder) for own in articles]
    found = fit_and_cross_validate(decoder, articles, cases, skew.techniques)
    decoder = replace(decoder, stackers={"given": given.weights, "found": found.weights})
    decoder = operating_points.fit_further_threshold(decoder, articles, found)
    rows = zip(articles, given.choices(decoder), found.choices(decoder), strict=True)
    return Fitted(decoder, [Prediction.of(a.document, decoder, a.words, *own) for a, *own in rows])
