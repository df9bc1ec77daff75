"""Lesions by cases, in blocks by group."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.typing import NDArray

from cohortlens.label_order import SET_ASIDE
from cohortlens.plots.canvas import literal, new_figure
from cohortlens.plots.palette import label_styles

# The picture's columns, and of those the gap after each block. A column is about a pixel.
COLUMNS, GAP = 840, 2
# A block needs this many columns for each letter of its label.
LETTER = 7
EMPTY = 0.95


def oncoprint(
    leading: pd.DataFrame, others: pd.DataFrame, labels: pd.Series, shown: pd.Index
) -> Figure:
    """Draw two tables of cases × lesions, one above the other, with the cases in their groups.

    A block's width grows as the root of its size, so that a rare group shows beside a common one.
    Groups other than those `shown` have no row of their own, and are drawn narrower.
    """
    colors = label_styles(labels)["color"]
    sizes = labels.value_counts()[colors.index]
    roots = np.sqrt(sizes)
    aside = roots.index.isin(SET_ASIDE)
    roots[~aside & ~roots.index.isin(shown)] /= 2
    roots[aside] = roots[aside].clip(upper=roots[~aside].sum() / 20)
    widths = np.maximum((COLUMNS * roots / roots.sum()).astype(int), GAP + 1)
    rows = np.hstack([leading, others]).astype(bool)
    blocks = [
        _block(rows[(labels == label).to_numpy()], widths[label] - GAP, colors[label])
        for label in colors.index
    ]
    names, first = [*leading.columns, *others.columns], leading.shape[1]
    figure, axes = new_figure(9.6, min(4.1, 0.9 + 0.22 * len(names)))
    axes.imshow(np.hstack(blocks), aspect="auto", interpolation="nearest")
    axes.hlines(np.arange(len(names)) + 0.5, -0.5, widths.sum() - 0.5, color="white", linewidth=1)
    if others.shape[1]:
        axes.axhline(first - 0.5, color="0.3", linewidth=0.8)

    size = 7.5 if len(names) > 20 else 8.5
    axes.set_yticks(range(len(names)), [literal(name, 34) for name in names], size=size)
    for name in axes.get_yticklabels()[first:]:
        name.set_color("0.35")
    centres = widths.cumsum() - (widths + GAP) / 2
    counts = sizes.map("{:,}".format)
    headings = sizes.index.to_series().map(lambda label: literal(label, 12))
    headings = headings.replace("unassigned", "none")
    for side, texts, title in (
        (axes.secondary_xaxis("top"), headings, "Group"),
        (axes, counts, "Cases"),
    ):
        fits = widths >= LETTER * (texts.str.len() + 0.5)
        side.set_xticks(centres[fits], texts[fits], size=7.5)
        side.tick_params(length=0, pad=2)
        side.spines[:].set_visible(False)
        side.set_xlabel(title, size=8, labelpad=2)
    return figure


def _block(rows: NDArray[np.bool_], width: int, color: str) -> NDArray[np.float64]:
    """Lesions × columns × RGB. Where cases outnumber the columns, a column shows their mean."""
    rows = rows[np.lexsort(~rows.T[np.argsort(rows.sum(axis=0), kind="stable")])]
    starts = np.arange(width) * len(rows) // width
    spans = np.maximum(np.diff(starts, append=len(rows)), 1)
    shares = np.add.reduceat(rows.astype(float), starts) / spans[:, None]
    picture = EMPTY + shares.T[..., None] * (np.array(to_rgb(color)) - EMPTY)
    return np.pad(picture, ((0, 0), (0, GAP), (0, 0)), constant_values=1)
