"""Configs and model classes. Nothing here reads files of articles."""
