"""From the members' outputs to spans, sentences and rates, on numpy arrays alone."""
