"""Does each cluster come back when a part of the cohort is clustered afresh?

This is the cluster-wise Jaccard stability of Hennig (2007), by subsampling.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.cluster import DiscoveredGroups, Grouping, Points, discover_groups
from cohortlens.cluster.medoids.build import greedy_medoids
from cohortlens.cluster.medoids.search import nearest_medoids
from cohortlens.cluster.medoids.swap import swap_medoids
from cohortlens.wording import counted, in_words, paragraph

# Mean overlaps from which a cluster counts as stable, and up to which as dissolved.
STABLE, DISSOLVED = 0.75, 0.5
DRAWN_SHARE = 0.8
FEWEST_SAMPLES = 6
MOST_SAMPLES = 3000
MOST_SAMPLES_FOR_DISCOVERY = 500
ROUNDS = 20
# Large cohorts get fewer rounds, since a round's cost grows with the square of its size.
ROUNDS_IF_LARGE = 10


@dataclass(frozen=True, eq=False)
class Stability:
    """`table` has each cluster's `size`, `stability` and `verdict`.

    `stability` is the mean Jaccard overlap with the most similar cluster of each resample, and
    NaN for a cluster that never had two members drawn.
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    untested: str = ""

    def describe(self) -> str:
        if self.untested:
            return f"The stability of the clusters could not be tested: {self.untested}."
        stable = self.table[self.table["verdict"] == "stable"]
        others = self.table[self.table["verdict"] != "stable"]
        share = stable["size"].sum() / self.table["size"].sum()
        headline = (
            f"Stable under resampling: {len(stable)} of {len(self.table)} clusters, which hold "
            f"{share:.0%} of the clustered samples."
        )
        if stable.empty or others.empty:
            headline = f"{'No' if stable.empty else 'Every'} cluster is stable under resampling."
        return paragraph(
            headline,
            *(
                f"{str(verdict).capitalize()}: cluster{'s' * (len(rows) > 1)} "
                f"{in_words(list(rows['cluster']), 8)}."
                for verdict, rows in others.groupby("verdict")
            ),
            *self.notes,
        )


def cluster_stability(grouping: Grouping, seed: int = 0) -> Stability:
    """Cluster 80% of the samples again, into as many clusters, and see which clusters return."""
    clusters = pd.Index(list(grouping.medoids))
    cluster = clusters.get_indexer(grouping.labels)
    members = np.flatnonzero(cluster >= 0)
    if not 2 <= grouping.k < len(members) or len(members) < FEWEST_SAMPLES:
        reason = f"it takes at least two clusters and {FEWEST_SAMPLES} samples"
        return Stability(
            pd.DataFrame(columns=["cluster", "size", "stability", "verdict"]), (), reason
        )

    rng = np.random.default_rng(seed)
    discovered = isinstance(grouping, DiscoveredGroups)
    most = MOST_SAMPLES_FOR_DISCOVERY if discovered else MOST_SAMPLES
    size = min(int(DRAWN_SHARE * len(members)), most)
    rounds = ROUNDS if size <= most / 2 else ROUNDS_IF_LARGE
    members = members[np.argsort(grouping.points.point_of[members], kind="stable")]
    overlaps = []
    for _ in range(rounds):
        drawn = rng.choice(members, size, replace=False)
        k = len(np.unique(cluster[drawn]))
        again = _cluster_again(grouping.points.take(drawn), k, discovered, seed)
        overlaps.append(_best_overlaps(cluster[drawn], again, len(clusters)))

    stability = pd.DataFrame(overlaps).mean()
    levels = [stability >= STABLE, stability > DISSOLVED, stability.notna()]
    columns = {
        "cluster": clusters,
        "size": np.bincount(cluster[members]),
        "stability": stability,
        "verdict": np.select(levels, ["stable", "doubtful", "unstable"], "too small to tell"),
    }
    note = (
        f"We drew {size:,} of the {counted(len(members), 'clustered sample')} {rounds} times and "
        f"clustered them afresh; a stable cluster overlaps its best match by {STABLE:.0%} or more "
        "on average. Stable does not mean real: a cohort with no groups can be cut the same way "
        "each time."
    )
    return Stability(pd.DataFrame(columns), (note,))


def _cluster_again(points: Points, k: int, discovered: bool, seed: int) -> NDArray[np.intp]:
    """Clusters numbered from 0, and −1 for a sample in none."""
    k = min(k, len(points))
    if discovered:
        return pd.factorize(
            discover_groups(points, min(k, (len(points) + 1) // 2), seed, 1).nearest
        )[0]
    # PAM without its restarts, which would cost ten times as much in every round.
    everyone = np.arange(len(points))
    built = islice(greedy_medoids(points.space, points.weights, everyone, n_jobs=1), k)
    start = np.array([medoid for medoid, _ in built])
    medoids, _ = swap_medoids(points.space, points.weights, start, everyone)
    cluster, distance = nearest_medoids(points, medoids)
    unrelated = (distance >= 1) & (points.metric in ("jaccard", "binary"))
    return np.where(unrelated, -1, cluster)[points.point_of]


def _best_overlaps(
    original: NDArray[np.intp], again: NDArray[np.intp], k: int
) -> NDArray[np.float64]:
    shared = np.zeros((k, again.max() + 2))
    np.add.at(shared, (original, again + 1), 1)
    sizes = shared.sum(axis=1)
    either = sizes[:, None] + shared.sum(axis=0) - shared
    jaccard = shared[:, 1:] / np.maximum(either[:, 1:], 1)
    return np.where(sizes >= 2, jaccard.max(axis=1), np.nan)
