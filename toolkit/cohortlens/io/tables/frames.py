"""Tables in memory become rows of cells too, so they meet the same checks as their files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any
from unicodedata import normalize

import pandas as pd

from cohortlens.errors import InputError
from cohortlens.io.tables.files import Extent, Source, is_path, single_file


@dataclass(frozen=True, eq=False)
class Frame:
    """A DataFrame in place of a file. Its index comes first, unless that only counts the rows."""

    table: pd.DataFrame
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def has_index(self) -> bool:
        return self.table.index.name is not None or not isinstance(self.table.index, pd.RangeIndex)

    @property
    def extent(self) -> Extent:
        return Extent(0, len(self.table) + 1)

    def columns(self) -> list[Any]:
        index = self.table.index
        levels = map(index.get_level_values, range(index.nlevels * self.has_index))
        return [*levels, *(column for _, column in self.table.items())]

    def rows(self) -> Iterator[list[str]]:
        columns = self.columns()
        names = (c.name if isinstance(c.name, tuple) else [c.name] for c in columns)
        yield [" ".join(map(cell_text, levels)) for levels in names]
        yield from (list(map(cell_text, row)) for row in zip(*columns, strict=True))


def table_source(given: Any, what: str) -> Source | Frame:
    """A path as its file, or else a DataFrame, Series or dict. `what` names it in messages."""
    if is_path(given):
        return single_file(given)
    if isinstance(given, Mapping):
        given = pd.Series(given, dtype=object)
    if isinstance(given, pd.Series):
        given = given.to_frame("value" if given.name is None else given.name)
    if not isinstance(given, pd.DataFrame):
        raise InputError(f"Give {what} as a path or a DataFrame, not as {type(given).__name__}.")
    if not len(given) or (given.empty and isinstance(given.index, pd.RangeIndex)):
        raise InputError(f"There are no rows in {what}. Check the step that made it.")
    return Frame(given, f"{what} in memory")


def as_list(given: Any) -> list[Any]:
    """One input or several, as a list."""
    if isinstance(given, list | tuple) and not given:
        raise InputError("A list of inputs is empty. Give at least one path or table.")
    return list(given) if isinstance(given, list | tuple) else [given]


def cell_text(value: object) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, str):
        return normalize("NFC", value).strip()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).removesuffix(".0")
