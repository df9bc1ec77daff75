"""Karyotypes from a table, from a list of one a line, or from the Mitelman database."""

from functools import partial

import pandas as pd

from cohortlens.errors import InputError, some_of
from cohortlens.io.karyotypes import mitelman
from cohortlens.io.karyotypes.iscn import cut_place, fit, is_karyotype, rejoin
from cohortlens.io.samples import SAMPLE_COLUMNS
from cohortlens.io.tables.annotations import as_annotations
from cohortlens.io.tables.files import PathLike, Source, locate, single_file
from cohortlens.io.tables.grid import WHOLE_LINES, Grid, Row
from cohortlens.io.tables.numbers import is_missing, is_number
from cohortlens.io.tables.table import (
    columns_named,
    find_column,
    header_cells,
    key,
    numbered,
    read_table,
)

_KARYOTYPE_COLUMNS = (
    *("karyotype", "karyotypes", "iscn", "iscnkaryotype", "karyshort", "karylong", "cloneshort"),
    *("cytogenetics", "karyotyp", "caryotype", "cariotipo"),
)
_ID_COLUMNS = ("id", *SAMPLE_COLUMNS)
_DISEASE_COLUMNS = (
    *("disease", "diagnosis", "primarydiagnosis", "morphname", "morphology", "morph"),
    *("cancertypedetailed", "cancertype", "tumortype", "tumourtype", "indication", "indications"),
)


def read_karyotypes(
    path: PathLike, karyotype_column: str | None = None, id_column: str | None = None
) -> pd.DataFrame:
    """Every row of the file, as `id` (unique), `karyotype` and then the other columns as text.

    A column of diagnoses is renamed `disease`. `attrs["notes"]` says which columns were taken.
    """
    source = locate(path)
    if mitelman.is_dump(source):
        table, notes = mitelman.read_dump(source)
    else:
        source = single_file(path)
        table, notes = _read_rows(source, karyotype_column, id_column)
    if karyotype_column is None:
        column = _karyotype_column(table, source)
    else:
        column = find_column(table, karyotype_column, source)
    if key(column) != "karyotype" and table.shape[1] > 1:
        notes.append(f"The karyotypes are those of the column '{column}'.")
    if _starts_with_units(table, column):
        notes.append(f"Line {table.index[0]:,} was skipped, as the header's units.")
        table = table.iloc[1:]
    karyotypes, others = mitelman.take_whole_text(table, column)

    id_columns = (
        _id_columns(others, table.columns[0])
        if id_column is None
        else [find_column(others, id_column, source)]
    )
    ids, on_ids = _unique_ids(others, id_columns)
    if len(id_columns) == 1:
        others = others.drop(columns=id_columns)
    others, on_numbers = as_annotations(others)
    if diseases := columns_named(others.columns, _DISEASE_COLUMNS):
        others = others.rename(columns={diseases[0]: "disease"})
        if key(diseases[0]) != "disease":
            notes.append(f"The diseases are those of the column '{diseases[0]}'.")
    others.columns = pd.Index(numbered(["id", "karyotype", *others.columns])[2:])
    others.insert(0, "karyotype", karyotypes)
    others.insert(0, "id", pd.Series(ids, others.index, dtype=object))
    result = others.reset_index(drop=True)
    result.attrs["notes"] = (*notes, *on_ids, *on_numbers)
    return result


