"""How well a model reads Arabic, Russian, Ukrainian and Italian, at its default settings.

The folder has gzipped JSON Lines with `text`, and `spans` or, for Italian, `positive`. These sets
are for measuring only: their licences forbid training or fitting on them.
"""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.pipelines.detection.loading import load_chain
from propaganda_detection.pipelines.evaluation.evaluation import record
from propaganda_detection.pipelines.evaluation.predictions import predict, run_members
from propaganda_detection.pipelines.sharing.cards import language_section
from propaganda_detection.processing.scoring.measures import score
from propaganda_detection.processing.scoring.sentences import hold_any
from propaganda_detection.processing.spans import Document, Span

UNLP = "Telegram posts of the UNLP 2025 shared task"
WITH_SPANS = {
    "Arabic": "News paragraphs of ArMPro's dev split (Hasanain, Ahmad and Alam, 2024)",
    "Russian": UNLP,
    "Ukrainian": UNLP,
}
ITALIAN = "News sentences of NewsSD (University of Bologna), subjective or not"


def read_rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def characters(text: str, spans: list[Span]) -> np.ndarray:
    covered = np.zeros(len(text), bool)
    for span in spans:
        covered[span.start : span.end] = True
    return covered


def span_scores(chain: Chain, rows: list[dict[str, Any]]) -> dict[str, Any]:
    gold = [[Span(**span) for span in row["spans"]] for row in rows]
    documents = [
        Document(row["id"], row["text"], tuple(s for s in own if s.label in chain.labels))
        for row, own in zip(rows, gold, strict=True)
    ]
    columns, named = [], []
    for document, spans, own in zip(documents, gold, run_members(chain, documents), strict=True):
        prediction, encoded = predict(chain.decoder, document, own), own.words.encoded
        words = list(map(Span, encoded.starts.tolist(), encoded.ends.tolist()))
        flags = (characters(document.text, side) for side in (spans, prediction.spans("si")))
        columns.append((*flags, hold_any(words, spans), own.words.chances))
        named.append((document.spans, prediction.spans("tc")))
    truth, flagged, true_words, chances = map(np.concatenate, zip(*columns, strict=True))
    scores = {
        "f1": f1_score(truth, flagged),
        "f1_of_flagging_all": f1_score(truth, np.ones_like(truth)),
        "share_flagged": flagged.mean(),
        "share_labelled": truth.mean(),
        "auc": roc_auc_score(true_words, chances),
    }
    if labels := [span.label for document in documents for span in document.spans]:
        commonest = max(map(labels.count, set(labels))) / len(labels)
        scores |= {"tc": score("tc", named)["f1"], "tc_of_commonest": commonest}
    return {key: float(value) for key, value in scores.items()}


def sentence_auc(chain: Chain, rows: list[dict[str, Any]]) -> float:
    results = chain([row["text"] for row in rows], level="sentence")
    chances = [max((sentence["score"] for sentence in own), default=0) for own in results]
    return float(roc_auc_score([row["positive"] for row in rows], chances))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checks", type=Path, help="a folder with arabic.jsonl.gz and so on")
    parser.add_argument("--model", default="multilingual")
    parser.add_argument("--record", action="store_true", help="put the scores in its folder's card")
    arguments = parser.parse_args()

    chain, languages = load_chain(arguments.model), {}
    for language, source in WITH_SPANS.items():
        rows = read_rows(arguments.checks / f"{language.lower()}.jsonl.gz")
        languages[language] = {"source": source, "texts": len(rows), **span_scores(chain, rows)}
    rows = read_rows(arguments.checks / "subjectivity-italian.jsonl.gz")
    languages["Italian"] = {"source": ITALIAN, "texts": len(rows), "auc": sentence_auc(chain, rows)}
    print(language_section(languages))
    if arguments.record:
        record({"languages": languages}, Path(arguments.model))


if __name__ == "__main__":
    main()
