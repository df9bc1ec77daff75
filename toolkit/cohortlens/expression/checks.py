"""What makes a table of expression or of measures valid."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.errors import InputError, some_of

_NOT_FINITE = "Every value must be a finite number: fill it in or drop the gene."
_INFINITE = "If that is the log of zero, take log2(x + 1), or leave the cell empty."


def require_labelled(table: object, what: str) -> None:
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise InputError(
            f"{what} is a {type(table).__name__}, which has no gene labels to match with the "
            "network's. Give a pandas Series or DataFrame with genes as its index."
        )


def require_distinct(labels: pd.Index, kind: str, what: str) -> None:
    if labels.has_duplicates:
        repeated = labels[labels.duplicated()].unique()
        raise InputError(
            f"{what} names the same {kind} more than once: {some_of(repeated)}. "
            "Merge or rename the repeats."
        )


def checked_values(
    table: pd.DataFrame, genes: pd.Index, what: str, if_negative: str
) -> NDArray[np.float64]:
    """A new samples × `genes` array of the table's values, all finite and none negative."""
    present = np.flatnonzero(table.index.isin(genes))
    rows = present[table.index[present].get_indexer(genes)]
    values = np.empty((table.shape[1], len(genes)))
    for row, (_, column) in zip(values, table.items(), strict=True):
        row[:] = checked_column(column.iloc[rows], what, if_negative)
    return values


def checked_column(column: pd.Series, what: str, if_negative: str) -> NDArray[np.float64]:
    """One sample's values, all finite and none negative."""
    values = _numbers(column, what)
    _refuse(column, ~np.isfinite(values), what, _NOT_FINITE)
    _refuse(column, values < 0, what, if_negative)
    return values


def require_numbers(expression: pd.DataFrame) -> None:
    """Refuse a table with text, an infinite value or an empty sample. Gaps may be scattered."""
    for name, column in expression.items():
        values = _numbers(column, "The expression")
        _refuse(column, np.isinf(values), "The expression", _INFINITE)
        if np.isnan(values).all():
            raise InputError(f"Sample {name} has no values. Remove it from the expression table.")


def _numbers(column: pd.Series, what: str) -> NDArray[np.float64]:
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{what} has a column, {column.name}, that does not hold numbers ({error}). "
            "Put gene names in the index and samples in the columns."
        ) from None


def _refuse(column: pd.Series, faulty: NDArray[np.bool_], what: str, way_out: str) -> None:
    if faulty.any():
        gene, values = faulty.argmax(), _numbers(column, what)
        raise InputError(
            f"{what} is {values[gene]:g} for gene {column.index[gene]} in sample "
            f"{column.name}. {way_out}"
        )
