"""What is done to expression values on the way in: gaps, disguised counts and repeated genes.

Each step works in place, since a second copy of a large table may not fit in memory.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.errors import InputError, some_of
from cohortlens.io.genes.identifiers import are_probes
from cohortlens.scale import Scale, detect_scale

_BLOCK_VALUES = 1 << 18
# How far 2**x can be off when x was written with four decimals, as older Xena tables are.
_LOG_ROUNDING = 5e-5


@dataclass(eq=False)
class Matrix:
    """Genes × samples while it is being read: genes may repeat, and values may be missing."""

    numbers: NDArray[np.float64]
    genes: pd.Index
    samples: pd.Index
    notes: list[str] = field(default_factory=list)
    counts: bool = False  # known to be counts, even if they are estimated and so not whole
    probes: bool = False  # known to have a row for each probe, whatever the rows are called

    @property
    def scale(self) -> Scale:
        return detect_scale(pd.DataFrame(self.numbers, copy=False))

    def frame(self) -> pd.DataFrame:
        genes, samples = self.genes.rename("gene"), self.samples.rename("sample")
        return pd.DataFrame(self.numbers, genes, samples, copy=False)

    def keep_genes(self, kept: NDArray[np.bool_]) -> None:
        self.numbers, self.genes = _move_up(self.numbers, kept), self.genes[kept]

    def keep_samples(self, kept: NDArray[np.bool_]) -> None:
        self.numbers, self.samples = _move_up(self.numbers.T, kept).T, self.samples[kept]


def drop_missing(matrix: Matrix, where: object) -> None:
    """Leave out samples with no value and genes with a gap. No value is ever made up."""
    gaps = np.isnan(matrix.numbers)
    if not gaps.any():
        return
    samples = np.asarray(~gaps.all(axis=0))
    if not samples.any():
        raise InputError(f"{where} has no values: every cell is missing. Export it again.")
    gaps = gaps[:, samples]
    complete, measured = np.asarray(~gaps.any(axis=1)), ~gaps.all(axis=1)
    if 2 * complete.sum() < measured.sum():
        by_sample = pd.Series(gaps[measured].sum(axis=0), matrix.samples[samples]).nlargest(3)
        worst = ", ".join(f"{name} ({count:,})" for name, count in by_sample.items() if count)
        raise InputError(
            f"In {where}, only {complete.sum():,} of {measured.sum():,} genes have a value in "
            f"every sample. Most gaps are in {worst}. Remove such samples, or fill the gaps "
            "(with 0, if they mean that no reads were seen)."
        )
    left_out = {
        "Samples left out for having no values": matrix.samples[~samples],
        "Genes left out for a missing value": matrix.genes[~complete],
    }
    matrix.notes += [f"{why}: {len(n):,} ({some_of(n)})." for why, n in left_out.items() if len(n)]
    matrix.keep_samples(samples)
    matrix.keep_genes(complete)


def restore_counts(matrix: Matrix) -> None:
    """Turn log2(count + 1) back into counts, and round estimated counts as DESeq2 does."""
    blocks = [matrix.numbers[rows] for rows in _blocks(matrix.numbers)]
    if matrix.counts:
        if any((block % 1).any() for block in blocks):
            np.round(matrix.numbers, out=matrix.numbers)
            matrix.notes.append("Estimated counts were rounded to whole numbers.")
    elif matrix.scale == "log" and _are_logs_of_counts(blocks):
        for block in blocks:
            block[:] = np.round(2 * np.exp2(block)) / 2 - 1
        matrix.notes.append("The values were log2(count + 1), and were turned back into counts.")


def fold_repeats(matrix: Matrix) -> NDArray[np.bool_]:
    """Make one row of those that share a name, and mark the rows whose values were passed over.

    Reads and abundances add up. Log values and probe intensities do not, so there the row with
    the highest mean stands for the gene.
    """
    again = matrix.genes.duplicated()
    passed_over = np.zeros_like(again)
    if not again.any():
        return passed_over
    repeated = matrix.genes[again].unique()
    numbers, (codes, _) = matrix.numbers, pd.factorize(matrix.genes)
    if matrix.probes or are_probes(matrix.genes) or matrix.scale == "log":
        how = "the row with the highest mean was kept"
        means = pd.Series(numbers.mean(axis=1)).fillna(-np.inf)
        kept = means.index.isin(means.groupby(codes).idxmax())
        passed_over = ~kept
    else:
        how, kept = "the rows were summed", ~again
        first = np.flatnonzero(kept)[codes]
        for row in np.flatnonzero(again):
            numbers[first[row]] += numbers[row]
    matrix.keep_genes(kept)
    matrix.notes.append(
        f"Genes with several rows: {len(repeated):,} ({some_of(repeated)}). For each, {how}."
    )
    return passed_over


def merge_repeats(table: pd.DataFrame, names: pd.Index) -> tuple[Matrix, pd.Index]:
    """A table under new gene names with repeats merged, and the rows that gave way to another.

    The table itself is left as it was.
    """
    numbers = table.to_numpy(dtype=float, copy=not names.is_unique)
    matrix = Matrix(numbers, names, table.columns, probes=are_probes(table.index))
    return matrix, table.index[fold_repeats(matrix)]


def _blocks(numbers: NDArray[np.float64]) -> list[slice]:
    step = max(1, _BLOCK_VALUES // max(1, numbers.shape[1]))
    return [slice(row, row + step) for row in range(0, len(numbers), step)]


def _move_up(numbers: NDArray[np.float64], kept: NDArray[np.bool_]) -> NDArray[np.float64]:
    """`numbers[kept]`, in the memory of `numbers`."""
    rows = np.flatnonzero(kept)
    top = numbers[: len(rows)]
    if len(rows) < len(numbers):
        for block in _blocks(top):
            top[block] = numbers[rows[block]]
    return top


def _are_logs_of_counts(blocks: list[NDArray[np.float64]]) -> bool:
    """Every 2**x − 1 is a count, or the half of one that averaging two files leaves."""
    telling = 0
    for block in blocks:
        linear = np.exp2(block)
        off = np.abs(linear - np.round(2 * linear) / 2)
        if block.min() < 0 or np.any(off > _LOG_ROUNDING * linear):
            return False
        # A whole x fits in any case, and so does a large one that has few decimals.
        telling += int(np.sum((block % 1 != 0) & ((block < 9) | (off < 1e-9 * linear))))
    return telling >= 3
