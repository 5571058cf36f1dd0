"""From stored outputs and gold spans to a decoder. Nothing here calls a model."""
