"""How much each sample's measurement holds, before it is normalised."""

import numpy as np
import pandas as pd

from cohortlens.expression.replicates import near_duplicates
from cohortlens.scale import Scale

# Shares of the cohort's median, under which a sample is pointed out.
SHALLOW, FEW_GENES = 0.2, 0.7


def sequencing_depth(raw: pd.DataFrame, scale: Scale) -> pd.Series | None:
    """Each sample's total count. Other scales have none: their totals reflect biology as well."""
    return raw.sum().rename("depth") if scale == "counts" else None


def quality_table(raw: pd.DataFrame, values: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """For each sample its `depth` (counts only), `detected_genes`, `spread` and `duplicate_of`.

    raw: genes × samples, as read.
    values: the same samples, normalised to a log scale.
    scale: that of `raw`.

    A gene is detected if it is above zero or, in a table that has a floor, above that. `spread` is
    the standard deviation of the sample's `values`. `concern` says what stands out, if anything.
    """
    samples = values.columns
    lowest = min(raw[sample].min() for sample in samples)
    floor = {"counts": 0, "linear": max(lowest, 0), "log": lowest}[scale]
    table = pd.DataFrame(
        {
            "detected_genes": [np.count_nonzero(raw[each].to_numpy() > floor) for each in samples],
            "spread": [values[sample].std() for sample in samples],
            "duplicate_of": near_duplicates(values).set_index("sample")["duplicate_of"],
        },
        samples.rename("sample"),
    )
    concerns = {
        "few genes": table["detected_genes"] < FEW_GENES * table["detected_genes"].median(),
        "near-duplicate": table["duplicate_of"].notna(),
    }
    if (depth := sequencing_depth(raw, scale)) is not None:
        table.insert(0, "depth", depth[samples].round().astype("int64"))
        concerns = {"shallow": table["depth"] < SHALLOW * table["depth"].median()} | concerns
    flags = pd.DataFrame(concerns)
    return table.assign(concern=[", ".join(flags.columns[row]) for row in flags.to_numpy()])
