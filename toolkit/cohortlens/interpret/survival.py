"""Outcome by cluster: Kaplan–Meier curves and the log-rank test.

The curves are SciPy's. Its log-rank test takes two groups only, so that test is written here.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from cohortlens.interpret.cells import filled, paired
from cohortlens.interpret.false_discovery import q_values
from cohortlens.interpret.outcome import describe_outcome, find_outcome
from cohortlens.label_order import in_natural_order
from cohortlens.wording import (
    SIGNIFICANCE,
    cluster_name,
    counted,
    in_words,
    paragraph,
    probability,
)

__all__ = ["Survival", "describe_outcome", "find_outcome", "survival_by_cluster"]

# One early death in a smaller group is enough to make χ² cry wolf.
SMALLEST_GROUP = 5
# χ² is rough where a group expects fewer deaths than this, which matters unless p is tiny.
FEW_DEATHS = 5
BEYOND_DOUBT = 0.001


@dataclass(frozen=True, eq=False)
class Survival:
    """`table` has a row for each group, and `curves` has `cluster`, `time` and `survival`.

    `expected` counts the deaths if all groups fared alike, `median` is NaN where it was not
    reached, and a row's `p` is the log-rank test of that group against the rest.
    """

    table: pd.DataFrame
    curves: pd.DataFrame
    statistic: float = np.nan
    p_value: float = np.nan
    unit: str = ""
    notes: tuple[str, ...] = ()
    untested: str = ""

    def describe(self, names: Mapping[str, str] | None = None) -> str:
        """`names` says what the clusters are, as `Events.cluster_names` does."""
        if self.untested:
            verdict = f"Survival by cluster could not be tested: {self.untested}."
            return paragraph(verdict, *self.notes)
        test = (
            f"log-rank {probability(self.p_value)}; {counted(self.table['cases'].sum(), 'case')}, "
            f"{counted(self.table['deaths'].sum(), 'death')}"
        )
        if self.p_value > SIGNIFICANCE:
            verdict = f"Survival shows no clear difference between the clusters ({test})."
            return paragraph(verdict, *self.notes)
        clear = self.table[self.table["q"] <= SIGNIFICANCE].sort_values("ratio")
        extremes = {"worst": clear.query("ratio > 1")[-1:], "best": clear.query("ratio < 1")[:1]}
        doubtful = self.table["expected"].min() < FEW_DEATHS and self.p_value > BEYOND_DOUBT
        return paragraph(
            f"Survival {'may differ' if doubtful else 'differs'} between the clusters ({test}).",
            "Some groups have so few deaths that the test may overstate this." if doubtful else "",
            *(
                f"The {which} clear outcome is in {self._outcome(row, names or {})}."
                for which, rows in extremes.items()
                for _, row in rows.iterrows()
            ),
            "This makes no allowance for age, disease or treatment.",
            *self.notes,
        )

    def _outcome(self, row: pd.Series, names: Mapping[str, str]) -> str:
        name = names.get(row["cluster"], row["cluster"])
        median = f"{round(row['median'], 1):,g} {self.unit}".strip()
        return (
            f"{cluster_name(row['cluster'])}{'' if name == row['cluster'] else f' ({name})'}: "
            f"{counted(row['deaths'], 'death')} where {row['expected']:,.1f} were expected, and "
            + ("the median not reached" if np.isnan(row["median"]) else f"a median of {median}")
        )


def survival_by_cluster(outcome: pd.DataFrame, labels: pd.Series) -> Survival:
    """Compare survival between all labels, "normal" too, that have five or more cases followed.

    `outcome` has `time` and `event`, as `find_outcome` gives them.
    """
    followed, time = paired(filled(labels), outcome[["time", "event"]].dropna()["time"])
    groups = followed[followed.map(followed.value_counts()) >= SMALLEST_GROUP]
    left_out = {
        "without survival data or a label": len(labels) - len(followed),
        f"in groups of fewer than {SMALLEST_GROUP}": len(followed) - len(groups),
    }
    reasons = [f"{counted(count, 'case')} {why}" for why, count in left_out.items() if count]
    notes = (f"Left out: {in_words(reasons)}.",) if reasons else ()
    unit = outcome.attrs.get("unit", "")
    cases = pd.DataFrame(
        {
            "cluster": pd.Categorical(groups, in_natural_order(groups)),
            "time": time.loc[groups.index].to_numpy(float),
            "event": outcome["event"].loc[groups.index].to_numpy(bool),
        }
    )
    obstacle = _obstacle(cases)
    if obstacle:
        table = pd.DataFrame(
            columns=["cluster", "cases", "deaths", "expected", "ratio", "median", "p", "q"]
        )
        curves = pd.DataFrame(columns=["cluster", "time", "survival"])
        return Survival(table, curves, unit=unit, notes=notes, untested=obstacle)

    by_cluster = dict(list(cases.groupby("cluster", observed=True)))
    curves = pd.concat(map(_kaplan_meier, by_cluster.values()), ignore_index=True)
    deaths, expected, covariance = _log_rank_terms(cases)
    excess = deaths - expected
    statistic = float(excess @ np.linalg.pinv(covariance, 1e-10, hermitian=True) @ excess)
    freedom = max(np.linalg.matrix_rank(covariance, 1e-10 * covariance.max(), hermitian=True), 1)
    # Rounding can leave a curve a hair above the half that it has exactly reached.
    halved = curves[curves["survival"] <= 0.5 + 1e-12].groupby("cluster")["time"].min()
    table = pd.DataFrame(
        {
            "cluster": list(by_cluster),
            "cases": [len(group) for group in by_cluster.values()],
            "deaths": deaths.astype(int),
            "expected": expected,
        }
    )
    table["ratio"] = table["deaths"] / table["expected"]
    table["median"] = table["cluster"].map(halved).astype(float)
    table["p"] = stats.chi2.sf(pd.Series(excess**2) / covariance.diagonal(), 1)
    table["q"] = q_values(table["p"])
    return Survival(table, curves, statistic, stats.chi2.sf(statistic, freedom), unit, notes)


def _obstacle(cases: pd.DataFrame) -> str:
    if cases["cluster"].nunique() < 2:
        return f"it takes two groups with at least {SMALLEST_GROUP} cases followed"
    if not cases["event"].any():
        return "no death was recorded"
    first_death = cases.loc[cases["event"], "time"].min()
    at_risk = cases[cases["time"] >= first_death]
    all_at_once = at_risk["event"].all() and at_risk["time"].max() == first_death
    if all_at_once or at_risk["cluster"].nunique() < 2:
        return "the recorded times allow no comparison between groups"
    return ""


def _kaplan_meier(group: pd.DataFrame) -> pd.DataFrame:
    curve = stats.ecdf(stats.CensoredData.right_censored(group["time"], ~group["event"])).sf
    return pd.DataFrame(
        {
            "cluster": group["cluster"].iloc[0],
            "time": np.append(0, curve.quantiles),
            "survival": np.append(1, curve.probabilities),
        }
    )


def _log_rank_terms(cases: pd.DataFrame) -> tuple[NDArray[np.float64], ...]:
    """Each group's deaths, its expected deaths, and the covariance of their differences."""
    times, died = np.unique(cases.loc[cases["event"], "time"], return_counts=True)
    groups = cases.groupby("cluster", observed=True)
    at_risk = np.column_stack(
        [len(time) - np.searchsorted(np.sort(time), times) for _, time in groups["time"]]
    )
    total = at_risk.sum(axis=1)
    share = at_risk / total[:, None]
    spread = died * (total - died) / np.maximum(total - 1, 1)
    covariance = np.diag(spread @ share) - (share.T * spread) @ share
    return groups["event"].sum().to_numpy(float), died @ share, covariance
