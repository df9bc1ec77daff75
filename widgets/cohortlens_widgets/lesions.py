"""A cohort's frequent events: who has them, where they lie, and where each string says so."""

from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from cohortlens.cluster.space.points import locate
from cohortlens.interpret.events import Events
from cohortlens.karyotype import BANDS, parse_karyotype
from cohortlens.karyotype.bands import KINDS
from cohortlens.karyotype.iscn.model import Masks
from cohortlens.plots.palette import COLORS, SET_ASIDE
from cohortlens.runtime import progress_bar
from cohortlens_widgets.genome import chromosome_outlines, stretches
from cohortlens_widgets.packing import marker_shape, narrow


def event_data(events: Events, samples: pd.Index) -> dict[str, Any]:
    presence = _presence(events, samples)
    bits = np.packbits(presence, axis=1, bitorder="little")
    return {
        "names": list(events.members),
        "presence": bits,
        "stride": bits.shape[1],
        "shares": presence.mean(axis=0),
        "stretches": [stretches(_masks(features)) for features in events.members.values()],
        "chromosomes": chromosome_outlines(),
        # Of the cases without and with the event that colours the map.
        "look": {
            "colors": [SET_ASIDE["normal"][0], COLORS[5]],
            "markers": [".", "D"],
            "shapes": {marker: marker_shape(marker) for marker in ".D"},
        },
    }


def karyotype_data(karyotypes: pd.Series, events: Events | None) -> dict[str, Any]:
    """Each distinct string once. Its marks are those from its offset up to the next one."""
    codes, texts = pd.factorize(karyotypes.fillna("").astype(str))
    offsets, marks = array("I", [0]), array("I")
    finder = _SpanFinder(events.members.values() if events else ())
    has = np.zeros((len(texts), len(finder.masks)), bool)
    if events:
        rows, columns = _presence(events, karyotypes.index).nonzero()
        has[codes[rows], columns] = True
    with progress_bar(len(texts), "Marking events", "karyotypes") as bar:
        for text, wanted in zip(texts, has, strict=True):
            if wanted.any():
                for mark in finder.marks(text, wanted.tolist()):
                    marks.extend(mark)
            offsets.append(len(marks) // 3)
            bar.update()
    start, end, event = np.reshape(marks, (-1, 3)).T
    parts = {"offsets": offsets, "start": start, "end": end, "event": event}
    return {
        "texts": texts.tolist(),
        "codes": narrow(codes),
        "marks": {name: narrow(part) for name, part in parts.items()},
    }


class _SpanFinder:
    """Finds the parts of a string that set any of an event's bands."""

    def __init__(self, members: Iterable[Iterable[str]]) -> None:
        self.masks = [_masks(features) for features in members]
        # The same few lesions recur all through a cohort.
        self.touched_by = lru_cache(maxsize=2**14)(self._touched_by)

    def marks(self, text: str, wanted: list[bool]) -> list[tuple[int, int, int]]:
        clones = [clone for clone in parse_karyotype(text).clones if not clone.donor]
        found = {
            (part.start, part.end, event)
            for clone in clones
            for part in clone.events
            for event in self.touched_by(part.masks)
            if wanted[event]
        }
        return sorted(found)

    def _touched_by(self, part: Masks) -> list[int]:
        return [
            event
            for event, (loss, gain, fusion) in enumerate(self.masks)
            if part.loss & loss or part.gain & gain or part.fusion & fusion
        ]


def _presence(events: Events, samples: pd.Index) -> np.ndarray:
    rows = locate(samples, events.presence.index, "the events")
    return events.presence[list(events.members)].to_numpy(bool)[rows]


def _masks(features: Iterable[str]) -> Masks:
    bits = dict.fromkeys(KINDS, 0)
    for feature in features:
        kind, band = feature.split("_")
        bits[kind] |= 1 << BANDS.index.get_loc(band)
    return Masks(*bits.values())
