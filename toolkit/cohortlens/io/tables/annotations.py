"""Columns that describe samples stay text, with one spelling for each number and label."""

import re
from collections.abc import Mapping
from unicodedata import normalize

import pandas as pd

from cohortlens.errors import some_of
from cohortlens.io.tables.numbers import decimal_mark, is_missing, is_number, plain_number

_SPREADSHEET_ERRORS = ("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
_NOT_PLAIN = re.compile(r"[^-+.0-9eE]")


def as_annotations(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with NA for missing cells, and a note on each column that was respelled."""
    tidy, notes = {}, []
    for name, column in table.items():
        counts = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        cells = [cell for cell in counts.index if not _is_blank(cell)]
        if all(is_number(normalize("NFKC", c)) for c in cells) and any(
            map(_NOT_PLAIN.search, cells)
        ):
            spelling, note = _respell_numbers(cells)
        else:
            spelling, note = _respell_labels(cells)
        if note:
            notes.append(f"Column '{name}' {note}.")
        tidy[name] = column.map(spelling).astype(object)
    return pd.DataFrame(tidy, index=table.index, dtype=object), notes


def _is_blank(cell: str) -> bool:
    return is_missing(cell) or cell in _SPREADSHEET_ERRORS


def _respell_numbers(cells: list[str]) -> tuple[Mapping[str, str | None], str]:
    """12,5 becomes 12.5, so that whatever uses the column can parse it."""
    narrow = {cell: normalize("NFKC", cell) for cell in cells}  # for full-width digits
    mark = decimal_mark([list(narrow.values())])
    plain = {cell: mark and plain_number(text, mark) for cell, text in narrow.items()}
    if all(plain.values()):
        return plain, f"was read as numbers with the decimal mark '{mark}'"
    return {cell: cell for cell in cells}, "stays text, since its decimal mark is unclear"


def _respell_labels(commonest_first: list[str]) -> tuple[Mapping[str, str | None], str]:
    """`tumour` and `Tumour.` would be groups of their own beside `Tumour`: take the commonest."""
    usual: dict[str, str] = {}
    spaced = {cell: cell.replace("\u00a0", " ") for cell in commonest_first}
    spelling = {cell: usual.setdefault(_folded(text), text) for cell, text in spaced.items()}
    changed = [f"'{cell}' as '{same}'" for cell, same in spelling.items() if spaced[cell] != same]
    return spelling, f"has labels in two spellings, read: {some_of(changed)}" if changed else ""


def _folded(label: str) -> str:
    text = " ".join(normalize("NFKC", label).split())
    text = text.removesuffix(".0") if is_number(text) else text.removesuffix(".")
    # In a genotype such as Aa, the case is the meaning.
    return text.casefold() if len(text) > 2 else text
