"""Find the best way to cut some samples in two."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage, to_tree

from cohortlens.expression.components import Components, Floats, shares_of
from cohortlens.expression.subtypes.valley import valley_evidence

Side = NDArray[np.bool_]

ENOUGH_EVIDENCE = 2.0
SMALLEST_GROUP = 3
FORKS_TRIED = 8
REFINEMENTS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """`side` marks one part. `scores` are the samples' held-out positions between the two.

    evidence: the log-likelihood ratio of two peaks to one.
    explained: the share of the variable genes' variance that lies between the parts.
    """

    side: Side
    scores: Floats
    evidence: float
    explained: float

    @property
    def holds(self) -> bool:
        return self.evidence >= ENOUGH_EVIDENCE


def candidate_splits(space: Components, smallest: int = SMALLEST_GROUP) -> list[Split]:
    """Splits with `smallest` patients on each side. The best comes first."""
    if space.patients.max() + 1 < smallest or not len(space.variances):
        return []
    sides = {side.tobytes(): side for side in _refined(space, smallest)}
    splits = [_judged(space, side) for side in sides.values()]
    return sorted(splits, key=lambda split: (split.holds, split.explained), reverse=True)


def _refined(space: Components, smallest: int) -> Iterator[Side]:
    for side in _branches(space):
        for _ in range(REFINEMENTS):
            if not _large_enough(space, side, smallest):
                break
            scores = space.held_out(side)
            side = scores > (scores[side].mean() + scores[~side].mean()) / 2
        if _large_enough(space, side, smallest):
            yield side ^ side[0]


def _large_enough(space: Components, side: Side, smallest: int) -> bool:
    return all(len(set(space.patients[part].tolist())) >= smallest for part in (side, ~side))


def _branches(space: Components) -> Iterator[Side]:
    """The top branches of Ward's tree, with the components at their own sizes and levelled."""
    trust = space.variances / space.damped
    for sizes in (np.sqrt(trust), trust / np.sqrt(space.variances)):
        nodes = to_tree(linkage(space.scores * sizes, "ward"), rd=True)[1]
        for fork in nodes[len(space.scores) :][-FORKS_TRIED:]:
            for branch in (fork.left, fork.right):
                yield np.isin(np.arange(len(space.scores)), branch.pre_order())


def _judged(space: Components, side: Side) -> Split:
    scores = space.held_out(side)
    contrast = space.weights * (side - np.average(side, weights=space.weights))
    between = np.square(contrast @ space.scores).sum() / (contrast @ side)
    evidence = valley_evidence(scores, side, shares_of(2 * space.patients + side))
    return Split(side, scores, evidence, between / space.total)
