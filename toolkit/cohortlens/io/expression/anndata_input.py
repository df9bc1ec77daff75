"""AnnData, in memory or in an .h5ad file."""

from typing import Any

import numpy as np
import pandas as pd

from cohortlens.errors import InputError, suggestion
from cohortlens.io import limits
from cohortlens.io.expression.values import Matrix
from cohortlens.io.genes.identifiers import NO_NAME, SYMBOL_COLUMNS, usual_kind
from cohortlens.io.tables.annotations import as_annotations
from cohortlens.io.tables.files import Source
from cohortlens.io.tables.frames import cell_text
from cohortlens.io.tables.table import columns_named, find_column


def read_h5ad(source: Source, gene_column: str | None, layer: str | None) -> Matrix:
    try:
        import anndata

        stored = anndata.read_h5ad(source.path, backed="r")
    except ImportError:
        raise InputError(f"{source} needs a package: pip install 'cohortlens[anndata]'.") from None
    except (OSError, KeyError, TypeError):
        raise source.damaged("it is not an AnnData file") from None
    try:
        return from_anndata(stored, str(source), gene_column, layer)
    finally:
        stored.file.close()


def from_anndata(data: Any, where: str, gene_column: str | None, layer: str | None) -> Matrix:
    """A layer of raw counts is preferred to X, and symbols to other ids, as in any table."""
    limits.enforce_matrix(data.n_vars, data.n_obs, where)
    has_x = "X" in data.file if data.isbacked else data.X is not None
    choices = [*columns_named(data.layers, ["counts", "rawcounts"]), *["X"] * has_x, *data.layers]
    if (layer := layer or [*choices, "X"][0]) not in choices:
        raise InputError(f"{where} has no layer '{layer}'. {suggestion(layer, choices)}")
    x = data.X[:] if layer == "X" else data.layers[layer]
    numbers = np.array(x.toarray() if hasattr(x, "toarray") else x, dtype=float).T
    if np.isinf(numbers).any():
        raise InputError(f"{where} has infinite values in {layer}. Make them NaN, for missing.")

    genes = pd.Index(map(cell_text, data.var_names))
    columns = [] if usual_kind(genes) == "symbols" else columns_named(data.var, SYMBOL_COLUMNS)
    for column in [find_column(data.var, gene_column, where)] if gene_column else columns[:1]:
        better = pd.Index(map(cell_text, data.var[column]))
        genes = better.where(~better.isin(NO_NAME), genes)
    samples = pd.Index(map(cell_text, data.obs_names))
    obs = data.obs.astype(object).map(cell_text).set_axis(samples).rename(columns=str)
    annotations, notes = as_annotations(obs)
    way_out = " Set the parameter layer to take another." * (len(set(choices)) > 1)
    notes.insert(0, f"The values are those of '{layer}' in {where}.{way_out}")
    return Matrix(numbers, genes, samples, notes, annotations=annotations)
