"""Subtypes: the leaves of a tree of splits."""

from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

import numpy as np

from cohortlens.cluster.grouping import Grouping
from cohortlens.errors import InputError
from cohortlens.expression.cohort import ExpressionCohort
from cohortlens.expression.components import GENES_IN_VIEWS
from cohortlens.expression.method import ExpressionMethod
from cohortlens.expression.subtypes.evidence import consensus, split_evidence
from cohortlens.expression.subtypes.grouping import SubtypeGroups, subtype_groups
from cohortlens.expression.subtypes.split import ENOUGH
from cohortlens.expression.subtypes.tree import Tree
from cohortlens.expression.subtypes.valley import FLAT_MARGIN
from cohortlens.finding import Finding
from cohortlens.runtime import one_blas_thread
from cohortlens.wording import in_words


@dataclass(frozen=True, kw_only=True)
class Subtypes(ExpressionMethod):
    """Split the cohort, and then each part, for as long as a valley lies between the two sides.

    k: cut the tree into this many groups, whether or not their splits hold.
    seed: matters only past some hundreds of samples, where components are found by random steps.
    """

    statistic: ClassVar[str] = "Separation of the best split"
    #: The `strength` from which the cohort is split.
    enough: ClassVar[float] = ENOUGH

    def fit(self, cohort: ExpressionCohort) -> SubtypeGroups:
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise InputError(f"k is {self.k}. Give a whole number from 1, or leave it out.")
        # NumPy's and SciPy's BLAS take turns here, and their threads would hold each other up.
        with one_blas_thread():
            tree = Tree(cohort, self.seed)
            path, made = tree.grown()
            if self.k:
                path, made = tree.forced(path, self.k), self.k - 1
            return subtype_groups(tree, cohort.samples, path, made, self.n_jobs)

    def strength(self, cohort: ExpressionCohort) -> float:
        """The greatest separation among the splits of the whole cohort, whatever `k` is."""
        separations = (split.separation for split in Tree(cohort, self.seed).candidates)
        return max(separations, default=-float(np.log(FLAT_MARGIN)))

    def explain(self, cohort: ExpressionCohort, grouping: Grouping) -> dict[str, Finding]:
        if not isinstance(grouping, SubtypeGroups) or grouping.steps.empty:
            return {}
        return {"splits": split_evidence(grouping), "consensus": consensus(self, cohort, grouping)}

    def describe(self) -> str:
        views = in_words([f"{genes:,}" for genes in GENES_IN_VIEWS])
        stop = (
            f"The tree was cut into {self.k} groups, as was asked."
            if self.k
            else "Splits that held were kept while the cohort's mean silhouette stayed near its "
            "best, and beyond that where the valley was all but empty."
        )
        return (
            "Each sample's overall level and contrast were removed, and isolated samples were set "
            "aside. The rest were split in two, and each part in turn, on the principal components "
            f"of up to {views} of its most variable genes. For each candidate split, every sample "
            "was scored by a ridge discriminant fitted without its patient. A split held if a "
            "valley lay between the two sides' scores, deeper and wider than in a distribution "
            f"with one peak. {stop}"
        )
