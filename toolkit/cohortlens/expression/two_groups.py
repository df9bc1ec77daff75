"""Check the two sets of samples that a user asks to compare."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from cohortlens.errors import InputError, some_of
from cohortlens.expression.checks import require_distinct


def two_groups(
    samples: pd.Index, first: Any, second: Any, what: str
) -> tuple[list[Hashable], list[Hashable]]:
    """Both groups as lists of distinct names among `samples`, for which there is a `what`."""
    require_distinct(samples, "sample", "The table")
    first, second = (
        [*dict.fromkeys(group if is_list_like(group) else [group])] for group in (first, second)
    )
    if not first or not second:
        raise InputError("Each of the two groups needs at least one sample.")
    if unknown := [name for name in first + second if name not in samples]:
        raise InputError(
            f"There is no {what} for {some_of(unknown)}. Give each group as sample names, such "
            f"as {some_of(samples, 2)}."
        )
    if shared := sorted(set(first) & set(second), key=str):
        raise InputError(f"Both groups hold {some_of(shared)}. Put each sample in one only.")
    return first, second
