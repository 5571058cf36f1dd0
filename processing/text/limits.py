"""The largest input that the system accepts."""

MAX_CHARACTERS = 5_000_000
