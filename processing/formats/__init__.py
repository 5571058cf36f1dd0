"""Readers and writers for files of articles and annotations."""
