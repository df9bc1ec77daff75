"""Bring counts, abundances or log values to the one scale that mass action works on."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from cohortlens.errors import InputError, suggestion
from cohortlens.expression.stabilize import VstFit, fit_vst, require_non_negative
from cohortlens.scale import SCALE_NAMES, Scale, detect_scale

Method = Literal["auto", "vst", "log2", "none"]

METHOD_FOR_SCALE: dict[Scale, Method] = {"counts": "vst", "linear": "log2", "log": "none"}
WHAT_WAS_DONE = {
    "vst": "They were normalised together by DESeq2's blind variance-stabilising transformation.",
    "log2": "They were transformed to log2(x + 1).",
    "none": "They were used as they are.",
}
RAISED_FLOOR = 1.0


@dataclass(frozen=True)
class Normalization:
    """A fitted normalisation, which treats a new sample as it treated the cohort."""

    method: Method
    scale: Scale
    fit: VstFit | None = None

    @property
    def shift(self) -> float:
        """What is added to every value, where a zero count would otherwise have no mass or less."""
        return RAISED_FLOOR - self.fit.floor if self.fit and self.fit.floor <= 0 else 0.0

    def apply(self, expression: pd.DataFrame) -> pd.DataFrame:
        require_non_negative(expression)
        if self.fit:
            stabilised = self.fit.transform(expression)
            stabilised += self.shift
            return stabilised
        return np.log2(expression + 1) if self.method == "log2" else expression


@dataclass(frozen=True)
class Normalized:
    values: pd.DataFrame
    normalization: Normalization
    notes: tuple[str, ...]


def normalize(expression: pd.DataFrame, method: Method = "auto") -> Normalized:
    """Normalise a genes × samples table. `auto` picks the method from the values' scale."""
    if method not in get_args(Method):
        raise InputError(f"normalize is '{method}'. {suggestion(method, get_args(Method))}")
    require_non_negative(expression)
    scale = detect_scale(expression)
    chosen = METHOD_FOR_SCALE[scale] if method == "auto" else method
    normalization = Normalization(chosen, scale, fit_vst(expression) if chosen == "vst" else None)
    return Normalized(normalization.apply(expression), normalization, _describe(normalization))


def _describe(normalization: Normalization) -> tuple[str, ...]:
    scale, method, fit = normalization.scale, normalization.method, normalization.fit
    notes = [f"The values look like {SCALE_NAMES[scale]}. {WHAT_WAS_DONE[method]}"]
    if method != METHOD_FOR_SCALE[scale]:
        notes.append(
            f"That follows normalize={method}; the usual choice for {SCALE_NAMES[scale]} is "
            f"{METHOD_FOR_SCALE[scale]}."
        )
    if fit:
        notes += [*fit.notes, f"A count of zero maps to {fit.floor:.2f}, the floor."]
    if normalization.shift:
        notes.append(
            f"Mass action needs positive values, so {normalization.shift:.2f} was added to every "
            f"value, which puts the floor at {RAISED_FLOOR:g}."
        )
    return tuple(notes)
