"""Estimates and their intervals, on plain arrays."""
