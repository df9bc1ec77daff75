"""Result tables that are safe to open in a spreadsheet."""

import csv
import re
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype, is_string_dtype
from pydantic import ConfigDict, TypeAdapter

from cohortlens.io.tables.files import PathLike

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[-+]\d+(\.\d+)?([eE][-+]?\d+)?")
_NUMBERS = TypeAdapter(list[float], config=ConfigDict(ser_json_inf_nan="constants"))


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def write_table(frame: pd.DataFrame, path: PathLike, index: bool = False) -> None:
    """Write UTF-8 text with tabs, and numbers in full precision. Formulas are made inert."""
    # A shallow copy with new labels, since a matrix may take a good part of the memory.
    safe = frame.copy(deep=False)
    safe.index = pd.DataFrame(index=frame.index).rename(index=_safe).index
    safe.index = safe.index.set_names([_safe(name) for name in frame.index.names])
    safe.columns = frame.head(0).rename(columns=_safe).columns
    for place, dtype in enumerate(frame.dtypes):
        if not is_numeric_dtype(dtype):
            safe.isetitem(place, safe.iloc[:, place].astype(object).map(_safe))
    matrix = index and is_string_dtype(safe.index) and set(frame.dtypes) == {np.dtype(float)}
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        plain = safe.head(0) if matrix else safe
        plain.to_csv(file, sep="\t", index=index, lineterminator="\n")
        if matrix:
            file.writelines(map(_matrix_line, safe.index, safe.to_numpy()))


def _matrix_line(label: str, numbers: NDArray[np.float64]) -> str:
    """A JSON writer finds the shortest exact digits over ten times as fast as pandas does."""
    csv.writer(line := StringIO(), delimiter="\t", lineterminator="\n").writerow([label, ""])
    cells = _NUMBERS.dump_json(numbers.tolist())[1:-1].replace(b",", b"\t")
    if not np.isfinite(numbers).all():
        cells = cells.replace(b"NaN", b"").replace(b"Infinity", b"inf")
    return f"{line.getvalue()[:-1]}{cells.decode()}\n"


def _safe(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    # A bare carriage return is written without quotes, and would begin a new row.
    return spreadsheet_safe(cell.replace("\r\n", "\n").replace("\r", "\n"))
