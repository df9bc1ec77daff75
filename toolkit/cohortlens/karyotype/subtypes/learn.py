"""Find the cohort's founders. What founds a tumour recurs, and needs little else beside it.

The constants were set on the tables of docs/karyotype-subtypes.md.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from math import ceil

import numpy as np
from scipy.special import pdtrc

from cohortlens.karyotype.subtypes.cases import HYPERDIPLOID, NUMERICAL, Case
from cohortlens.karyotype.subtypes.founders import Founder, carriers_of, settle
from cohortlens.karyotype.subtypes.junctions import Junctions
from cohortlens.karyotype.subtypes.marks import (
    BREAKPOINT,
    COMPLEXITY,
    IMBALANCE,
    JUNCTION,
    PLOIDY,
    Mark,
    Marked,
    join_of,
    junction_mark,
    mark_cases,
)
from cohortlens.karyotype.subtypes.mixture import evidence_for_two

BY_JUNCTION, BY_BREAKPOINT, BY_PLOIDY, BY_OTHER_PARTNERS, BY_IMBALANCE, BY_COMPLEXITY = range(6)
# About how many breakpoints, and rearrangements, can be told apart under the microscope.
BREAKPOINTS, JUNCTIONS = 300, 2500
# Chance alone may be expected to make this many of either kind recur as often as a founder must.
FALSE_FOUNDERS = 0.25
# Gains, losses and complexity recur in any cohort, so they need this share of the abnormal cases.
SMALLEST_SHARE, FEWEST = 0.01, 3
# What has this share of the abnormal cases is a disease of its own in this cohort.
MAJOR, FEWEST_MAJOR = 0.15, 8
# A rearrangement with more than this share of a breakpoint's cases owns the breakpoint.
OWNS = 0.75


def find_founders(cases: list[Case]) -> tuple[Junctions, list[Founder]]:
    """The rearrangements of these abnormal cases, and every founder with enough cases."""
    changes = [change for case in cases for change in case.changes]
    junctions = Junctions.learn(changes)
    marked = mark_cases(cases, junctions)
    shared, pooled = _shared_breakpoints(marked, junctions)
    if shared:
        junctions = Junctions.learn(changes, [mark.what for mark in shared])
        marked = mark_cases(cases, junctions)
    fewest = smallest_group(len(cases))
    recurrent = _beyond_chance(len(junctions.rank), JUNCTIONS)
    founders = [
        Founder(mark, BY_JUNCTION, recurrent)
        for mark, own in carriers_of(marked, JUNCTION).items()
        if len(own) >= recurrent and mark not in pooled and (_balanced(mark, own) or _plain(own))
    ]
    founders += [Founder(mark, BY_BREAKPOINT, recurrent) for mark in shared]
    founders += _ploidy_classes(settle(founders, marked)[None], len(cases))
    founders += _other_partners(settle(founders, marked)[None], marked, founders)
    founders += _imbalances(settle(founders, marked)[None], marked, fewest)
    return junctions, [*founders, Founder(COMPLEXITY, BY_COMPLEXITY, fewest)]


def smallest_group(cases: int) -> int:
    return max(FEWEST, ceil(SMALLEST_SHARE * cases))


def _beyond_chance(events: int, places: int) -> int:
    """The fewest hits that one of so many places is unlikely to get, if events fall at random."""
    return next(n for n in count(2) if places * pdtrc(n - 1, events / places) <= FALSE_FOUNDERS)


def _most(flags: Iterable[bool]) -> bool:
    counts = Counter(flags)
    return counts[True] > counts[False]


def _plain(cases: Iterable[Marked]) -> bool:
    return _most(not case.tangled for case, _ in cases)


def _balanced(mark: Mark, carriers: list[Marked]) -> bool:
    return _most(bool((change := marks[mark]) and change.balanced) for _, marks in carriers)


def _major(cases: int, cohort: int) -> bool:
    return cases >= max(FEWEST_MAJOR, MAJOR * cohort)


def _fewest_partners(cases: Iterable[Marked]) -> int:
    balanced = {
        mark
        for _, marks in cases
        for mark, change in marks.items()
        if mark.kind == JUNCTION and change and change.balanced
    }
    return max(FEWEST, _beyond_chance(2 * len(balanced), BREAKPOINTS))


def _shared_breakpoints(cases: list[Marked], junctions: Junctions) -> tuple[list[Mark], set[Mark]]:
    """The breakpoints that found one disease with many partners, and the rearrangements pooled.

    11q23 is one in leukaemia. 14q32 in lymphoma is none: each partner makes another disease, which
    shows in its numbers, or in the many and different changes that come with it.
    """
    fewest = _fewest_partners(cases)
    shared: list[Mark] = []
    pooled: set[Mark] = set()
    for site, carriers in carriers_of(cases, BREAKPOINT).items():
        if len(carriers) < fewest:
            break
        partners = defaultdict(list)
        for marked in carriers:
            change = marked.marks[site]
            # A three-way variant counts once, for its usual translocation.
            if change and (mark := junction_mark(junctions.of(change)[0])) not in pooled:
                partners[mark].append(marked)
        own = [marked for each in partners.values() for marked in each]
        lead = max(map(len, partners.values()), default=0)
        if len(partners) < fewest or lead > OWNS * len(own) or _major(lead, len(cases)):
            continue
        alike = {
            mark: each
            for mark, each in partners.items()
            if site.what in join_of(mark) and (len(each) < FEWEST or not _differ(each, own, site))
        }
        if len(alike) >= fewest and _plain(m for each in alike.values() for m in each):
            shared.append(site)
            pooled.update(alike)
    return shared, pooled


def _differ(some: list[Marked], carriers: list[Marked], site: Mark) -> bool:
    """Whether some of a breakpoint's carriers have other passengers than the rest."""
    inside, everywhere = (
        Counter(
            mark
            for _, marks in cases
            for mark, change in marks.items()
            if mark.kind == IMBALANCE and change != marks[site]
        )
        for cases in (some, carriers)
    )
    if not everywhere:
        return False
    first, both = np.array([(inside[mark], everywhere[mark]) for mark in sorted(everywhere)]).T
    return bool(evidence_for_two(first, both - first) > np.log(len(carriers)))


