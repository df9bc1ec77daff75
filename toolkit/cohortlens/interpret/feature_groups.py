"""Group loss, gain and fusion features into events that are each one thing.

Abrams et al. run PAM on the features. That puts every feature somewhere, so the rare ones end up in
mixed bags, and it gives each one place only, though 14q32 belongs to t(8;14) and to t(14;18). Here
the genome groups losses and gains, and breakpoints are paired by how they occur together.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from cohortlens.cluster.space.profiles import Profiles
from cohortlens.errors import InputError, some_of
from cohortlens.karyotype import BANDS, FEATURES, name_features

Flags = NDArray[np.bool_]
Pair = tuple[int, int]
Part = tuple[str, str]
NO_ROWS = np.empty(0, np.intp)

# An arm counts as lost or gained whole from this share of its bands on.
WHOLE = 0.8
# Two breakpoints make an event if they are the only two in this share of the cases that have both,
ALONE = 0.25
# or if this share of the cases that have the rarer one have both.
INSEPARABLE = 0.5
# A pair is considered once it is the only two breakpoints in this share of all cases.
RAREST_PAIR = 0.0005
# Their short arms hold only satellites, and the loss of one has no name.
ACROCENTRIC = ("13", "14", "15", "21", "22")


@dataclass(frozen=True, eq=False)
class FeatureGroup:
    """An event: its features, and which profiles have it. `whole` is ±1 for a whole chromosome."""

    name: str
    members: list[str]
    carriers: Flags
    whole: int = 0


def group_features(profiles: Profiles) -> list[FeatureGroup]:
    """Every event that some profile has, under a name of its own."""
    genome = _Genome(profiles)
    chromosomes = BANDS["chromosome"].unique()
    groups = [group for name in chromosomes for group in _copy_changes(genome, name)]
    groups += _rearrangements(genome)
    groups += _lone_breakpoints(genome)
    return [group for group in groups if group.carriers.any()]


class _Genome:
    """How much of each major band (9q34, not 9q34.1) each profile has lost, gained or fused.

    A *part* is a kind of feature and a place: an arm or a major band. `unclaimed` are the losses
    and gains, and `free` the breakpoints, that no event explains yet. `partial` says, for each arm,
    which profiles have lost or gained it without the rest of its chromosome.
    """

    def __init__(self, profiles: Profiles) -> None:
        layout = _layout(profiles.features)
        first = layout.drop_duplicates(["kind", "major"])
        columns, starts = layout["column"].to_numpy(), first.index.to_numpy()
        self.weights = profiles.weights
        self.counts = np.hstack([
            np.add.reduceat(bits.take(columns, axis=1), starts, axis=1, dtype=np.uint8).T
            for bits, _ in profiles.blocks()
        ])  # fmt: skip
        self.sizes = np.diff(starts, append=len(layout))
        self.tips = first["major"].where(first["tip"], "").to_numpy()
        self.rows = _rows_by_part(first)
        occurring = layout[profiles.counts()[columns] > 0]
        names = occurring["feature"].to_numpy()
        self.features = {part: names[at].tolist() for part, at in _rows_by_part(occurring).items()}
        fusions = (first["kind"] == "Fusion").to_numpy()
        self.breakpoints = first[fusions].set_index("major")
        self.free = self.counts[fusions] > 0
        self.unclaimed: dict[Part, Flags] = {}
        self.partial: dict[str, Flags] = {}

    def any_of(self, part: Part) -> Flags:
        return np.logical_or.reduce(self.counts[self.rows.get(part, NO_ROWS)] > 0)

    def most_of(self, part: Part) -> Flags:
        rows = self.rows.get(part, NO_ROWS)
        return self.counts[rows].sum(axis=0) >= max(WHOLE * self.sizes[rows].sum(), 1)

    def beyond_tip(self, part: Part) -> Flags:
        """Who has the change on this arm, other than in a last band that is also a breakpoint.

        The model counts the band of a break as lost, but add(14)(q32) is no deletion of 14q.
        """
        rows = self.rows.get(part, NO_ROWS)
        changed = self.counts[rows] > 0
        for at in np.flatnonzero(self.tips[rows] != ""):
            changed[at] &= ~self.any_of(("Fusion", self.tips[rows][at]))
        return np.logical_or.reduce(changed)

    def members(self, *parts: Part) -> list[str]:
        """The features of these parts that some profile has."""
        return [feature for part in parts for feature in self.features.get(part, [])]

    def claim(self, test: Callable[[Part], Flags], *parts: Part) -> tuple[list[str], Flags]:
        """The members and carriers of the event whose parts all pass `test` and are unclaimed."""
        carriers = np.all([test(part) & self.unclaimed[part] for part in parts], axis=0)
        for part in parts:
            self.unclaimed[part] &= ~carriers
        return self.members(*parts), carriers


def _layout(features: pd.Index) -> pd.DataFrame:
    """A row for each feature, by kind and then along the genome, with its `column` in the table."""
    if not features.isin(FEATURES).all():
        raise InputError(
            f"Events are found in the columns of lgf_matrix(), such as 'Loss_5q31.1', but the "
            f"table has {some_of(features[~features.isin(FEATURES)])}."
        )
    kind, band = zip(*(feature.split("_") for feature in features), strict=True)
    major = BANDS.index.to_series().str.split(".").str[0]
    tips = major.groupby(BANDS["chromosome"]).agg(["first", "last"]).to_numpy().ravel()
    bands = BANDS.assign(major=major, arm=major.str[:-2], tip=major.isin(tips))
    rows = bands.assign(place=range(len(bands))).loc[list(band)]
    rows = rows.assign(kind=kind, feature=features, column=range(len(features)))
    return rows.sort_values(["kind", "place"], ignore_index=True)


def _rows_by_part(rows: pd.DataFrame) -> dict[Part, NDArray[np.intp]]:
    return rows.groupby(["kind", "arm"]).indices | rows.groupby(["kind", "major"]).indices


def _copy_changes(genome: _Genome, chromosome: str) -> Iterator[FeatureGroup]:
    """Whole chromosomes, isochromosomes, extra derivatives and then parts of arms, in that order.

    What an earlier one explains does not count again: a case with −7 has no del(7q).
    """
    p, q = arms = chromosome + "p", chromosome + "q"
    parts = [(kind, arm) for kind in ("Loss", "Gain") for arm in arms]
    genome.unclaimed = {part: genome.beyond_tip(part) for part in parts}

    for kind, sign, copies in (("Loss", "−", -1), ("Gain", "+", 1)):
        members, carriers = genome.claim(genome.most_of, (kind, p), (kind, q))
        yield FeatureGroup(sign + chromosome, members, carriers, copies)
    for lost, gained in ((p, q), (q, p)):
        members, carriers = genome.claim(genome.most_of, ("Loss", lost), ("Gain", gained))
        genome.free[genome.breakpoints.index == gained + "10"] &= ~carriers
        yield FeatureGroup(f"i({gained})", members, carriers)
    for arm in arms:
        genome.partial[arm] = genome.unclaimed["Loss", arm] | genome.unclaimed["Gain", arm]

    def at_centromere(part: Part) -> Flags:
        return genome.any_of((part[0], part[1] + "10"))

    yield FeatureGroup(
        f"+der({chromosome})", *genome.claim(at_centromere, ("Gain", p), ("Gain", q))
    )
    for kind, arm in parts:
        members, carriers = genome.claim(genome.any_of, (kind, arm))
        if members and (arm == q or chromosome not in ACROCENTRIC):
            yield FeatureGroup(name_features(members), members, carriers)


def _rearrangements(genome: _Genome) -> Iterator[FeatureGroup]:
    """The pairs of breakpoints as events. Laboratories differ by a band, so neighbours are one."""
    arms = genome.breakpoints["arm"].to_numpy()
    carriers_of = dict(_pairs(genome))
    variants = DisjointSet(carriers_of)
    for one, other in combinations(carriers_of, 2):
        if all(arms[a] == arms[b] and abs(a - b) <= 1 for a, b in zip(one, other, strict=True)):
            variants.merge(one, other)
    best_first: dict[Pair, list[Pair]] = {}
    for pair in carriers_of:
        best_first.setdefault(variants[pair], []).append(pair)
    for pairs in best_first.values():
        carriers = np.any([carriers_of[pair] for pair in pairs], axis=0)
        bands = genome.breakpoints.index[np.unique(pairs)]
        members = genome.members(*(("Fusion", band) for band in bands))
        yield FeatureGroup(_pair_name(genome, pairs[0], carriers), members, carriers)


def _pairs(genome: _Genome) -> Iterator[tuple[Pair, Flags]]:
    """Breakpoints that go together, the best attested first. Each has one partner in a case."""
    free, weights = genome.free, genome.weights
    chromosomes, arms = genome.breakpoints[["chromosome", "arm"]].to_numpy().T
    alone = free.sum(axis=0) == 2
    ends = np.nonzero(free[:, alone].T)[1].reshape(-1, 2)
    support = pd.Series(weights[alone]).groupby([ends[:, 0], ends[:, 1]]).sum()
    support = support[support >= RAREST_PAIR * weights.sum()]
    for a, b in support.sort_values(ascending=False, kind="stable").index:
        carriers = free[a] & free[b]
        if chromosomes[a] == chromosomes[b]:
            # Beside a loss or a gain, they are more likely its two ends.
            carriers &= ~(genome.partial[arms[a]] | genome.partial[arms[b]])
        simple, both, *each = (weights @ who for who in (carriers & alone, carriers, *free[[a, b]]))
        if simple and (simple >= ALONE * both or both >= INSEPARABLE * min(each)):
            free[[a, b]] &= ~carriers
            yield (a, b), carriers


def _pair_name(genome: _Genome, pair: Pair, carriers: Flags) -> str:
    ends = genome.breakpoints.iloc[list(pair)]
    # ISCN names a sex chromosome first.
    ends = ends.sort_values("chromosome", key=lambda names: names.str.isdigit(), kind="stable")
    one, other = ends["chromosome"]
    first, second = ends.index.str[-3:]
    if one == other:
        return f"inv({one})({first}{second})"
    # A chromosome with both centromeres lacks what lay beyond both breaks.
    both_lost = np.all([genome.beyond_tip(("Loss", arm)) for arm in ends["arm"]], axis=0)
    mostly = genome.weights @ (carriers & both_lost) > genome.weights @ (carriers & ~both_lost)
    symbol = "t" if not mostly else "der" if first[1:] == second[1:] == "10" else "dic"
    return f"{symbol}({one};{other})({first};{second})"


def _lone_breakpoints(genome: _Genome) -> Iterator[FeatureGroup]:
    """Breakpoints without a recurrent partner, unless they only bound a loss or a gain."""
    for (major, arm), free in zip(genome.breakpoints["arm"].items(), genome.free, strict=True):
        members = genome.members(("Fusion", major))
        yield FeatureGroup(f"{major} rearranged", members, free & ~genome.partial[arm])
