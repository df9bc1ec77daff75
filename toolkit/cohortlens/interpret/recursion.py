"""Cluster again on what is left once the defining events are gone, as Abrams et al. propose."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cohortlens.cluster import Grouping, cluster_profiles
from cohortlens.interpret.events import DEFINING, Events
from cohortlens.wording import counted, in_words, paragraph

# An event is removed if this share of some cluster has it.
FULLY_DEFINING = 0.9
# A second-round cluster that takes more than this from one first-round cluster only repeats it.
MOST_FROM_ONE = 0.5
FEWEST_CASES = 10
MOST_CASES = 2500
COLUMNS = ["cluster", "size", "events", "top_frequency", "mostly_from", "from_share"]


@dataclass(frozen=True, eq=False)
class Residual:
    """The second round's clusters, named R1, R2, …, and the events `removed` before it.

    `events` are those in 60% or more of a cluster. `mostly_from` is the first round's cluster that
    gave it the most cases, and `from_share` that share. `labels` has the cases not left empty.
    """

    table: pd.DataFrame
    labels: pd.Series
    removed: tuple[str, ...]
    notes: tuple[str, ...] = ()
    untested: str = ""

    def describe(self) -> str:
        if self.untested:
            return paragraph(f"A second round could not be tested: {self.untested}.", *self.notes)
        defined = self.table[self.table["top_frequency"] >= DEFINING]
        crossing = defined[defined["from_share"] <= MOST_FROM_ONE]
        largest = [
            f"{row.events.replace(', ', ' with ')} ({counted(row.size, 'case')})"
            for row in crossing.itertuples()
        ]
        return paragraph(
            f"With the {counted(len(self.removed), 'defining event')} removed, "
            f"{counted(len(self.labels), 'case')} still had a lesion, and formed "
            f"{counted(len(self.table), 'cluster')}. Another event defines "
            f"{len(defined) or 'none'} of these.",
            f"Those that cut across the first round's clusters: {in_words(largest, 3)}. They are "
            "leads, and were not tested against chance."
            if largest
            else "None adds to the first round by cutting across its clusters.",
            *self.notes,
        )


def recluster_residual(
    features: pd.DataFrame, grouping: Grouping, events: Events, seed: int = 0
) -> Residual:
    """Remove the events that 90% of some cluster has, drop the cases left empty, and start over."""
    top = events.frequency.loc[list(grouping.medoids)].max()
    removed = tuple(top.index[top >= FULLY_DEFINING])
    if not removed:
        return _untested(removed, f"no event is in {FULLY_DEFINING:.0%} of a cluster")
    cases = grouping.labels.index[grouping.labels != "normal"].sort_values()
    notes: tuple[str, ...] = ()
    if len(cases) > MOST_CASES:
        notes = (
            f"This used {MOST_CASES:,} of the {len(cases):,} abnormal cases, drawn at random.",
        )
        cases = cases[np.random.default_rng(seed).choice(len(cases), MOST_CASES, replace=False)]
    residual = _without(features.loc[cases], events, removed)
    if len(residual) < FEWEST_CASES:
        reason = f"fewer than {FEWEST_CASES} cases have a lesion besides the defining events"
        return _untested(removed, reason, notes)
    again = cluster_profiles(residual, seed=seed)
    if again.k == 0:
        return _untested(removed, "no lesion recurs besides the defining events", notes)

    labels = again.labels.mask(again.labels.isin(list(again.medoids)), "R" + again.labels)
    presence = events.presence.loc[residual.index].drop(columns=list(removed))
    rows = [
        _summary(f"R{label}", presence[again.labels == label], grouping.labels)
        for label in again.medoids
    ]
    return Residual(pd.DataFrame(rows, columns=COLUMNS), labels, removed, notes)


def _summary(label: str, presence: pd.DataFrame, first_round: pd.Series) -> tuple[object, ...]:
    frequency = presence.mean().sort_values(ascending=False, kind="stable")
    defining = ", ".join(frequency.index[frequency >= DEFINING])
    origins = first_round.loc[presence.index].value_counts(normalize=True).sort_index()
    top = max(frequency, default=0.0)
    return label, len(presence), defining, top, origins.idxmax(), origins.max()


def _without(features: pd.DataFrame, events: Events, removed: tuple[str, ...]) -> pd.DataFrame:
    """Clear each event in its carriers alone: a case with del(7q) keeps it when −7 goes."""
    bits = features.to_numpy(bool, copy=True)
    kind, arm = features.columns.str.extract(r"(\w+)_(\w+?[pq])").to_numpy().T
    for event in removed:
        own = features.columns.isin(events.members[event])
        if event.startswith(("del(", "dup(", "i(")):
            # Its breakpoints would otherwise come back as a new lesion.
            own |= (kind == "Fusion") & np.isin(arm, list(set(arm[own])))
        carriers = events.presence.loc[features.index, event].to_numpy()
        bits[np.ix_(carriers, own)] = False
    return pd.DataFrame(bits, features.index, features.columns)[bits.any(axis=1)]


def _untested(removed: tuple[str, ...], reason: str, notes: tuple[str, ...] = ()) -> Residual:
    return Residual(pd.DataFrame(columns=COLUMNS), pd.Series(dtype=str), removed, notes, reason)
