"""The Mitelman database's dump: cases in CYTOGEN, clones in KCLONE, and names in KODER."""

import re
from pathlib import PurePosixPath

import pandas as pd

from cohortlens.errors import InputError
from cohortlens.io.tables.files import Source
from cohortlens.io.tables.grid import Grid
from cohortlens.io.tables.table import columns_named, find_column, key, read_table

# One investigation of one case in one publication.
KEYS = ("refno", "caseno", "invno")
TABLES = ("CYTOGEN", "KCLONE", "KODER")

_LYMPHOID = re.compile(
    r"lymphoma|lymphoblastic|lymphocytic|lymphoproliferative|hodgkin|myeloma|plasma ?c|hairy cell"
    r"|waldenstr|s[eé]zary|mycosis fungoides|gammopathy|\b(B|T|NK)[- ](cell|lineage)",
    re.IGNORECASE,
)
# Warthin's tumour of the salivary gland, whose old name ends in "lymphoma".
_NOT_LYMPHOID = re.compile("adenolymphoma", re.IGNORECASE)


def is_lymphoid(disease: str) -> bool:
    return bool(_LYMPHOID.search(disease)) and not _NOT_LYMPHOID.search(disease)


def dump_tables(source: Source) -> dict[str, Source]:
    """The dump's tables that are in an archive, in a folder, or beside one of them."""
    if source.path.is_dir():
        found = [Source(path) for path in sorted(source.path.glob("*"))]
    elif _table_name(source.name):
        found = [Source(path) for path in sorted(source.path.parent.glob("*"))]
    else:
        found = [Source(source.path, member) for member in source.members()]
    return {name: table for table in found if (name := _table_name(table.name))}


def read_dump(source: Source) -> tuple[pd.DataFrame, list[str]]:
    """A row for each investigation, with its clones joined into one karyotype."""
    tables = dump_tables(source)
    if missing := [f"{name}.TXT.DATA" for name in TABLES if name not in tables]:
        raise InputError(
            f"The Mitelman dump {source} lacks {' and '.join(missing)}. "
            "Give mitelman_db.zip itself, or the folder that it was unpacked to."
        )
    case = ["RefNo", "CaseNo"]
    clones = _read(tables["KCLONE"], [*case, "InvNo", "CloneNo", "CloneShort"], ["CloneLong"])
    clones["karyotype"], _ = take_whole_text(clones, "CloneShort")
    clones["order"] = pd.to_numeric(clones["CloneNo"], errors="coerce")
    ordered = clones.sort_values("order", kind="stable")
    rows = ordered.groupby([*case, "InvNo"], sort=False)["karyotype"].agg("/".join).reset_index()

    cases = _read(tables["CYTOGEN"], [*case, "Morph"], ["Topo", "Sex", "Age"]).drop_duplicates(case)
    codes = _read(tables["KODER"], ["Kod", "KodTyp", "Benamning"], [])
    for column, name, kind in [("Morph", "disease", "MORPH"), ("Topo", "site", "TOP")]:
        if column in cases:
            known = codes[codes["KodTyp"].str.upper().str.startswith(kind) & (codes["Kod"] != "")]
            # Spreadsheets drop a code's leading zeros. A blank code is none, and not code 0.
            names = dict(zip(known["Kod"].str.zfill(8), known["Benamning"], strict=True))
            cases[name] = [code and names.get(code.zfill(8), code) for code in cases.pop(column)]
    table = rows.merge(cases, on=case, how="left")
    notes = [f"Mitelman's {len(clones):,} clones were joined into {len(rows):,} karyotypes."]
    return table.where(table.notna(), ""), notes


def take_whole_text(table: pd.DataFrame, column: str) -> tuple[pd.Series, pd.DataFrame]:
    """A column and the rest of the table. Mitelman cuts `…Short` at 255, with all in `…Long`."""
    is_short = key(column) in ("karyshort", "cloneshort")
    long = columns_named(table.columns, [key(column).replace("short", "long")]) if is_short else []
    text = table[column]
    for name in long:
        text = table[name].where(table[name].str.len() > text.str.len().clip(lower=4), text)
    return text, table.drop(columns=[column, *long])


def _table_name(file_name: str) -> str | None:
    name = PurePosixPath(file_name).name.upper().removesuffix(".GZ")
    return next((table for table in TABLES if name == f"{table}.TXT.DATA"), None)


def _read(source: Source, needed: list[str], optional: list[str]) -> pd.DataFrame:
    grid = Grid(source, "\t", quoted=False)
    header = grid.head[0]
    table = read_table(grid, header, header.cells)
    wanted = [*needed, *(name for name in optional if columns_named(table.columns, [key(name)]))]
    return pd.DataFrame({name: table[find_column(table, name, source)] for name in wanted})
