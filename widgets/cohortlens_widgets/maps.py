"""A grouping's maps, tree and medoids, in the form that the browser draws."""

from typing import Any

import numpy as np
import pandas as pd

from cohortlens.cluster import Graph, Grouping, Tree, Views
from cohortlens.cluster.space.points import locate
from cohortlens_widgets.packing import narrow, on_grid

# More than this only darkens the picture.
MOST_EDGES = 12_000


def whole_map(positions: pd.DataFrame, samples: pd.Index) -> dict[str, Any]:
    return on_grid(positions.iloc[locate(samples, positions.index, "the views")])


def all_maps(views: Views, samples: pd.Index) -> dict[str, dict[str, Any]]:
    notes = {
        "tsne": ("t-SNE", "Neighbours are alike; the gaps between islands mean little."),
        "mds": ("MDS", "The two axes that best keep all distances."),
    }
    maps = {
        view: {"title": title, "note": note, **whole_map(getattr(views, view), samples)}
        for view, (title, note) in notes.items()
    }
    if len(views.graph.positions):
        maps["graph"] = _graph(views.graph, samples)
    return maps


def tree_data(tree: Tree, grouping: Grouping) -> dict[str, Any]:
    points = grouping.points
    leaves = points.positions(tree.leaves)
    leaf_of_point = np.full(len(points), len(leaves))
    leaf_of_point[points.point_of[leaves]] = np.arange(len(leaves))
    left, right, heights, _ = np.reshape(tree.linkage, (-1, 4)).T
    note = "Ward's, on a square-root scale."
    if len(leaves) < len(points):
        note += f" It holds a random {len(leaves):,} of {len(points):,} distinct profiles."
    return {
        "left": narrow(left),
        "right": narrow(right),
        "heights": heights.astype(np.float32),
        "leaves": narrow(leaves),
        "leafOf": narrow(leaf_of_point[points.point_of]),
        "note": note,
    }


def medoid_rows(grouping: Grouping, levels: list[str]) -> list[int | None]:
    """The position of each label's medoid, or None where the label names no cluster."""
    rows = grouping.points.positions(grouping.medoids.values()).tolist()
    return list(map(dict(zip(grouping.medoids, rows, strict=True)).get, levels))


def _graph(graph: Graph, samples: pd.Index) -> dict[str, Any]:
    nodes, edges = graph.positions.index, graph.edges
    note = f"Edges join samples closer than {graph.cutoff:.3g}."
    if len(nodes) < len(samples):
        note += f" A random {len(nodes):,} samples are shown, thinned where crowded."
    if len(edges) > MOST_EDGES:
        note += f" A random {MOST_EDGES:,} of the {len(edges):,} edges are drawn."
        edges = edges.sample(MOST_EDGES, random_state=0)
    return {
        "title": "Graph",
        "note": note,
        "rows": narrow(locate(nodes, samples, "the grouping")),
        "edges": {end: narrow(nodes.get_indexer(edges[end])) for end in ("source", "target")},
        **on_grid(graph.positions),
    }
