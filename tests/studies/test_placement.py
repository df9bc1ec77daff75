from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from small_cohorts import cohortlens, read_tsv, write_expression_cohort

import cohortlens as cl
from cohortlens.examples import simulate_expression
from cohortlens.studies.stored.archive import write_archive
from cohortlens.studies.stored.expression import FittedExpression
from cohortlens.studies.stored.karyotypes import FittedKaryotypes

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def expression(tmp_path_factory):
    """A study of a simulated cohort, less three samples of each group and its outlier."""
    folder = tmp_path_factory.mktemp("fitted")
    cohort = simulate_expression(sizes=(12, 20), genes=500)
    new = cohort.samples.groupby("group").head(3)
    known = replace(cohort, counts=cohort.counts.drop(columns=new.index))
    study = cl.SarcomaStudy(**write_expression_cohort(folder, known), checkpoint=False)
    FittedExpression.of(study).save(folder / "fitted_study.npz")
    return study, cl.load_study(folder), cohort.counts, new["group"]


@pytest.fixture(scope="module")
def karyotypes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    study = cl.KaryotypeStudy()
    FittedKaryotypes.of(study).save(folder / "fitted_study.npz")
    return study, folder


def test_new_samples_join_their_group_and_the_outlier_none(expression):
    study, fitted, counts, truth = expression
    cluster_of = study.grouping.labels.groupby(study.groups).first().to_dict()
    placed = fitted.place(counts[truth.index])
    assert placed["cluster"].tolist() == [cluster_of.get(name, "unlike any") for name in truth]


def test_a_member_sequenced_deeper_lands_on_itself(expression):
    study, fitted, counts, _ = expression
    member = study.distances.index[0]
    placed = fitted.place(counts[[member]].iloc[::-1] * 3).loc[member]
    assert placed["distance"] == pytest.approx(0, abs=1e-9)
    assert placed["nearest_cases"].startswith(member)


def test_a_new_sample_is_read_by_the_probes_that_the_cohort_chose(tmp_path):
    cohort = simulate_expression(sizes=(4, 6), genes=200)
    logs = np.log2(cohort.counts + 1.3)
    # The second probe of each gene is the weaker on average, but the stronger in one sample.
    second = (logs * 0.5).assign(SIM01=logs["SIM01"] + 3)
    probes = pd.concat([logs.add_suffix("_a", axis=0), second.add_suffix("_b", axis=0)])
    pd.DataFrame({"id": probes.index, "symbol": [*logs.index] * 2}).to_csv(
        tmp_path / "map.csv", index=False
    )
    files = write_expression_cohort(tmp_path, replace(cohort, counts=probes))
    study = cl.SarcomaStudy(**files, gene_map=tmp_path / "map.csv", checkpoint=False)
    placed = FittedExpression.of(study).place(probes[["SIM01"]])
    assert placed.loc["SIM01", "distance"] == pytest.approx(0, abs=1e-9)


def test_samples_unlike_the_cohorts_table_are_refused(expression):
    _, fitted, counts, _ = expression
    with pytest.raises(cl.InputError, match="look like log values"):
        fitted.place(np.log2(counts + 1))
    with pytest.raises(cl.InputError, match="lack 10 of the study's genes"):
        fitted.place(counts.iloc[10:])


def test_the_cohorts_own_karyotypes_keep_their_clusters(karyotypes):
    study, folder = karyotypes
    own = study.clusters.head(200)
    placed = cl.load_study(folder).place(own["karyotype"])["cluster"]
    assert placed.replace("unlike any", "unassigned").tolist() == own["cluster"].tolist()


def test_the_command_places_a_file_of_karyotypes(karyotypes, tmp_path):
    study, folder = karyotypes
    lines = ["46,XX,t(8;14)(q24;q32)", "46,XY", "46,XY,inv(16)(p13q22)", "no growth"]
    (tmp_path / "new.txt").write_text("\n".join(lines))
    done = cohortlens("place", folder, tmp_path / "new.txt", "--out", tmp_path / "placed.tsv")
    assert "not for diagnosis" in done.stdout
    burkitt, *others = read_tsv(tmp_path / "placed.tsv")["cluster"]
    assert study.events.cluster_names[burkitt] == "t(8;14)"
    assert others == ["normal", "unlike any", "refused"]


def test_studies_stored_in_format_1_still_open():
    """These two files must never be written again: they stand for what users have on disk."""
    placed = cl.load_study(STORED / "karyotype-1.npz").place("47,XX,+8")
    assert placed.loc[0, "note"] == "+8"
    counts = read_tsv(STORED / "simulated-sample.tsv", index_col=0)
    placed = cl.load_study(STORED / "sarcoma-1.npz").place(counts)
    assert placed["distance"].iloc[0] == pytest.approx(0, abs=1e-9)


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "study.npz"
    np.savez(path, header=np.array([{"needs": "pickle"}]))
    with pytest.raises(cl.InputError, match="not a fitted study"):
        cl.load_study(path)
    write_archive(path, {"format": 99}, {})
    with pytest.raises(cl.InputError, match="newer cohortlens"):
        cl.load_study(path)
