"""Small graphs, put in an order for drawing."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import depth_first_order


def partners_together(edges: pd.DataFrame, start: Hashable | None = None) -> list[Hashable]:
    """The genes of a connected set of edges, depth first, so that few lines between them cross."""
    ends, genes = pd.factorize(edges[["source", "target"]].to_numpy().ravel())
    graph = sparse.csr_array((np.ones(len(edges)), (ends[::2], ends[1::2])), (len(genes),) * 2)
    first = 0 if start is None else list(genes).index(start)
    return list(genes[depth_first_order(graph, first, directed=False)[0]])
