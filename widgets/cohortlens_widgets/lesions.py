"""A cohort's lesions: who has them, where they lie, and where each karyotype says so."""

from typing import Any

import numpy as np
import pandas as pd

from cohortlens.errors import InputError
from cohortlens_widgets.genome import chromosome_outlines, stretches
from cohortlens_widgets.packing import narrow

# The ideogram draws only what is frequent, so rarer lesions need no place on it.
PLACED_LESIONS = 300
COLUMNS = ["id", "lesion", "text", "counted", "spans", "bits"]


def lesion_data(lesions: pd.DataFrame | None, samples: pd.Index) -> dict[str, Any]:
    """The counted lesions, commonest first, with an entry for each place where one is written."""
    table = pd.DataFrame(columns=COLUMNS) if lesions is None else lesions
    if not set(COLUMNS) <= set(table):
        raise InputError("This is no table of lesions. Give that of a study or of score_table().")
    table = table.loc[table["counted"].astype(bool) & table["id"].isin(samples), COLUMNS]
    carriers = table.groupby("lesion")["id"].nunique()
    names = carriers.sort_values(ascending=False, kind="stable").index
    entries = table.explode("spans")
    rows, codes = samples.get_indexer(entries["id"]), names.get_indexer(entries["lesion"])
    order = np.lexsort((codes, rows))
    spans = [span if isinstance(span, tuple) else (0, 0) for span in entries["spans"]]
    start, end = np.reshape(spans, (-1, 2))[order].T
    bits = _usual_bits(table)
    return {
        "names": names.tolist(),
        "offsets": narrow(np.searchsorted(rows[order], np.arange(len(samples) + 1))),
        "lesion": narrow(codes[order]),
        "start": narrow(start),
        "end": narrow(end),
        "stretches": [stretches(bits[name]) for name in names[:PLACED_LESIONS]],
        "chromosomes": [] if names.empty else chromosome_outlines(),
    }


def _usual_bits(table: pd.DataFrame) -> pd.Series:
    """Each lesion's bands as it is most often written, of the ways that give any."""
    uses = table.groupby(["lesion", "text"])["id"].transform("size") * table["bits"].map(any)
    usual = table.iloc[np.argsort(-uses.to_numpy(), kind="stable")].drop_duplicates("lesion")
    return usual.set_index("lesion")["bits"]
