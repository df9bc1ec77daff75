"""From a tree that has been cut to the labels, reasons and tables that a reader gets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cohortlens.cluster.grouping import ROOT, Grouping, labelled
from cohortlens.cluster.space.points import Points
from cohortlens.expression.components import Floats, Positions, squared_distances
from cohortlens.expression.placing import held_out_chances
from cohortlens.expression.subtypes.tree import Node, Tree, by_breadth, parts
from cohortlens.label_order import in_natural_order

# An early split can put a sample on the wrong side. It moves if another group is this likely.
SURE = 0.9
MOST_UNCUT_SHOWN = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SubtypeGroups(Grouping):
    """Subtypes, with the evidence for each split that was made and for the best that were not.

    steps: by `k`, the split that would make that many groups: the `node` that it cuts, its sides'
        sizes, its `separation`, whether it `holds` and was `made`, and the `silhouette` after it.
    first_split: each sample's `score` and `side` in the first of those.
    """

    steps: pd.DataFrame
    first_split: pd.DataFrame


def subtype_groups(
    tree: Tree, samples: pd.Index, path: list[Node], made: int, n_jobs: int | None
) -> SubtypeGroups:
    """The groups once the first `made` nodes of `path` are split."""
    cut = path[:made]
    groups = tree.groups(cut)
    leaves = {leaf: groups[leaf.rows[0]] for leaf in tree.leaves(cut)}
    groups[tree.inliers], chances = _settled(tree, groups[tree.inliers])
    sizes = np.bincount(groups[tree.inliers])
    names = np.array([str(rank + 1) for rank in np.argsort(np.argsort(-sizes, kind="stable"))])
    labels = np.where(groups < 0, "outlier", names[groups])
    nodes = _node_names({leaf: names[number] for leaf, number in leaves.items()}, cut)
    uncut = [node for node in path[made:] if node in leaves]
    uncut += [node for node in by_breadth(list(leaves)) if node not in uncut]
    positions = tree.whole.positions[np.argsort(tree.everyone)]
    points = Points.from_values(pd.DataFrame(positions, samples))
    return SubtypeGroups(
        **labelled(points, labels, in_natural_order(names.tolist())),
        per_sample=_per_sample(tree, groups, names, chances, positions).set_axis(samples),
        splits=_splits(nodes, cut, pd.Series(labels).value_counts()),
        steps=_steps(tree, cut + uncut[:MOST_UNCUT_SHOWN], made, nodes),
        first_split=_first_split(tree.root, samples),
        n_jobs=n_jobs,
    )


def _settled(tree: Tree, groups: Positions) -> tuple[Positions, Floats]:
    chances = held_out_chances(tree.space, groups)[0]
    moved = np.where(chances.max(axis=1) >= SURE, chances.argmax(axis=1), groups)
    before, after = (np.bincount(each, minlength=chances.shape[1]) for each in (groups, moved))
    if np.array_equal(moved, groups) or (after < np.minimum(before, tree.smallest)).any():
        return groups, chances
    return moved, held_out_chances(tree.space, moved)[0]


def _per_sample(
    tree: Tree, groups: Positions, names: np.ndarray, chances: Floats, positions: Floats
) -> pd.DataFrame:
    own = np.eye(len(names), dtype=bool)[groups[tree.inliers]]
    centres = (own / own.sum(axis=0)).T @ positions[tree.inliers]
    nearest = np.where(groups < 0, squared_distances(positions, centres).argmin(axis=1), groups)
    confidence, runner_up = np.full(len(groups), np.nan), np.full(len(groups), "", names.dtype)
    if len(names) > 1:
        confidence[tree.inliers] = chances[own]
        runner_up[tree.inliers] = names[np.where(own, -1, chances).argmax(axis=1)]
    reasons = list(map(_reason, groups < 0, confidence, runner_up, names[nearest]))
    columns = {"confidence": confidence, "runner_up": runner_up, "nearest": names[nearest]}
    return pd.DataFrame({"reason": reasons, **columns})


def _reason(outlier: bool, confidence: float, runner_up: str, nearest: str) -> str:
    if outlier:
        return "far from every other sample"
    if not runner_up:
        return "the cohort is one group"
    if confidence >= SURE:
        return f"expressed like the rest of cluster {nearest}"
    return f"expressed between clusters {nearest} and {runner_up}"


def _node_names(leaves: dict[Node, str], cut: list[Node]) -> dict[Node, list[str]]:
    """The clusters beneath each node."""
    beneath: dict[Node, list[str]] = {node: [] for node in (*cut, *leaves)}
    for leaf in sorted(leaves, key=lambda leaf: int(leaves[leaf])):
        node: Node | None = leaf
        while node:
            beneath[node].append(str(leaves[leaf]))
            node = node.parent
    return beneath


def _name(node: Node, beneath: dict[Node, list[str]]) -> str:
    return "+".join(beneath[node]) if node.parent or len(beneath) == 1 else ROOT


def _splits(beneath: dict[Node, list[str]], cut: list[Node], sizes: pd.Series) -> pd.DataFrame:
    rows = {ROOT: {"parent": "", "name": ROOT, "size": sizes.sum()}}
    for node, clusters in beneath.items():
        name = _name(node, beneath)
        if name != ROOT:
            rows[name] = {
                "parent": _name(node.parent, beneath) if node.parent else ROOT,
                "name": f"cluster{'s' if node in cut else ''} {', '.join(clusters)}",
                "size": sizes[clusters].sum(),
            }
        if node in cut and node.split:
            rows[name] |= {"separation": node.split.separation, "holds": node.split.holds}
    columns = ["parent", "name", "size", "separation", "holds"]
    return pd.DataFrame(rows.values(), pd.Index(rows, name="node"), columns)


def _steps(
    tree: Tree, nodes: list[Node], made: int, beneath: dict[Node, list[str]]
) -> pd.DataFrame:
    rows = [
        (
            _name(node, beneath),
            *sorted(map(len, parts(node)), reverse=True),
            node.split.separation,
            node.split.holds,
            at < made,
            node.split.explained,
            tree.silhouette(nodes[: at + 1]),
        )
        for at, node in enumerate(nodes)
        if node.split
    ]
    columns = ["node", "larger", "smaller", "separation", "holds", "made", "explained"]
    return pd.DataFrame(rows, pd.RangeIndex(2, len(rows) + 2, name="k"), [*columns, "silhouette"])


def _first_split(root: Node, samples: pd.Index) -> pd.DataFrame:
    if not root.split:
        return pd.DataFrame(columns=["score", "side"])
    side, scores = root.split.side, root.split.scores
    if 2 * side.sum() > len(side):
        side, scores = ~side, 1 - scores
    columns = {"score": scores, "side": np.where(side, "smaller", "larger")}
    return pd.DataFrame(columns, samples[root.rows])
