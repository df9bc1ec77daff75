import json

import numpy as np
import pandas as pd
import pytest

import cohortlens as cl
from cohortlens.expression.stabilize import fit_vst, positive_count_reference, size_factors
from cohortlens.scale import detect_scale
from cohortlens.transport import normalize


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0, keep_default_na=False)


def simulated_counts(dispersion, genes=600, samples=12, seed=0):
    rng = np.random.default_rng(seed)
    means = rng.lognormal(5, 1.5, (genes, 1))
    return pd.DataFrame(
        rng.poisson(rng.gamma(1 / dispersion, means * dispersion, (genes, samples)))
    )


def test_matches_deseq2_on_its_simulated_counts(data):
    folder = data / "mercator/deseq2"
    counts, expected = table(folder / "counts.tsv.gz"), folder / "expected.json"
    expected = json.loads(expected.read_text())
    fit = fit_vst(counts)
    sizes = size_factors(counts, fit.reference)
    assert sizes.to_dict() == pytest.approx(expected["size_factors"], rel=1e-9)
    sizes = size_factors(counts, positive_count_reference(counts))
    assert sizes.to_dict() == pytest.approx(expected["size_factors_poscounts"], rel=1e-9)
    assert {"a0": fit.a0, "a1": fit.a1} == pytest.approx(expected["trend_subset"], rel=0.02)
    assert (cl.vst(counts) - table(folder / "vst_subset.tsv.gz")).abs().max(axis=None) < 0.05


def test_matches_deseq2_on_real_counts(data):
    folder = data / "expression/cohorts/rms_vs_muscle"
    counts = table(folder / "expression.tsv.gz").groupby(level=0).sum()
    reference = table(folder / "reference_vst.tsv.gz")
    assert (cl.vst(counts).loc[reference.index] - reference).abs().max(axis=None) < 0.05


def test_size_factors_survive_a_zero_in_every_gene():
    depth = np.array([1, 2, 4, 1, 2, 4])
    counts = pd.DataFrame(np.outer(np.arange(100, 400), depth))
    counts = counts.mask(np.arange(300)[:, None] % 6 == np.arange(6), 0)
    fit = fit_vst(counts)
    assert "poscounts" in fit.notes[0]
    assert size_factors(counts, fit.reference).to_numpy() == pytest.approx(depth / 2, rel=0.05)


def test_a_sample_gets_the_same_values_alone_as_in_its_cohort():
    counts = simulated_counts(0.2)
    cohort = normalize(counts)
    pd.testing.assert_frame_equal(cohort.normalization.apply(counts[[3]]), cohort.values[[3]])


def test_a_floor_below_zero_is_raised_and_reported():
    counts = simulated_counts(3.0, samples=40)
    assert cl.vst(counts).min(axis=None) < 0
    normalized = normalize(counts)
    assert normalized.values.min(axis=None) == pytest.approx(1)
    assert "added to every value" in normalized.notes[-1]


@pytest.mark.parametrize(
    ("cohort", "scale"),
    [
        ("rms_vs_muscle", "counts"),
        ("nakayama_sarcoma", "linear"),
        ("su_carcinomas", "linear"),
        ("treehouse_synovial", "log"),
    ],
)
def test_the_scale_of_real_cohorts(data, cohort, scale):
    assert detect_scale(table(data / "expression/cohorts" / cohort / "expression.tsv.gz")) == scale


def test_estimated_counts_are_counts():
    counts = simulated_counts(0.2).astype(float)
    counts.iloc[::3] += 0.37
    assert detect_scale(counts) == "counts"


def test_abundances_are_logged_and_log_values_kept():
    linear = pd.DataFrame({"a": [0.5, 1023.5], "b": [3.25, 0.1]})
    logged = normalize(linear).values
    assert logged.loc[0, "a"] == pytest.approx(np.log2(1.5))
    pd.testing.assert_frame_equal(normalize(logged).values, logged)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"a": [1.5, -0.5], "b": [-1.0, 2.0]}, "centred"),
        ({"a": [10, -np.inf], "b": [10, 20]}, "-inf for gene TP53 in sample a"),
        ({"a": [10, 20], "b": [np.nan, np.nan]}, "Sample b has no values"),
        ({"a": [100, 200]}, "at least two"),
        ({"a": [100, 200], "b": [0, 0]}, "no counts: b"),
        ({"a": [100, 200], "b": ["x", "y"]}, "does not hold numbers"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(columns, cause):
    with pytest.raises(cl.InputError, match=cause):
        normalize(pd.DataFrame(columns, ["MYC", "TP53"]))
