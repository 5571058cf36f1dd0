"""The last stage of a run: what is fitted on the held-out articles."""
