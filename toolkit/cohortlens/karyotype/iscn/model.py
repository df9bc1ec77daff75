"""What `parse_karyotype` returns: a case, its clones, their events, and what was left out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from cohortlens.finding import html_of
from cohortlens.karyotype.bands import names_in

Status = Literal["read", "partly read", "refused"]


class Masks(NamedTuple):
    """Three sets of bands, each an int with a bit for every row of `BANDS`."""

    loss: int = 0
    gain: int = 0
    fusion: int = 0


def union(parts: list[Masks]) -> Masks:
    loss = gain = fusion = 0
    for part in parts:
        loss |= part.loss
        gain |= part.gain
        fusion |= part.fusion
    return Masks(loss, gain, fusion)


class _BandSets:
    __slots__ = ()
    masks: Masks

    @property
    def loss(self) -> frozenset[str]:
        """Bands with fewer copies than a normal diploid cell has."""
        return names_in(self.masks.loss)

    @property
    def gain(self) -> frozenset[str]:
        """Bands with more copies than a normal diploid cell has."""
        return names_in(self.masks.gain)

    @property
    def fusion(self) -> frozenset[str]:
        """Bands in which a chromosome broke and was joined to something else."""
        return names_in(self.masks.fusion)


@dataclass(frozen=True, slots=True)
class Problem:
    """Something left out or in doubt: `text`, which is `karyotype.text[start:end]`, and why."""

    text: str
    start: int
    end: int
    cause: str

    def __str__(self) -> str:
        if not self.text.strip():
            return self.cause
        shown = " ".join(self.text.split())
        shown = shown if len(shown) <= 60 else shown[:59] + "…"
        return f"“{shown}” at character {self.start + 1}: {self.cause}"


@dataclass(slots=True)
class Event(_BandSets):
    """One change in a clone, with the clone's bits that trace to it.

    `text` is `karyotype.text[start:end]`; an inherited event points into the clone that lists it.
    `name` is the same however the event was spelt, and leaves out bands and multiples.
    """

    text: str
    start: int
    end: int
    name: str
    description: str
    masks: Masks = field(repr=False)


@dataclass
class Clone(_BandSets):
    """One cell line. `normal` means read in full, with no acquired change, scored or not."""

    text: str
    cells: int | None
    ploidy: int
    donor: bool
    normal: bool
    masks: Masks = field(repr=False)
    _trace: Callable[[], tuple[Event, ...]] = field(repr=False, compare=False)

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """Its changes, the inherited ones too. They are traced and worded on first use."""
        return self._trace()


@dataclass(slots=True)
class Karyotype(_BandSets):
    """A case. Its bands are the union of its clones', the donor's apart.

    `tails` holds the `.ish`, `nuc ish` and `arr` results, which are not scored. `normal` means
    that every clone of the patient's is normal, and nothing left out could say otherwise.
    """

    text: str
    clones: tuple[Clone, ...] = ()
    problems: tuple[Problem, ...] = ()
    tails: tuple[str, ...] = ()
    normal: bool = False
    masks: Masks = field(default=Masks(), repr=False)

    @property
    def status(self) -> Status:
        if all(clone.donor for clone in self.clones):
            return "refused"
        return "partly read" if self.problems else "read"

    def _repr_html_(self) -> str:
        return html_of(self)
