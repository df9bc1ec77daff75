"""Place new karyotypes among the clusters of a finished study."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens import io
from cohortlens.cluster import binary_distance
from cohortlens.cluster.placement import UNLIKE_ANY, Placement, nearest_cases, placement_table
from cohortlens.karyotype import FEATURES, score_table
from cohortlens.studies.karyotype import KaryotypeStudy
from cohortlens.studies.stored.archive import Arrays, Header, write_archive

Bits = NDArray[np.uint8]

# Sharing half of all features with a medoid is likeness, even if its members are all identical.
ALWAYS_WITHIN_REACH = 0.5


@dataclass(frozen=True, eq=False)
class FittedKaryotypes:
    """`profiles` has each sample's `FEATURES` as packed bits. Clusters rest on `features` alone."""

    unit: str
    metric: str
    features: list[Hashable]
    profiles: Bits
    labels: pd.Series
    medoids: dict[str, Hashable]
    names: dict[str, str]

    @classmethod
    def of(cls, study: KaryotypeStudy) -> Self:
        given, grouping = study.parameters, study.grouping
        profiles = np.packbits(study.scored.features.to_numpy(), axis=1)
        return cls(
            given.unit,
            given.metric,
            study.found.features,
            profiles,
            grouping.labels,
            grouping.medoids,
            study.events.cluster_names,
        )

    def place(self, karyotypes: str | Iterable[str] | PathLike[str]) -> pd.DataFrame:
        """A row for each ISCN string, or for each row of a file. For research, not diagnosis.

        `distance` is the Jaccard distance to the nearest cluster's medoid.
        """
        if isinstance(karyotypes, PathLike) or _names_a_file(karyotypes):
            strings = io.read_karyotypes(str(karyotypes)).set_index("id")["karyotype"]
        elif isinstance(karyotypes, pd.Series):
            strings = karyotypes
        else:
            strings = pd.Series([karyotypes] if isinstance(karyotypes, str) else list(karyotypes))
        scored = score_table(strings, self.unit)
        problems = scored.problems.groupby("id")["problem"].agg("; ".join).to_dict()
        placements = {}
        for name, unit in scored.units.iterrows():
            placed = self._place(scored.features.loc[name].to_numpy(), unit["normal"])
            notes = filter(None, [placed.note, problems.get(unit["case"])])
            placements[name] = placed._replace(note="; ".join(notes))
        for name in scored.status.index[scored.status == "refused"]:
            placements[name] = Placement("refused", note=problems[name])
        table = placement_table(placements, "id")
        return table.loc[strings.index] if self.unit == "case" else table

    def save(self, path: Path) -> None:
        header = {
            "study": "karyotype",
            "unit": self.unit,
            "metric": self.metric,
            "features": self.features,
            "labels": self.labels.to_dict(),
            "medoids": self.medoids,
            "names": self.names,
        }
        write_archive(path, header, {"profiles": self.profiles})

    @classmethod
    def from_archive(cls, header: Header, arrays: Arrays) -> Self:
        plain = {name: header[name] for name in ("unit", "metric", "features", "medoids", "names")}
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
            return Placement("normal")
        if not features.any():
            return Placement("unassigned", note="it has no change that can be scored")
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
        if distance <= max(reach, ALWAYS_WITHIN_REACH):
            return Placement(nearest, nearest, distance, cases, name)
        note = f"it is further from the medoid of {name or nearest} than any member"
        return Placement(UNLIKE_ANY, nearest, distance, cases, note)

    def _nearest_medoid(self, features: NDArray[np.bool_]) -> str:
        medoids = np.unpackbits(self._medoid_profiles, axis=1, count=len(FEATURES)).astype(bool)
        rows = np.vstack([features, medoids])[:, self._clustered]
        return list(self.medoids)[binary_distance(rows, self.metric).iloc[0, 1:].argmin()]


def _names_a_file(text: object) -> bool:
    """No karyotype lacks a comma, and few file names have one."""
    return isinstance(text, str) and "," not in text and bool(Path(text).suffix)


def _jaccard(profiles: Bits, profile: Bits) -> NDArray[np.float64]:
    shared = np.bitwise_count(profiles & profile).sum(axis=1)
    return 1 - shared / np.maximum(np.bitwise_count(profiles | profile).sum(axis=1), 1)
