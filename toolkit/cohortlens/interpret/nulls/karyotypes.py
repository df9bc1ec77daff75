"""Cohorts with the lesions of a real one, but dealt out so that they make no groups.

A lesion moves whole, with all its bands. Shuffling bands one by one would tear chromosomes apart,
and any real cohort would look clustered beside the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from cohortlens.interpret.nulls.shuffle import shuffles
from cohortlens.karyotype import FEATURES, parse_karyotype

_COLUMN_OF = {feature: column for column, feature in enumerate(FEATURES)}


@dataclass(frozen=True, eq=False)
class CarriedLesions:
    """Entry i says that `case[i]` has `lesion[i]`, which sets the features in row i of `bits`."""

    case: NDArray[np.intp]
    lesion: NDArray[np.intp]
    bits: sparse.csr_array

    @classmethod
    def from_karyotypes(cls, karyotypes: Iterable[str]) -> CarriedLesions:
        entries = [
            (case, name, columns)
            for case, text in enumerate(karyotypes)
            for name, columns in _lesion_columns(text).items()
        ]
        bits = np.zeros((len(entries), len(FEATURES)), bool)
        for row, (_, _, columns) in enumerate(entries):
            bits[row, list(columns)] = True
        # Clustering merges the features that always come together, so once is enough for all.
        distinct = ~pd.Series([column.tobytes() for column in np.packbits(bits, 0).T]).duplicated()
        return cls(
            np.array([case for case, _, _ in entries], np.intp),
            pd.factorize(pd.Series([name for _, name, _ in entries]))[0],
            sparse.csr_array(bits[:, distinct]),
        )

    @property
    def sole_share(self) -> float:
        """The share of cases that have just one lesion."""
        return float(np.mean(np.bincount(self.case) == 1))

    def profiles(self, holder: NDArray[np.intp]) -> NDArray[np.bool_]:
        """The features of each case that holds a lesion, when entry i goes to `holder[i]`."""
        row = np.unique(holder, return_inverse=True)[1]
        holdings = sparse.csr_array((np.ones(len(row), bool), (row, np.arange(len(row)))))
        return (holdings @ self.bits).toarray()

    def swapped(self, count: int, rng: np.random.Generator) -> Iterator[NDArray[np.intp]]:
        """New holders for the entries, such that each case has as many lesions as before."""
        for order in shuffles(self.case, self.lesion, count, rng):
            yield self.case[np.argsort(order)]

    def scattered(
        self, cases: int, count: int, rng: np.random.Generator
    ) -> Iterator[NDArray[np.intp]]:
        """New holders among `cases` cases, on which each lesion falls regardless of the others."""
        place = np.argsort(np.argsort(self.lesion, kind="stable"))
        for _ in range(count):
            draws = [rng.choice(cases, size, replace=False) for size in np.bincount(self.lesion)]
            yield np.concatenate(draws)[place]


def _lesion_columns(text: str) -> dict[str, set[int]]:
    """The features that each of a case's lesions sets, in any of the patient's clones."""
    columns: dict[str, set[int]] = {}
    clones = (clone for clone in parse_karyotype(text).clones if not clone.donor)
    for event in (event for clone in clones for event in clone.events):
        for kind, bands in ("Loss", event.loss), ("Gain", event.gain), ("Fusion", event.fusion):
            if bands:
                found = (_COLUMN_OF[f"{kind}_{band}"] for band in bands)
                columns.setdefault(event.name, set()).update(found)
    return columns
