"""What makes a table of expression or of measures valid."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.errors import InputError, some_of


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
    try:
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{what} has a column, {column.name}, that does not hold numbers ({error}). "
            "Put gene names in the index and samples in the columns."
        ) from None
    for faulty, way_out in (
        (~np.isfinite(values), "Every value must be a finite number: fill it in or drop the gene."),
        (values < 0, if_negative),
    ):
        if faulty.any():
            gene = faulty.argmax()
            raise InputError(
                f"{what} is {values[gene]:g} for gene {column.index[gene]} in sample "
                f"{column.name}. {way_out}"
            )
    return values
