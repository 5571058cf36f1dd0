"""Runs over many articles, which survive interruption, and their outputs."""
