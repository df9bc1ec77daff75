"""Read the cells of a sample table, which arrive as text, and labels that may be missing."""

import re

import numpy as np
import pandas as pd

from cohortlens.errors import InputError, suggestion
from cohortlens.missing import blank_missing

NUMERIC_SHARE = 0.8
_DATE = r"\d{1,4}([-/. ])(?:\d\d?|[A-Za-z]{3,9})\1\d{1,4}|[A-Za-z]{3,9} \d\d?,? \d{4}|\d{4}-\d\d$"


def filled(cells: pd.Series) -> pd.Series:
    """The cells that hold a value, as trimmed text."""
    return blank_missing(cells).dropna()


def numbers(cells: pd.Series) -> pd.Series:
    """The cells that hold a finite number, as floats."""
    values = pd.to_numeric(cells, errors="coerce").astype(float)
    return values[np.isfinite(values)]


def name_words(column: object) -> list[str]:
    """The lower-case words of a column's name: `patientID (old)` gives patient, id, old."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column))
    return re.findall(r"[^\W_]+", spaced.lower())


def paired(labels: pd.Series, values: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Both Series on the samples that they share, matched by name."""
    shared = labels.index.intersection(values.index, sort=False)
    return labels.loc[shared], values.loc[shared]


def mostly_numbers(cells: pd.Series) -> bool:
    """Whether filled cells are a measurement, though a few may say `>89` or `pending`."""
    values = numbers(cells)
    return len(values) >= NUMERIC_SHARE * len(cells) and values.nunique() > 2


def dates(cells: pd.Series) -> pd.Series:
    """The cells that hold a date, as days since 1970. The time of day is dropped."""
    written = cells[cells.str.match(_DATE)]
    first_number = numbers(written.str.extract(r"^(\d\d?)\D")[0])
    day_first = bool((first_number > 12).any())
    read = pd.to_datetime(written, errors="coerce", format="mixed", dayfirst=day_first, utc=True)
    return (read.dropna() - pd.Timestamp(0, tz="UTC")).dt.days.astype(float)


def column_named(table: pd.DataFrame, name: str, parameter: str) -> pd.Series:
    """The column that a parameter names, in any case or punctuation."""
    alike = [column for column in table if name_words(column) == name_words(name)]
    if name not in table and len(alike) != 1:
        raise InputError(
            f"The parameter {parameter} names the column '{name}', which the samples' table does "
            f"not have. {suggestion(name, map(str, table)) if table.shape[1] else ''}".strip()
        )
    return table[name if name in table else alike[0]]
