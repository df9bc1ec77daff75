"""Where a new case falls among finished groups."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import pandas as pd

UNLIKE_ANY = "unlike any"
RESEARCH_ONLY = "This is for research, not for diagnosis."
NEAREST_CASES = 5

Header = dict[str, Any]
Arrays = dict[str, Any]
NewCases = TypeVar("NewCases")


class Placement(NamedTuple):
    """`cluster` is `nearest_cluster`, unless the case is too far from it or in no cluster."""

    cluster: str
    nearest_cluster: str = ""
    distance: float = float("nan")
    nearest_cases: str = ""
    note: str = ""
    confidence: float = float("nan")
    runner_up: str = ""


class Placer(ABC, Generic[NewCases]):
    """What a method keeps of a cohort, to place new cases. It is stored as JSON and arrays."""

    #: Names the class in a stored study, so it never changes.
    kind: ClassVar[str]

    @abstractmethod
    def place(self, new: NewCases) -> dict[Hashable, Placement]: ...

    @abstractmethod
    def stored(self) -> tuple[Header, Arrays]: ...

    @classmethod
    @abstractmethod
    def restore(cls, header: Header, arrays: Arrays) -> Self: ...


def nearest_cases(distances: pd.Series) -> str:
    nearest = distances.nsmallest(NEAREST_CASES)
    return ", ".join(f"{name} ({distance:.3g})" for name, distance in nearest.items())


def placement_table(placements: dict[Hashable, Placement], name: str) -> pd.DataFrame:
    table = pd.DataFrame(placements.values(), pd.Index(placements, name=name), Placement._fields)
    return table.assign(use="research, not diagnosis")
