"""Errors whose message is meant for the user."""


class InputError(ValueError):
    """A text, file, option or model that cannot be used. The message names the cause."""
