import pandas as pd
import pytest

from cohortlens.cluster import Grouping
from cohortlens.interpret.clinical import lesion_changes, risk_groups
from cohortlens.karyotype import KaryotypeCohort

STRINGS = ["46,XX,t(8;21)(q22;q22)", "45,XX,-7", "46,XX,t(15;17)(q24;q21)", "46,XX,?del(5)(q13)"]


def findings(diseases):
    cohort = KaryotypeCohort.from_strings(pd.Series(STRINGS))
    distances = pd.DataFrame([[float(a != b) for a in range(4)] for b in range(4)])
    grouping = Grouping.from_labels(distances, ["1", "1", "2", "2"])
    return risk_groups(cohort, grouping, diseases and pd.Series(diseases))


def test_aml_gets_eln_and_apl_stands_outside():
    (found,) = findings(["AML"] * 4).values()
    assert found.table.drop(columns="name").to_dict("list") == {
        "favourable": [1, 0],
        "intermediate": [0, 0],
        "adverse": [1, 0],
        "APL": [0, 1],
        "not classified": [0, 1],
    }
    assert "2 cases of AML are 50% favourable and 50% adverse" in found.headline
    assert "Mutations" in found.caveats[0]
    assert len(found.figure.draw().legends[0].texts) == 5


@pytest.mark.parametrize(
    ("disease", "schemes"),
    [
        ("AML with myelodysplasia-related changes", ["eln2022"]),
        ("Acute myelomonocytic leukaemia", ["eln2022"]),
        ("MDS-EB2", ["ipssr"]),
        ("Refractory anaemia with excess blasts", ["ipssr"]),
        ("MDS/MPN-U", []),
        ("Acute lymphoblastic leukemia", []),
        ("Chronic myeloid leukemia", []),
        (None, []),
    ],
)
def test_a_scheme_is_shown_only_where_the_disease_fits(disease, schemes):
    assert list(findings(disease and [disease] * 4)) == schemes


def test_each_scheme_takes_its_own_cases():
    found = findings(["AML", "MDS", "ALL", None])
    assert found["eln2022"].categories.to_dict() == {0: "favourable"}
    assert found["ipssr"].categories.to_dict() == {1: "poor"}


@pytest.mark.parametrize("unit", ["case", "clone"])
@pytest.mark.parametrize(
    "column",
    [
        {"stage": ["Relapse", "Diagnosis", "Diagnosis"]},
        {"timepoint": ["T10", "T2", "T1"]},
        {"sample date": ["2021-01-09", "2020-11-30", "2020-01-01"]},
    ],
)
def test_lesions_come_and_go_in_the_order_of_time(column, unit):
    strings = ["46,XX,t(9;22)/45,idem,-7", "47,XX,+8,t(9;22)", "46,XY"]
    strings = pd.Series(strings, ["a", "b", "c"])
    patients = pd.Series(["Smith", "Smith", "Jones"], strings.index)
    annotations = pd.DataFrame(column, strings.index)
    found = lesion_changes(KaryotypeCohort.from_strings(strings, annotations, patients, unit))
    assert found.table.to_numpy().tolist() == [["b", "a", "−7", "+8", "t(9;22)"]]
    assert not found.caveats
    assert lesion_changes(KaryotypeCohort.from_strings(strings, None, patients, unit)).caveats
    assert lesion_changes(KaryotypeCohort.from_strings(strings, unit=unit)) is None
