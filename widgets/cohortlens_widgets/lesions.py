"""A cohort's lesions: who has them, where they lie, and where each karyotype says so."""

from typing import Any

import numpy as np
import pandas as pd

from cohortlens.karyotype import KaryotypeCohort
from cohortlens.karyotype.events import name_events
from cohortlens_widgets.genome import chromosome_outlines, stretches
from cohortlens_widgets.packing import narrow

# The ideogram draws only what is frequent, so rarer lesions need no place on it.
PLACED_LESIONS = 300
COLUMNS = ["id", "event", "text", "spans", "bits"]


def events_of(cohort: KaryotypeCohort) -> pd.DataFrame:
    """The counted lesions, each under its own name and under that of its event, if this differs.

    So t(16;16) is also found as inv(16), with which the report counts it.
    """
    rows = cohort.lesions[cohort.lesions["counted"]]
    renamed = rows.join(name_events(cohort), how="inner").query("event != lesion")
    return pd.concat([rows.assign(event=rows["lesion"]), renamed], ignore_index=True)


def lesion_data(events: pd.DataFrame | None, samples: pd.Index) -> dict[str, Any]:
    """The events, commonest first, with an entry for each place where one is written."""
    table = pd.DataFrame(columns=COLUMNS) if events is None else events
    table = table.loc[table["id"].isin(samples), COLUMNS]
    carriers = table.groupby("event")["id"].nunique()
    names = carriers.sort_values(ascending=False, kind="stable").index
    entries = table.explode("spans")
    rows, codes = samples.get_indexer(entries["id"]), names.get_indexer(entries["event"])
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
    uses = table.groupby(["event", "text"])["id"].transform("size") * table["bits"].map(any)
    usual = table.iloc[np.argsort(-uses.to_numpy(), kind="stable")].drop_duplicates("event")
    return usual.set_index("event")["bits"]
