"""The training recipe and its stages."""
