"""The known facts of real leukaemia cohorts come out under default settings."""

import pandas as pd
import pytest
from lifelines.statistics import multivariate_logrank_test

from cohortlens.cluster import cluster_profiles
from cohortlens.interpret.cooccurrence import cooccurrence
from cohortlens.interpret.structure import karyotype_structure
from cohortlens.interpret.survival import find_outcome, survival_by_cluster
from cohortlens.karyotype import score_table


def clustered(path):
    table = pd.read_csv(path, sep="\t", dtype=str, index_col="id")
    scored = score_table(table["karyotype"])
    return table, scored, cluster_profiles(scored.features)


@pytest.fixture(scope="module")
def aml(data):
    return clustered(data / "karyotypes/amlsg.tsv")


@pytest.fixture(scope="module")
def lymphoblastic(data):
    return clustered(data / "karyotypes/mitelman_all.tsv")


@pytest.mark.parametrize("cohort", ["aml", "lymphoblastic"])
def test_the_clusters_are_supported(request, cohort):
    _, scored, grouping = request.getfixturevalue(cohort)
    assert karyotype_structure(grouping, scored).supported


def test_a_cohort_dominated_by_hyperdiploidy_is_supported(data):
    _, scored, grouping = clustered(data / "karyotypes/target_all.tsv")
    assert karyotype_structure(grouping, scored).supported


def test_complex_karyotypes_fare_worst(aml):
    table, _, grouping = aml
    outcome = find_outcome(table)
    result = survival_by_cluster(outcome, grouping.labels)
    worst = result.table.loc[result.table.dropna(subset="p")["ratio"].idxmax()]
    called_complex = table["complex"].astype(float).groupby(grouping.labels).mean()
    assert called_complex[worst["cluster"]] > 0.8
    assert worst["ratio"] > 2
    assert worst["q"] < 1e-6

    cases = outcome.join(
        grouping.labels[grouping.labels.isin(result.table["cluster"])], how="inner"
    )
    reference = multivariate_logrank_test(cases["time"], cases["cluster"], cases["event"])
    assert result.statistic == pytest.approx(reference.test_statistic, rel=1e-9)


@pytest.mark.parametrize("pair", [("t(8;21)", "-Y"), ("inv(16)", "+22"), ("inv(3)", "-7")])
def test_textbook_pairs_of_aml_are_found(aml, pair):
    assert "more often" in cooccurrence(aml[1].units["lesions"]).describe_pair(*pair)


def test_trisomy_21_goes_with_the_gain_of_14_and_not_its_loss(lymphoblastic):
    result = cooccurrence(lymphoblastic[1].units["lesions"])
    assert result.pair("+14", "+21")["z"] > 10
    assert result.pair("-14", "+21")["z"] < 0
