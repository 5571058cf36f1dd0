"""Where each public name comes from. The package imports this on first use."""

# ruff: noqa: F401
from propaganda_detection.api import evaluate, train
from propaganda_detection.modeling.classifiers import (
    RobertaSpanForSequenceClassification,
    RobertaSpanLengthForSequenceClassification,
)
from propaganda_detection.modeling.detector import PropagandaDetector
from propaganda_detection.modeling.single_pass import RobertaSinglePassModel
from propaganda_detection.modeling.tagger import RobertaCrfForTokenClassification
from propaganda_detection.pipelines.comparison.run import compare
from propaganda_detection.pipelines.detection.loading import load
from propaganda_detection.pipelines.detection.pipeline import PropagandaDetectionPipeline
from propaganda_detection.pipelines.sharing.bundled import bundled
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations import Corpus, read_corpus
from propaganda_detection.processing.scoring.metrics import PropagandaMetric
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.processing.text.alignment import pair_spans, tag_windows
from propaganda_detection.processing.text.encoding import TextEncoder
from propaganda_detection.registration import pipeline
from propaganda_detection.report import show
