"""Lesions that the classifications name. Groups are never found from these lists."""

import re
from functools import lru_cache

Join = tuple[str, str]
# The bands that have been written for each side of a fusion, as breakpoints were revised.
Usual = tuple[tuple[str, ...], tuple[str, ...]]


def _usual(first: str, second: str) -> Usual:
    return tuple(first.split()), tuple(second.split())


FUSIONS = {
    "t(9;22)": _usual("9q34", "22q11 22q12"),
    "t(8;21)": _usual("8q21 8q22", "21q22"),
    "t(15;17)": _usual("15q21 15q22 15q24", "17q11 17q12 17q21 17q22 17q23"),
    "inv(16)": _usual("16p13", "16q22"),
    "inv(3)": _usual("3q21", "3q26"),
    "t(9;11)": _usual("9p21 9p22", "11q23"),
    "t(6;9)": _usual("6p22 6p23", "9q34"),
    "t(8;16)": _usual("8p11", "16p13"),
    "t(4;11)": _usual("4q21", "11q23"),
    "t(6;11)": _usual("6q27", "11q23"),
    "t(10;11)": _usual("10p11 10p12 10p13", "11q23"),
    "t(11;19)": _usual("11q23", "19p13"),
    "t(12;21)": _usual("12p12 12p13", "21q22"),
    "t(1;19)": _usual("1q23", "19p13"),
    "t(8;14)": _usual("8q24", "14q32"),
    "t(11;14)": _usual("11q13", "14q32"),
    "t(14;18)": _usual("14q32", "18q21"),
    "t(11;22)": _usual("11q24", "22q12"),
    "t(X;18)": _usual("Xp11", "18q11"),
}
# A three-way variant of one of these takes its name.
CLASSICAL = tuple((name, usual) for name, usual in FUSIONS.items() if name.startswith("t"))
# ISCN's pericentric inversions that are normal variants.
NORMAL_INVERSIONS = frozenset(
    (
        *((f"9{p}", f"9{q}") for p in ("p11", "p12", "p13") for q in ("q12", "q13")),
        ("1p13", "1q21"),
        ("2p11", "2q13"),
        ("3p11", "3q12"),
        ("10p11", "10q21"),
        ("16p11", "16q12"),
        ("Yp11", "Yq11"),
    )
)


@lru_cache(maxsize=1 << 14)
def fits(join: Join, usual: Usual, fewest_bands: int = 0) -> bool:
    """Whether a join is the usual one. A side without its band fits if its arm or number does."""
    exact = [site in bands for site, bands in zip(join, usual, strict=True)]
    vague = [site in _coarser(bands[0]) for site, bands in zip(join, usual, strict=True)]
    return sum(exact) >= fewest_bands and all(map(max, exact, vague))


def _coarser(band: str) -> tuple[str, str]:
    arm = band.rstrip("0123456789")
    return arm, re.sub("[pq]", "", arm)