def _ploidy_classes(rest: list[Marked], cohort: int) -> list[Founder]:
    """A ploidy amid many structural changes is a late accident, unless it is myeloma's."""
    return [
        Founder(mark, BY_PLOIDY, FEWEST)
        for mark, own in carriers_of(rest, PLOIDY).items()
        if _plain(own) or (mark.what == HYPERDIPLOID and _major(len(own), cohort))
    ]


def _other_partners(
    rest: list[Marked], cases: list[Marked], earlier: Sequence[Founder]
) -> list[Founder]:
    """Breakpoints that still recur once the rearrangements that found groups are taken out."""
    fewest, taken = _fewest_partners(cases), {founder.mark for founder in earlier}
    return [
        Founder(mark, BY_OTHER_PARTNERS, fewest)
        for mark, own in carriers_of(rest, BREAKPOINT).items()
        if len(own) >= fewest and mark not in taken and _plain(own)
    ]


def _imbalances(rest: list[Marked], cases: list[Marked], fewest: int) -> list[Founder]:
    """First come those that most often stand alone, since a passenger seldom does.

    One keeps its complex cases where whole chromosomes are all that makes most of them complex.
    """
    everywhere = carriers_of(cases, IMBALANCE)

    def precedence(mark: Mark) -> tuple[float, bool]:
        own = everywhere[mark]
        alone = sum(case.abnormalities == 1 for case, _ in own)
        changes = (marks[mark] for _, marks in own)
        return -alone / (len(own) + 1), _most(bool(c and c.kind in NUMERICAL) for c in changes)

    frequent = {m: own for m, own in carriers_of(rest, IMBALANCE).items() if len(own) >= fewest}
    return [
        Founder(mark, BY_IMBALANCE, fewest, _plain(m for m in frequent[mark] if m.case.complex))
        for mark in sorted(frequent, key=precedence)
    ]
