"""Scoring a whole model on labelled articles."""
