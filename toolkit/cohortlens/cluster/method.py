"""A way to find groups. Tests, resampling, splitting and placing all go through it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from cohortlens.cluster.gap import gap
from cohortlens.cluster.grouping import Grouping
from cohortlens.cluster.placement import Placer
from cohortlens.cohort import Cohort
from cohortlens.finding import Finding

AnyCohort = TypeVar("AnyCohort", bound=Cohort)


@dataclass(frozen=True, kw_only=True)
class Method(ABC, Generic[AnyCohort]):
    """Frozen settings, and `fit`. A new method needs nothing else.

    k: the number of clusters, or None to take it from the data.
    seed: seeds every random step.
    n_jobs: threads; None for all that the process may use.
    """

    #: The kind of cohort that `fit` takes.
    reads: ClassVar[type[Cohort]]
    #: What `strength` measures, as an axis would name it.
    statistic: ClassVar[str] = "Gap between clusters"
    #: For a method that tests itself, the strength from which `fit` gives more than one group.
    enough: ClassVar[float] = 0.0

    k: int | None = None
    seed: int = 0
    n_jobs: int | None = None

    @abstractmethod
    def fit(self, cohort: AnyCohort) -> Grouping:
        """Group the cohort by its measurements. Its annotations play no part."""

    @abstractmethod
    def placer(self, cohort: AnyCohort, grouping: Grouping) -> Placer[Any]:
        """What it takes to place new cases among these groups."""

    def strength(self, cohort: AnyCohort) -> float:
        """How clearly the method finds groups here. The null test asks this of every cohort."""
        return gap(self.fit(cohort))

    def explain(self, cohort: AnyCohort, grouping: Grouping) -> dict[str, Finding]:
        """The method's own evidence for the groups that it found, by file name."""
        return {}

    def describe(self) -> str:
        """The method with its settings, in the past tense, for a manuscript."""
        return f"Groups were found with {self!r}."
