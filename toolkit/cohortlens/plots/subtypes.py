"""Figures of expression subtypes: their evidence, their consensus, and batches."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cohortlens.cluster.grouping import ROOT
from cohortlens.plots.canvas import literal, new_figure
from cohortlens.plots.palette import label_styles

MOST_IN_LEGEND = 12
INK, FAINT = "#3b4350", "#9aa1ab"


def splits_plot(
    tree: pd.DataFrame, steps: pd.DataFrame, names: dict[str, str], enough: float
) -> Figure:
    """The tree of splits, beside the separation of the split that each k takes."""
    height = min(max(3.0, 0.9 + 0.3 * len(names)), 12)
    figure, (left, right) = new_figure(9.0, height, 1, 2, width_ratios=(3, 2))
    _draw_tree(left, tree, names)
    fills = np.where(steps["made"], INK, "white")
    right.bar(steps.index, steps["separation"], 0.7, color=fills, edgecolor=INK)
    right.axhline(enough, color="#d55e00", linestyle="--", linewidth=1)
    right.axhline(0, color=INK, linewidth=0.6)
    right.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    right.set(xlabel="Number of groups, k", ylabel="Separation of the last split")
    right.set_xlim(steps.index[0] - 0.6, steps.index[-1] + 0.6)
    return figure


def lead_plot(first_split: pd.DataFrame) -> Figure:
    """The samples' scores between the two sides of a split that was not made."""
    figure, axes = new_figure(7.0, 3.0)
    sides = {side: own["score"] for side, own in first_split.groupby("side")}
    labels = [f"{side} side ({len(scores):,})" for side, scores in sides.items()]
    bins = int(np.clip(2 * np.sqrt(len(first_split)), 8, 40))
    axes.hist(
        list(sides.values()), bins, stacked=True, color=[FAINT, INK], label=labels, rwidth=0.9
    )
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Score between the two sides", ylabel="Samples")
    figure.legend(loc="outside upper right", ncols=2, frameon=False, fontsize="small")
    return figure


def consensus_plot(shares: pd.DataFrame, labels: pd.Series) -> Figure:
    """Samples × samples, in the order of `labels`, which are shown along the side."""
    figure, (strip, axes) = new_figure(6.4, 5.2, 1, 2, width_ratios=(1, 30), sharey=True)
    colors = label_styles(labels)["color"].map(to_rgb)
    strip.imshow(
        np.array(labels.map(colors).tolist())[:, None], aspect="auto", interpolation="none"
    )
    image = axes.imshow(shares, "Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    middles = pd.Series(np.arange(len(labels))).groupby(labels.to_numpy()).mean()
    strip.set_yticks(middles, middles.index.map(literal))
    for panel in (strip, axes):
        panel.set_xticks([])
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    axes.set_xlabel("Samples, in the same order")
    figure.colorbar(image, label="Fell together", format=PercentFormatter(1), shrink=0.6)
    return figure


def batch_plot(maps: pd.DataFrame) -> Figure:
    """`maps` has each sample's `x`, `y`, `batch` and perhaps `class`, at each `stage`."""
    colourings = [name for name in ("batch", "class") if name in maps]
    figure, axes = new_figure(8.0, 0.3 + 2.8 * len(colourings), len(colourings), 2, squeeze=False)
    for row, name in zip(axes, colourings, strict=True):
        labels = maps[name].fillna("unlabelled")
        styles = label_styles(labels)
        for panel, stage in zip(row, ("before", "after"), strict=True):
            for label, (color, marker) in styles.iterrows():
                own = maps[(maps["stage"] == stage) & (labels == label)]
                panel.scatter(
                    own["x"], own["y"], 18, color, marker=marker, label=literal(label, 24)
                )
            panel.set(xticks=[], yticks=[], xlabel="Component 1", ylabel="Component 2")
            panel.set_title(f"{stage.capitalize()}, by {name}", loc="left", fontsize="medium")
        if len(styles) <= MOST_IN_LEGEND:
            # Left to find its own entries, a legend omits names that start with an underscore.
            beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
            row[1].legend(handles=row[1].collections, frameon=False, fontsize="small", **beside)
    return figure


def _draw_tree(axes: Axes, tree: pd.DataFrame, names: dict[str, str]) -> None:
    styles, leaves = label_styles(names), []

    def draw(node: str) -> tuple[float, float]:
        """The node's place: leaves at 0, each split one step left of its farthest child."""
        children = tree[tree["parent"] == node].sort_values("size", ascending=False).index
        if children.empty:
            leaves.append(node)
            return 0, len(leaves) - 1
        xs, ys = np.array([draw(child) for child in children]).T
        x, split = xs.min() - 1, tree.loc[node]
        line = "-" if split["holds"] else ":"
        axes.plot([xs[0], x, x, xs[1]], ys.repeat(2), line, color=INK, linewidth=1)
        box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": FAINT}
        text = f"{split['separation']:.1f}"
        axes.text(x, ys.mean(), text, ha="center", va="center", fontsize=8, bbox=box)
        return x, ys.mean()

    depth = -draw(ROOT)[0]
    rows = np.arange(len(leaves))
    axes.scatter(0 * rows, rows, 70, styles.loc[leaves, "color"].tolist(), zorder=3)
    texts = [
        f"{leaf}  {literal(names[leaf].removeprefix(f'cluster {leaf}'), 26)}  "
        f"(n = {tree.at[leaf, 'size']:,})"
        for leaf in leaves
    ]
    axes.yaxis.tick_right()
    axes.set_yticks(rows, texts, fontsize="small")
    axes.set(xticks=[], xlim=(-1.1 * depth, 0.06 * depth), ylim=(len(leaves) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
