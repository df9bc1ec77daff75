"""A case as the search for founders sees it: its counted changes, its ploidy and its complexity."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from cohortlens.karyotype.cohort import KaryotypeCohort
from cohortlens.karyotype.lesions.known import Join
from cohortlens.karyotype.lesions.risk import COMPLEX

HYPERDIPLOID, HYPODIPLOID, POLYPLOID = "high hyperdiploid", "hypodiploid", "polyploid"
PLOIDY_CLASSES = {
    "near-haploid": HYPODIPLOID,
    "low hypodiploid": HYPODIPLOID,
    "high hyperdiploid": HYPERDIPLOID,
    "near-triploid": POLYPLOID,
    "near-tetraploid": POLYPLOID,
}
NUMERICAL = ("gain", "loss", "ploidy")


class Change(NamedTuple):
    """The columns of the lesion table that are needed here."""

    lesion: str
    kind: str
    joins: tuple[Join, ...]
    loses: tuple[str, ...]
    gains: tuple[str, ...]
    balanced: bool
    stemline: bool


class Case(NamedTuple):
    """ploidy: a key of `PLOIDY_CLASSES`, or "".
    complex: three or more abnormalities, other than trisomies alone.
    structural: how many changes are not of whole chromosomes.
    """

    changes: tuple[Change, ...]
    ploidy: str
    abnormalities: int
    complex: bool
    structural: int


def cases_of(cohort: KaryotypeCohort) -> list[Case]:
    """One for each of the cohort's samples, in their order."""
    counted = cohort.lesions[cohort.lesions["counted"]]
    changes: dict[Hashable, list[Change]] = defaultdict(list)
    columns = (counted[column].tolist() for column in ("id", *Change._fields))
    for sample, *fields in zip(*columns, strict=True):
        changes[sample].append(Change(*fields))
    ploidies, counts = (
        cohort.scored.counts[column].tolist() for column in ("ploidy", "abnormalities")
    )
    return [
        _case(tuple(sorted(changes[sample])), ploidy, count)
        for sample, ploidy, count in zip(cohort.samples.tolist(), ploidies, counts, strict=True)
    ]


def _case(changes: tuple[Change, ...], ploidy: str, abnormalities: int) -> Case:
    structural = sum(change.kind not in NUMERICAL for change in changes)
    only_gains = all(change.kind in ("gain", "ploidy") for change in changes)
    ploidy = ploidy if ploidy in PLOIDY_CLASSES else ""
    return Case(
        changes, ploidy, abnormalities, abnormalities >= COMPLEX and not only_gains, structural
    )
