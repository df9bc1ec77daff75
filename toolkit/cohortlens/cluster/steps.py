"""Auer and Gervini's step function, and the rules that say which of its steps are long."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.errors import InputError, suggestion

Numbers = NDArray[np.float64]

# With this many steps or fewer, only the longest counts as long.
FEW_STEPS = 4
# `kmeans3` adds its third centre from this many steps on.
MANY_STEPS = 55


def step_function(eigenvalues: Numbers, n_samples: int, n_features: int) -> pd.DataFrame:
    """The best dimension at each prior θ, largest first, from the non-zero eigenvalues."""
    fit = _log_likelihoods(eigenvalues) if len(eigenvalues) else np.zeros(1)
    steps, apart = [], np.arange(1.0, len(fit))
    for q in reversed(range(len(fit))):
        start = ((fit[q + 1 :] - fit[q]) / apart[: len(fit) - q - 1]).max(initial=0)
        if q:
            end = ((fit[q] - fit[q - 1 :: -1]) / apart[:q]).min()
        else:
            end = _last_theta(start, n_samples, n_features)
        if start <= end:
            steps.append((q, start, end))
    return pd.DataFrame(steps, columns=["dimension", "theta_from", "theta_to"])


def long_steps(steps: pd.DataFrame, rule: str) -> list[int]:
    """The dimensions whose step is long under `rule`, largest first."""
    if rule not in RULES:
        raise InputError(f"There is no rule '{rule}'. {suggestion(str(rule), RULES)}")
    # The first step keeps every component, which is no choice at all.
    choices = steps.iloc[1:]
    lengths = (choices["theta_to"] - choices["theta_from"]).to_numpy()
    long = RULES[rule](lengths) if len(lengths) > FEW_STEPS else lengths == lengths.max(initial=0)
    return choices["dimension"][long].tolist()


def _log_likelihoods(eigenvalues: Numbers) -> Numbers:
    """For each q, how evenly the eigenvalues after the q-th share their variance."""
    remaining = np.arange(len(eigenvalues), 0, -1)
    log_product = np.cumsum(np.log(eigenvalues[::-1]))[::-1]
    mean = np.cumsum(eigenvalues[::-1])[::-1] / remaining
    return log_product - remaining * np.log(mean)


def _last_theta(start: float, n_samples: int, n_features: int) -> float:
    """Where the step of dimension 0 is closed, by the fitted formula of R's PCDimension."""
    m = min(n_samples, n_features)
    fitted = (18.8402 + 1.9523 * m - 0.0005 * m**2) / n_samples
    return max(2 * np.log(100) / n_samples, fitted, 1.03 * start)


def _twice_mean(lengths: Numbers) -> NDArray[np.bool_]:
    return lengths > 2 * lengths.mean()


def _kmeans(lengths: Numbers) -> NDArray[np.bool_]:
    return _above_lowest_group(lengths, [lengths.min(), lengths.max()])


def _kmeans3(lengths: Numbers) -> NDArray[np.bool_]:
    if len(lengths) < MANY_STEPS:
        return _kmeans(lengths)
    return _above_lowest_group(lengths, [lengths.min(), np.median(lengths), lengths.max()])


def _above_lowest_group(values: Numbers, starts: list[float]) -> NDArray[np.bool_]:
    """Hartigan's k-means. SciPy and scikit-learn have only Lloyd's, which ends elsewhere."""
    group = np.abs(values[:, None] - np.unique(starts)).argmin(axis=1)
    moved = True
    while moved:
        moved = False
        for at, value in enumerate(values):
            own, sizes = group[at], np.bincount(group)
            if sizes[own] == 1:
                continue
            squares = (value - np.bincount(group, values) / sizes) ** 2
            costs = squares * sizes / (sizes + 1)
            costs[own] = squares[own] * sizes[own] / (sizes[own] - 1)
            if costs.min() < costs[own] * (1 - 1e-12):
                group[at], moved = costs.argmin(), True
    return group != group[values.argmin()]


RULES: dict[str, Callable[[Numbers], NDArray[np.bool_]]] = {
    "twice_mean": _twice_mean,
    "kmeans": _kmeans,
    "kmeans3": _kmeans3,
}
