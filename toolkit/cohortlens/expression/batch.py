"""Take a batch's effect out of each gene."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cohortlens.errors import InputError, some_of
from cohortlens.missing import blank_missing

# The mean of fewer samples says more about them than about their batch.
SMALLEST_BATCH = 3


@dataclass(frozen=True, eq=False, repr=False)
class Batches:
    """`labels` is each sample's batch. `shifts`, genes × batches, is their effects."""

    labels: pd.Series
    shifts: pd.DataFrame
    notes: tuple[str, ...]

    @classmethod
    def of(cls, values: pd.DataFrame, batch: pd.Series) -> Self:
        """How far each batch's mean of each gene lies from the cohort's."""
        labels = blank_missing(batch.reindex(values.columns))
        sizes = labels.value_counts()
        large = sorted(sizes.index[sizes >= SMALLEST_BATCH])
        column = f"'{batch.name or 'batch'}'"
        if not large:
            raise InputError(
                f"No value of {column} is shared by {SMALLEST_BATCH} of the samples, so it names "
                "no batch. Set the parameter batch to a column such as the plate or the centre."
            )
        overall = values.mean(axis=1)
        means = {name: values.loc[:, labels == name].mean(axis=1) for name in large}
        shifts = pd.DataFrame(means).sub(overall, axis=0).fillna(0)
        notes = [f"Each gene's mean was made the same in the {len(large):,} batches of {column}."]
        if len(left := labels.index[~labels.isin(large)]):
            notes.append(
                f"Samples left as they are, having no batch or one of fewer than {SMALLEST_BATCH}: "
                f"{len(left):,} ({some_of(left)})."
            )
        return cls(labels, shifts, tuple(notes))

    def applied(self, values: pd.DataFrame, times: float) -> pd.DataFrame:
        """A new table, with each sample's batch effect added so many `times`: −1 removes it."""
        numbers, shifts = values.to_numpy(copy=True), times * self.shifts.to_numpy()
        batch = self.shifts.columns.get_indexer(self.labels.loc[values.columns])
        for sample in np.flatnonzero(batch >= 0):
            numbers[:, sample] += shifts[:, batch[sample]]
        return pd.DataFrame(numbers, values.index, values.columns, copy=False)
