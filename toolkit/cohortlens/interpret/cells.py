"""Read the cells of a sample table, which arrive as text, and labels that may be missing."""

import re

import numpy as np
import pandas as pd

from cohortlens.missing import blank_missing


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
