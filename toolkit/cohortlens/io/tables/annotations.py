"""Columns that describe samples stay text, with one spelling for each number and label."""

import re
from unicodedata import normalize

import pandas as pd

from cohortlens.io.tables.numbers import decimal_mark, is_blank, is_number, plain_number

_NOT_PLAIN = re.compile(r"[^-+.0-9eE]")


def as_annotations(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with NaN for missing cells, and notes. These quote no cell: it may be a name."""
    tidy, notes = {}, []
    for name, column in table.items():
        counts = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        cells = [c for c in counts.index if not is_blank(c)]
        if name == "column 1" and all(map(str.isdecimal, cells)):
            continue  # the row numbers that R and pandas write
        numeric = all(is_number(normalize("NFKC", cell)) for cell in cells)
        respell = _numbers if numeric and any(map(_NOT_PLAIN.search, cells)) else _labels
        spelling, note = respell(cells)
        notes += [f"Column '{name}' {note}."] if note else []
        tidy[name] = column.map(spelling).astype(object)
    return pd.DataFrame(tidy, index=table.index, dtype=object), notes


def _numbers(cells: list[str]) -> tuple[dict[str, str], str]:
    """12,5 becomes 12.5, so that whatever uses the column can parse it."""
    narrow = [normalize("NFKC", cell) for cell in cells]  # for full-width digits
    mark = decimal_mark([narrow])
    plain = [(mark and plain_number(text, mark)) or "" for text in narrow]
    if not all(plain):
        return {cell: cell for cell in cells}, "stays text, since its decimal mark is unclear"
    spelling = dict(zip(cells, map(_whole, plain), strict=True))
    return spelling, f"was read as numbers with the decimal mark '{mark}'"


def _labels(commonest_first: list[str]) -> tuple[dict[str, str], str]:
    """`tumour` and `Tumour.` would be groups of their own beside `Tumour`: take the commonest."""
    usual: dict[str, str] = {}
    plain = {cell: _whole(cell.replace("\u00a0", " ")) for cell in commonest_first}
    spelling = {cell: usual.setdefault(_folded(text), text) for cell, text in plain.items()}
    note = "has labels that differ only in case, spacing or a full stop, and these were merged"
    return spelling, note if spelling != plain else ""


def _whole(cell: str) -> str:
    return cell.removesuffix(".0") if cell.endswith(".0") and is_number(cell) else cell


def _folded(label: str) -> str:
    text = " ".join(normalize("NFKC", label).split()).removesuffix(".")
    # In a genotype such as Aa, the case is the meaning.
    return text.casefold() if len(text) > 2 else text
