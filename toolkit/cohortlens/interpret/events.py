"""What each cluster of karyotypes is, in events: Table 1 of Abrams et al. 2021."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cohortlens.cluster import Grouping
from cohortlens.cluster.space.points import locate
from cohortlens.cluster.space.profiles import Profiles
from cohortlens.interpret.feature_groups import FeatureGroup, group_features
from cohortlens.wording import counted

# An event defines a cluster from this frequency on. Clusters are counted at each of the levels.
DEFINING = 0.6
LEVELS = (99, 95, 90, 80, 70, 60)
# An event is listed if it defines a cluster, or if this share of the abnormal cases have it.
RECURRENT = 0.005
SHOWN_EVENTS, SHOWN_DISEASES = 3, 3
# Whole chromosomes gained, net of those lost, in a cluster's median case: 51 chromosomes and up is
# high hyperdiploid, and 39 or fewer low hypodiploid. A triploid has gained nearly every one.
HIGH_HYPERDIPLOID, POLYPLOID, HYPODIPLOID = 5, 17, -7
# Events in the median case of a cluster that is called complex.
COMPLEX = 4


@dataclass(frozen=True, eq=False, repr=False)
class Events:
    """The recurrent events, commonest first, and how they fall on the clusters.

    `members` are each event's features, `presence` is samples × events and `frequency` labels ×
    events. `table` ranks the clusters by their most frequent event. `defined` counts, for each
    percentage, the clusters in which some event is at least that frequent.
    """

    members: dict[str, list[str]]
    presence: pd.DataFrame
    frequency: pd.DataFrame
    table: pd.DataFrame
    defined: pd.Series
    cluster_names: dict[str, str]
    clusters: list[str]
    notes: tuple[str, ...]

    def long(self) -> pd.DataFrame:
        """A row for each event that occurs in a cluster: how many `cases`, at what `frequency`."""
        rows, columns = np.nonzero(self.frequency.to_numpy())
        order = np.lexsort((-self.frequency.to_numpy()[rows, columns], rows))
        rows, columns = rows[order], columns[order]
        frequency = self.frequency.to_numpy()[rows, columns]
        sizes = self.table.loc[self.frequency.index[rows], "size"].to_numpy()
        return pd.DataFrame({
            "cluster": self.frequency.index[rows],
            "size": sizes,
            "event": self.frequency.columns[columns],
            "cases": (frequency * sizes).round().astype(int),
            "frequency": frequency,
            "defining": frequency >= DEFINING,
        })  # fmt: skip

    def describe(self) -> str:
        found = f"The features form {counted(len(self.members), 'recurrent event')}."
        if not self.clusters:
            return found
        counts = ", ".join(f"{count} at {level}%" for level, count in self.defined.items())
        return (
            f"{found} Of {counted(len(self.clusters), 'cluster')}, the number with an event at "
            f"least that frequent is {counts}."
        )

    def __repr__(self) -> str:
        return f"<Events: {len(self.members)} events in {len(self.clusters)} clusters>"


def find_events(
    features: pd.DataFrame, grouping: Grouping, disease: pd.Series | None = None
) -> Events:
    """Group the columns of an LGF matrix into named events, and count them in each cluster."""
    labels, profiles = grouping.labels, Profiles.from_table(features)
    profile_of = profiles.profile_of[locate(labels.index, profiles.samples, "the features")]
    sizes = grouping.table()["size"]
    label_of = sizes.index.get_indexer(labels)
    groups = group_features(profiles)

    cases = np.array(
        [np.bincount(label_of[g.carriers[profile_of]], minlength=len(sizes)) for g in groups]
    ).reshape(len(groups), len(sizes))
    totals, shares = cases.sum(axis=1), cases / sizes.to_numpy()
    defining = (shares[:, sizes.index.isin(grouping.medoids)] >= DEFINING).any(axis=1)
    fewest = max(2, int(np.ceil(RECURRENT * (~profiles.empty).sum())))
    by_count = np.argsort(-totals, kind="stable")
    listed = by_count[(defining | (totals >= fewest))[by_count]]
    names = pd.Index(_short_names([groups[at].name for at in listed]), name="event", dtype=object)

    carriers = np.array([groups[at].carriers for at in listed], bool)
    presence = carriers.reshape(len(listed), len(profiles.packed)).T[profile_of]
    frequency = pd.DataFrame(shares[listed].T, sizes.index, names)
    burden = _burden(groups, len(profiles.packed)).iloc[profile_of].groupby(label_of).median()
    cluster_names = {
        label: _name(frequency.loc[label], *burden.loc[at]) if label in grouping.medoids else label
        for at, label in enumerate(sizes.index)
    }
    table = _table(frequency, sizes, cluster_names, list(grouping.medoids))
    if disease is not None and disease.notna().any():
        table["diseases"] = _disease_shares(disease, labels)
    top = table.loc[list(grouping.medoids), "top_frequency"]
    rare = int((totals > 0).sum()) - len(listed)
    note = f"Events left out, as they are in under {fewest} cases and define no cluster: {rare:,}."
    return Events(
        {name: groups[at].members for name, at in zip(names, listed, strict=True)},
        pd.DataFrame(presence, labels.index, names, copy=False),
        frequency,
        table,
        pd.Series({level: int((top >= level / 100).sum()) for level in LEVELS}, name="clusters")
        .rename_axis("percent"),
        cluster_names,
        list(grouping.medoids),
        (note,) if rare else (),
    )  # fmt: skip


def _short_names(names: list[str]) -> list[str]:
    """Drop the bands, as in t(9;22), unless it takes them to tell two events apart."""
    short = [name.partition(")(")[0] + ")" if ")(" in name else name for name in names]
    uses = Counter(short)
    return [brief if uses[brief] == 1 else name for name, brief in zip(names, short, strict=True)]


def _burden(groups: list[FeatureGroup], size: int) -> pd.DataFrame:
    """For each profile, its events and the whole chromosomes that it gained, net."""
    events, gained = np.zeros((2, size), int)
    for group in groups:
        events += group.carriers
        gained[group.carriers] += group.whole
    return pd.DataFrame({"events": events, "gained": gained})


def _name(frequency: pd.Series, events: float, gained: float) -> str:
    ranked = frequency[frequency > 0].sort_values(ascending=False, kind="stable")
    defining = ranked.index[ranked >= DEFINING].tolist()
    listing = ", ".join(defining[:SHOWN_EVENTS] + ["…"] * (len(defining) > SHOWN_EVENTS))
    if gained >= POLYPLOID:
        return "polyploid"
    kinds = {
        "high hyperdiploid": gained >= HIGH_HYPERDIPLOID,
        "hypodiploid": gained <= HYPODIPLOID,
        "complex": events >= COMPLEX,
    }
    kind = next((kind for kind, holds in kinds.items() if holds), "")
    if defining:
        return f"{kind}: {listing}" if kind else listing
    return (kind or "mixed") + (
        f": {_percentages(ranked.head(1), link=' in ')}" if len(ranked) else ""
    )


def _table(
    frequency: pd.DataFrame, sizes: pd.Series, names: dict[str, str], clusters: list[str]
) -> pd.DataFrame:
    table = pd.DataFrame({
        "name": pd.Series(names),
        "size": sizes,
        "top_frequency": frequency.to_numpy().max(axis=1, initial=0),
        "events": [_percentages(row[row >= DEFINING]) for _, row in frequency.iterrows()],
    }, index=sizes.index)  # fmt: skip
    ranked = table.loc[clusters].sort_values(["top_frequency", "size"], ascending=False)
    return pd.concat([ranked, table.drop(clusters)])


def _disease_shares(disease: pd.Series, labels: pd.Series) -> pd.Series:
    known = disease.iloc[locate(labels.index, disease.index, "the diseases")].astype(object)
    by_label = known.where(known.notna(), "unknown").groupby(labels.to_numpy())
    shares = {label: own.astype(str).value_counts(normalize=True) for label, own in by_label}
    return pd.Series(
        {label: _percentages(own.sort_index(), SHOWN_DISEASES) for label, own in shares.items()}
    )


def _percentages(shares: pd.Series, most: int | None = None, link: str = " ") -> str:
    """`+21 100%, +X 85%`, rounded down so that 100% means all."""
    ranked = shares.sort_values(ascending=False, kind="stable").iloc[:most]
    percents = np.floor(100 * ranked + 1e-9).astype(int)
    return ", ".join(f"{name}{link}{percent or '<1'}%" for name, percent in percents.items())
