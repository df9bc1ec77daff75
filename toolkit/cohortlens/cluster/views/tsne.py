"""t-SNE, on neighbours that were found under our own distances.

openTSNE draws as faithful a map, but takes several times as long: `benchmarks/tsne.py`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cohortlens.cluster.views.forces import Plane, exact_push, mesh_push, pull
from cohortlens.cluster.views.survey import Survey
from cohortlens.runtime import progress_bar

PERPLEXITY = 30
N_NEIGHBOURS = 3 * PERPLEXITY
FEWEST_POINTS = 5
# How many steps at what exaggeration of the pull. The first phase gathers the clusters.
SCHEDULE = ((100, 12), (250, 1))
# From this many points on, the push on a mesh beats the exact one.
MANY_POINTS = 4_000
# There the clusters would fill the map unless some exaggeration stays to the end. Such a map
# spreads less, so it settles sooner.
CROWDED_SCHEDULE = ((50, 12), (150, 1.5))
MOMENTUM, LONGEST_STEP = 0.8, 5
# The search for a point's bandwidth halves this range of its logarithm so many times.
BANDWIDTH_RANGE, HALVINGS = 32.0, 18


def tsne(
    near: Survey, start: NDArray[np.float64], ceiling: float, seed: int
) -> NDArray[np.float64]:
    """A place for each distinct point. `start` sets the overall layout."""
    if len(start) < FEWEST_POINTS:
        return start
    random = np.random.default_rng(seed)
    neighbours = spread_ties(near, ceiling, random)
    joint = affinities(neighbours, near.distances, min(PERPLEXITY, (len(start) - 1) / 3))
    jittered = start / (start[:, 0].std() or 1) + random.normal(0, 0.01, start.shape)
    places = np.array(1e-4 * jittered.T, np.float32, order="C")
    if len(start) < MANY_POINTS:
        return _descend(places, joint, exact_push, SCHEDULE).T.astype(float)
    return _descend(places, joint, mesh_push, CROWDED_SCHEDULE).T.astype(float)


def affinities(
    neighbours: NDArray[np.int32], distances: NDArray[np.float64], perplexity: float
) -> sparse.csr_array:
    """Symmetric, and summing to 1. Each point attends to about `perplexity` of its neighbours."""
    squares = np.square(distances / (distances.mean() or 1))
    squares = (squares - squares.min(axis=1, keepdims=True)).astype(np.float32)
    log_precision = np.zeros((len(squares), 1), np.float32)
    for halving in range(1, HALVINGS + 1):
        exponents = np.exp(log_precision) * squares
        weights = np.exp(-exponents)
        totals = weights.sum(axis=1, keepdims=True)
        entropy = np.log(totals) + (weights * exponents).sum(axis=1, keepdims=True) / totals
        log_precision += np.sign(entropy - np.log(perplexity)) * BANDWIDTH_RANGE / 2**halving
    size, count = neighbours.shape
    starts = np.arange(0, neighbours.size + 1, count, dtype=np.int32)
    own = sparse.csr_array(((weights / totals).ravel(), neighbours.ravel(), starts), (size, size))
    return ((own + own.T) / (2 * size)).astype(np.float32)


def _descend(
    places: Plane,
    joint: sparse.csr_array,
    push: Callable[[Plane], Plane],
    schedule: tuple[tuple[int, float], ...],
) -> Plane:
    """With momentum, and a gain for each coordinate that grows while it keeps its direction."""
    step, gains = np.zeros_like(places), np.ones_like(places)
    with progress_bar(sum(steps for steps, _ in schedule), "t-SNE", "steps") as bar:
        for exaggeration in (factor for steps, factor in schedule for _ in range(steps)):
            force = pull(places, joint) + push(places) / exaggeration
            gains = np.where(np.sign(force) == np.sign(step), gains + 0.2, 0.8 * gains + 0.01)
            step = MOMENTUM * step + places.shape[1] * gains * force
            step *= LONGEST_STEP / np.maximum(np.hypot(*step), LONGEST_STEP)
            places += step
            places -= places.mean(axis=1, keepdims=True)
            bar.update()
    return places


def spread_ties(near: Survey, ceiling: float, random: np.random.Generator) -> NDArray[np.int32]:
    """Redraw the neighbours with which a point has nothing in common, as any other would do.

    As they were found they resemble each other, and would draw the point into their cluster.
    """
    neighbours, size = near.neighbours.copy(), len(near.neighbours)
    rows, columns = np.nonzero(near.distances >= ceiling)
    neighbours[rows, columns] = (rows + random.integers(1, size, len(rows))) % size
    return neighbours
