"""What a run learns from: sets of labelled articles, their splits and their variations."""
