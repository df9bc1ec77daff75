"""Which column of an expression file names the genes, and which columns hold values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cohortlens.errors import InputError, some_of
from cohortlens.io.expression.non_samples import other_measures
from cohortlens.io.genes.identifiers import GENE_COLUMNS, SYMBOL_COLUMNS, are_probes, usual_kind
from cohortlens.io.samples import SAMPLE_COLUMNS, names_samples
from cohortlens.io.tables.grid import Grid, Row
from cohortlens.io.tables.numbers import is_number
from cohortlens.io.tables.table import find_column, header_cells, key
from cohortlens.missing import is_missing

_LABEL_COLUMNS = (*GENE_COLUMNS, *SAMPLE_COLUMNS)
# Often numbers, but never a sample or a gene. Others are known later, by their values.
_ANNOTATIONS = frozenset(
    {"chr", "chrom", "chromosome", "chromosomename", "seqnames", "start", "end", "stop", "strand"}
    | {"startposition", "endposition", "length", "genelength", "width", "effectivelength"}
    | {"description", "genetype", "biotype", "genebiotype", "gccontent", "hgncid", "index"}
    | {"basemean", "log2foldchange", "lfcse", "stat", "pvalue", "padj", "logfc", "logcpm", "fdr"}
    | {"aveexpr", "adjpval", "qvalue", "gweight", "unnamed0", "notes", "comment", "comments"}
)
_STRANDS = ("unstranded", "strandedfirst", "strandedsecond")  # STAR's, as the GDC names them
_ESTIMATED_COUNTS = ("numreads", "estcounts", "expectedcount")  # salmon's, kallisto's and RSEM's
_VALUE = re.compile(r"value|expr(ession)?|(raw)?counts?|reads|tpm|[fr]pkm")  # in a long table


class NotExpressionError(InputError):
    """A table with no numbers in it. In a folder of samples, such a file is passed over."""


@dataclass(frozen=True)
class Layout:
    after: int  # the last line above the values
    names: list[str]  # of all columns; empty where the file has no header
    width: int
    labels: list[int]  # the columns that name a row, best first
    values: list[int]
    notes: list[str]
    counts: bool = False  # known to be one sample's counts, which may be estimated
    probes: bool = False
    strands: bool = False  # the values are STAR's three counts of one sample
    sample: int | None = None  # beside one column of values, a column that may name their samples

    @property
    def corner(self) -> str:
        """The key of the column that names the rows."""
        return key(self.names[self.labels[0]]) if self.names else ""


def find_layout(grid: Grid, gene_column: str | None = None) -> Layout:
    header = grid.first_row(lambda cell: key(cell) in _LABEL_COLUMNS)
    names = header_cells(grid, header)
    rows = grid.below(header)
    if not grid.is_frame and _is_data(names, rows):
        return _without_header(grid, header, rows)
    if not rows:
        is_geo = grid.head[0].cells[0].startswith("!Series_")
        way_out = "GEO keeps RNA-seq counts in a series' supplementary files: give one of those."
        raise InputError(
            f"{grid.source} has a header but no rows. "
            + (way_out if is_geo else "Check that the export finished.")
        )
    gct = grid.head[0].cells[0] in ("#1.2", "#1.3")
    notes = [*grid.notes] if gct else grid.notes_above(header)
    row_fields, column_fields = _gct_fields(grid)
    after = rows[column_fields - 1].line if 0 < column_fields < len(rows) else header.line
    rows = [row for row in rows if row.line > after]

    width = max(len(names), len(header.cells))
    names += [""] * (width - len(names))
    text = {place for place in range(width) if _is_text(rows, place)}
    labels = _symbols_first(range(1 + row_fields), rows) if gct else _label_columns(names, text)
    if gene_column is not None:
        labels = [names.index(find_column(names, gene_column, grid.source))]
    keys = [key(name) for name in names]
    if counted := _count_columns(keys):
        strands = len(counted) > 1
        notes += [] if strands else [f"The values are those of the column '{names[counted[0]]}'."]
        return Layout(after, names, width, labels, counted, notes, counts=True, strands=strands)

    values = [
        place
        for place in range(1 + row_fields if gct else 0, width)
        if place not in text and place not in labels and _may_hold_values(names[place], place, rows)
    ]
    if not values:
        raise NotExpressionError(
            f"{grid.source} has no column of numbers: its columns are {some_of(names)}. "
            "An expression table has a column of genes, and a column of values for each sample."
        )
    _check_labels(grid, names, labels[0], rows)
    taken_for_r = len(keys) > len(header.cells)
    if taken_for_r and keys[1] in SYMBOL_COLUMNS and 0 in text and 1 not in text:
        raise grid.ragged(rows[0], len(header.cells))
    sample = _sample_column(keys, text, labels[0], values, rows)
    if sample is not None:
        labels = [place for place in labels if place != sample]
        values = [_long_values(grid, names, [place for place in values if place != sample])]
    used = {*values, labels[0], sample}
    if others := [name for place, name in enumerate(names) if name and place not in used]:
        notes.append(f"Annotation columns left out of {grid.source.name}: {some_of(others, 12)}.")
    probes = any(are_probes([row.cell(place) for row in rows]) for place in labels)
    return Layout(after, names, width, labels, values, notes, probes=probes, sample=sample)


def _count_columns(keys: list[str]) -> list[int]:
    """In a program's file of one sample: STAR's three columns, or the estimated counts."""
    if set(_STRANDS) <= set(keys):
        return list(map(keys.index, _STRANDS))
    is_one_sample = "tpm" in keys and not any(map(names_samples, keys))
    return [keys.index(name) for name in _ESTIMATED_COUNTS if is_one_sample and name in keys][:1]


def _sample_column(
    keys: list[str], text: set[int], gene: int, values: list[int], rows: list[Row]
) -> int | None:
    """In a long table genes come again, or else the whole head is of a sample or two."""
    named = [place for place, name in enumerate(keys) if names_samples(name)]
    unknown = [p for p in sorted(text) if keys[p] not in (*_ANNOTATIONS, *GENE_COLUMNS)]
    # Beside many columns of numbers, `sample` and `run` are those of a table with genes in columns.
    for place in named + unknown if len(values) == 1 else named * (not names_samples(keys[gene])):
        genes, samples = ({row.cell(p) for row in rows} for p in (gene, place))
        repeats = len(genes) < 0.7 * len(rows) or len(samples) <= 2 < len(rows) / 2
        if place != gene and repeats and (place in text or len(set(values) - {place}) == 1):
            return place
    return None


def _long_values(grid: Grid, names: list[str], places: list[int]) -> int:
    lesser = other_measures([names[place] for place in places])
    best = [place for place, less in zip(places, lesser, strict=True) if not less]
    if len(best) > 1:
        best = [place for place in best if _VALUE.fullmatch(key(names[place]))]
    if len(best) != 1:
        raise InputError(
            f"{grid.source} has a row for each gene and sample, and several columns of numbers: "
            f"{some_of([names[place] for place in places])}. Call the one to read 'value'."
        )
    return best[0]


def _is_data(names: list[str], rows: list[Row]) -> bool:
    """No column's name is known, and every column of numbers has a number at its top."""
    if not names[0] or any(key(name) in _LABEL_COLUMNS for name in names):
        return False
    filled = [p for p in range(1, len(names)) if not rows or any(row.cell(p) for row in rows)]
    tops = [names[place] for place in filled if not _is_text(rows, place)]
    if all(re.fullmatch(r"0\d+", cell) for cell in tops):
        return False  # no program writes a value as 007
    return all(is_number(cell) or is_missing(cell) for cell in tops)


