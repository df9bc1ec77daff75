"""One expression file as a genes × samples table, with its values as they were written."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.errors import InputError, some_of
from cohortlens.io import limits
from cohortlens.io.expression.layout import ID_COLUMNS, SYMBOL_COLUMNS, Layout, find_layout
from cohortlens.io.expression.values import Matrix
from cohortlens.io.genes.identifiers import looks_like_gene
from cohortlens.io.samples import names_samples
from cohortlens.io.tables.files import Source
from cohortlens.io.tables.grid import Grid, Row
from cohortlens.io.tables.numbers import NumberError, NumberParser, is_missing, is_number

Axis = Literal["rows", "columns"]

_SUMMARY = re.compile(
    r"(__|N_)?(no_?feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique|unmapped"
    r"|multimapping)|(grand |sub)?totals?:?|total[ _](counts|reads)|sum|mean|average|median"
    r"|library[ _]size|eweight"
    # Facts that tables with a sample in each row carry beside their genes.
    r"|age|sex|batch|group|class|label|cluster|stage",
    re.IGNORECASE,
)
_MANY_GENES = 1000


@dataclass(frozen=True)
class ReadOptions:
    """What the user may settle where a file is unclear."""

    genes_in: Axis | None = None
    gene_column: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.genes_in not in (None, "rows", "columns"):
            raise InputError(f"genes_in is {self.genes_in!r}. Give 'rows' or 'columns'.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal is {self.decimal!r}. Give '.' or ','.")


def read_matrix(source: Source, options: ReadOptions) -> Matrix:
    if source.has_suffix(".h5ad"):
        return _read_anndata(source)
    grid = Grid(source)
    layout = find_layout(grid, options.gene_column)
    _check_size(grid.extent.lines - layout.after - 1, len(layout.values), source)
    labels, numbers, notes = _read_values(grid, layout, options.decimal)
    _check_complete(grid, len(labels))
    if layout.counts or not layout.names:
        columns = [sample_name(source)]
    else:
        columns = [layout.names[place] for place in layout.values]
    if "" in columns:
        place = layout.values[columns.index("")] + 1
        raise grid.error(layout.after, f"column {place} has values but no name. Give it one.")
    if (options.genes_in or _gene_axis(labels, columns, layout.corner)) == "columns":
        numbers, labels, columns = numbers.T, columns, labels
        notes.append(f"{source.name} has its genes in columns, and was transposed.")
    genes, samples = pd.Index(labels), pd.Index(_short_names(columns))
    matrix = Matrix(numbers, genes, samples, layout.notes + notes, layout.counts, layout.probes)
    _drop_summaries(matrix)
    _check_names(matrix, source)
    return matrix


def sample_name(source: Source) -> str:
    """The sample that a file of counts is named after. Salmon and kallisto name its folder."""
    name = re.sub(
        r"[._-]?(rna_seq\..*|(htseq[._-])?counts?|htseq|ReadsPerGene\.out|abundance"
        r"|quant(\.genes)?\.sf|(genes|isoforms)\.results)$",
        "",
        source.stem,
    )
    return name or source.path.resolve().parent.name


def _check_size(rows: int, columns: int, source: Source) -> None:
    limits.enforce(max(rows, columns), limits.GENES, "genes", source)
    limits.enforce(min(rows, columns), limits.SAMPLES, "samples", source)
    limits.enforce(rows * columns, limits.VALUES, "values", source)


def _read_values(
    grid: Grid, layout: Layout, decimal: str | None
) -> tuple[list[str], NDArray[np.float64], list[str]]:
    """Fill the matrix row by row, so that the file's text is never in memory."""
    start, stop = layout.values[0], layout.values[-1] + 1
    adjacent = stop - start == len(layout.values)

    def value_cells(row: Row) -> list[str]:
        if adjacent and len(row.cells) >= stop:
            return row.cells[start:stop]
        return [row.cell(place) for place in layout.values]

    def all_value_cells() -> Iterator[list[str]]:
        return map(value_cells, grid.rows(layout.after))

    parser = NumberParser(all_value_cells, decimal, grid.favours_points)
    numbers = np.empty((grid.extent.lines, len(layout.values)))
    labels: list[str] = []
    lines: list[int] = []
    skipped: list[str] = []
    for row in grid.rows(layout.after):
        cells, label = value_cells(row), _label(row, layout)
        if _is_remark(row, cells, above_genes=not labels):
            skipped.append(f"{row.line:,}")
            continue
        if row.width > layout.width or (len(row.cells) < stop and not grid.sheet):
            raise grid.ragged(row, layout.width)
        try:
            numbers[len(labels)] = parser.parse(cells)
        except NumberError as error:
            raise _bad_cell(grid, layout, row.line, error.position, str(error)) from None
        labels.append(label)
        lines.append(row.line)
    numbers = numbers[: len(labels)]
    if (infinite := np.isinf(numbers)).any():
        index, position = divmod(int(infinite.argmax()), numbers.shape[1])
        problem = "the value is infinite. Correct it, or write NA for a missing value."
        raise _bad_cell(grid, layout, lines[index], position, problem)
    notes = [f"Lines without numbers were skipped: {some_of(skipped)}."] if skipped else []
    if parser.saw_decimal_comma:
        notes.append(f"The numbers in {grid.source.name} were read with a decimal comma.")
    return labels, numbers, notes


