"""Labelling articles with a language model, through files or a chat server."""
