"""Is any sample too poor to trust, or a copy of another?"""

import pandas as pd

from cohortlens.cluster.grouping import Grouping
from cohortlens.expression.quality import FEW_GENES, SHALLOW, quality_table
from cohortlens.finding import Chart, Finding
from cohortlens.scale import Scale
from cohortlens.wording import counted, in_words


def describe_quality(
    raw: pd.DataFrame, values: pd.DataFrame, scale: Scale, grouping: Grouping
) -> Finding:
    """Each sample's depth, detected genes and near-duplicate, and the samples that stand out.

    raw: genes × samples, as read.
    values: the same samples, normalised to a log scale.
    scale: that of `raw`. Only counts have a depth.
    grouping: the clusters by which the figure is laid out.
    """
    table = quality_table(raw, values, scale)
    table.insert(0, "cluster", grouping.labels)
    concerns = table["concern"][table["concern"] != ""]
    named = [f"{sample} ({concern})" for sample, concern in concerns.items()]
    typical = f"{table['detected_genes'].median():,.0f} detected genes"
    limits = f"under {FEW_GENES:.0%} of the median number of genes"
    if "depth" in table:
        typical = f"{table['depth'].median():,.0f} reads and {typical}"
        limits = f"under {SHALLOW:.0%} of the median depth or {limits}"
    verdict = "No sample is poorly measured or a near-duplicate of another."
    if named:
        verdict = (
            f"Look at {counted(len(named), 'sample')} of {len(table):,}: {in_words(named, 3)}."
        )
    caption = "Each sample's measurement, by cluster. Ringed samples are poor or near-duplicates."
    return Finding(
        headline=f"{verdict} The median sample has {typical}.",
        details=(
            f"A sample is pointed out if it has {limits}. None is removed for that: set the "
            "parameter exclude to leave one out.",
        ),
        table=table.sort_values("concern", key=lambda concern: concern == "", kind="stable"),
        figure=Chart("quality:quality_plot", caption, table),
    )
