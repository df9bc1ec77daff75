"""Grow the tree of splits, and decide how much of it the subtypes are."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cohortlens.cluster.discover import ISOLATION, NEIGHBOURS, smallest_group
from cohortlens.errors import InputError
from cohortlens.expression.cohort import ExpressionCohort
from cohortlens.expression.components import (
    Components,
    Floats,
    Positions,
    profiles_of,
    squared_distances,
)
from cohortlens.expression.subtypes.split import Split, candidate_splits, forced_split
from cohortlens.wording import counted

# Finer groups are preferred while their mean silhouette is within this share of the best.
SILHOUETTE_SLACK = 0.1


@dataclass(eq=False, repr=False)
class Node:
    """Some samples, with the best way to split them, if there is one."""

    rows: Positions
    parent: Node | None
    split: Split | None

    @property
    def holds(self) -> bool:
        return self.split is not None and self.split.holds

    @property
    def clear(self) -> bool:
        return self.split is not None and self.split.clear

    def is_above(self, other: Node) -> bool:
        return other.parent is not None and (other.parent is self or self.is_above(other.parent))


class Tree:
    """A cohort's samples and their splits. A node is only examined when it is asked for."""

    def __init__(self, cohort: ExpressionCohort, seed: int) -> None:
        self.seed, self.profiles = seed, profiles_of(cohort.values)[0]
        self.patients = pd.factorize(cohort.patients)[0]
        self.smallest = smallest_group(self.patients.max() + 1)
        # Taking the samples by name makes the order of the table's columns irrelevant.
        self.everyone = np.argsort(cohort.samples.astype(str), kind="stable")
        self.whole = self.components(self.everyone)
        apart = _isolated(self.whole, self.smallest)
        self.inliers = self.everyone[~apart]
        self.space = self.components(self.inliers) if apart.any() else self.whole
        self.candidates = candidate_splits(self.space, self.smallest)
        self.root = Node(self.inliers, None, next(iter(self.candidates), None))
        self._children: dict[Node, list[Node]] = {}

    def components(self, rows: Positions) -> Components:
        return Components.of(self.profiles, rows, self.patients, self.seed)

    def children(self, node: Node) -> list[Node]:
        """Genes and components are chosen afresh in each."""
        if node not in self._children:
            self._children[node] = [
                Node(rows, node, next(iter(self._splits_of(rows)), None)) for rows in parts(node)
            ]
        return self._children[node]

    def leaves(self, cut: list[Node]) -> list[Node]:
        """What is left once the nodes in `cut` are split."""
        nodes = [self.root, *(child for node in cut for child in self.children(node))]
        return [node for node in nodes if node not in cut]

    def grown(self) -> tuple[list[Node], int]:
        """Every node whose split holds, in the order of cutting, and how many of them to cut.

        Real tissue has faint valleys at every depth. So a split counts if it makes the groups of
        the whole cohort no less distinct, or if it is clear, or leads to several that are.
        """
        path: list[Node] = []
        widths = []
        while holding := [n for n in self.leaves(path) if n.holds]:
            holding = [node for node in holding if node.clear] or holding
            tried = [self.silhouette([*path, node]) for node in holding]
            path.append(holding[np.argmax(tried)])
            widths.append(max(tried))
        if not path:
            return [], 0
        good = np.array(widths) >= max(widths) - SILHOUETTE_SLACK * abs(max(widths))
        cut = path[: np.flatnonzero(good)[-1] + 1]
        clear = [node for node in path if node.clear]
        for node in path[len(cut) :]:
            if node.parent in cut and (node.clear or sum(map(node.is_above, clear)) > 1):
                cut.append(node)
        return cut + [node for node in path if node not in cut], len(cut)

    def forced(self, path: list[Node], k: int) -> list[Node]:
        """`path` continued to `k` leaves, by the splits that explain most, holding or not."""
        path = list(path)
        while len(path) < k - 1:
            leaves = self.leaves(path)
            for leaf in leaves:
                leaf.split = leaf.split or forced_split(self.components(leaf.rows))
            if not by_breadth(leaves):
                raise InputError(
                    f"k is {k}, but the samples that are no outliers make only "
                    f"{counted(len(leaves), 'distinct group')}. Lower k, or leave it out."
                )
            path.append(by_breadth(leaves)[0])
        return path

    def groups(self, cut: list[Node]) -> Positions:
        """A number for each sample's side of the last split above it, and −1 for an outlier."""
        groups = np.full(len(self.profiles), -1)
        groups[self.inliers] = 0
        for number, node in enumerate(cut, 1):
            groups[parts(node)[1]] = number
        return groups

    def silhouette(self, cut: list[Node]) -> float:
        """The patients' mean silhouette, once the nodes in `cut` are split."""
        if not cut:
            return np.nan
        groups, weights = self.groups(cut)[self.inliers], self.space.weights
        own = np.eye(len(cut) + 1, dtype=bool)[groups]
        members = own * weights[:, None]
        others = members.sum(axis=0) - members
        means = (self._distances @ members) / np.maximum(others, 1e-9)
        within, nearest = means[own], np.where(own, np.inf, means).min(axis=1)
        widths = (nearest - within) / np.maximum(np.maximum(nearest, within), 1e-9)
        return float(np.average(widths * (others[own] > 0), weights=weights))

    @cached_property
    def _distances(self) -> Floats:
        return np.sqrt(squared_distances(self.space.positions, self.space.positions))

    def _splits_of(self, rows: Positions) -> list[Split]:
        if len(rows) < 2 * self.smallest:
            return []
        return candidate_splits(self.components(rows), self.smallest)


def parts(node: Node) -> tuple[Positions, Positions]:
    assert node.split
    return node.rows[~node.split.side], node.rows[node.split.side]


def by_breadth(nodes: list[Node]) -> list[Node]:
    """Those that can be split. First is the one whose split explains most of most samples."""
    breadth = {node: node.split.explained * len(node.rows) for node in nodes if node.split}
    return sorted(breadth, key=breadth.__getitem__, reverse=True)


def _isolated(space: Components, smallest: int) -> np.ndarray:
    """Samples that must go far further than is usual, there and anywhere, to form a group."""
    if space.patients.max() < NEIGHBOURS:
        return np.zeros(len(space.patients), bool)
    distances = space.distances_to_others()
    by_patient = np.argsort(space.patients, kind="stable")
    starts = np.searchsorted(space.patients[by_patient], np.arange(space.patients.max() + 1))
    to_patients = np.minimum.reduceat(distances[:, by_patient], starts, axis=1)
    reach = np.partition(to_patients, smallest - 2)[:, smallest - 2]
    neighbours = np.argpartition(distances, NEIGHBOURS - 1)[:, :NEIGHBOURS]
    usual = np.maximum(np.median(reach[neighbours], axis=1), np.median(reach))
    return (reach > ISOLATION * usual) & (usual > 0)
