"""Networks from HPRD, STRING, BioGRID, SIF and GraphML files, and from edge lists."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import isnan
from pathlib import Path
from typing import Any
from unicodedata import normalize
from xml.etree.ElementTree import ParseError

import pandas as pd

from cohortlens.errors import InputError, some_of
from cohortlens.io import limits
from cohortlens.io.genes.gene_map import read_id_table
from cohortlens.io.networks import edge_list
from cohortlens.io.tables.files import PathLike, Source, single_file
from cohortlens.io.tables.grid import WHOLE_LINES, Grid, Row
from cohortlens.io.tables.numbers import NumberError, NumberParser
from cohortlens.io.tables.table import column_among, columns_named, key
from cohortlens.network import Network

# What STRING calls high confidence. Its files go down to 150, where most links are wrong.
STRING_MIN_SCORE = 700
_HUMAN = "9606"
_NO_GENE = ("", "-")


@dataclass
class _Edges:
    """The edges as they are read, with a count of the rows left out for each reason."""

    min_score: float | None
    columns: dict[str, str]  # "length" or "weight", and the column that the user named for it
    pairs: list[tuple[str, str]] = field(default_factory=list)
    numbers: dict[str, list[float]] = field(default_factory=lambda: {"length": [], "weight": []})
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def add(self, source: str, target: str, numbers: dict[str, float]) -> None:
        if source in _NO_GENE or target in _NO_GENE:
            self.dropped["without a gene's name"] += 1
        elif self.min_score is not None and isnan(numbers["score"]):
            self.dropped["without a score"] += 1
        elif self.min_score is not None and numbers["score"] < self.min_score:
            self.dropped[f"with a score below {self.min_score:g}"] += 1
        else:
            self.pairs.append((sys.intern(source), sys.intern(target)))
            for role in self.columns:
                self.numbers[role].append(numbers[role])

    def wanted(self, names: list[str], source: Source) -> dict[str, str]:
        """For each number that an edge needs, the name of its column."""
        if self.columns and not names:
            raise InputError(f"{source} has no named columns, so none can give lengths or weights.")
        found = {role: column_among(names, name, source) for role, name in self.columns.items()}
        if self.min_score is None:
            return found
        if not (scores := columns_named(names, edge_list.SCORE_COLUMNS)):
            raise InputError(
                f"{source} has no column 'score', so min_score cannot be applied. "
                "Give the scores that name, or leave min_score out."
            )
        return found | {"score": scores[0]}


def read_network(
    path: PathLike,
    min_score: float | None = None,
    info: PathLike | None = None,
    length_column: str | None = None,
    weight_column: str | None = None,
) -> Network:
    """Read an undirected network. Its `notes` say what was left out.

    `min_score` drops weaker edges, and is 700 for STRING's own files unless given. `info` is
    STRING's protein.info file, which is found by itself when it lies beside the links.
    `length_column` and `weight_column` name the columns of transport costs and of edge weights.
    """
    source = single_file(path)
    named = {"length": length_column, "weight": weight_column}
    edges = _Edges(min_score, {role: name for role, name in named.items() if name is not None})
    if source.has_suffix(".graphml", ".xml"):
        _read_graphml(source, edges)
    elif source.has_suffix(".sif"):
        _read_sif(source, edges)
    else:
        _read_table(Grid(source), edges)
    network = _build(edges, source)
    info = info or string_info_beside(source.path)
    return network if info is None else _with_symbols(network, single_file(info))


def string_info_beside(links: Path) -> Path | None:
    """9606.protein.info.v12.0.txt.gz, for 9606.protein.physical.links.v12.0.txt.gz."""
    found = re.match(r"(\d+\.protein)\.(?:\w+\.)?links\.(?:\w+\.)?(v\d+\.\d+)", links.name)
    return min(links.parent.glob(f"{found[1]}.info.{found[2]}.*"), default=None) if found else None


def _build(edges: _Edges, source: Source) -> Network:
    dropped = [f"Network rows left out {why}: {count:,}." for why, count in edges.dropped.items()]
    if all(tail == head for tail, head in edges.pairs):
        way_out = "Lower min_score." if edges.min_score else "Check that it is the right file."
        raise InputError(" ".join([f"{source} has no edge between two genes.", *dropped, way_out]))
    lengths, weights = (edges.numbers[role] or None for role in ("length", "weight"))
    try:
        network = Network.from_edges(pd.DataFrame(edges.pairs, dtype=object), lengths, weights)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return replace(network, notes=(*edges.notes, *dropped, *network.notes))


def _read_table(grid: Grid, edges: _Edges) -> None:
    uses = Counter(cell for row in grid.head for cell in row.cells)  # a node may be called gene1
    first = grid.first_row(lambda cell: uses[cell] == 1 and edge_list.is_column_name(cell))
    edges.notes += grid.notes_above(first)
    names = None if _is_hprd(first) else edge_list.column_names(grid, first)
    head = grid.below(first) if names else [first, *grid.below(first)]
    if not head:
        raise InputError(f"{grid.source} has a header but no edges. Check that it is whole.")
    ends = (0, 3) if _is_hprd(first) else edge_list.end_columns(grid, names, head)
    keys = [key(name) for name in names or []]
    if names and len(names) > 2:
        edges.notes.append(f"Edges join the columns {names[ends[0]]} and {names[ends[1]]}.")
    if {"protein1", "protein2", "combinedscore"} <= set(keys):
        edges.min_score = _string_cut_off(edges.min_score, head, keys.index("combinedscore"))
    wanted = edges.wanted(names or [], grid.source)
    places = [(names or []).index(name) for name in wanted.values()]

    def rows() -> Iterator[Row]:
        return (row for row in grid.rows(head[0].line - 1) if not row.is_comment)

    parser = NumberParser(
        lambda: ([row.cell(place) for place in places] for row in rows()), None, True
    )
    width = max(len(names or []), len(first.cells))
    biogrid = _biogrid_columns(keys)
    for row in rows():
        too_short = len(row.cells) <= max(ends) and row.filled > 1 and not grid.sheet
        if too_short or (names and row.width > width):
            raise grid.ragged(row, width)
        if biogrid and (fault := _biogrid_fault(row, *biogrid)):
            edges.dropped[fault] += 1
            continue
        try:
            numbers = parser.parse([row.cell(place) for place in places]) if places else []
        except NumberError as error:
            raise grid.error(row.line, str(error)) from None
        edges.add(row.cell(ends[0]), row.cell(ends[1]), dict(zip(wanted, numbers, strict=True)))


def _is_hprd(row: Row) -> bool:
    """A symbol, HPRD's number and a RefSeq id for each protein, then the evidence."""
    return row.width >= 6 and all(
        row.cells[place].isdecimal() and not row.cells[place + 1].isdecimal() for place in (1, 4)
    )


