"""The papers' methods and their cohorts, for the checks that are given only a grouping."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from cohortlens.cluster import Grouping, Method, cluster_profiles
from cohortlens.cluster.space.metrics import BinarySpace
from cohortlens.cohort import Cohort, unannotated

if TYPE_CHECKING:
    from cohortlens.karyotype import Scored


def on_distances(grouping: Grouping) -> tuple[Method[Any], Cohort]:
    from cohortlens.transport.method import MeasuredCohort, NetworkEmd

    samples = grouping.points.samples
    distances = pd.DataFrame(grouping.points.between(samples, samples), samples, samples)
    return NetworkEmd(k=grouping.k), MeasuredCohort(distances=distances, **unannotated(samples))


def on_karyotypes(scored: "Scored") -> tuple[Method[Any], Cohort]:
    from cohortlens.karyotype import KaryotypeCohort
    from cohortlens.karyotype.methods import Mercator

    cases = scored.as_read["case"]
    annotations = pd.DataFrame(index=cases.index)
    return Mercator(), KaryotypeCohort(annotations=annotations, patients=cases, scored=scored)


def on_points(grouping: Grouping) -> tuple[Method[Any], Cohort]:
    """The method that suits the grouping's points, asked for as many clusters."""
    points = grouping.points
    if not isinstance(points.space, BinarySpace):
        return on_distances(grouping)
    bits = np.unpackbits(points.space.words.T.copy().view(np.uint8), axis=1).view(bool)
    features = pd.DataFrame(bits[points.point_of], points.samples)
    return _Profiles(k=grouping.k, features=features, metric=points.metric), Cohort(
        **unannotated(points.samples)
    )


@dataclass(frozen=True, kw_only=True)
class _Profiles(Method[Cohort]):
    """`cluster_profiles`, on the rows of any yes/no table."""

    reads: ClassVar = Cohort
    features: pd.DataFrame
    metric: str

    def fit(self, cohort: Cohort) -> Grouping:
        rows = self.features.loc[cohort.samples]
        return cluster_profiles(rows, self.k, self.metric, self.seed, self.n_jobs)

    def placer(self, cohort: Cohort, grouping: Grouping) -> Any:
        raise TypeError("A bare table of features has no way to read new cases.")
