import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from cohortlens.cluster import Grouping, Points, cluster_profiles, discover_groups
from cohortlens.examples import simulate_karyotypes
from cohortlens.interpret import structure
from cohortlens.interpret.nulls.clouds import null_clouds
from cohortlens.interpret.nulls.karyotypes import CarriedLesions
from cohortlens.interpret.structure import Structure, expression_structure, karyotype_structure
from cohortlens.karyotype import lgf_matrix, score_table

TRANSLOCATIONS = ["46,XX,t(8;21)(q22;q22)", "46,XY,t(15;17)(q24;q21)", "46,XX,inv(16)(p13q22)"]


def cloud(position, seed=0):
    """Distances between samples that are at `position` on one axis, with noise on 20 others."""
    noise = np.random.default_rng(seed).normal(0, 0.3, (len(position), 20))
    return squareform(pdist(np.column_stack([position, noise])))


def verdict_on(karyotypes, unit="case"):
    scored = score_table(pd.Series(karyotypes), unit)
    return karyotype_structure(cluster_profiles(scored.features), scored)


def test_supported_means_above_every_null_cohort():
    null = np.arange(39.0)
    assert Structure("Gap", 38.5, null).supported is True
    assert Structure("Gap", 38.5, null).p_value == 1 / 40
    assert Structure("Gap", 38.0, null).supported is False
    assert "No, the clusters are not supported: 1 of 39" in Structure("Gap", 38.0, null).describe()


def test_null_clouds_keep_the_variances_and_the_skew():
    def spectrum_and_skew(distances):
        centring = np.eye(len(distances)) - 1 / len(distances)
        variances, axes = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
        return variances, abs(pd.Series(axes[:, -1]).skew())

    rng = np.random.default_rng(0)
    distances = cloud(3 * rng.exponential(size=100))
    nulls = [spectrum_and_skew(null) for null in null_clouds(distances, 10, rng)]
    for variances, _ in nulls:
        assert np.allclose(variances, spectrum_and_skew(distances)[0], atol=1e-6)
    assert np.mean([skew for _, skew in nulls]) > 1


@pytest.mark.parametrize("sizes", [(15, 15), (4, 36), (10, 10, 10)])
def test_separate_groups_are_supported(sizes):
    grouping = discover_groups(cloud(np.repeat(5 * np.arange(len(sizes)), sizes)))
    assert expression_structure(grouping).supported


@pytest.mark.parametrize("law", ["normal", "uniform", "exponential"])
def test_a_gradient_is_not_supported_although_it_clusters_well(law):
    position = getattr(np.random.default_rng(1), law)(size=40)
    grouping = discover_groups(cloud(4 * position / position.std()))
    assert grouping.silhouette.mean() > 0.4
    assert not expression_structure(grouping).supported


def test_an_outlier_is_no_group():
    position = np.append(np.random.default_rng(1).normal(size=25), 40)
    result = expression_structure(discover_groups(cloud(position)))
    assert not result.supported
    assert "take no part in the test" in result.describe()


def test_a_cluster_of_one_noisy_sample_is_no_group():
    values = np.random.default_rng(0).normal(size=(30, 200))
    values[0] *= 1.8
    grouping = Grouping.from_labels(Points.from_values(values), ["2"] + ["1"] * 29)
    result = expression_structure(grouping)
    assert not result.supported
    assert "no two clusters of 3 or more" in result.describe()


def test_a_large_cohort_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(structure, "MOST_SAMPLES", 20)
    result = expression_structure(discover_groups(cloud(np.repeat([0, 6], 20))))
    assert result.supported
    assert "20 of the 40 samples" in result.describe()


def test_copies_of_two_samples_are_two_groups():
    points = Points.from_values(pd.DataFrame([[0.0]] * 6 + [[1.0]] * 6))
    assert expression_structure(discover_groups(points)).supported


@pytest.mark.parametrize(("samples", "k"), [(2, None), (5, None), (12, 1), (8, 8)])
def test_degenerate_expression_cohorts_are_not_tested(samples, k):
    result = expression_structure(discover_groups(cloud(np.zeros(samples)), k))
    assert result.supported is False
    assert "could not be tested" in result.describe()


def test_rhabdomyosarcoma_and_muscle_are_supported(data):
    path = data / "expression/cohorts/rms_vs_muscle/reference_emd.tsv"
    grouping = discover_groups(pd.read_csv(path, sep="\t", index_col=0))
    assert all(expression_structure(grouping, seed).supported for seed in range(3))


def test_lesions_move_whole_and_cases_keep_their_complexity():
    texts = ["48,XX,+8,+21", "45,XX,-7", "46,XX,t(9;22)(q34;q11.2)", "47,XY,+8[5]/46,idem,-7[9]"]
    lesions = CarriedLesions.from_karyotypes(texts)
    distinct = lgf_matrix(texts).T.drop_duplicates().T
    real = lesions.profiles(lesions.case)
    assert set(map(tuple, real.T)) == set(map(tuple, distinct.to_numpy().T))
    nulls = list(map(lesions.profiles, lesions.swapped(20, np.random.default_rng(0))))
    assert any((null != real).any() for null in nulls)
    for null in nulls:
        assert null.sum(axis=1).tolist() == [2, 1, 1, 2]
        assert (null.sum(axis=0) == real.sum(axis=0)).all()


@pytest.mark.parametrize("unit", ["case", "clone"])
@pytest.mark.parametrize("groups", [True, False])
def test_the_karyotype_verdict_follows_the_truth(groups, unit):
    result = verdict_on(simulate_karyotypes(150, 1, groups)["karyotype"], unit)
    assert result.supported is groups


def test_translocations_that_exclude_each_other_are_groups():
    result = verdict_on(TRANSLOCATIONS * 20 + ["46,XX"] * 20)
    assert result.supported
    assert "exclude each other" in result.describe()


@pytest.mark.parametrize("karyotypes", [["46,XX"] * 9, TRANSLOCATIONS[:2], TRANSLOCATIONS[:1] * 9])
def test_degenerate_karyotype_cohorts_are_not_tested(karyotypes):
    result = verdict_on(karyotypes)
    assert result.supported is False
    assert "could not be tested" in result.describe()