def _without_header(grid: Grid, first: Row, rows: list[Row]) -> Layout:
    """htseq-count's id, further attributes and count; or the columns of STAR's ReadsPerGene."""
    text = [0, *(place for place in range(1, first.width) if _is_text([first, *rows], place))]
    values = [place for place in range(first.width) if place not in text]
    is_star = first.cells[0] == "N_unmapped" and len(values) == len(_STRANDS)
    if len(values) > 1 and not is_star:
        raise grid.error(
            first.line,
            "expected the names of the samples, but found numbers. Add a header line. "
            "If these numbers are the names, call the first column 'gene'.",
        )
    labels, notes = _symbols_first(text, [first, *rows]), grid.notes_above(first)
    return Layout(first.line - 1, [], first.width, labels, values, notes, strands=is_star)


def _symbols_first(places: Iterable[int], rows: list[Row]) -> list[int]:
    """The first column, after any other that has symbols where it has ids, as in GTEx's GCT."""
    for place in places:
        cells = [cell for row in rows if not is_missing(cell := row.cell(place))]
        if usual_kind(cells) == "symbols" and 2 * len(set(cells)) > len(cells):
            return [place, 0]
    return [0]


def _gct_fields(grid: Grid) -> tuple[int, int]:
    """How many columns and rows of annotation a GCT file declares."""
    version = grid.head[0].cells[0]
    sizes = grid.head[1].cells[2:4]
    if version == "#1.3" and len(sizes) == 2 and all(map(str.isdecimal, sizes)):
        return int(sizes[0]), int(sizes[1])
    return int(version == "#1.2"), 0


def _is_text(rows: list[Row], place: int) -> bool:
    """Words nearly throughout. A stray word among numbers is a fault, which is reported later."""
    cells = (cell for row in rows if not is_missing(cell := row.cell(place)))
    words = numbers = 0
    for cell in cells:
        number = is_number(cell.lstrip("<>~"))
        words, numbers = words + (not number), numbers + number
        if 10 * numbers > len(rows):
            return False
    return words > numbers


def _label_columns(names: list[str], text: set[int]) -> list[int]:
    """Symbols where there are any, since most networks use them; else the best other id."""
    keys = [key(name) for name in names]
    known = [keys.index(name) for name in GENE_COLUMNS if name in keys]
    # A column of numbers called `case` is a sample, unless it comes first.
    first = {0, *text}
    known += [p for name in SAMPLE_COLUMNS if name in keys and (p := keys.index(name)) in first]
    plain_text = [place for place in sorted(text) if keys[place] not in _ANNOTATIONS]
    # Row names come first, ahead of a column that only describes them.
    row_names = [0] if 0 in plain_text and not keys[0] else []
    symbols = [place for place in known if keys[place] in SYMBOL_COLUMNS]
    return list(dict.fromkeys([*symbols, *row_names, *known])) or plain_text[:1] or [0]


def _may_hold_values(name: str, place: int, rows: list[Row]) -> bool:
    if not name:  # row numbers at the left, or an empty column
        return place > 0 and any(row.cell(place) for row in rows)
    return key(name) not in _ANNOTATIONS and key(name) not in (*GENE_COLUMNS, "id")


def _check_labels(grid: Grid, names: list[str], place: int, rows: list[Row]) -> None:
    """Numbers can name genes, as Entrez ids do, but a sample's values must not pass for them."""
    cells = [row.cell(place) for row in rows]
    if key(names[place]) in _LABEL_COLUMNS or not all(map(is_number, cells)):
        return
    whole = all(cell.isdecimal() and int(cell) > 0 for cell in cells)
    if not whole or len(set(cells)) < 0.9 * len(cells):
        raise InputError(
            f"{grid.source} has no column of gene names: the first column, '{names[place]}', "
            f"holds {some_of(cells[:3])}. Add the genes as a column called 'gene'."
        )
