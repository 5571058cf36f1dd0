"""Detection, training, evaluation and sharing. Nothing here writes to a terminal or a page."""
