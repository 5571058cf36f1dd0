"""The detection pipeline and the chain of steps behind it."""
