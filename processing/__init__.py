"""Spans, documents, file formats, rules and scores. Nothing here knows of models."""
