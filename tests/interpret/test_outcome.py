import pandas as pd
import pytest

from cohortlens.errors import InputError
from cohortlens.interpret.survival import describe_outcome, find_outcome, find_outcomes


@pytest.mark.parametrize(
    ("time", "status", "dead", "alive", "unit"),
    [
        ("os_days", "os_status", "1", "0", "days"),
        ("os_years", "os_status", "1.0", "0.0", "years"),
        ("OS_MONTHS", "OS_STATUS", "1:DECEASED", "0:LIVING", "months"),
        ("Overall Survival (Months)", "Overall Survival Status", "DECEASED", "LIVING", "months"),
        ("OS.time", "OS", 1, 0, ""),
        ("OS", "OS_event", 1, 0, ""),
        ("PFS_MONTHS", "PFS_STATUS", "1:PROGRESSION", "0:CENSORED", "months"),
        ("PFI.time", "PFI", 1, 0, ""),
        ("Event Free Survival Time in Days", "efs_event", "Relapse", "None", "days"),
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


def test_every_endpoint_of_a_table_is_read_with_overall_survival_first(data):
    path = data / "karyotypes/native/data_clinical_patient.txt"
    table = pd.read_csv(path, sep="\t", dtype=str, skiprows=4)
    found = find_outcomes(table)
    assert list(found) == ["overall survival", "disease-free survival"]
    relapsed = table["DFS_STATUS"] == "Recurred/Progressed"
    events = found["disease-free survival"]["event"]
    assert events.equals(relapsed[events.index].rename("event"))


FOLLOWED = pd.DataFrame(
    {"Weeks On Study": [4, 9], "failed": ["yes", "no"], "code": [2, 1], "censored": [0, 1]}
)


@pytest.mark.parametrize("event", ["failed", "code=2", "censored = 0"])
def test_any_columns_can_be_named(event):
    outcome = find_outcome(FOLLOWED, "weeks_on_study", event)
    assert outcome.to_dict("list") == {"time": [4, 9], "event": [True, False]}
    assert outcome.attrs["unit"] == "weeks"


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ("code", "code=VALUE"),
        ("censored", "does not say plainly"),
        ("code=3", "holds only 2, 1"),
        ("faild", "Did you mean 'failed'"),
        (None, "go together"),
    ],
)
def test_named_columns_that_cannot_be_read_are_refused(event, message):
    with pytest.raises(InputError, match=message):
        find_outcome(FOLLOWED, "Weeks On Study", event)
