"""Cohorts with the spread and skew of a real one, but in a single cloud.

Classical scaling turns the distances into independent axes. A null cohort keeps the variance
along each axis exactly, so correlated genes stretch it as far as they stretch the data. Along an
axis its samples follow whichever single-peaked law looks most like the real samples there. With
normal laws alone this is a random rotation, which is an exact test for any one Gaussian cloud.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, stats

# Beta laws with both parameters from 1 up have one peak, and run from flat through bell-shaped
# to exponential.
BETA_PARAMETERS = (1, 1.5, 2, 3, 5, 10, 30, 200)
# Longer tails, as a gradient of purity or degradation can have.
LOGNORMAL_SIGMAS = (0.5, 0.75, 1)
QUANTILES = 2000


def null_clouds(
    distances: NDArray[np.float64], count: int, rng: np.random.Generator
) -> Iterator[NDArray[np.float64]]:
    """Yield `count` distance matrices of the same size, of cohorts that have no groups."""
    n = len(distances)
    variances, axes = _principal_axes(distances)
    laws = _closest_laws(axes)
    for _ in range(count):
        draws = _quantile_table()[laws, rng.integers(QUANTILES, size=axes.shape)]
        # Each axis gives up only what it shares with those before it, so the main ones keep
        # their shape. The leading constant centres them all.
        frame = linalg.qr(np.column_stack([np.ones(n), draws]), mode="economic")[0][:, 1:]
        gram = (frame * variances) @ frame.T
        squared = gram.diagonal()[:, None] + gram.diagonal() - (gram + gram.T)
        yield np.sqrt(np.maximum(squared, 0))


def _principal_axes(distances: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    """The n − 1 axes, longest first. EMD is not quite Euclidean: negative variances are kept."""
    centring = linalg.helmert(len(distances))
    variances, axes = linalg.eigh(-0.5 * centring @ distances**2 @ centring.T)
    return variances[::-1], centring.T @ axes[:, ::-1]


def _closest_laws(axes: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each axis, the law whose quantile plot against the samples is straightest."""
    positions = ((np.arange(len(axes)) + 0.5) / len(axes) * QUANTILES).astype(int)
    shapes = stats.zscore(_quantile_table()[:, positions], axis=1)
    return (shapes @ np.sort(axes, axis=0)).argmax(axis=0)


@cache
def _quantile_table() -> NDArray[np.float64]:
    levels = (np.arange(QUANTILES) + 0.5) / QUANTILES
    a, b = np.meshgrid(BETA_PARAMETERS, BETA_PARAMETERS)
    beta = stats.beta.ppf(levels, a.reshape(-1, 1), b.reshape(-1, 1))
    lognormal = stats.lognorm.ppf(levels, np.reshape(LOGNORMAL_SIGMAS, (-1, 1)))
    return np.vstack([beta, lognormal, -lognormal[:, ::-1]])
