"""A comparison's figures, drawn by matplotlib."""
