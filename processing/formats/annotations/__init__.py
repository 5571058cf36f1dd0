"""Labelled articles from annotation tools, and predictions written back for those tools."""

from propaganda_detection.processing.formats.annotations.corpus import FORMATS, Corpus
from propaganda_detection.processing.formats.annotations.sources import read_corpus

__all__ = ["FORMATS", "Corpus", "read_corpus"]
