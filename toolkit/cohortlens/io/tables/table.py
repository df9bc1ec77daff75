"""Tables of text with named columns: sample sheets, karyotype tables and gene maps."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import pandas as pd

from cohortlens.errors import InputError, some_of, suggestion
from cohortlens.io import limits
from cohortlens.io.tables.grid import Grid, Row


def key(name: object) -> str:
    """A column name without case, spaces or punctuation: `Sample ID` and `sample_id` agree."""
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def columns_named(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The columns whose keys are among `names`, in the order of `names`."""
    keys = [(key(column), column) for column in columns]
    return [column for name in names for found, column in keys if found == name]


def find_column(table: Iterable[object], name: str, path: object) -> str:
    """The real name of a column of `table`, whatever its case. `path` is for messages."""
    columns = list(map(str, table))
    if name in columns:
        return name
    found = columns_named(columns, [key(name)])
    if len(found) > 1:
        raise InputError(f"In {path}, '{name}' could be {' or '.join(found)}. Spell it exactly.")
    if not found:
        hint = suggestion(str(name), columns) if columns else "It has no further columns."
        raise InputError(f"{path} has no column '{name}'. {hint}")
    return found[0]


def numbered(names: Iterable[str]) -> list[str]:
    """Tell repeated names apart: `a`, `a (2)`, `a (3)`."""
    names = list(names)
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            name = f"{name} ({seen[name]})"
        unique.append(name)
    return unique


def header_cells(grid: Grid, header: Row) -> list[str]:
    """The names in a header, with an empty one put first where R left out that of the row names."""
    names = header.cells[: header.width or 1]
    if len(names[0]) > 1:
        names[0] = names[0].lstrip("# ")
    below = grid.below(header)
    one_longer = all(len(row.cells) == len(header.cells) + 1 for row in below)
    if below and one_longer and any(row.width > len(names) for row in below):
        return ["", *names]
    return names


def read_table(
    grid: Grid,
    first: Row,
    names: list[str] | None,
    mend: Callable[[Row], Row] | None = None,
) -> pd.DataFrame:
    """Every row as text, indexed by line. With no `names`, `first` is data and not a header."""
    limits.enforce(grid.extent.lines, limits.TABLE_ROWS, "rows", grid.source)
    limits.enforce(grid.extent.size, limits.DOCUMENT_BYTES, "bytes after unpacking", grid.source)
    after = first.line if names else first.line - 1
    if names is None:
        top = [mend(row) if mend else row for row in [first, *grid.below(first)]]
        first, names = top[0], [""] * max(row.width for row in top)
    # A column may lack a name, as long as the header has a place for it.
    width = max(len(names), len(first.cells))
    names = [*names, *[""] * (width - len(names))]
    limits.enforce(grid.extent.lines * width, limits.TABLE_CELLS, "cells", grid.source)

    lines: list[int] = []
    short: list[int] = []
    columns: list[list[str]] = [[] for _ in names]
    texts: dict[str, str] = {}  # one copy of each distinct text
    for row in grid.rows(after):
        row = mend(row) if mend else row
        if len(row.cells) > width and row.width > width:
            raise grid.ragged(row, width)
        lines.append(row.line)
        if len(row.cells) < first.width and grid.is_text:
            short.append(row.line)
        for column, cell in zip(columns, row.cells + [""] * (width - len(row.cells)), strict=False):
            column.append(texts.setdefault(cell, cell))
    if not lines:
        raise InputError(f"{grid.source} has a header but no rows. Check that the export finished.")
    if short:
        grid.notes.append(
            f"Lines of {grid.source.name} that end early, and whose last cells were taken as "
            f"empty: {some_of(short)}."
        )
    labels = numbered(name or f"column {place}" for place, name in enumerate(names, start=1))
    kept = zip(labels, names, columns, strict=True)
    data = {label: column for label, name, column in kept if name or any(column)}
    return pd.DataFrame(data, index=lines, dtype=object)
