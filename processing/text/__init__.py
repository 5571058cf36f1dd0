"""From characters to words, tokens and tags, and back."""
