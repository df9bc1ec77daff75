"""Tell which of a cohort's groups a sample belongs to, how surely, and whether to any."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax

from cohortlens.cluster.grouping import Grouping
from cohortlens.cluster.placement import (
    UNLIKE_ANY,
    Arrays,
    Header,
    Placement,
    Placer,
    nearest_cases,
)
from cohortlens.expression.cohort import ExpressionCohort
from cohortlens.expression.components import (
    Components,
    Floats,
    Positions,
    profiles_of,
    squared_distances,
)

# Scores scatter with heavy tails, and a normal curve would be far too sure of a stray sample.
TAIL_DEGREES = 8
# A sample is unlike a cluster when it strays this many times further than nine members in ten.
REACH_MARGIN = 2.0
USUAL_SHARE = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class Discriminant:
    """Where each group's held-out scores lie, and how they scatter."""

    means: Floats
    whitening: Floats

    @classmethod
    def of(cls, scores: Floats, groups: Positions, weights: Floats) -> Self:
        membership = np.eye(groups.max() + 1)[groups] * weights[:, None]
        means = (membership / membership.sum(axis=0)).T @ scores
        residuals = scores - means[groups]
        scatter = (residuals.T * weights) @ residuals / weights.sum()
        variances, axes = np.linalg.eigh(scatter)
        return cls(means, axes / np.sqrt(variances + variances.mean() / 10 + 1e-12))

    def chances(self, scores: Floats) -> Floats:
        """Samples × groups, summing to 1, with every group as likely beforehand."""
        squares = squared_distances(scores @ self.whitening, self.means @ self.whitening)
        power = (TAIL_DEGREES + len(self.means) - 1) / 2
        return softmax(-power * np.log1p(squares / TAIL_DEGREES), axis=1)


def held_out_chances(space: Components, groups: Positions) -> tuple[Floats, Discriminant]:
    """Each sample's chance of each group, judged by the other patients alone."""
    indicators: Floats = np.eye(groups.max() + 1)[groups]
    if indicators.shape[1] == 1 or not space.patients.any():
        scores = indicators
    else:
        scores = space.held_out(indicators)
    scores = scores - np.average(indicators, axis=0, weights=space.weights)
    discriminant = Discriminant.of(scores, groups, space.weights)
    return discriminant.chances(scores), discriminant


@dataclass(frozen=True, eq=False, repr=False)
class SubtypePlacer(Placer[pd.DataFrame]):
    """Places samples whose values were prepared like the cohort's, under any method's groups.

    genes: all of the cohort's, over which `gauge` levels a sample. `used` are the variable ones.
    members: the clustered samples × `used`, centred and scaled.
    reach: for each cluster, how far a sample may stray outside its members' range and still belong.
    """

    kind: ClassVar[str] = "subtypes"

    genes: pd.Index
    labels: pd.Series
    reach: dict[str, float]
    gauge: Floats
    used: Positions
    centre: Floats
    factors: Floats
    members: Floats
    coefficients: Floats
    means: Floats
    whitening: Floats

    @classmethod
    def of(cls, cohort: ExpressionCohort, grouping: Grouping) -> Self:
        labels = grouping.labels.loc[cohort.samples]
        groups = pd.Index(grouping.clusters).get_indexer(labels)
        rows = np.flatnonzero(groups >= 0)
        labels, groups = labels.iloc[rows], groups[rows]
        profiles, gauge = profiles_of(cohort.values)
        space = Components.of(profiles, rows, pd.factorize(cohort.patients)[0])
        discriminant = held_out_chances(space, groups)[1]
        return cls(
            genes=cohort.values.index,
            labels=labels,
            reach={name: _reach(space, groups == at) for at, name in enumerate(grouping.clusters)},
            gauge=gauge,
            used=space.genes,
            centre=space.centre,
            factors=space.factors,
            members=space.scaled,
            coefficients=space.coefficients(np.eye(grouping.k)[groups]),
            means=discriminant.means,
            whitening=discriminant.whitening,
        )

    def place(self, new: pd.DataFrame) -> dict[Hashable, Placement]:
        profiles = profiles_of(new.loc[self.genes], self.gauge)[0][:, self.used]
        scaled = (profiles - self.centre) * self.factors
        chances = Discriminant(self.means, self.whitening).chances(scaled @ self.coefficients)
        squares = squared_distances(scaled.astype(float), self.members.astype(float))
        distances = pd.DataFrame(np.sqrt(squares / len(self.used)), columns=self.labels.index)
        return {
            name: self._place(scaled[at], pd.Series(chances[at], [*self.reach]), distances.iloc[at])
            for at, name in enumerate(new.columns)
        }

    def stored(self) -> tuple[Header, Arrays]:
        header = {"genes": list(self.genes), "labels": self.labels.to_dict(), "reach": self.reach}
        return header, {f.name: getattr(self, f.name) for f in fields(self) if f.name not in header}

    @classmethod
    def restore(cls, header: Header, arrays: Arrays) -> Self:
        own = {field.name: arrays[field.name] for field in fields(cls) if field.name not in header}
        return cls(pd.Index(header["genes"]), pd.Series(header["labels"]), header["reach"], **own)

    @cached_property
    def _ranges(self) -> dict[str, tuple[Floats, Floats]]:
        members = {name: self.members[self.labels.to_numpy() == name] for name in self.reach}
        return {name: (own.min(axis=0), own.max(axis=0)) for name, own in members.items()}

    def _place(self, sample: Floats, chances: pd.Series, distances: pd.Series) -> Placement:
        nearest, *others = chances.sort_values(ascending=False, kind="stable").index
        gap, cases = distances[self.labels == nearest].min(), nearest_cases(distances)
        if _straying(sample, *self._ranges[nearest]) > self.reach[nearest]:
            note = f"many of its genes lie far outside their range in cluster {nearest}"
            return Placement(UNLIKE_ANY, nearest, gap, cases, note)
        return Placement(nearest, nearest, gap, cases, "", chances[nearest], next(iter(others), ""))


def _straying(samples: Floats, lowest: Floats, highest: Floats) -> Floats:
    """How far genes lie outside a range, in root mean square.

    Plain distance will not do: normal brain is as near to an impure glioma as gliomas are to each
    other, but it goes beyond every one of them.
    """
    return np.sqrt(np.square(samples - samples.clip(lowest, highest)).mean(axis=-1))


def _reach(space: Components, inside: NDArray[np.bool_]) -> float:
    """From how far each patient strays outside the range of the cluster's other patients."""
    by_patient = pd.DataFrame(space.scaled[inside]).groupby(space.patients[inside])
    if by_patient.ngroups == 1:
        # Nothing shows how the cluster varies, so allow it the cohort's own spread.
        return REACH_MARGIN * float(space.scaled.std())
    lows: Floats = by_patient.min().to_numpy()
    highs: Floats = by_patient.max().to_numpy()
    lowest, low = np.partition(lows, 1, axis=0)[:2]
    high, highest = np.partition(highs, -2, axis=0)[-2:]
    floor = np.where(lows == lowest, low, lowest)
    ceiling = np.where(highs == highest, high, highest)
    strayed = np.hypot(_straying(lows, floor, highest), _straying(highs, lowest, ceiling))
    return REACH_MARGIN * float(np.quantile(strayed, USUAL_SHARE))
