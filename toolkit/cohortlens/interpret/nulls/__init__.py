"""Cohorts that are like a real one, but have no groups.

A null belongs to a kind of cohort and knows no method, so a new method is tested like any other.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic

import numpy as np
import pandas as pd

from cohortlens.cluster import Grouping, Method
from cohortlens.cluster.method import AnyCohort
from cohortlens.cohort import Cohort

# By name, so that one study does not load the other's code.
NULL_OF = {
    "ExpressionCohort": "cohortlens.interpret.nulls.clouds:ValueClouds",
    "MeasuredCohort": "cohortlens.interpret.nulls.clouds:DistanceClouds",
    "KaryotypeCohort": "cohortlens.interpret.nulls.karyotypes:DealtLesions",
}


@dataclass(frozen=True, eq=False)
class Null(ABC, Generic[AnyCohort]):
    """What "no groups" means for one kind of cohort."""

    #: What the test counts, and the most that a round of resampling refits.
    counted: ClassVar[str] = "patients"
    most_refitted: ClassVar[int] = 400

    cohort: AnyCohort

    @abstractmethod
    def witnesses(self) -> pd.Index:
        """The samples that are separate evidence, in an order that the input's does not set."""

    @abstractmethod
    def simulate(
        self, method: Method[AnyCohort], samples: pd.Index, rng: np.random.Generator
    ) -> "Simulation[AnyCohort]":
        """These samples as they are tested, and cohorts like them without groups."""

    def stand_out(self, grouping: Grouping) -> pd.Series | None:
        """Whether each cluster is beyond chance. None leaves it to a test against its neighbour."""
        return None


@dataclass(frozen=True, eq=False)
class Simulation(Generic[AnyCohort]):
    """`how` says what the `nulls` keep. `lead` is a sign of groups that is too slight to test."""

    real: AnyCohort
    nulls: Iterator[AnyCohort]
    how: str
    lead: str = ""


def null_for(cohort: Cohort) -> Null[Any] | None:
    """The null of this kind of cohort, or of the kind that it extends."""
    kinds = [kind.__name__ for kind in type(cohort).__mro__ if kind.__name__ in NULL_OF]
    return resolve_name(NULL_OF[kinds[0]])(cohort) if kinds else None
