"""Figures of expression subtypes: their evidence, their consensus, and batches."""

import pandas as pd
from matplotlib.figure import Figure

from cohortlens.plots.canvas import literal, new_figure
from cohortlens.plots.palette import label_styles

MOST_IN_LEGEND = 12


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
            row[1].legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    return figure
