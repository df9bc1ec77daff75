"""Ward's tree of weighted points, by the nearest-neighbour chain.

SciPy's knows no weights and needs all n²/2 distances at once: over 6 GB for 22,741 karyotypes
(`benchmarks/ward.py`), where Binder has 2. Ward's distance between two clusters follows from sums
of squared distances, so here these are computed when asked for and a bounded number are remembered.
"""

import heapq
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet, leaves_list

from cohortlens.cluster.space.points import as_points
from cohortlens.cluster.space.sampling import draw_points
from cohortlens.cluster.space.spaces import Distances, Positions, Space, row_blocks
from cohortlens.runtime import progress_bar

REMEMBERED_BYTES = 64 * 2**20
# A link of the chain must be shorter than the last by more than rounding, or a tie could loop.
TIE = 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A `linkage` as SciPy has it. Leaf i is the sample `leaves[i]` and `weights[i] − 1` copies.

    `order` lists the samples, copies too, from left to right.
    """

    linkage: NDArray[np.float64]
    leaves: pd.Index
    weights: NDArray[np.float64]
    order: pd.Index

    def __repr__(self) -> str:
        return f"<Tree: {len(self.leaves):,} leaves>"


def ward_tree(points: Any, most_leaves: int | None = None, seed: int = 0) -> Tree:
    """Ward's tree (R's `ward.D2`) of `Points` or of a square of distances.

    With more distinct points than `most_leaves`, it is the tree of a seeded sample of them.
    """
    points = as_points(points)
    drawn, weights = draw_points(points.weights, most_leaves or len(points), seed)
    linkage = _as_linkage(_chain_merges(_Forest(points.space.take(drawn), weights)))
    place = np.full(len(points), -1)
    place[drawn[leaves_list(linkage) if len(linkage) else [0]]] = np.arange(len(drawn))
    places = place[points.point_of]
    order = np.lexsort((points.samples.astype(str), places))
    return Tree(
        linkage, points.representatives[drawn], weights, points.samples[order[places[order] >= 0]]
    )


class _Forest:
    """The clusters so far, each known by the number of one of its points."""

    def __init__(self, space: Space, weights: NDArray[np.float64]) -> None:
        self.space, self.weights = space, weights
        self.members = {point: np.array([point]) for point in range(len(space))}
        self.cluster_of = np.arange(len(space))
        self.alive = np.arange(len(space))
        self.mass = weights.copy()
        # The mean squared distance of a cluster's samples from its centre.
        self.spread = np.zeros(len(space))
        self.remembered: dict[int, Distances] = {}
        self.smallest_first: list[tuple[int, int]] = []

    def nearest(self, cluster: int) -> tuple[int, float]:
        """The cluster that is cheapest to merge with, and the squared height of that merge."""
        squares = self.squares(cluster)
        return _nearest(
            cluster, squares, self.weights, self.cluster_of, self.alive, self.mass, self.spread
        )

    def squares(self, cluster: int) -> Distances:
        """The sum of squared distances from the cluster's samples to each point."""
        if cluster in self.remembered:
            return self.remembered[cluster]
        total = np.zeros(len(self.space))
        for rows in row_blocks(self.members[cluster], len(total)):
            _add_squares(total, self.space.distances(rows), self.weights[rows])
        self.remember(cluster, total)
        return total

    def remember(self, cluster: int, squares: Distances) -> None:
        # Small clusters are the cheapest to compute again.
        while self.remembered and len(self.remembered) * squares.nbytes > REMEMBERED_BYTES:
            size, forgotten = heapq.heappop(self.smallest_first)
            if len(self.members.get(forgotten, ())) == size:
                self.remembered.pop(forgotten, None)
        self.remembered[cluster] = squares
        heapq.heappush(self.smallest_first, (len(self.members[cluster]), cluster))

    def merge(self, kept: int, gone: int, squared_height: float) -> None:
        squares = self.squares(kept) + self.squares(gone)
        for cluster in (kept, gone):
            self.remembered.pop(cluster, None)
        scatter = self.mass[kept] * self.spread[kept] + self.mass[gone] * self.spread[gone]
        self.mass[kept] += self.mass[gone]
        self.spread[kept] = (scatter + squared_height / 2) / self.mass[kept]
        self.cluster_of[self.members[gone]] = kept
        self.members[kept] = np.concatenate([self.members[kept], self.members.pop(gone)])
        self.alive = self.alive[self.alive != gone]
        self.remember(kept, squares)


def _chain_merges(forest: _Forest) -> list[tuple[float, int, int]]:
    """Follow nearest neighbours until two are each other's, merge those, and go on from there."""
    merges = []
    chain: dict[int, float] = {}  # each cluster, and its squared height from the one before
    newest = 0
    with progress_bar(len(forest.alive) - 1, "Ward's tree", "merges") as bar:
        while len(forest.alive) > 1:
            chain = chain or {newest: np.inf}
            last = next(reversed(chain))
            nearest, height = forest.nearest(last)
            if height < chain[last] * (1 - TIE) and nearest not in chain:
                chain[nearest] = height
                continue
            (_, height), (newest, _) = chain.popitem(), chain.popitem()
            forest.merge(newest, last, height)
            merges.append((np.sqrt(height), newest, last))
            bar.update()
    return merges


def _as_linkage(merges: list[tuple[float, int, int]]) -> NDArray[np.float64]:
    leaves = len(merges) + 1
    sets, node = DisjointSet(range(leaves)), list(range(leaves))
    linkage = np.zeros((len(merges), 4))
    for step, (height, a, b) in enumerate(sorted(merges, key=lambda merge: merge[0])):
        children = sorted((node[sets[a]], node[sets[b]]))
        sets.merge(a, b)
        node[sets[a]] = leaves + step
        linkage[step] = *children, height, sets.subset_size(a)
    return linkage


@njit(cache=True, nogil=True)
def _add_squares(total: Distances, block: Distances, weights: NDArray[np.float64]) -> None:
    for row in range(len(block)):
        weight = weights[row]
        for j in range(len(total)):
            total[j] += weight * block[row, j] * block[row, j]


@njit(cache=True, nogil=True, error_model="numpy")
def _nearest(
    own: int,
    squares: Distances,
    weights: NDArray[np.float64],
    cluster_of: Positions,
    alive: Positions,
    mass: NDArray[np.float64],
    spread: NDArray[np.float64],
) -> tuple[int, float]:
    across = np.zeros(len(squares))
    for j in range(len(squares)):
        across[np.uintp(cluster_of[j])] += weights[j] * squares[j]
    best, least = own, np.inf
    for other in alive:
        scatter = mass[own] * mass[other] * (spread[own] + spread[other])
        twice_gap, both = 2 * (across[other] - scatter), mass[own] + mass[other]
        if twice_gap < least * both and other != own:
            best, least = other, twice_gap / both
    return best, least if least > 0 else 0.0
