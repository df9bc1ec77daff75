"""Place a karyotype with the nearest medoid, by losses, gains and fusions, as PAM would."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.cluster.mercator import ProfileClusters
from cohortlens.cluster.placement import (
    UNLIKE_ANY,
    Arrays,
    Header,
    Placement,
    Placer,
    nearest_cases,
)
from cohortlens.cluster.space.points import binary_distance
from cohortlens.karyotype.bands import FEATURES
from cohortlens.karyotype.cohort import KaryotypeCohort
from cohortlens.karyotype.placing.neighbours import NORMAL, UNSCORED, WITHIN_REACH

Bits = NDArray[np.uint8]
_PLAIN = ("metric", "features", "medoids", "names")


@dataclass(frozen=True, eq=False)
class MedoidPlacer(Placer[KaryotypeCohort]):
    """`profiles` has each sample's `FEATURES` as packed bits. Clusters rest on `features` alone."""

    kind: ClassVar[str] = "medoid"

    metric: str
    features: list[Hashable]
    medoids: dict[str, Hashable]
    names: dict[str, str]
    profiles: Bits
    labels: pd.Series

    @classmethod
    def of(cls, cohort: KaryotypeCohort, clusters: ProfileClusters) -> Self:
        profiles = np.packbits(cohort.features.to_numpy(), axis=1)
        medoids: dict[str, Hashable] = {label: str(id_) for label, id_ in clusters.medoids.items()}
        metric, labels = clusters.points.metric, clusters.labels[cohort.samples].rename(str)
        return cls(metric, clusters.features, medoids, clusters.names, profiles, labels)

    def place(self, new: KaryotypeCohort) -> dict[Hashable, Placement]:
        rows = zip(new.samples, new.features.to_numpy(), new.normal, strict=True)
        return {name: self._place(bits, normal and not bits.any()) for name, bits, normal in rows}

    def stored(self) -> tuple[Header, Arrays]:
        header = {name: getattr(self, name) for name in _PLAIN}
        return header | {"labels": self.labels.to_dict()}, {"profiles": self.profiles}

    @classmethod
    def restore(cls, header: Header, arrays: Arrays) -> Self:
        plain = {name: header[name] for name in _PLAIN}
        return cls(**plain, profiles=arrays["profiles"], labels=pd.Series(header["labels"]))

    @cached_property
    def _clustered(self) -> NDArray[np.bool_]:
        return pd.Index(FEATURES).isin(self.features)

    @cached_property
    def _clustered_profiles(self) -> Bits:
        return self.profiles & np.packbits(self._clustered)

    @cached_property
    def _medoid_profiles(self) -> Bits:
        return self._clustered_profiles[self.labels.index.get_indexer(list(self.medoids.values()))]

    def _place(self, features: NDArray[np.bool_], normal: bool) -> Placement:
        if normal:
            return NORMAL
        if not features.any():
            return UNSCORED
        to_cases = pd.Series(_jaccard(self.profiles, np.packbits(features)), self.labels.index)
        cases = nearest_cases(to_cases[to_cases < 1])
        profile, profiles = np.packbits(features & self._clustered), self._clustered_profiles
        to_medoids = pd.Series(_jaccard(self._medoid_profiles, profile), list(self.medoids))
        if not (to_medoids < 1).any():
            note = "it shares no recurrent change with any cluster's medoid"
            return Placement(UNLIKE_ANY, nearest_cases=cases, note=note)

        # A case of the cohort with the very same profile settles a tie between medoids.
        twins = self.labels[
            (profiles == profile).all(axis=1) & self.labels.isin(list(self.medoids))
        ]
        nearest = twins.mode()[0] if len(twins) else self._nearest_medoid(features)
        medoid = profiles[self.labels.index.get_loc(self.medoids[nearest])]
        reach = _jaccard(profiles[(self.labels == nearest).to_numpy()], medoid).max()
        distance, name = to_medoids[nearest], self.names.get(nearest, "")
        if distance <= max(reach, WITHIN_REACH):
            return Placement(nearest, nearest, distance, cases, name)
        note = f"it is further from the medoid of {name or nearest} than any member"
        return Placement(UNLIKE_ANY, nearest, distance, cases, note)

    def _nearest_medoid(self, features: NDArray[np.bool_]) -> str:
        medoids = np.unpackbits(self._medoid_profiles, axis=1, count=len(FEATURES)).astype(bool)
        rows = np.vstack([features, medoids])[:, self._clustered]
        return list(self.medoids)[binary_distance(rows, self.metric).iloc[0, 1:].argmin()]


def _jaccard(profiles: Bits, profile: Bits) -> NDArray[np.float64]:
    shared = np.bitwise_count(profiles & profile).sum(axis=1)
    return 1 - shared / np.maximum(np.bitwise_count(profiles | profile).sum(axis=1), 1)
