"""A comparison as the page holds it: every gene, and the edges that some picture can show."""

from typing import Any

import numpy as np
import pandas as pd

from cohortlens.interpret.contributions import Contributions
from cohortlens_widgets.packing import narrow

# As many as transport.js draws and lists.
BUSIEST_EDGES = 120
LISTED_GENES = 40
EDGES_PER_GENE = 8
ENDS = ["source", "target"]


def comparison_data(result: Contributions, genes: pd.Index) -> dict[str, Any]:
    """Genes come in the order of `genes`, and edges busiest first."""
    edges, own = result.edges, result.genes.reindex(genes)
    ends = pd.Series(edges[ENDS].to_numpy().ravel())
    carriers = result.genes.nlargest(LISTED_GENES, "contribution").index
    listed = ends[ends.isin(carriers.union(result.genes.index[:LISTED_GENES]))]
    subnetworks = [
        np.flatnonzero(ends.isin(members).to_numpy().reshape(-1, 2).all(axis=1))
        for members in result.subnetworks["genes"]
    ]
    busiest = np.arange(min(BUSIEST_EDGES, len(edges)))
    around_listed = listed.groupby(listed).head(EDGES_PER_GENE).index // 2
    kept = np.unique(np.concatenate([busiest, around_listed, *subnetworks])).astype(int)
    shares = edges["contribution"].to_numpy(np.float32) / np.float32(result.distance or 1)
    return {
        "distance": float(result.distance),
        "agreement": float(result.flow_agreement),
        **{name: own[name].to_numpy(np.float32) for name in ("surplus", "potential", "effect")},
        "edges": {
            **{end: narrow(genes.get_indexer(edges[end].iloc[kept])) for end in ENDS},
            "share": shares[kept],
        },
        "subnetworks": [
            {"hub": str(hub), "edges": narrow(np.searchsorted(kept, rows))}
            for hub, rows in zip(result.subnetworks["hub"], subnetworks, strict=True)
        ],
    }
