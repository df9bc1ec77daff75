import pandas as pd
import pytest

from cohortlens.cluster import cluster_profiles
from cohortlens.interpret.events import find_events
from cohortlens.interpret.recursion import recluster_residual
from cohortlens.karyotype import lgf_matrix

FIRST = ["t(9;22)(q34;q11.2)", "t(4;11)(q21;q23)", "t(8;14)(q24;q32)"]


def second_round(karyotypes, k=None):
    features = lgf_matrix(pd.Series(karyotypes))
    grouping = cluster_profiles(features, k)
    return recluster_residual(features, grouping, find_events(features, grouping))


def test_secondary_lesions_come_out_once_the_defining_ones_are_gone():
    seconds = [""] * 20 + [",del(6)(q21)"] * 5 + [",del(17)(p11.2)"] * 4
    result = second_round([f"46,XX,{first}{second}" for first in FIRST for second in seconds], k=3)
    assert set(result.removed) == {"t(9;22)", "t(4;11)", "t(8;14)"}
    assert result.table[["events", "size"]].to_numpy().tolist() == [
        ["del(6q)", 15],
        ["del(17p)", 12],
    ]
    assert "cut across the first round's clusters: del(6q) (15 cases)" in result.describe()


def test_a_deletion_leaves_no_breakpoints_behind():
    result = second_round(["46,XX,del(5)(q13q33)", "46,XX,i(17)(q10)"] * 20)
    assert "fewer than 10 cases have a lesion besides" in result.describe()


@pytest.mark.parametrize("karyotypes", [["46,XX"] * 5, ["47,XX,+8", "45,XX,-7"], ["47,XX,+8"] * 20])
def test_degenerate_cohorts_are_not_tested(karyotypes):
    result = second_round(karyotypes)
    assert result.table.empty
    assert "could not be tested" in result.describe()