def _label(row: Row, layout: Layout) -> str:
    """The best name that a row has. NA is a gene's name, unless another column has a better."""
    for place in layout.labels:
        if not is_missing(cell := row.cell(place)):
            return cell
    return row.cell(layout.labels[0])


def _is_remark(row: Row, cells: list[str], above_genes: bool) -> bool:
    """A comment, a footnote, or a row of units or groups between the header and the first gene."""
    if row.is_comment or (" " in row.cells[0] and row.filled == 1):
        return not any(map(is_number, cells))
    is_wordy = above_genes and len(cells) > 1
    return is_wordy and not any(is_number(cell) or is_missing(cell) for cell in cells)


def _bad_cell(grid: Grid, layout: Layout, line: int, position: int, problem: str) -> InputError:
    place = layout.values[position]
    column = f"'{layout.names[place]}'" if layout.names else place + 1
    return grid.error(line, f"in column {column}, {problem}")


def _check_complete(grid: Grid, rows: int) -> None:
    """A GCT file states its size, which shows whether it was cut short."""
    if grid.head[0].cells[0] in ("#1.2", "#1.3"):
        line, (declared, *_) = grid.head[1]
        if declared.isdecimal() and int(declared) != rows:
            problem = f"{int(declared):,} genes are declared, but the file has {rows:,}."
            raise grid.error(line, f"{problem} Copy the file again, or correct that number.")


def _gene_axis(rows: list[str], columns: list[str], corner: str) -> Axis:
    """By the names first and the shape last. Xena heads its column of genes with `sample`."""
    if len(columns) == 1 or corner in (*SYMBOL_COLUMNS, *ID_COLUMNS):
        return "rows"
    in_rows, in_columns = sum(map(looks_like_gene, rows)), sum(map(looks_like_gene, columns))
    says_sample = names_samples(corner)
    if len(rows) >= max(_MANY_GENES, len(columns)) and not says_sample:
        return "rows"
    if in_rows != in_columns:
        return "rows" if in_rows > in_columns else "columns"
    wide = len(columns) > len(rows) and (says_sample or len(columns) >= _MANY_GENES)
    return "columns" if wide else "rows"


def _drop_summaries(matrix: Matrix) -> None:
    def are_extra(names: pd.Index) -> NDArray[np.bool_]:
        return np.array(
            [not name or bool(_SUMMARY.fullmatch(name)) for name in names.tolist()], bool
        )

    rows, columns = are_extra(matrix.genes), are_extra(matrix.samples)
    if dropped := Counter([*matrix.genes[rows], *matrix.samples[columns]]):
        names = [name or f"{count:,} without a name" for name, count in dropped.items()]
        matrix.notes.append(f"Left out, as neither genes nor samples: {some_of(names, 8)}.")
        matrix.keep_genes(~rows)
        matrix.keep_samples(~columns)


def _check_names(matrix: Matrix, source: Source) -> None:
    if not matrix.numbers.size:
        raise InputError(f"{source} has no named genes with values. Check its first column.")
    limits.enforce(len(matrix.samples), limits.SAMPLES, "samples", source)
    if len(repeated := matrix.samples[matrix.samples.duplicated()].unique()):
        raise InputError(
            f"{source} has more than one sample called {some_of(repeated)}. "
            "Give each its own name, or remove the copy."
        )


def _short_names(samples: list[str]) -> list[str]:
    """featureCounts names a sample by the path of its BAM file: take the part that differs."""
    if not all(name.lower().endswith((".bam", ".sam")) for name in samples):
        return samples
    ending = r"[._]?(Aligned\.(sortedByCoord\.)?out|sorted)?\.[bs]am$"
    paths = [re.split(r"[/\\]", re.sub(ending, "", name, flags=re.IGNORECASE)) for name in samples]
    for depth in range(1, min(map(len, paths)) + 1):
        names = [parts[-depth] for parts in paths]
        if all(names) and len(set(names)) == len(names):
            return names
    return samples


def _read_anndata(source: Source) -> Matrix:
    try:
        import anndata
    except ImportError:
        raise InputError(
            f"Reading {source} needs the package anndata: pip install 'cohortlens[anndata]'."
        ) from None
    try:
        stored = anndata.read_h5ad(source.path, backed="r")
        try:
            _check_size(stored.n_vars, stored.n_obs, source)
            x = stored.X[:]
        finally:
            stored.file.close()
    except (OSError, KeyError, TypeError) as error:
        raise InputError(
            f"{source} is not an AnnData file with a matrix X ({error}). Write it again."
        ) from None
    numbers = np.asarray(x.toarray() if hasattr(x, "toarray") else x, dtype=float).T
    if np.isinf(numbers).any():
        raise InputError(f"{source} has infinite values in X. Make them NaN, for missing.")
    genes, samples = stored.var_names.astype(str), stored.obs_names.astype(str)
    matrix = Matrix(numbers, genes, samples, [f"The values are the matrix X of {source.name}."])
    _check_names(matrix, source)
    return matrix
