"""Tell which of a cohort's groups a sample belongs to, how surely, and whether to any."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import numpy as np
import pandas as pd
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
REACH_MARGIN = 1.25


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
    indicators = np.eye(groups.max() + 1)[groups]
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

    genes: all of the cohort's, over which a sample is standardised. `used` are the variable ones.
    members: the clustered samples × `used`, centred and scaled.
    reach: for each cluster, how far a sample may lie from its nearest member and still belong.
    """

    kind: ClassVar[str] = "subtypes"

    genes: pd.Index
    labels: pd.Series
    reach: dict[str, float]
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
        space = Components.of(profiles_of(cohort.values), rows, pd.factorize(cohort.patients)[0])
        discriminant = held_out_chances(space, groups)[1]
        return cls(
            genes=cohort.values.index,
            labels=labels,
            reach=dict(zip(grouping.clusters, _reach(space, groups), strict=True)),
            used=space.genes,
            centre=space.centre,
            factors=space.factors,
            members=space.scaled,
            coefficients=space.coefficients(np.eye(grouping.k)[groups]),
            means=discriminant.means,
            whitening=discriminant.whitening,
        )

    def place(self, new: pd.DataFrame) -> dict[Hashable, Placement]:
        profiles = profiles_of(new.loc[self.genes])[:, self.used]
        scaled = (profiles - self.centre) * self.factors
        chances = Discriminant(self.means, self.whitening).chances(scaled @ self.coefficients)
        squares = squared_distances(scaled, self.members.astype(float))
        distances = pd.DataFrame(np.sqrt(squares / len(self.used)), columns=self.labels.index)
        return {
            name: self._place(pd.Series(chances[at], list(self.reach)), distances.iloc[at])
            for at, name in enumerate(new.columns)
        }

    def stored(self) -> tuple[Header, Arrays]:
        header = {"genes": list(self.genes), "labels": self.labels.to_dict(), "reach": self.reach}
        return header, {f.name: getattr(self, f.name) for f in fields(self) if f.name not in header}

    @classmethod
    def restore(cls, header: Header, arrays: Arrays) -> Self:
        own = {field.name: arrays[field.name] for field in fields(cls) if field.name not in header}
        return cls(pd.Index(header["genes"]), pd.Series(header["labels"]), header["reach"], **own)

    def _place(self, chances: pd.Series, distances: pd.Series) -> Placement:
        nearest, *others = chances.sort_values(ascending=False, kind="stable").index
        gap, cases = distances[self.labels == nearest].min(), nearest_cases(distances)
        if gap > self.reach[nearest]:
            note = f"a member would lie within {self.reach[nearest]:.3g} of another"
            return Placement(UNLIKE_ANY, nearest, gap, cases, note)
        return Placement(nearest, nearest, gap, cases, "", chances[nearest], next(iter(others), ""))


def _reach(space: Components, groups: Positions) -> list[float]:
    gaps = pd.Series(space.distances_to_others().min(axis=1), dtype=float).replace(np.inf, 0)
    return (REACH_MARGIN * gaps.groupby(groups).max()).tolist()
