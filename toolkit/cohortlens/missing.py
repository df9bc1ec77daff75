"""The one definition of a missing label, for every table that describes samples."""

import re

import numpy as np
import pandas as pd

# How clinical tables say "no value". "None" is left out: it is often a real answer.
_MISSING = re.compile(
    r"|[-.?]+|'--|#?n[./]?[ad]\.?|<na>|nan|nat|null|unk(nown)?|missing|\[.*\]"
    r"|not[ _](available|reported|known|done|evaluated|applicable)"
)


def is_missing(cell: object) -> bool:
    """Whether a cell is empty or only says that there is no value, as `NA` and `unknown` do."""
    return cell is None or _MISSING.fullmatch(str(cell).strip().lower()) is not None


def blank_missing(cells: pd.Series) -> pd.Series:
    """The cells as trimmed text, with NaN for each that is missing. `1.0` is spelt `1`."""
    codes, distinct = pd.factorize(cells)
    spelt = [np.nan if is_missing(cell) else _as_text(cell) for cell in distinct]
    text = np.array([*spelt, np.nan], dtype=object)  # factorize gives NaN the code −1
    return pd.Series(text[codes], cells.index, dtype=object, name=cells.name)


def _as_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()
