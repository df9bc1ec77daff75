"""Result tables that are safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from cohortlens.io.tables.files import PathLike

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[-+]\d+(\.\d+)?([eE][-+]?\d+)?")


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def write_table(frame: pd.DataFrame, path: PathLike, index: bool = False) -> None:
    """Write UTF-8 text with tabs, and numbers in full precision. Formulas are made inert."""
    safe = frame.rename(index=_safe, columns=_safe).rename_axis(
        [_safe(n) for n in frame.index.names]
    )
    for place, dtype in enumerate(frame.dtypes):
        if not is_numeric_dtype(dtype):
            safe.isetitem(place, safe.iloc[:, place].astype(object).map(_safe))
    safe.to_csv(path, sep="\t", index=index, encoding="utf-8", lineterminator="\n")


def _safe(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    # A bare carriage return is written without quotes, and would begin a new row.
    return spreadsheet_safe(re.sub("\r\n?", "\n", cell))
