"""Whether a sample could have been drawn without a look at the model's flags."""

import numpy as np


def selection_score(values: np.ndarray, strata: np.ndarray, chosen: np.ndarray) -> float:
    """How far the chosen articles rank above the others of their strata, in standard deviations.

    This is the stratified rank-sum test. A random sample's score is close to standard normal.
    """
    excess = variance = 0.0
    for stratum in np.unique(strata[chosen]):
        members = strata == stratum
        _, levels, ties = np.unique(values[members], return_inverse=True, return_counts=True)
        size, drawn = len(levels), chosen[members].sum()
        ranks = (np.cumsum(ties) - ties / 2)[levels] / size - 0.5
        excess += ranks[chosen[members]].sum()
        variance += drawn * (size - drawn) / max(size - 1, 1) * ranks.var()
    return float(excess / np.sqrt(variance)) if variance > 0 else 0.0
