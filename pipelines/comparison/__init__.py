"""Comparing the rates of a finished run. No model is loaded."""
