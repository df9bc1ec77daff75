"""Place new karyotypes among the clusters of a finished study."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from cohortlens import io
from cohortlens.cluster.grouping import Grouping
from cohortlens.cluster.method import Method
from cohortlens.cluster.placement import Arrays, Header, Placement, Placer, placement_table
from cohortlens.errors import InputError
from cohortlens.interpret.events import find_events
from cohortlens.karyotype.cohort import KaryotypeCohort
from cohortlens.karyotype.placing.founder import FounderPlacer
from cohortlens.karyotype.placing.medoid import MedoidPlacer
from cohortlens.karyotype.placing.neighbours import NeighbourPlacer
from cohortlens.studies.stored.archive import write_archive

PLACERS: dict[str, type[Placer[KaryotypeCohort]]] = {
    placer.kind: placer for placer in (FounderPlacer, MedoidPlacer, NeighbourPlacer)
}


@dataclass(frozen=True, eq=False)
class FittedKaryotypes:
    """What a study keeps of its groups. `unit` says whether it grouped cases or clones."""

    placer: Placer[KaryotypeCohort]
    unit: str

    @classmethod
    def of(cls, cohort: KaryotypeCohort, method: Method, grouping: Grouping, unit: str) -> Self:
        """From a cohort and the groups that `method` found in it."""
        if not grouping.names:
            grouping = replace(grouping, names=find_events(cohort, grouping).cluster_names)
        return cls(method.placer(cohort, grouping), unit)

    def place(self, karyotypes: str | Iterable[str] | PathLike[str]) -> pd.DataFrame:
        """A row for each karyotype, with its `cluster` and a `note`. For research, not diagnosis.

        karyotypes: an ISCN string, several, a Series of them by id, or a file.
        """
        strings = _strings_in(karyotypes)
        new = KaryotypeCohort.from_strings(strings, unit=self.unit)
        scored, placements = new.scored, self.placer.place(new)
        problems = scored.problems.groupby("id")["problem"].agg("; ".join).to_dict()
        for name, case in scored.as_read["case"].items():
            notes = filter(None, [placements[name].note, problems.get(case)])
            placements[name] = placements[name]._replace(note="; ".join(notes))
        for name in scored.status.index[scored.status == "refused"]:
            placements[name] = Placement("refused", note=problems[name])
        table = placement_table(placements, "id")
        return table.loc[strings.index] if self.unit == "case" else table

    def save(self, path: Path) -> None:
        header, arrays = self.placer.stored()
        own = {"study": "karyotype", "unit": self.unit, "placer": self.placer.kind}
        write_archive(path, header | own, arrays)

    @classmethod
    def from_archive(cls, header: Header, arrays: Arrays) -> Self:
        kind = header.get("placer", MedoidPlacer.kind)  # version 1 knew no other
        if kind not in PLACERS:
            raise InputError(
                f"This study places its cases by '{kind}', which is no part of cohortlens. Add "
                f"its Placer to {__name__}.PLACERS, and open it again."
            )
        return cls(PLACERS[kind].restore(header, arrays), header["unit"])


def _strings_in(karyotypes: Any) -> pd.Series:
    if isinstance(karyotypes, pd.Series):
        return karyotypes
    if isinstance(karyotypes, PathLike | pd.DataFrame) or _names_a_file(karyotypes):
        return io.read_karyotypes(karyotypes).set_index("id")["karyotype"]
    return pd.Series([karyotypes] if isinstance(karyotypes, str) else list(karyotypes))


def _names_a_file(text: object) -> bool:
    """No karyotype lacks a comma, and few file names have one."""
    return isinstance(text, str) and "," not in text and bool(Path(text).suffix)