def _read_rows(source: Source, *named: str | None) -> tuple[pd.DataFrame, list[str]]:
    known = {*_KARYOTYPE_COLUMNS, *_ID_COLUMNS, *_DISEASE_COLUMNS, *map(key, filter(None, named))}
    grid = Grid(source)
    if _is_one_a_line(grid, known):
        grid = Grid(source, WHOLE_LINES)
    first, has_header = _first_row(grid, known)
    header = first if has_header else None
    rows = grid.below(first) if has_header else [first, *grid.below(first)]
    place = _cut_column(grid, header, rows)
    if place is None:
        table = read_table(grid, first, header and header_cells(grid, header))
    else:
        grid.notes.append("Karyotypes without quotation marks were put together from their cells.")
        mended = sorted((rejoin(grid, place, row) for row in rows), key=lambda row: len(row.cells))
        mend = partial(fit, grid, place, header or mended[(len(mended) - 1) // 2])
        table = read_table(grid, first, header and header.cells[: header.width], mend)
    return table, grid.notes_above(first)


def _first_row(grid: Grid, known: set[str]) -> tuple[Row, bool]:
    """Where the table starts, and whether that row is a header."""

    def has_karyotype(row: Row) -> bool:
        return any(map(is_karyotype, row.cells)) or cut_place(grid, row) is not None

    first = grid.first_row(lambda cell: key(cell) in known)
    if known.intersection(map(key, first.cells)) and not has_karyotype(first):
        return first, True
    # Beside a long karyotype a short row looks like a title, so look again from the first of them.
    data = next(filter(has_karyotype, grid.head), None)
    if data is None:
        return first, first.width > 1
    width = len(rejoin(grid, cut_place(grid, data) or 0, data).cells)
    above = [row for row in grid.head if row.line < data.line and not row.is_comment]
    first = next((row for row in above if 2 * row.filled > width), data)
    # Ids nearly always have a digit, and a remark such as "no mitoses" tends to come again.
    is_case = any(map(str.isdigit, first.cells[0])) or grid.recurs(first)
    return first, first is not data and width > 1 and not is_case


def _cut_column(grid: Grid, header: Row | None, rows: list[Row]) -> int | None:
    """The column whose karyotypes the separator has cut. 46,XX could also be an age and a sex."""
    names = [key(name) for name in header.cells] if header else []
    named = {place for place, name in enumerate(names) if name in _KARYOTYPE_COLUMNS}
    whole = {place for row in rows for place, cell in enumerate(row.cells) if is_karyotype(cell)}
    possible = named | whole if grid.separator == "," else set()
    places = (cut_place(grid, row) for row in rows)
    return next((p for p in places if p is not None and (p in possible or not possible)), None)


def _is_one_a_line(grid: Grid, known: set[str]) -> bool:
    """Lines that begin as karyotypes do, with no header of several columns above them."""
    if grid.sheet or grid.separator == "\t":
        return False
    if any(row.filled > 1 and known.intersection(map(key, row.cells)) for row in grid.head[:10]):
        return False
    whole = sum(is_karyotype(row.cells[0]) for row in grid.head)
    joined = sum(is_karyotype(grid.separator.join(row.cells)) for row in grid.head)
    return joined > whole or (grid.separator == " " and joined > 0)


def _karyotype_column(table: pd.DataFrame, source: Source) -> str:
    """By name, unless that column holds no karyotypes (a risk class, say) and another does."""
    spread = table.iloc[:: max(1, len(table) // 1000)]
    hits = {str(name): sum(map(is_karyotype, cells)) for name, cells in spread.items()}
    named = columns_named(table.columns, _KARYOTYPE_COLUMNS)
    if found := [name for name in named if hits[name]]:
        return found[0]
    likely = [name for name, count in hits.items() if count and 2 * count >= max(hits.values())]
    if len(likely) > 1:
        raise InputError(
            f"{source} has karyotypes in several columns: {some_of(likely)}. "
            "Set karyotype_column to the one that you want."
        )
    if not (found := likely or named):
        raise InputError(
            f"{source} has no column of karyotypes such as 46,XX: its columns are "
            f"{some_of(table.columns, 12)}. Call the column 'karyotype', or set karyotype_column."
        )
    return found[0]


def _starts_with_units(table: pd.DataFrame, column: str) -> bool:
    """A first row with neither an id nor a karyotype, and only words above columns of numbers."""
    if len(table) < 3 or table[column].iloc[0] or table.iloc[0, 0]:
        return False
    first, *below = table.head(50).to_numpy()
    return all(
        not is_number(cell) and all(is_number(row[p]) or is_missing(row[p]) for row in below)
        for p, cell in enumerate(first)
        if cell
    )


def _id_columns(table: pd.DataFrame, first: str) -> list[str]:
    """Mitelman's three keys, a column named like an id, or a first column that never repeats."""
    if len(keys := columns_named(table.columns, mitelman.KEYS)) > 1:
        return keys
    named = columns_named(table.columns, _ID_COLUMNS)
    by_ending = [name for name in table.columns if key(name).endswith("id")]
    distinct = [name for name in (*named, *by_ending) if table[name].is_unique]
    if distinct or named:
        return (distinct or named)[:1]
    if first not in table or key(first) in (*_DISEASE_COLUMNS, "refno"):
        return []
    return [first] if table[first].is_unique and " " not in "".join(table[first]) else []


def _unique_ids(table: pd.DataFrame, columns: list[str]) -> tuple[list[str], list[str]]:
    if not columns:
        return [str(row + 1) for row in range(len(table))], [
            "With no id column, rows are numbered."
        ]
    given = list(map(":".join, zip(*(table[column] for column in columns), strict=True)))
    notes = [] if key(columns[0]) == "id" else [f"The ids are those of {some_of(columns)}."]
    if blank := given.count(""):
        notes.append(f"Rows without an id, named after their line in the file: {blank:,}.")
    filled = [name or f"line {line}" for name, line in zip(given, table.index, strict=True)]
    ids = numbered(filled)
    if renamed := [new for old, new in zip(filled, ids, strict=True) if old != new]:
        notes.append(f"Repeated ids were numbered: {len(renamed):,} ({some_of(renamed, 3)}).")
    return ids, notes
