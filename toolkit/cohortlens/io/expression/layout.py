"""Which column of an expression file names the genes, and which columns hold values."""

import re
from dataclasses import dataclass

from cohortlens.errors import InputError, some_of
from cohortlens.io.genes.identifiers import are_probes
from cohortlens.io.samples import SAMPLE_COLUMNS, names_samples
from cohortlens.io.tables.grid import Grid, Row
from cohortlens.io.tables.numbers import is_missing, is_number
from cohortlens.io.tables.table import column_among, header_cells, key

SYMBOL_COLUMNS = (
    *("hugosymbol", "hgncsymbol", "genesymbol", "symbol", "genename", "externalgenename"),
    *("genesymbols", "genenames", "approvedsymbol", "preferredname", "gene", "genes"),
)
ID_COLUMNS = (
    *("geneid", "geneids", "ensembl", "ensemblid", "ensemblgeneid", "genestableid", "ensg"),
    *("idref", "probe", "probeid", "probeset", "probesetid", "feature", "featureid"),
    *("transcript", "transcriptid", "targetid", "trackingid", "txname"),
    "hybridizationref",
    *("entrez", "entrezid", "entrezgeneid", "entrezgene", "ncbigeneid"),
)
_LABEL_COLUMNS = (*SYMBOL_COLUMNS, *ID_COLUMNS, *SAMPLE_COLUMNS)
# Often numbers, but never a sample or a gene.
_ANNOTATIONS = frozenset(
    {"chr", "chrom", "chromosome", "chromosomename", "seqnames", "start", "end", "stop", "strand"}
    | {"startposition", "endposition", "length", "genelength", "width", "effectivelength"}
    | {"description", "genetype", "biotype", "genebiotype", "gccontent", "hgncid", "index"}
    | {"basemean", "log2foldchange", "lfcse", "stat", "pvalue", "padj", "logfc", "logcpm", "fdr"}
    | {"aveexpr", "adjpval", "qvalue", "gweight", "unnamed0", "notes", "comment", "comments"}
)
# The column of counts in a file of one sample, and another column that tells the program.
_COUNT_COLUMNS = {
    "unstranded": "strandedfirst",  # STAR, as the GDC releases it
    "numreads": "tpm",  # salmon
    "estcounts": "tpm",  # kallisto
    "expectedcount": "tpm",  # RSEM
}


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

    @property
    def corner(self) -> str:
        """The key of the column that names the rows."""
        return key(self.names[self.labels[0]]) if self.names else ""


def find_layout(grid: Grid, gene_column: str | None = None) -> Layout:
    header = grid.first_row(lambda cell: key(cell) in _LABEL_COLUMNS)
    names = header_cells(grid, header)
    if _is_data(names):
        return _without_header(grid, header)
    rows = grid.below(header)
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
    labels = [0] if gct else _label_columns(names, text)
    if gene_column is not None:
        labels = [names.index(column_among(names, gene_column, grid.source))]
    keys = [key(name) for name in names]
    for counts, companion in _COUNT_COLUMNS.items():
        if counts in keys and companion in keys:
            notes.append(f"The values are those of the column '{names[keys.index(counts)]}'.")
            return Layout(after, names, width, labels, [keys.index(counts)], notes, counts=True)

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
    _check_shape(grid, header, keys, text, one_column=len(values) == 1)
    used = {*values, labels[0]}
    if others := [name for place, name in enumerate(names) if name and place not in used]:
        notes.append(f"Annotation columns left out of {grid.source.name}: {some_of(others, 12)}.")
    probes = any(are_probes([row.cell(place) for row in rows]) for place in labels)
    return Layout(after, names, width, labels, values, notes, probes=probes)


def _is_data(names: list[str]) -> bool:
    """Numbers all along, after a first cell that is no column name."""
    first, *rest = names
    if not first or any(key(name) in _LABEL_COLUMNS for name in names):
        return False
    if all(re.fullmatch(r"0\d+", name) for name in rest):
        return False  # no program writes a value as 007
    return all(is_number(cell) or is_missing(cell) for cell in rest)


def _without_header(grid: Grid, first: Row) -> Layout:
    """htseq-count's two columns, or the four of STAR's ReadsPerGene.out.tab."""
    notes = grid.notes_above(first)
    if first.cells[0] == "N_unmapped":
        notes.append("The values are STAR's unstranded counts.")
    elif first.width != 2:
        raise grid.error(
            first.line,
            "expected the names of the samples, but found numbers. Add a header line. "
            "If these numbers are the names, call the first column 'gene'.",
        )
    return Layout(first.line - 1, [], first.width, [0], [1], notes)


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
    known = [keys.index(name) for name in (*SYMBOL_COLUMNS, *ID_COLUMNS) if name in keys]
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
    return key(name) not in _ANNOTATIONS and key(name) not in (*SYMBOL_COLUMNS, *ID_COLUMNS, "id")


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


def _check_shape(
    grid: Grid, header: Row, keys: list[str], text: set[int], one_column: bool
) -> None:
    """Two shapes that would otherwise be read as something they are not."""
    taken_for_r = len(keys) > len(header.cells)
    if taken_for_r and keys[1] in SYMBOL_COLUMNS and 0 in text and 1 not in text:
        raise grid.ragged(grid.below(header)[0], len(header.cells))
    lists_genes = not {*SYMBOL_COLUMNS, *ID_COLUMNS}.isdisjoint(keys)
    if one_column and lists_genes and any(names_samples(keys[place]) for place in text):
        raise InputError(
            f"{grid.source} seems to have a row for each gene and sample. Pivot it, so that each "
            "sample has a column of its own."
        )
