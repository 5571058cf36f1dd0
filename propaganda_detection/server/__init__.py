"""The local server: a paste box, and the Hugging Face inference API for token classification."""
