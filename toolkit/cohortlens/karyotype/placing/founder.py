"""Place a karyotype by its founder, under the very rules that grouped the cohort."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar, Self

from cohortlens.cluster.placement import (
    UNLIKE_ANY,
    Arrays,
    Header,
    Placement,
    Placer,
    nearest_cases,
)
from cohortlens.karyotype.cohort import KaryotypeCohort
from cohortlens.karyotype.placing.neighbours import NORMAL, UNSCORED, NeighbourPlacer
from cohortlens.karyotype.subtypes.cases import cases_of
from cohortlens.karyotype.subtypes.marks import Mark, mark_cases
from cohortlens.karyotype.subtypes.rules import Group, Rules
from cohortlens.karyotype.subtypes.words import reason


@dataclass(frozen=True, eq=False)
class FounderPlacer(Placer[KaryotypeCohort]):
    """`known` gives the nearest cases and the distance, which play no part in the decision."""

    kind: ClassVar[str] = "founder"

    rules: Rules
    groups: dict[str, Group]
    known: NeighbourPlacer

    def place(self, new: KaryotypeCohort) -> dict[Hashable, Placement]:
        cases = mark_cases(cases_of(new), self.rules.junctions)
        label_of = {group: label for label, group in self.groups.items()}
        found = cases, self.rules.groups_of(cases), self.known.distances(new), new.normal
        placements = {}
        for sample, marked, group, distances, normal in zip(new.samples, *found, strict=True):
            near = nearest_cases(distances)
            if group:
                label = label_of[group]
                name = self.known.names[label]
                members = distances[self.known.labels[distances.index] == label]
                note = f"{name}: it {reason(group.mark, marked, name)}"
                placed = Placement(label, label, min(members, default=1.0), near, note)
            elif marked.marks or marked.case.changes:
                placed = Placement(
                    UNLIKE_ANY, nearest_cases=near, note=f"it {reason(None, marked)}"
                )
            else:
                placed = NORMAL if normal else UNSCORED
            placements[sample] = placed
        return placements

    def stored(self) -> tuple[Header, Arrays]:
        header, arrays = self.known.stored()
        return header | {"rules": self.rules.as_json(), "groups": self.groups}, arrays

    @classmethod
    def restore(cls, header: Header, arrays: Arrays) -> Self:
        groups = {label: Group(Mark(*mark), n) for label, (mark, n) in header["groups"].items()}
        return cls(
            Rules.from_json(header["rules"]), groups, NeighbourPlacer.restore(header, arrays)
        )
