"""t-SNE by openTSNE, on neighbours that were found under our own distances."""

import numpy as np
from numpy.typing import NDArray

from cohortlens.cluster.views.survey import Survey
from cohortlens.runtime import progress_bar

PERPLEXITY = 30
N_NEIGHBOURS = 3 * PERPLEXITY
FEWEST_POINTS = 5
# How many steps at what exaggeration of the attraction. The first phase gathers the clusters.
SCHEDULE = ((100, 12), (250, 1))
STEPS_A_REPORT = 50
# From this many points on, interpolating the repulsion on a grid beats Barnes and Hut's tree.
MANY_POINTS = 4_000
# There the clusters would fill the map unless some exaggeration stays to the end. Such a map
# spreads less, so it settles sooner.
CROWDED_SCHEDULE = ((50, 12), (150, 1.5))


def tsne(
    near: Survey, start: NDArray[np.float64], ceiling: float, seed: int
) -> NDArray[np.float64]:
    """A place for each distinct point. `start` sets the overall layout."""
    if len(start) < FEWEST_POINTS:
        return start
    # Imported here because it brings scikit-learn, which takes a second and 60 MB.
    from openTSNE import TSNEEmbedding, affinity

    perplexity = min(PERPLEXITY, (len(start) - 1) / 3)
    # openTSNE's search for each bandwidth has a fixed start, so it gets distances of about 1.
    distances = near.distances / (near.distances.mean() or 1)
    random = np.random.default_rng(seed)
    neighbours = _spread_ties(near, ceiling, random)
    attraction = affinity.joint_probabilities_nn(neighbours, distances, [perplexity])
    jitter = random.normal(0, 0.01, start.shape)
    embedding = TSNEEmbedding(
        1e-4 * (start / (start[:, 0].std() or 1) + jitter),
        affinity.PrecomputedAffinities(attraction, normalize=False),
        negative_gradient_method="fft" if len(start) >= MANY_POINTS else "bh",
        ints_in_interval=2,
        min_num_intervals=20,
        random_state=seed,
        n_jobs=1,
    )
    schedule = SCHEDULE if len(start) < MANY_POINTS else CROWDED_SCHEDULE
    with progress_bar(sum(steps for steps, _ in schedule), "t-SNE", "steps") as bar:
        for steps, exaggeration in schedule:
            for _ in range(steps // STEPS_A_REPORT):
                embedding.optimize(STEPS_A_REPORT, exaggeration=exaggeration, inplace=True)
                bar.update(STEPS_A_REPORT)
    return np.array(embedding)


def _spread_ties(near: Survey, ceiling: float, random: np.random.Generator) -> NDArray[np.int32]:
    """Redraw the neighbours with which a point has nothing in common, as any other would do.

    As they were found they resemble each other, and would draw the point into their cluster.
    """
    neighbours, size = near.neighbours.copy(), len(near.neighbours)
    rows, columns = np.nonzero(near.distances >= ceiling)
    neighbours[rows, columns] = (rows + random.integers(1, size, len(rows))) % size
    return neighbours
