"""Tables that translate gene ids: two columns of any origin, or HGNC's own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pandas as pd

from cohortlens.errors import InputError, some_of
from cohortlens.io.expression.layout import ID_COLUMNS, SYMBOL_COLUMNS
from cohortlens.io.genes.identifiers import kind_of, without_version
from cohortlens.io.tables.files import PathLike, Source, single_file
from cohortlens.io.tables.grid import Grid
from cohortlens.io.tables.table import columns_named, header_cells, key, read_table

_IDS = ("id", "stringproteinid", "proteinexternalid", "hgncid", *ID_COLUMNS)
_PREVIOUS = ("prevsymbol", "previoussymbols", "previoussymbol")
_ALIASES = ("aliassymbol", "aliassymbols", "synonyms")
_FROM_TO = ("from", "to", "old", "new", "oldsymbol", "newsymbol", "alias")
_NO_NAME = ("", "-", "---", "NA")

# A name that could be several genes maps to None.
Lookup = dict[str, str | None]


@dataclass
class GeneMap:
    """Several tables as one. Where two disagree, the one that was given first holds."""

    ids: list[Lookup] = field(default_factory=list)
    approved: set[str] = field(default_factory=set)
    previous: Lookup = field(default_factory=dict)
    aliases: Lookup = field(default_factory=dict)

    def translate(self, name: str) -> str | None:
        """Follow an id through the tables, each at most once: a transcript, its gene, a symbol."""
        unused = list(range(len(self.ids)))
        while name not in self.approved:
            table = next((table for table in unused if name in self.ids[table]), None)
            if table is None:
                break
            unused.remove(table)
            if (found := self.ids[table][name]) is None:
                return None
            name = found
        return name


def read_gene_map(paths: Iterable[PathLike]) -> GeneMap:
    gene_map = GeneMap()
    for source in map(single_file, paths):
        table = _read(source)
        symbol, id_columns = _columns(table, source)
        previous = columns_named(table.columns, _PREVIOUS)
        aliases = columns_named(table.columns, _ALIASES)
        if previous or aliases:
            for status in columns_named(table.columns, ["status"]):
                table = table[~table[status].str.contains("withdrawn", case=False)]
            gene_map.approved.update(table[symbol])
            gene_map.previous = _lookup(_listed(table, previous, symbol)) | gene_map.previous
            gene_map.aliases = _lookup(_listed(table, aliases, symbol)) | gene_map.aliases
        gene_map.ids.append(_id_lookup(table, id_columns, symbol))
    return gene_map


def read_id_table(source: Source) -> dict[str, str]:
    """Each id's symbol, for the ids that have just one."""
    table = _read(source)
    symbol, id_columns = _columns(table, source)
    return {name: found for name, found in _id_lookup(table, id_columns, symbol).items() if found}


def _read(source: Source) -> pd.DataFrame:
    known = {*SYMBOL_COLUMNS, *_IDS, *_FROM_TO}
    grid = Grid(source)
    first = grid.first_row(lambda cell: key(cell) in known)
    has_header = any(key(cell) in known for cell in first.cells)
    return read_table(grid, first, header_cells(grid, first) if has_header else None)


def _columns(table: pd.DataFrame, source: Source) -> tuple[str, list[str]]:
    """The column of symbols, and the columns of ids that lead to it."""
    columns = list(table.columns)
    if len(columns) < 2:
        raise InputError(
            f"{source} has one column ({some_of(columns)}), but a gene map needs two: "
            "'id' and 'symbol'."
        )

    def holds_symbols(column: str) -> bool:
        kinds = [kind_of(cell) for cell in table[column].iloc[:200] if cell not in _NO_NAME]
        return 2 * kinds.count("symbols") > len(kinds)

    named = columns_named(columns, (*SYMBOL_COLUMNS, "to", "new", "newsymbol"))
    symbol = next(filter(holds_symbols, [*named, columns[1], columns[0]]), columns[1])
    others = [column for column in columns if column != symbol]
    return symbol, columns_named(others, _IDS) or others[:1]


def _id_lookup(table: pd.DataFrame, id_columns: list[str], symbol: str) -> Lookup:
    symbols = [without_version(name) for name in table[symbol]]
    lookup = _lookup(
        (without_version(name), gene.strip())
        for column in id_columns
        for name, genes in zip(table[column], symbols, strict=True)
        for gene in genes.split("///")  # as GEO lists the genes of one probe
    )
    # A name that the table itself gives as a symbol is never turned into another gene's.
    for name in lookup.keys() & symbols:
        del lookup[name]
    return lookup


def _listed(table: pd.DataFrame, columns: list[str], symbol: str) -> Iterator[tuple[str, str]]:
    for column in columns:
        for names, gene in zip(table[column], table[symbol], strict=True):
            for name in re.split(r"\||, ", names):
                yield name, gene


def _lookup(pairs: Iterable[tuple[str, str]]) -> Lookup:
    lookup: Lookup = {}
    for name, gene in pairs:
        if name not in _NO_NAME and gene not in _NO_NAME:
            lookup[name] = gene if lookup.get(name, gene) == gene else None
    return lookup
