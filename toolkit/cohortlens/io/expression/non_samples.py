"""Rows and columns that stand among the genes and samples, but are neither.

A sample is never judged by its values alone, since an outlier is a finding. A column goes only if
its values are unlike the samples' and its name is not one of their series.
"""

import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.errors import some_of
from cohortlens.io.expression.values import Matrix

SUMMARY = re.compile(
    r"(__|N_)?(no_?feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique|unmapped"
    r"|multimapping)|(grand |sub)?totals?:?|total[ _](counts|reads)|sum|mean|average|median"
    r"|library[ _]size|eweight"
    # Facts that tables with a sample in each row carry beside their genes.
    r"|age|sex|batch|group|class|label|cluster|stage|",
    re.IGNORECASE,
)
# The measures that a table may give for each sample, best first. "" is a sample's bare name.
_MEASURES = (
    "counts?|reads",
    "",
    "tpm",
    "[fr]pkm",
    "cpm",
    "normali[sz]ed",
    "sd|se|call|p.?val(ue)?",
)
# Values are compared on this many genes, and not at all on fewer than the least.
_LEAST_GENES, _GENES = 30, 1000


def drop_non_samples(matrix: Matrix) -> None:
    rows = np.array([bool(SUMMARY.fullmatch(name)) for name in matrix.genes], bool)
    if dropped := Counter(matrix.genes[rows]):
        names = [name or f"{count:,} without a name" for name, count in dropped.items()]
        matrix.notes.append(f"Left out, as neither genes nor samples: {some_of(names, 8)}.")
        matrix.keep_genes(~rows)
    tests = {
        "neither genes nor samples": lambda: [bool(SUMMARY.fullmatch(s)) for s in matrix.samples],
        "further measures of the same samples": lambda: other_measures(list(matrix.samples)),
        "unlike the samples in name and values (to keep one, name it like them)": lambda: _unlike(
            matrix
        ),
    }
    for why, test in tests.items():
        if (columns := np.array(test(), bool)).any():
            matrix.notes.append(f"Left out, as {why}: {some_of(matrix.samples[columns], 8)}.")
            matrix.keep_samples(~columns)


def other_measures(names: list[str]) -> list[bool]:
    """Of S1_count and S1_FPKM, the second."""
    pattern = re.compile(rf"(?<![a-z])({'|'.join(filter(None, _MEASURES))})(?![a-z])")
    lower = [name.lower() for name in names]
    words = [(pattern.findall(name) or [("",)])[-1][0] for name in lower]
    ranks = pd.Series([[bool(re.fullmatch(m, w)) for m in _MEASURES].index(True) for w in words])
    stems = [re.sub(r"[\W_]|raw|detection|uq", "", pattern.sub("", name)) for name in lower]
    ranks += pd.Series([len(pattern.findall(name)) > 1 for name in lower]) / 2  # normalized_count
    return list(ranks > ranks.groupby(stems).transform("min"))


def _unlike(matrix: Matrix) -> NDArray[np.bool_]:
    """Of another kind of number; or spread otherwise and not following the genes; or derived."""
    shapes = [re.sub(r"\d+", "0", name) for name in matrix.samples]
    barcodes = [
        (name[:4], len(name)) if re.search(r"\d", name) else name for name in matrix.samples
    ]
    series = Counter(shapes) | Counter(barcodes)
    alone = np.array([max(series[a], series[b]) < 3 for a, b in zip(shapes, barcodes, strict=True)])
    if not alone.any() or len(alone) < 3 or len(matrix.genes) < _LEAST_GENES:
        return np.zeros(len(alone), bool)
    values = pd.DataFrame(matrix.numbers[:: len(matrix.genes) // _GENES + 1])

    # Samples resemble one another, so the core is the half that is nearest to the most typical.
    ranks = values.rank(pct=True).fillna(0.5)
    scaled = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0).to_numpy()
    among = scaled.T @ scaled[:, :: len(alone) // 200 + 1] / len(scaled)
    anchor = np.argmax(among.clip(0).sum(axis=1) + len(alone) * ~alone)
    follows = scaled.T @ scaled[:, anchor] / len(scaled)
    core = np.lexsort((-follows, alone))[
        : max(2, min(len(alone) // 2, np.sum(~alone) or len(alone)))
    ]
    usual = np.median(follows[core[core != anchor]])

    levels = np.nanquantile(values[core], np.linspace(0.01, 0.99, 50))
    below = np.array([(values <= level).sum() / values.count() for level in levels])
    spread = np.abs(below - np.median(below[:, core], axis=1, keepdims=True)).max(axis=0)
    strays = (usual < 0.4) | (follows < 0.7 * usual)
    unlike = strays & (spread > max(0.15, 3 * np.median(spread[core])))
    nonzero = values.where(values != 0)
    whole = ((nonzero % 1 == 0).sum() / nonzero.count()).to_numpy()
    unlike |= np.abs(whole - np.median(whole[core])) > 0.8
    unlike &= alone & ~np.isin(shapes, np.array(shapes)[core[~unlike[core]]])
    return unlike | _derived(values.loc[:, ~unlike], alone)


def _derived(values: pd.DataFrame, alone: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Columns at either end that hold each gene's SD, mean or the like over the others."""
    derived, size = np.zeros(len(alone), bool), values.shape[1]
    for left, right in product(range(5), repeat=2):
        ends = [*values.columns[:left], *values.columns[size - right :]]
        if ends and size - len(ends) > 1 and alone[ends].all():
            inner = values.drop(columns=ends)
            for name in ("std", "var", "mean", "median", "sum", "max", "min"):
                made = getattr(inner, name)(axis=1)
                close = values[ends].sub(made, axis=0).abs().le(0.005 * made.abs() + 0.0051, axis=0)
                derived[ends] |= close[made > 0.1].mean().to_numpy() > 0.98
    return derived
