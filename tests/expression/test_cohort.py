import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import cohortlens as cl
from cohortlens.examples import simulate_expression
from cohortlens.expression.batch_effect import batch_effect
from cohortlens.expression.cohort import ExpressionCohort
from cohortlens.expression.subtypes import Subtypes
from cohortlens.io import read_expression, read_samples
from cohortlens.transport import NotAmountsError, normalize

EXAMPLE = simulate_expression(sizes=(12, 20), outliers=0, genes=1000)
COUNTS, TRUTH = EXAMPLE.counts, EXAMPLE.samples["group"]
RANDOM = np.random.default_rng(0)
LOGS = np.log2((COUNTS + 1) / COUNTS.mean() * 700)


def z_scores(table):
    return table.sub(table.mean(axis=1), axis=0).div(table.std(axis=1), axis=0)


def with_gaps(table, share=0.05):
    return table.mask(RANDOM.random(table.shape) < share)


# A table, its scale, and whether it holds amounts.
TABLES = {
    "intensities with negatives": (COUNTS + RANDOM.normal(0, 120, COUNTS.shape), "linear", True),
    "clipped whole numbers": (COUNTS.clip(20, 16_000), "linear", True),
    "logs below zero": (LOGS - 7, "log", True),
    "counts with gaps": (with_gaps(COUNTS), "counts", True),
    "logs with gaps": (with_gaps(LOGS, 0.002), "log", True),
    "log ratios": (LOGS.sub(LOGS.iloc[:, -1], axis=0).iloc[:, :-1], "log", False),
    "z-scores": (z_scores(LOGS), "log", False),
    "centred intensities": (COUNTS.sub(COUNTS.mean(axis=1), axis=0), "linear", False),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_scale_gives_a_finite_table_and_amounts_give_masses(name):
    table, scale, amounts = TABLES[name]
    given = table.copy()
    cohort = ExpressionCohort.from_table(table)
    assert (cohort.scale, cohort.normalization.ratios) == (scale, not amounts)
    assert cohort.values.abs().max(skipna=False).max(skipna=False) < 30
    if amounts:
        assert normalize(table).values.min(skipna=False).min(skipna=False) > 0
    else:
        with pytest.raises(NotAmountsError, match="ratios"):
            normalize(table)
    pd.testing.assert_frame_equal(table, given)


@pytest.mark.parametrize("name", [name for name in TABLES if name != "centred intensities"])
def test_every_scale_gives_the_groups(name):
    labels = Subtypes().fit(ExpressionCohort.from_table(TABLES[name][0])).labels
    assert adjusted_rand_score(TRUTH[labels.index], labels) == 1


def test_a_few_huge_z_scores_leave_the_table_z_scores():
    table = z_scores(LOGS)
    table.iloc[:3, 0] = 900
    cohort = ExpressionCohort.from_table(table)
    assert cohort.normalization.ratios and cohort.values.max(axis=None) < 10


def test_gaps_get_the_genes_mean_and_an_empty_gene_is_named():
    table = LOGS.copy()
    table.iloc[0, 0] = table.iloc[1, 5:] = np.nan
    cohort = ExpressionCohort.from_table(table)
    assert cohort.values.iloc[0, 0] == pytest.approx(LOGS.iloc[0, 1:].mean())
    assert list(table.index.difference(cohort.values.index)) == [table.index[1]]
    assert table.index[1] in cohort.notes[0] and "1 missing value" in cohort.notes[-1]
    assert normalize(table).values.equals(LOGS.iloc[2:])


def test_a_batch_is_removed_and_shown():
    batch = pd.Series(np.resize(["a", "_b"], len(TRUTH)), TRUTH.index, name="plate")
    table = LOGS + np.outer(RANDOM.normal(0, 1, len(LOGS)), batch == "a")
    assert batch_effect(ExpressionCohort.from_table(table)) is None
    cohort = ExpressionCohort.from_table(table, batch=batch)
    assert adjusted_rand_score(TRUTH, Subtypes().fit(cohort).labels) == 1
    finding = batch_effect(cohort, TRUTH)
    assert finding.table.at["batch", "before"] > 0.25 and finding.table.at["batch", "after"] < 0.01
    panels = finding.figure.draw().axes
    assert not finding.caveats and len(panels) == 4
    assert {text.get_text() for text in panels[1].get_legend().get_texts()} == {"a", "_b"}


def test_a_batch_that_is_the_class_is_called_so():
    finding = batch_effect(ExpressionCohort.from_table(LOGS, batch=TRUTH), TRUTH)
    assert "cannot be told apart" in finding.caveats[0]


def test_samples_without_a_real_batch_stay_as_they_are():
    batch = pd.Series(["alone", "NA", *np.resize(["a", "b"], len(TRUTH) - 2)], TRUTH.index)
    cohort = ExpressionCohort.from_table(LOGS, batch=batch)
    assert cohort.values.iloc[:, :2].equals(LOGS.iloc[:, :2])
    assert "SIM01, SIM02" in cohort.notes[-1]
    with pytest.raises(cl.InputError, match="names no batch"):
        ExpressionCohort.from_table(LOGS, batch=TRUTH.index.to_series())


def test_prostate_classes_appear_once_the_print_batch_is_removed(data):
    folder = data / "expression/cohorts/lapointe_prostate_batch"
    samples = read_samples(folder / "samples.tsv")
    table = read_expression(folder / "expression.tsv.gz")
    for patients in (None, samples["patient"]):
        cohort = ExpressionCohort.from_table(table, samples, patients, batch=samples["batch"])
        labels = Subtypes().fit(cohort).labels
        assert adjusted_rand_score(cohort.annotations["group"], labels) >= 0.5


def test_one_stray_negative_sets_no_floor():
    table = COUNTS + 0.5
    table.iloc[0, 0] = -5000
    values = ExpressionCohort.from_table(table).values
    assert (values - np.log2(COUNTS + 1.5)).iloc[1:].abs().max(axis=None) < 0.5
