"""The few directions in which samples differ, and scores along them that flatter no grouping."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import eigh, qr

Floats = NDArray[np.floating]
Positions = NDArray[np.intp]

VARIABLE_GENES = 1000
# No gene counts for more than this rank does, so a handful, such as the Y chromosome's, cannot
# make a group.
CAPPED_SHARE = 0.05
MOST_COMPONENTS = 40
# A component counts half when it holds this many times the variance of an average one.
RIDGE = 3.0
# Up to this many samples the exact decomposition is the faster one.
MOST_SAMPLES_EXACT = 300
POWER_STEPS = 4


def profiles_of(values: pd.DataFrame) -> Floats:
    """Samples × genes, each sample with mean 0 and spread 1, so that no depth or dye counts."""
    profiles = np.array(values.to_numpy().T, np.float32, order="C")
    for profile in profiles:
        profile -= profile.mean(dtype=float)
        profile /= profile.std(dtype=float) or 1
    return profiles


def shares_of(patients: Positions) -> Floats:
    """Each sample's share of its patient."""
    return 1 / np.bincount(patients)[patients]


def moments(profiles: Floats, rows: Positions, weights: Floats) -> tuple[Floats, Floats]:
    """Each gene's weighted mean and variance over `rows`, without a copy of the table."""
    origin, sums = profiles[rows[0]], np.zeros((2, profiles.shape[1]))
    shares = (weights / weights.sum()).astype(profiles.dtype)
    for at in range(0, len(rows), 32):
        block = profiles[rows[at : at + 32]] - origin
        sums[0] += shares[at : at + 32] @ block
        sums[1] += shares[at : at + 32] @ np.square(block, out=block)
    return origin + sums[0], np.maximum(sums[1] - sums[0] ** 2, 0)


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """Principal components of some samples, on the genes that vary among them.

    A patient weighs the same however many samples are theirs.

    scaled: samples × `genes`, which is `(profiles[:, genes] - centre) * factors`.
    scores: samples × components. `variances` are their weighted sums of squares.
    """

    genes: Positions
    centre: Floats
    factors: Floats
    scaled: Floats
    patients: Positions
    scores: Floats
    variances: Floats
    total: float

    @classmethod
    def of(cls, profiles: Floats, rows: Positions, patients: Positions, seed: int = 0) -> Self:
        """`patients` numbers the patient of each of the `profiles`."""
        patients = np.unique(patients[rows], return_inverse=True)[1]
        weights = shares_of(patients)
        mean, variance = moments(profiles, rows, weights)
        genes = np.argsort(-variance, kind="stable")[:VARIABLE_GENES]
        spread = np.sqrt(variance[genes]) + 1e-12
        factors = np.minimum(1, np.quantile(spread, 1 - CAPPED_SHARE) / spread)
        scaled = profiles[np.ix_(rows, genes)]
        scaled -= mean[genes]
        scaled *= factors
        root = np.sqrt(weights)[:, None]
        weighted = scaled * root.astype(scaled.dtype)
        variances, vectors = _leading(weighted, seed)
        scores, total = vectors * np.sqrt(variances) / root, np.square(weighted).sum(dtype=float)
        return cls(genes, mean[genes], factors, scaled, patients, scores, variances, float(total))

    @cached_property
    def weights(self) -> Floats:
        return shares_of(self.patients)

    @cached_property
    def damped(self) -> Floats:
        """The components' variances with the ridge added."""
        return self.variances + RIDGE * self.total / max(self.patients.max(), 1)

    def held_out(self, targets: Floats) -> Floats:
        """Predict samples × columns `targets`, each sample from the other patients alone."""
        return self._smoother @ targets

    def coefficients(self, targets: Floats) -> Floats:
        """`genes` × columns: the same regression on all samples, less its intercept."""
        weighted = self.scores * self.weights[:, None]
        slopes = (weighted.T @ targets) / (self.damped * self.variances)[:, None]
        return self.scaled.T @ (weighted @ slopes)

    @cached_property
    def _smoother(self) -> Floats:
        """Ridge regression's hat matrix, with each patient left out of their own rows."""
        hat = (self.scores / self.damped) @ self.scores.T
        hat += 1 / self.weights.sum()
        hat *= self.weights
        alone = self.weights == 1
        hat /= np.where(alone, 1 - hat.diagonal(), 1)[:, None]
        np.fill_diagonal(hat, np.where(alone, 0, hat.diagonal()))
        for patient in np.unique(self.patients[~alone]):
            own = np.flatnonzero(self.patients == patient)
            kept = np.eye(len(own)) - hat[np.ix_(own, own)]
            hat[np.ix_(own, own)] = 0
            hat[own] = np.linalg.solve(kept, hat[own])
        return hat


def squared_distances(a: Floats, b: Floats) -> Floats:
    """By one matrix product, which is some thirty times faster than `cdist` on 1,000 columns."""
    squares = np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1)
    return np.maximum(squares - 2 * (a @ b.T), 0)


def _leading(table: Floats, seed: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of `table @ table.T` that are not zero, and their vectors."""
    basis = None
    if len(table) > MOST_SAMPLES_EXACT:
        probe = np.random.default_rng(seed).standard_normal((table.shape[1], 2 * MOST_COMPONENTS))
        reduced = probe.T.astype(table.dtype)
        for _ in range(POWER_STEPS):
            basis = qr(table @ reduced.T, mode="economic", check_finite=False)[0]
            reduced = basis.T @ table
        table = reduced
    values, vectors = eigh((table @ table.T).astype(float), driver="evd", check_finite=False)
    kept = np.flatnonzero(values > 1e-6 * values[-1] + 1e-12)[::-1][:MOST_COMPONENTS]
    return values[kept], vectors[:, kept] if basis is None else basis @ vectors[:, kept]
