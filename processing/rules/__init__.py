"""The hand-written rules that adjust technique probabilities."""
