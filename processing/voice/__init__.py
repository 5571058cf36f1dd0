"""Whose words: the writer's own, quoted or reported, and who is speaking."""
