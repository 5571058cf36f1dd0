"""The protocol for labelling with a language model: what it is shown, and what it answers."""
