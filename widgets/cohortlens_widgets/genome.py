"""Where bands lie, as fractions of the longest chromosome, for drawing."""

from typing import Any

from cohortlens.karyotype import BANDS
from cohortlens.karyotype.bands import CHROMOSOMES, runs_in
from cohortlens.karyotype.iscn.model import Masks

STARTS, ENDS = ((BANDS[edge] / BANDS["end"].max()).round(4).tolist() for edge in ("start", "end"))
DARK = BANDS["stain"].isin(["gpos75", "gpos100"]).tolist()


def chromosome_outlines() -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "length": ENDS[stop - 1],
            "centromere": ENDS[centromere],
            "dark": [[STARTS[band], ENDS[band]] for band in range(start, stop) if DARK[band]],
        }
        for name, (start, centromere, stop) in CHROMOSOMES.items()
    ]


def stretches(masks: Masks) -> list[dict[str, Any]]:
    """Each unbroken run of lost, gained or fused bands. `chromosome` counts from 0."""
    order = list(CHROMOSOMES)
    return [
        {"kind": kind, "chromosome": order.index(name), "from": STARTS[start], "to": ENDS[stop - 1]}
        for kind, mask in masks._asdict().items()
        for name, start, stop in runs_in(mask)
    ]
