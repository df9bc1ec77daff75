import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from lifelines.statistics import logrank_test, multivariate_logrank_test

from cohortlens.interpret.survival import describe_outcome, find_outcome, survival_by_cluster


def cohort(seed, hazards=(1, 1, 3, 0.5), n=120):
    """Times are whole numbers, so that deaths tie with each other and with censoring."""
    rng = np.random.default_rng(seed)
    group = rng.integers(len(hazards), size=n)
    death, last_seen = rng.exponential(10 / np.array(hazards)[group]), rng.uniform(0, 25, n)
    outcome = pd.DataFrame(
        {"time": np.minimum(death, last_seen).round(), "event": death < last_seen}
    )
    return outcome, pd.Series(group + 1).astype(str)


@pytest.mark.parametrize("seed", range(3))
def test_every_statistic_matches_lifelines(seed):
    outcome, labels = cohort(seed)
    result = survival_by_cluster(outcome, labels.sample(frac=1, random_state=0))
    time, event = outcome["time"], outcome["event"]
    reference = multivariate_logrank_test(time, labels, event)
    assert result.statistic == pytest.approx(reference.test_statistic, rel=1e-9)
    assert result.p_value == pytest.approx(reference.p_value, rel=1e-7)
    for row in result.table.itertuples():
        own = labels == row.cluster
        against_rest = logrank_test(time[own], time[~own], event[own], event[~own])
        assert row.p == pytest.approx(against_rest.p_value, rel=1e-7)
        fitted = KaplanMeierFitter().fit(time[own], event[own])
        assert np.nan_to_num(row.median, nan=np.inf) == fitted.median_survival_time_
        curve = result.curves[result.curves["cluster"] == row.cluster].iloc[1:]
        assert np.allclose(curve["survival"], fitted.survival_function_at_times(curve["time"]))


def test_the_verdict_follows_the_data():
    verdict = survival_by_cluster(*cohort(0)).describe({"3": "−7"})
    assert "The worst clear outcome is in cluster 3 (−7)" in verdict
    assert "no clear difference" in survival_by_cluster(*cohort(0, (1, 1))).describe()


def test_cases_that_are_left_out_are_counted():
    outcome, labels = cohort(0)
    labels[0] = "outlier"
    result = survival_by_cluster(outcome.iloc[:-3], labels)
    assert result.table["cases"].sum() == 116
    assert "3 cases without survival data" in result.describe()
    assert "1 case in groups of fewer than 5" in result.describe()


def test_degenerate_cohorts_are_not_tested():
    outcome, labels = cohort(0)
    for result in (
        survival_by_cluster(outcome.assign(event=False), labels),
        survival_by_cluster(outcome.assign(event=True, time=1.0), labels),
        survival_by_cluster(outcome, pd.Series("1", labels.index)),
        survival_by_cluster(outcome, pd.Series(labels.index.astype(str))),
        survival_by_cluster(outcome, labels.iloc[:0]),
    ):
        assert np.isnan(result.p_value)
        assert "could not be tested" in result.describe()


@pytest.mark.parametrize(
    ("time", "status", "dead", "alive", "unit"),
    [
        ("os_days", "os_status", "1", "0", "days"),
        ("os_years", "os_status", "1.0", "0.0", "years"),
        ("OS_MONTHS", "OS_STATUS", "1:DECEASED", "0:LIVING", "months"),
        ("Overall Survival (Months)", "Overall Survival Status", "DECEASED", "LIVING", "months"),
        ("OS.time", "OS", 1, 0, ""),
        ("survival_months", "vital_status", "Dead", "Alive", "months"),
    ],
)
def test_survival_columns_are_found(time, status, dead, alive, unit):
    table = pd.DataFrame(
        {
            time: ["3.5", "7", "[Not Available]", "2", "-1"],
            status: [dead, alive, dead, None, alive],
        }
    )
    outcome = find_outcome(table)
    assert outcome.to_dict("list") == {"time": [3.5, 7], "event": [True, False]}
    assert outcome.attrs["unit"] == unit


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("os_status", ["1", "2"]),
        ("os_status", ["1", "1"]),
        ("os_status", ["yes", "no"]),
        ("os_status", ["dead", "relapsed"]),
        ("vital_status", ["0", "1"]),
    ],
)
def test_an_ambiguous_status_is_never_guessed(column, cells):
    table = pd.DataFrame({"os_months": ["1", "2"], column: cells})
    assert find_outcome(table) is None
    assert f"{column} does not say plainly who died" in describe_outcome(table)


def test_times_for_the_dead_alone_are_refused():
    table = pd.DataFrame({"os_days": ["5", "9", None, None], "os_status": list("1100")})
    assert find_outcome(table) is None
    assert "most of the living have no time" in describe_outcome(table)


def test_other_endpoints_are_not_taken_for_overall_survival():
    assert find_outcome(pd.DataFrame({"DFS_MONTHS": ["1", "2"], "OS_STATUS": ["0", "1"]})) is None


@pytest.mark.parametrize(
    "path",
    [
        *(f"karyotypes/{name}.tsv" for name in ("amlsg", "beataml", "mds_iwg", "target_all")),
        "karyotypes/tcga_laml.tsv",
        "karyotypes/native/data_clinical_patient.txt",
        "expression/cohorts/tcga_gbm/samples.tsv",
    ],
)
def test_real_tables_are_recognised(data, path):
    table = pd.read_csv(data / path, sep="\t", dtype=str, skiprows=4 * ("native" in path))
    outcome = find_outcome(table)
    assert len(outcome) > 0.8 * len(table)
    assert 0.1 < outcome["event"].mean() < 0.9
