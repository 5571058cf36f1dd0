"""Rates of spans by group and period, with intervals. No model and no files."""
