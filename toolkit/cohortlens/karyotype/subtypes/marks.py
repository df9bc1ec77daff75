"""What a case has that could found a group, or set a subgroup apart."""

from typing import NamedTuple

from cohortlens.karyotype.subtypes.cases import PLOIDY_CLASSES, Case, Change, Join
from cohortlens.karyotype.subtypes.junctions import Junctions, is_band

JUNCTION, BREAKPOINT, PLOIDY, IMBALANCE = "rearrangement", "breakpoint", "ploidy", "imbalance"
# These say that something is there, but not what.
UNIDENTIFIED = ("marker", "ploidy")


class Mark(NamedTuple):
    """Something that cases can share: `9q34;22q11`, `11q23`, `hypodiploid`, `del(5q)`, `+8`."""

    kind: str
    what: str


class Marked(NamedTuple):
    """A case, with the change that gives it each mark (None for ploidy and complexity)."""

    case: Case
    marks: dict[Mark, Change | None]


COMPLEXITY = Mark("complexity", "complex")


def mark_cases(cases: list[Case], junctions: Junctions) -> list[Marked]:
    distinct = {change for case in cases for change in case.changes}
    marks_of = {change: _marks_of(change, junctions) for change in distinct}
    marked = []
    for case in cases:
        marks: dict[Mark, Change | None] = {}
        # The stemline's changes come last, so that a mark traces to one of them if it can.
        for change in sorted(case.changes, key=lambda change: change.stemline):
            marks.update(dict.fromkeys(marks_of[change], change))
        if case.ploidy:
            marks[Mark(PLOIDY, PLOIDY_CLASSES[case.ploidy])] = None
        if case.complex:
            marks[COMPLEXITY] = None
        marked.append(Marked(case, marks))
    return marked


def junction_mark(join: Join) -> Mark:
    return Mark(JUNCTION, ";".join(join))


def join_of(mark: Mark) -> Join:
    first, second = mark.what.split(";")
    return first, second


def _marks_of(change: Change, junctions: Junctions) -> list[Mark]:
    joins = junctions.of(change)
    marks = [junction_mark(join) for join in joins]
    sites = {site for join in joins for site in join if is_band(site)}
    if not change.balanced:
        sites &= junctions.exact
    marks += [Mark(BREAKPOINT, site) for site in sorted(sites)]
    if change.balanced or change.kind in UNIDENTIFIED:
        return marks
    return marks + [Mark(IMBALANCE, name) for name in _imbalances(change)]


def _imbalances(change: Change) -> list[str]:
    """An unbalanced rearrangement counts as the deletion and the duplication that it amounts to."""
    if change.kind in ("gain", "loss", "isochromosome", "ring", "extra", "amplification"):
        return [change.lesion]
    arms = [f"del({arm})" for arm in change.loses] + [f"dup({arm})" for arm in change.gains]
    return arms or ([] if change.kind == "translocation" else [change.lesion])
