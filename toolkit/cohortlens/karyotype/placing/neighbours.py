"""Place a karyotype with the cases that share most of its lesions. This serves any grouping."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from cohortlens.cluster.grouping import Grouping
from cohortlens.cluster.placement import (
    UNLIKE_ANY,
    Arrays,
    Header,
    Placement,
    Placer,
    nearest_cases,
)
from cohortlens.karyotype.cohort import KaryotypeCohort

# Sharing half of all that two cases have is likeness.
WITHIN_REACH = 0.5
NORMAL = Placement("normal")
UNSCORED = Placement("unassigned", note="it has no change that can be scored")


@dataclass(frozen=True, eq=False)
class NeighbourPlacer(Placer[KaryotypeCohort]):
    """labels, lesions: of the cohort's cases that have a lesion. names: of its clusters."""

    kind: ClassVar[str] = "neighbours"

    labels: pd.Series
    lesions: list[list[str]]
    names: dict[str, str]

    @classmethod
    def of(cls, cohort: KaryotypeCohort, grouping: Grouping) -> Self:
        lesions = cohort.scored.units.loc[grouping.labels.index, "lesions"]
        lesions = lesions[lesions.astype(bool)].sort_index(key=lambda ids: ids.astype(str))
        names = {label: grouping.name_of(label) for label in grouping.clusters}
        return cls(grouping.labels[lesions.index].rename(str), list(map(list, lesions)), names)

    def place(self, new: KaryotypeCohort) -> dict[Hashable, Placement]:
        units = new.scored.units
        return {
            name: NORMAL if normal else self._place(distances) if lesions else UNSCORED
            for name, normal, lesions, distances in zip(
                units.index, units["normal"], units["lesions"], self.distances(new), strict=True
            )
        }

    def distances(self, new: KaryotypeCohort) -> Iterator[pd.Series]:
        """For each new case, the Jaccard distance to every case with which it shares a lesion."""
        entries = pd.Series(self.lesions, dtype=object).explode()
        carriers = entries.index.groupby(entries.to_numpy())
        sizes = np.array([len(own) for own in self.lesions])
        for own in new.scored.units["lesions"]:
            found = [np.empty(0, int), *(carriers[name] for name in own if name in carriers)]
            cases, shared = np.unique(np.concatenate(found), return_counts=True)
            either = sizes[cases] + len(own) - shared
            yield pd.Series(1 - shared / either, self.labels.index[cases])

    def stored(self) -> tuple[Header, Arrays]:
        return {"labels": self.labels.to_dict(), "lesions": self.lesions, "names": self.names}, {}

    @classmethod
    def restore(cls, header: Header, arrays: Arrays) -> Self:
        return cls(pd.Series(header["labels"], dtype=object), header["lesions"], header["names"])

    def _place(self, distances: pd.Series) -> Placement:
        cases, labels = nearest_cases(distances), self.labels[distances.index]
        clustered = distances[labels.isin(list(self.names))]
        if clustered.empty:
            return Placement(UNLIKE_ANY, nearest_cases=cases, note="no cluster has its lesions")
        least = clustered.min()
        nearest = labels[clustered.index[clustered == least]].mode()[0]
        if least > WITHIN_REACH:
            note = "it shares under half of its lesions with any case in a cluster"
            return Placement(UNLIKE_ANY, nearest, least, cases, note)
        return Placement(nearest, nearest, least, cases, self.names[nearest])
