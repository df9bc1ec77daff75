import gc

import numpy as np
import pandas as pd
import pytest
from karyotype.notation import bands

from cohortlens import InputError, lgf_matrix, parse_karyotype
from cohortlens.karyotype import FEATURES, name_features, score_table
from cohortlens.karyotype.scored import uncollected

TABLE = pd.Series(
    {
        "a": "47,XY,+8,t(9;22)(q34;q11)[5]/46,XY[2]//46,XX[9]",
        "b": "no metaphases",
        "c": "46,XX,del(7)(q23),del(5)(q31)",
        "d": None,
        "e": "46,XX",
    }
)


def test_a_row_holds_exactly_the_cases_bands():
    text = "46,XY,i(17)(q10),t(1;22)(p36;q13)[4]/45,X,-Y[3]"
    karyotype, row = parse_karyotype(text), lgf_matrix([text]).iloc[0]
    sets = {"Loss": karyotype.loss, "Gain": karyotype.gain, "Fusion": karyotype.fusion}
    assert set(row.index[row]) == {f"{kind}_{band}" for kind in sets for band in sets[kind]}


def test_the_matrix_keeps_a_series_index():
    matrix = lgf_matrix(pd.Series(["46,XX", "47,XX,+8", "46,XX"], index=["x", "y", "x"]))
    assert list(matrix.index) == ["x", "y", "x"]
    assert list(matrix.sum(axis=1)) == [0, len(bands("8")), 0]
    assert set(matrix.dtypes) == {np.dtype(bool)}
    assert lgf_matrix(iter([])).shape == (0, 2748)


def test_the_matrix_never_makes_zeros_of_unreadable_text():
    with pytest.raises(InputError, match=r"2 of 5 .*rows b, d.*no metaphases"):
        lgf_matrix(TABLE)


def test_every_row_is_scored_or_set_aside():
    scored = score_table(TABLE)
    assert list(scored.status) == ["read", "refused", "partly read", "refused", "read"]
    assert list(scored.features.index) == list(scored.units.index) == ["a", "c", "e"]
    assert list(scored.units.lesions) == [("+8", "t(9;22)"), ("del(7q)", "del(5q)"), ()]
    assert scored.features.equals(lgf_matrix(TABLE[["a", "c", "e"]]))
    assert list(scored.problems.id) == ["b", "c", "d"]
    problem = scored.problems.iloc[1]
    assert (problem.status, problem.position, problem.text) == ("partly read", 7, "del(7)(q23)")
    assert "no band q23" in problem.problem


def test_clones_as_units_leave_the_donor_out():
    units = score_table(TABLE, unit="clone").units
    assert list(units.index) == ["a#1", "a#2", "c#1", "e#1"]
    assert list(units.case) == ["a", "a", "c", "e"]
    assert list(units.normal) == [False, True, False, True]
    assert units.karyotype["a#2"] == "46,XY[2]"


def test_a_table_of_refusals_is_still_a_table():
    scored = score_table(TABLE[["b", "d"]])
    assert (scored.features.shape, len(scored.units), len(scored.problems)) == ((0, 2748), 0, 2)


def test_only_a_case_known_to_be_normal_is_called_so():
    normal = [
        "46,XX[20]", "47,XY,+21c", "46,XY[18]/nonclonal[2]", "46,XY//47,XX,+8",
        "46,XX.nuc ish(ABL1,BCR)x2[200]",
    ]  # fmt: skip
    unscored = [
        "46,XX,t(9;22)", "47,XY,+mar", "46,XY,dmin", "46,XX,inc", "47,XY", "45,X", "46,X?",
        "46,XX,abn(16)", "47,XY,+21?c", "46,XX / FISH: t(15;17)", "46,XY.ish t(12;21)(ETV6+)",
        "46,XX[10]/47,XX,+?8[3]", "46,XY[18]/nonclonal w/clonal abnormalities[2]",
    ]  # fmt: skip
    scored = score_table(pd.Series(normal + unscored))
    assert not scored.features.to_numpy().any()
    assert list(scored.units.karyotype[scored.units.normal]) == normal


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="Did you mean 'clone'"):
        score_table(TABLE, unit="clones")
    with pytest.raises(InputError, match="ids repeat: x"):
        score_table(pd.Series(["46,XX", "46,XY"], index=["x", "x"]))
    with pytest.raises(InputError, match="one column"):
        lgf_matrix(TABLE.to_frame())
    with pytest.raises(InputError, match="no feature"):
        name_features(["Loss_23p11"])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("47,XY,+21", "+21"),
        ("45,XY,-14", "−14"),
        ("46,XY,del(6)(q13q21)", "del(6q)"),
        ("46,XY,t(8;14)(q24;q32)", "t(8;14)"),
        ("46,XY,inv(16)(p13q22)", "inv(16)"),
        ("46,XY,i(17)(q10)", "i(17q)"),
        ("46,XY,dup(1)(q21q32)", "dup(1q)"),
        ("46,XY,der(14)(q32)", "14q32 rearranged"),
        ("46,XY,der(19)t(1;19)(q23;p13)", "der(19)t(1;19)"),
        ("52,XY,+4,+6,+10,+14,+17,+21", "+4, +6, +10 and 3 more"),
    ],
)
def test_features_are_named_as_their_lesion(text, name):
    assert name_features(FEATURES[lgf_matrix([text]).iloc[0]]) == name


def test_only_a_large_table_asks_what_is_frozen_and_it_stays_so(monkeypatch):
    """Asking visits every frozen object, and the checks score hundreds of small cohorts."""
    calls = []
    monkeypatch.setattr(gc, "get_freeze_count", lambda: calls.append("asked") or 1)
    monkeypatch.setattr(gc, "unfreeze", lambda: calls.append("thawed"))
    assert score_table(TABLE).features.any(axis=None) and calls == []
    with uncollected():
        kept = [[] for _ in range(50_000)]
        assert kept and not gc.isenabled()
    assert calls == ["asked"] and gc.isenabled()
