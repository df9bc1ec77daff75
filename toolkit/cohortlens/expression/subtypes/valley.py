"""The test of a split: do the samples' scores have two peaks, or would one peak do?"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from cohortlens.expression.components import Floats

# A small side's spread is poorly known, so it borrows this many patients' worth from both.
BORROWED_PATIENTS = 4
GRID = 200


def valley_evidence(scores: Floats, side: NDArray[np.bool_], weights: Floats) -> float:
    """The log-likelihood ratio of a normal curve for each side to the nearest one-peaked density.

    That density may have any shape, so a gradient gains nothing by a long tail or a flat top.
    """
    sizes = np.bincount(side, weights)
    means = np.bincount(side, weights * scores) / sizes
    if means[1] <= means[0]:
        return 0.0
    squares = np.bincount(side, weights * (scores - means[side.astype(int)]) ** 2)
    pooled = squares.sum() / max(sizes.sum() - 2, 1)
    spreads = np.sqrt((squares + BORROWED_PATIENTS * pooled) / (sizes - 1 + BORROWED_PATIENTS))
    spreads = np.maximum(spreads, (means[1] - means[0]) / GRID)
    grid = np.linspace((means - 4 * spreads).min(), (means + 4 * spreads).max(), GRID)
    two = np.exp(-0.5 * ((grid[:, None] - means) / spreads) ** 2) @ (sizes / spreads) + 1e-300
    return min(
        float(weights @ np.interp(scores, grid, np.log(two / _one_peaked(two, peak))))
        for peak in np.searchsorted(grid, means)
    )


def _one_peaked(density: Floats, peak: int) -> Floats:
    """The likeliest density that rises up to `peak` and then falls (Grenander's estimator)."""
    rising = isotonic_regression(density[:peak]).x
    return np.concatenate([rising, isotonic_regression(density[peak:], increasing=False).x])
