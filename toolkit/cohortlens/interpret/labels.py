"""Do the distances reflect labels that were known beforehand?

This is Anderson's PERMANOVA, which is too short to be worth a dependency on scikit-bio.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cohortlens.cluster import Points
from cohortlens.interpret.cells import filled
from cohortlens.wording import SIGNIFICANCE, counted, paragraph, probability

PERMUTATIONS = 999
MOST_SAMPLES = 400


@dataclass(frozen=True, eq=False)
class LabelTest:
    """`effect_size` is R²: the share of the squared distances that lies between the labels.

    `chance` is the share that shuffled labels explain on average.
    """

    p_value: float = np.nan
    effect_size: float = np.nan
    chance: float = np.nan
    notes: tuple[str, ...] = ()
    untested: str = ""

    def describe(self) -> str:
        if self.untested:
            return f"The given labels could not be tested: {self.untested}."
        verdict = "do not differ more than chance allows"
        if self.p_value <= SIGNIFICANCE:
            verdict = "differ more than chance allows"
        return paragraph(
            f"The given groups {verdict}: they explain {self.effect_size:.1%} of the variation "
            f"between samples, where shuffled labels explain {self.chance:.1%} "
            f"({probability(self.p_value)}, {PERMUTATIONS} shuffles).",
            *self.notes,
        )


def label_test(points: Points, labels: pd.Series, seed: int = 0) -> LabelTest:
    """Permutation test of given labels. Never give it clusters found from the same distances."""
    rng = np.random.default_rng(seed)
    known = filled(labels)
    known = known[known.index.isin(points.samples)].sort_index()
    unlabelled = len(points.samples) - len(known)
    notes = [f"Left out: {counted(unlabelled, 'sample')} without a label."] if unlabelled else []
    if len(known) > MOST_SAMPLES:
        notes.append(f"This used {MOST_SAMPLES} of the {len(known):,} samples, drawn at random.")
        known = known.sample(MOST_SAMPLES, random_state=rng)
    codes, names = pd.factorize(known)
    if len(names) < 2:
        return LabelTest(untested="it takes at least two different labels")
    if len(names) == len(known):
        return LabelTest(untested="no two samples share a label")
    squared = np.square(points.between(known.index, known.index), dtype=float)
    if not squared.any():
        return LabelTest(untested="all samples are identical")

    observed = _explained_share(squared, codes)
    null = [_explained_share(squared, rng.permutation(codes)) for _ in range(PERMUTATIONS)]
    p_value = monte_carlo_p(observed, np.array(null))
    return LabelTest(p_value, observed, (len(names) - 1) / (len(known) - 1), tuple(notes))


def _explained_share(squared: NDArray[np.float64], codes: NDArray[np.intp]) -> float:
    """R² of groups coded 0, 1, …, from the matrix of squared distances."""
    to_own_group = np.einsum("ij,ij->i", squared, codes[:, None] == codes)
    within = (to_own_group / np.bincount(codes)[codes]).sum()
    return float(1 - within / (squared.sum() / len(codes)))


def monte_carlo_p(observed: float, null: NDArray[np.float64]) -> float:
    """The data count as one more draw, and a tie up to rounding counts against them."""
    as_high = (null >= observed) | np.isclose(null, observed, rtol=1e-6, atol=1e-9)
    return float((1 + as_high.sum()) / (1 + len(null)))
