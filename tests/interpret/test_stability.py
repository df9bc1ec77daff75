import numpy as np
import pandas as pd
import pytest

from cohortlens.cluster import Grouping, Points, cluster_profiles, discover_groups
from cohortlens.interpret import stability
from cohortlens.interpret.stability import cluster_stability


def blobs(*centres, size=15):
    noise = np.random.default_rng(0).normal(size=(size * len(centres), 30))
    return Points.from_values(pd.DataFrame(noise + np.repeat(centres, size)[:, None]))


def test_separate_groups_always_come_back():
    result = cluster_stability(discover_groups(blobs(0, 5, 10)))
    assert result.table["stability"].tolist() == [1, 1, 1]
    assert result.describe().startswith("Every cluster is stable")


def test_the_halves_of_one_group_are_not_stable():
    labels = ["far"] * 15 + ["odd", "even"] * 15
    result = cluster_stability(Grouping.from_labels(blobs(9, 0, 0), labels))
    verdicts = result.table.set_index("cluster")["verdict"]
    assert verdicts["far"] == "stable"
    assert "stable" not in verdicts[["odd", "even"]].tolist()
    assert "1 of 3 clusters" in result.describe()


def test_a_cluster_of_one_is_not_called_stable():
    grouping = Grouping.from_labels(blobs(0, 5), ["a"] * 15 + ["b"] * 14 + ["c"])
    assert cluster_stability(grouping).table["verdict"].iloc[-1] == "too small to tell"


def test_a_large_cohort_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(stability, "MOST_SAMPLES", 50)
    result = cluster_stability(cluster_profiles(np.repeat(np.eye(4, 3, dtype=bool), 100, axis=0)))
    assert result.table["stability"].tolist() == [1, 1, 1]
    assert "50 of the 300 clustered samples" in result.describe()


@pytest.mark.parametrize(("size", "k"), [(2, None), (15, 1), (8, 8)])
def test_degenerate_cohorts_are_not_tested(size, k):
    result = cluster_stability(discover_groups(blobs(0, size=size), k))
    assert "could not be tested" in result.describe()
