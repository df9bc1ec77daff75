import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cohortlens.interpret.associations import associations, confounded, enrichment

LABELS = pd.Series(["1"] * 20 + ["2"] * 20, [f"s{i}" for i in range(40)])


def sample_table(**columns):
    return pd.DataFrame(columns, LABELS.index).astype(str).iloc[::-1]


def test_numbers_and_categories_get_their_own_tests():
    ages = np.r_[np.arange(20), np.arange(20) + 15]
    result = associations(LABELS, sample_table(age=ages, sex=["f", "m"] * 20))
    table = result.table.set_index("column")
    assert table.loc["age", "p"] == pytest.approx(stats.kruskal(ages[:20], ages[20:]).pvalue)
    assert table.loc["sex", ["effect", "p"]].tolist() == [0, 1]
    assert "follow 1 of the 2 columns" in result.describe()
    assert "Take care" not in result.describe()


@pytest.mark.parametrize("column", ["library size", "seqBatch"])
def test_a_technical_column_brings_a_warning(column):
    result = associations(LABELS, sample_table(**{column: np.arange(40) * 1000}))
    assert f"Take care: the clusters follow {column}" in result.describe()


def test_a_thin_table_gets_an_exact_p_value():
    marked = ["yes"] * 4 + ["no"] * 36
    row = associations(LABELS, sample_table(marked=marked)).table.iloc[0]
    assert row["p"] == pytest.approx(stats.fisher_exact([[4, 16], [0, 20]]).pvalue, abs=0.02)


def test_identifiers_are_skipped_and_no_cell_is_repeated():
    table = sample_table(
        name=[f"Secret {i}" for i in range(40)],
        patient_id=np.arange(40) + 987000,
        comment=["Secret words " * 10, "More secret words " * 10] * 20,
        ward=["Secret A"] * 20 + ["Secret B"] * 20,
    )
    result = associations(LABELS, table)
    assert result.table.dropna(subset="p")["column"].tolist() == ["ward"]
    assert "identifiers or free text): name, patient_id and comment" in result.describe()
    published = result.table.to_csv() + result.describe()
    assert "Secret" not in published
    assert "9870" not in published


def test_unrelated_columns_are_rarely_called():
    rng = np.random.default_rng(0)
    numbers = {f"n{i}": rng.exponential(size=40) for i in range(100)}
    categories = {f"c{i}": rng.choice(list("abcdef"), 40) for i in range(100)}
    result = associations(LABELS, sample_table(**numbers, **categories))
    assert 0.01 < (result.table["p"] <= 0.05).mean() < 0.09
    assert "follow no column" in result.describe()


@pytest.mark.parametrize(
    "labels",
    [
        LABELS.iloc[[0, -1]],
        LABELS.iloc[:0],
        pd.Series("1", LABELS.index),
        pd.Series(LABELS.index, LABELS.index),
        pd.Series(pd.NA, LABELS.index),
    ],
)
def test_degenerate_labels_are_not_tested(labels):
    table = sample_table(age=np.arange(40), disease=["a", "b"] * 20)
    assert "No column of the sample table could be tested" in associations(labels, table).describe()
    assert "could not be tested" in enrichment(labels, table["disease"]).describe()
    assert confounded(labels, table["disease"]) is None


def test_a_table_without_columns_is_not_tested():
    assert "could be tested" in associations(LABELS, pd.DataFrame(index=LABELS.index)).describe()


def test_the_papers_design_is_confounded():
    group = pd.Series(["pediatric"] * 26 + ["adult"] * 266)
    source = pd.Series(["CUMC"] * 27 + ["TCGA"] * 265)
    assert "cannot be told apart" in confounded(group, source)
    assert confounded(group, source.sample(frac=1, random_state=0).set_axis(group.index)) is None
    assert confounded(group, pd.Series("TCGA", group.index)) is None
    assert confounded(group, pd.Series(group.index)) is None


def test_a_group_that_shares_its_source_is_not_confounded_however_small_the_other():
    group = pd.Series(["normal"] * 6 + ["tumour"] * 194)
    assert confounded(group, pd.Series(["lab 1", "lab 2"] * 100)) is None


def test_enrichment_is_fishers_test():
    disease = pd.Series(["ALL"] * 17 + ["CLL"] * 19 + ["ALL"] * 4, LABELS.index)
    result = enrichment(LABELS, disease)
    row = result.table.set_index(["cluster", "disease"]).loc["1", "ALL"]
    assert row[["cases", "expected", "share"]].tolist() == [17, 10.5, 0.85]
    assert row["p"] == pytest.approx(stats.fisher_exact([[17, 3], [4, 16]], "greater").pvalue)
    assert "ALL is 85% of cluster 1" in result.describe()
    assert "no link" in enrichment(LABELS, pd.Series(["a", "b"] * 20, LABELS.index)).describe()
