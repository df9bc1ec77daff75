"""Subtypes: the leaves of a tree of splits."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from cohortlens.cluster.grouping import Grouping, labelled
from cohortlens.cluster.space.points import Points
from cohortlens.expression.cohort import ExpressionCohort
from cohortlens.expression.components import Components, profiles_of, squared_distances
from cohortlens.expression.method import ExpressionMethod
from cohortlens.expression.placing import held_out_chances
from cohortlens.expression.subtypes.split import ENOUGH_EVIDENCE, candidate_splits


@dataclass(frozen=True, kw_only=True)
class Subtypes(ExpressionMethod):
    """Split the cohort, and then each part, for as long as a valley parts the two sides."""

    statistic: ClassVar[str] = "Evidence for two peaks (log-likelihood ratio)"
    enough: ClassVar[float] = ENOUGH_EVIDENCE

    def fit(self, cohort: ExpressionCohort) -> Grouping:
        profiles, patients, whole, inliers = self._prepared(cohort)
        leaves, todo = [], [inliers]
        while todo:
            rows = todo.pop(0)
            splits = candidate_splits(Components.of(profiles, rows, patients, self.seed))
            room = self.k is None or len(leaves) + len(todo) + 1 < self.k
            if splits and room and (self.k or splits[0].holds):
                todo += [rows[splits[0].side], rows[~splits[0].side]]
            else:
                leaves.append(rows)
        groups = np.full(len(profiles), -1)
        for number, rows in enumerate(sorted(leaves, key=len, reverse=True)):
            groups[rows] = number
        space = Components.of(profiles, inliers, patients, self.seed)
        chances = np.zeros((len(groups), len(leaves)))
        chances[inliers] = held_out_chances(space, groups[inliers])[0]
        names = np.array([*(str(number + 1) for number in range(len(leaves))), "outlier"])
        columns = {
            "reason": np.where(groups < 0, "far from every other sample", "by its expression"),
            "confidence": chances[np.arange(len(groups)), groups],
            "runner_up": names[np.argsort(chances)[:, -min(2, len(leaves))]],
            "nearest": names[np.maximum(groups, 0)],
        }
        points = Points.from_values(pd.DataFrame(whole.scores, cohort.samples))
        return Grouping(
            **labelled(points, names[groups], names[:-1].tolist()),
            per_sample=pd.DataFrame(columns, cohort.samples),
        )

    def strength(self, cohort: ExpressionCohort) -> float:
        profiles, patients, _, inliers = self._prepared(cohort)
        splits = candidate_splits(Components.of(profiles, inliers, patients, self.seed))
        return max((split.evidence for split in splits), default=0.0)

    def root_holds(self, cohort: ExpressionCohort) -> bool:
        return self.strength(cohort) >= self.enough

    def _prepared(self, cohort: ExpressionCohort) -> tuple:
        profiles, patients = profiles_of(cohort.values), pd.factorize(cohort.patients)[0]
        whole = Components.of(profiles, np.arange(len(profiles)), patients, self.seed)
        reach = np.sort(squared_distances(whole.scaled, whole.scaled))[:, :3].max(axis=1)
        return profiles, patients, whole, np.flatnonzero(reach <= 4 * np.median(reach))
