"""Hazard ratios between groups, from one Cox model with Efron's rule for ties."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from cohortlens.errors import InputError
from cohortlens.interpret.cells import column_named, filled, mostly_numbers, name_words, numbers
from cohortlens.wording import counted, in_words

RATIO_COLUMNS = ["hazard_ratio", "lower", "upper", "cox_p"]
_AGE = re.compile(
    r"(?:diagnosis |patient )?age(?: at .*(?:diagnosis|dx|index))?(?: in)?(?: y\w*| days)?"
)
# Age is adjusted for unasked only if that keeps most patients.
LEAST_SHARE_WITH_AGE = 0.5
MOST_LEVELS = 30
# A standard error this large on the log scale means that the likelihood has no maximum.
DIVERGED = 20


@dataclass(frozen=True, eq=False)
class Hazards:
    """`ratios` has `RATIO_COLUMNS` by group, and `p_value` is Wald's test that all are 1."""

    ratios: pd.DataFrame
    p_value: float
    adjusted_for: tuple[str, ...]
    caveats: tuple[str, ...]


def covariates(table: pd.DataFrame, adjust: str | Iterable[str] | None = None) -> pd.DataFrame:
    """The columns that hazard ratios are adjusted for, as numbers or as categories.

    table: samples × columns.
    adjust: their names. The default is age, where most rows have one; `[]` or "none" is nothing.
    """
    if adjust is None:
        ages = (name for name in table if _AGE.fullmatch(" ".join(name_words(name))))
        enough = LEAST_SHARE_WITH_AGE * len(table)
        adjust = [name for name in ages if len(numbers(table[name])) >= enough][:1]
    names = [adjust] if isinstance(adjust, str) else list(adjust)
    chosen = {}
    for name in [] if names == ["none"] else names:
        cells = filled(column_named(table, name, "adjust"))
        if not mostly_numbers(cells) and cells.nunique() > MOST_LEVELS:
            raise InputError(
                f"The parameter adjust names the column '{name}', which holds {cells.nunique():,} "
                f"different texts. Give numbers, or at most {MOST_LEVELS} categories."
            )
        chosen[str(cells.name)] = numbers(cells) if mostly_numbers(cells) else cells
    return pd.DataFrame(chosen, table.index)


def hazard_ratios(cases: pd.DataFrame, adjust: pd.DataFrame, reference: str) -> Hazards:
    """Each `cluster` of `cases` against the reference, given the covariates in `adjust`."""
    groups = pd.Index(cases["cluster"].unique())
    ratios = pd.DataFrame(np.nan, groups, RATIO_COLUMNS)
    ratios.loc[reference, "hazard_ratio"] = 1.0
    complete = adjust.notna().all(axis=1)
    caveats = []
    if not complete.all():
        lacking = in_words(list(adjust.columns[adjust.isna().any()]))
        left_out = counted(int((~complete).sum()), "patient")
        caveats.append(f"The hazard ratios leave out {left_out} with no value for {lacking}.")
    cases = cases[complete]
    # With no event a group's ratio is 0, and the others' are as if it were not there.
    eventful = cases["event"].groupby(cases["cluster"]).any()
    ratios.loc[eventful.index[~eventful].drop(reference, errors="ignore"), "hazard_ratio"] = 0.0
    cases = cases[cases["cluster"].isin(eventful.index[eventful])]
    members = pd.get_dummies(cases["cluster"], dtype=float)
    if reference not in members or members.shape[1] < 2:
        return Hazards(ratios, np.nan, (), tuple(caveats))
    members = members.drop(columns=reference)
    design, used = _design(members, adjust.loc[cases.index])
    if unused := [name for name in adjust if name not in used]:
        caveats.append(
            f"No allowance could be made for {in_words(unused)}, which does not vary apart from "
            "the clusters and the other covariates."
        )
    effect, covariance = _fit(cases, design, members.shape[1])
    error = np.sqrt(np.abs(covariance.diagonal()))
    sound = error < DIVERGED
    effect, reach = effect[sound], stats.norm.ppf(0.975) * error[sound]
    bounds = np.exp([effect, effect - reach, effect + reach])
    p = 2 * stats.norm.sf(np.abs(effect) / error[sound])
    ratios.loc[members.columns[sound]] = np.column_stack([*bounds, p])
    whole = sound.all() and eventful.all()
    wald = effect @ np.linalg.solve(covariance, effect) if whole else np.nan
    return Hazards(ratios, stats.chi2.sf(wald, members.shape[1]), tuple(used), tuple(caveats))


def _design(members: pd.DataFrame, adjust: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """The groups' columns, then those of the covariates that add something, and their names."""
    design, used = members.to_numpy(), {}
    for name, cells in adjust.items():
        terms = cells.to_frame() if cells.dtype.kind in "fiu" else pd.get_dummies(cells)
        for term in terms.to_numpy(float).T:
            wider = np.column_stack([design, (term - term.mean()) / (term.std() or 1)])
            if np.linalg.matrix_rank(wider - wider.mean(axis=0), 1e-8) == wider.shape[1]:
                design, used[str(name)] = wider, True
    return design, list(used)


def _fit(cases: pd.DataFrame, design: np.ndarray, wanted: int) -> tuple[np.ndarray, np.ndarray]:
    """The first `wanted` coefficients and their covariance, or NaN if the fit breaks down."""
    from statsmodels.duration.hazard_regression import PHReg

    # Only the order of the times counts, and ranks keep an event at time 0 in the model.
    time = stats.rankdata(cases["time"], "dense")
    model = PHReg(time, design, cases["event"].to_numpy(int), ties="efron")
    # Terms that diverge are known by their standard errors.
    with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            fitted = model.fit(maxiter=20, tol=1e-5)
        except np.linalg.LinAlgError:
            return np.full(wanted, np.nan), np.full((wanted, wanted), np.nan)
    return fitted.params[:wanted], fitted.cov_params()[:wanted, :wanted]