def _string_cut_off(min_score: float | None, rows: list[Row], place: int) -> float:
    """STRING's site shows scores up to 1, and its files give them up to 1,000."""
    cut_off = STRING_MIN_SCORE if min_score is None else min_score
    in_thousandths = all(row.cell(place).isdecimal() for row in rows)
    if in_thousandths:
        return round(1000 * cut_off) if cut_off <= 1 else cut_off
    return cut_off / 1000 if min_score is None else cut_off


def _biogrid_columns(keys: list[str]) -> list[int]:
    needed = ["experimentalsystemtype", "organismidinteractora", "organismidinteractorb"]
    keys = [name.replace("organisminteractor", "organismidinteractor") for name in keys]  # tab2
    return [keys.index(name) for name in needed] if set(needed) <= set(keys) else []


def _biogrid_fault(row: Row, *places: int) -> str | None:
    kind, *organisms = (key(normalize("NFKC", row.cell(p)).removesuffix(".0")) for p in places)
    if organisms != [_HUMAN, _HUMAN]:
        return "with a protein that is not human"
    return None if kind == "physical" else "as genetic, not physical"


def _read_sif(source: Source, edges: _Edges) -> None:
    """A gene, a kind of interaction, and any number of partners."""
    edges.wanted([], source)
    grid = Grid(source)
    if grid.separator == WHOLE_LINES:  # most of the first lines name a gene alone
        grid = Grid(source, " ")
    for row in grid.rows():
        if row.is_comment:
            continue
        if row.width == 2:
            raise grid.error(
                row.line,
                "a SIF line has a gene, a kind of interaction and a partner, but this has two "
                "cells. If the file lists plain pairs, give it the ending .txt.",
            )
        for partner in row.cells[2 : row.width] or [""]:
            edges.add(row.cells[0], partner, {})


def _read_graphml(source: Source, edges: _Edges) -> None:
    import networkx as nx  # slow to import, and needed only here

    limits.enforce(source.measure().size, limits.DOCUMENT_BYTES, "bytes after unpacking", source)
    with source.open() as stream:
        try:
            graph = nx.read_graphml(stream)
        except (ParseError, nx.NetworkXError, ValueError, KeyError) as error:
            raise InputError(f"{source} is not GraphML ({error}). Export it again.") from None
    genes = _node_names(graph)
    attributes = sorted({name for *_, data in graph.edges(data=True) for name in data})
    wanted = edges.wanted(attributes, source)
    for tail, head, data in graph.edges(data=True):
        try:
            numbers = {role: float(data.get(name, "nan")) for role, name in wanted.items()}
        except ValueError as error:
            raise InputError(
                f"{source}, edge {genes[tail]}–{genes[head]}: {error}. Make it a number."
            ) from None
        edges.add(genes[tail], genes[head], numbers)


def _node_names(graph: Any) -> dict[str, str]:
    """Cytoscape and igraph number their nodes, and keep the genes in an attribute."""
    attributes = sorted({name for _, data in graph.nodes(data=True) for name in data})
    labels = ("symbol", "genesymbol", "displayname", "name", "sharedname", "label")
    named = columns_named(attributes, labels)
    return {
        node: str(next((data[name] for name in named if data.get(name)), node)).strip()
        for node, data in graph.nodes(data=True)
    }


def _with_symbols(network: Network, info: Source) -> Network:
    symbols = read_id_table(info)
    unnamed = [protein for protein in network.genes if protein not in symbols]
    if len(unnamed) == len(network.genes):
        raise InputError(
            f"{info} names none of the network's proteins ({some_of(unnamed, 3)}). "
            "Give the protein.info file of the same species and release."
        )
    lacking = f", which lacks {some_of(unnamed)}" if unnamed else ""
    note = f"Proteins were named from {info.name}{lacking}."
    renamed = network.rename(symbols)
    return replace(renamed, notes=(*renamed.notes, note))
