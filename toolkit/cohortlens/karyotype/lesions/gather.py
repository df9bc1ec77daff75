"""Gather a case's events, over its clones and derivatives, into one record for each lesion."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from cohortlens.karyotype.bands import ARMS
from cohortlens.karyotype.iscn.grammar import Change, Range, Written
from cohortlens.karyotype.iscn.lineage import Entry
from cohortlens.karyotype.iscn.model import Lesion, Masks
from cohortlens.karyotype.iscn.scoring import SEX_MASKS, Reading
from cohortlens.karyotype.iscn.text import Source
from cohortlens.karyotype.lesions.identity import Identity, as_extra, identities

# ISCN: the fewest cells that make a clone.
CELLS_FOR_A_CLONE = 2
CELLS_FOR_A_LOSS = 3
_PLOIDIES = {1: "near-haploidy", 3: "triploidy", 4: "tetraploidy", 5: "pentaploidy"}
_HIGHEST_HYPERDIPLOID = 67
_BY_FISH = -1


class _Sighting(NamedTuple):
    """A lesion in one clone. `loses` and `gains` are relative to the clone's ploidy."""

    clone: int
    span: Range
    copies: int = 1
    change: int = 0
    bits: Masks = Masks()
    loses: int = 0
    gains: int = 0


@dataclass(slots=True)
class _Found:
    identity: Identity
    constitutional: bool
    sightings: list[_Sighting] = field(default_factory=list)
    cells: int | None = None
    why_not_counted: str = ""


class CaseLesions:
    """The lesions of a patient's clones, and those that only FISH shows."""

    def __init__(self, source: Source, clones: list[Reading], by_fish: list[Written]) -> None:
        self._source, self._clones = source, clones
        self._found: list[_Found] = []
        self._named: dict[str, list[_Found]] = {}
        for number, clone in enumerate(clones):
            self._add_baseline(number, clone)
            # An extra copy is known as one only once the original has been seen.
            for entry in sorted(clone.cell.entries, key=_is_extra_chromosome):
                self._add_entry(number, clone, entry)
        for start, end, item in by_fish:
            for identity in identities(item.changes):
                if identity.name not in self._named and identity.kind != "derivative":
                    self._add(identity, item.constitutional, _Sighting(_BY_FISH, (start, end)))
        self._judge()
        abnormal = {s.clone for f in self._found if not f.why_not_counted for s in f.sightings}
        abnormal |= {n for n, clone in enumerate(clones) if not clone.complete and _clonal(clone)}
        self._abnormal = sorted(abnormal - {_BY_FISH})

    def modal_clone(self) -> int:
        """The largest abnormal clone, a doubled one giving way to the one that it came from."""

        def rank(number: int) -> tuple[bool, int, int]:
            cell = self._clones[number].cell
            return not cell.draft.count, cell.ploidy, -(cell.draft.cells or 0)

        if len(self._clones) == 1:
            return 0
        everyone = range(len(self._clones))
        usual = [n for n in everyone if not self._clones[n].cell.acquired]
        return min(self._abnormal or usual or everyone, key=rank)

    def rows(self, clone: int | None = None) -> tuple[Lesion, ...]:
        """The lesions of the case, or of one clone. Cells are always summed over the case."""
        modal = self.modal_clone() if clone is None else clone
        stemline = self._abnormal[0] if self._abnormal else 0
        rows = []
        for found in self._found:
            seen = found.sightings
            in_stemline = seen[0].clone in (stemline, _BY_FISH) or (
                len(seen) > 1 and any(each.clone == stemline for each in seen)
            )
            if clone is not None:
                seen = [s for s in seen if (stemline if s.clone == _BY_FISH else s.clone) == clone]
            if seen:
                rows.append(self._row(found, seen, modal, in_stemline))
        return tuple(sorted(rows, key=lambda row: row.spans))

    def _row(self, found: _Found, seen: list[_Sighting], modal: int, stemline: bool) -> Lesion:
        identity = found.identity
        loss = gain = fusion = loses = gains = change = copies = 0
        for each in seen:
            loss, gain = loss | each.bits.loss, gain | each.bits.gain
            fusion |= each.bits.fusion
            loses, gains = loses | each.loses, gains | each.gains
            change += each.change * (each.clone == modal)
            copies = max(copies, each.copies)
        if identity.kind in ("gain", "loss", "marker") and len(seen) > 1:
            copies = max(sum(s.copies for s in seen if s.clone == one.clone) for one in seen)
        places = [self._source.locate(*span) for span in dict.fromkeys(s.span for s in seen)]
        return Lesion(
            identity.name,
            identity.breakpoints,
            ",".join(dict.fromkeys(place[0] for place in places)),
            found.cells,
            not found.why_not_counted,
            identity.kind,
            identity.chromosomes,
            identity.bands,
            identity.joins,
            _arms(loses) or _arm_named(identity, "deletion"),
            _arms(gains) or _arm_named(identity, "duplication"),
            identity.balanced
            and not (loses or gains)
            and (not identity.host or len(identity.chromosomes) == 1),
            tuple(dict.fromkeys(s.clone + 1 for s in found.sightings if s.clone != _BY_FISH)),
            stemline,
            found.why_not_counted,
            seen[0].clone == _BY_FISH,
            tuple(place[1:] for place in places),
            copies,
            change,
            _shared_masks(loss, gain, fusion),
        )

    def _add_baseline(self, number: int, clone: Reading) -> None:
        """The changes that the count and the sex chromosomes show, without an event."""
        cell, (loss, gain, _) = clone.cell, clone.baseline_masks
        if cell.draft.doubled and cell.ploidy == cell.draft.parent_times:
            haploid = _Sighting(number, cell.draft.parent_at)  # 52(26,X,+Y,+14,+21)x2
            self._add(Identity(_PLOIDIES[1], "ploidy"), False, haploid)
        if cell.ploidy != 2:
            if _ploidy_is_known(clone):
                name = _PLOIDIES.get(cell.ploidy, f"{cell.ploidy}n ploidy")
                change = 23 * (cell.ploidy - 2)
                seen = _Sighting(number, cell.draft.count_at, 1, change, Masks(loss, gain))
                self._add(Identity(name, "ploidy"), False, seen)
        elif loss or gain:
            for name, mask in SEX_MASKS.items():
                if (loss | gain) & mask:
                    bits, sign = Masks(loss & mask, gain & mask), "+" if gain & mask else "-"
                    seen = _Sighting(number, cell.sex_at, 1, int(sign + "1"), bits, *bits[:2])
                    self._add(identities((Change(sign, name),))[0], False, seen)
        elif cell.sex == "X" and not cell.sex_constitutional:
            either = identities((Change("-", "X"), Change("-", "Y")))[0]
            self._add(either, False, _Sighting(number, cell.sex_at, 1, -1))

    def _add_entry(self, number: int, clone: Reading, entry: Entry) -> None:
        effect, parts = entry.effect, identities(entry.changes)
        if _is_extra_chromosome(entry) and all(p.joins and self._match(p, number) for p in parts):
            parts = (as_extra(parts),)
        bits, (loses, gains) = clone.traced(entry), clone.imbalance
        loses, gains = loses & effect.loses, gains & effect.gains
        change = sum(effect.count_change) // 2
        span, copies = (entry.start, entry.end), entry.copies[0]
        if len(parts) == 1:
            seen = _Sighting(number, span, copies, change, bits, loses, gains)
            self._add(parts[0], entry.constitutional, seen)
            return
        for part, own, fused in _shares(parts):
            mine = Masks(bits.loss & own, bits.gain & own, bits.fusion & fused)
            seen = _Sighting(number, span, copies, change, mine, loses & own, gains & own)
            self._add(part, entry.constitutional, seen)
            change = 0

    def _add(self, identity: Identity, constitutional: bool, seen: _Sighting) -> None:
        found = self._match(identity, seen.clone, constitutional)
        if found is None:
            found = _Found(identity, constitutional)
            self._found.append(found)
            self._named.setdefault(identity.name, []).append(found)
        elif identity is not found.identity:
            found.identity = _merged(found.identity, identity)
        found.sightings.append(seen)

    def _match(self, new: Identity, clone: int, constitutional: bool = False) -> _Found | None:
        for found in self._named.get(new.name, ()):
            old = found.identity
            if found.constitutional != constitutional:
                continue
            if old is new or {*old.bands} <= {*new.bands} or {*new.bands} <= {*old.bands}:
                return found
            # An inversion in one half of a translocation shifts the band that is written for it.
            halves = old.host and new.host and old.host != new.host
            if halves and found.sightings[-1].clone == clone and {*old.bands} & {*new.bands}:
                return found
        return None

    def _judge(self) -> None:
        """Count each lesion's cells, and say why it does not count, if it does not."""
        counts = [clone.cell.draft.cells for clone in self._clones]
        for found in self._found:
            clones = {seen.clone for seen in found.sightings}
            cells = [None if number == _BY_FISH else counts[number] for number in clones]
            found.cells = None if None in cells else sum(filter(None, cells))
            if found.identity.kind == "variant":
                found.why_not_counted = "normal variant"
            elif found.constitutional:
                found.why_not_counted = "doubtful" if found.identity.doubtful else "constitutional"
            elif found.cells is not None and found.cells < self._cells_needed(found):
                found.why_not_counted = "not clonal"
            elif found.identity.doubtful:
                found.why_not_counted = "doubtful"

    def _cells_needed(self, found: _Found) -> int:
        """Two cells make a loss clonal only if they share a gain or a rearrangement as well."""
        if found.identity.kind != "loss":
            return CELLS_FOR_A_CLONE
        shared = any(
            not entry.constitutional and not (change.sign == "-" and change.chromosome)
            for seen in found.sightings
            if seen.clone != _BY_FISH and _clonal(self._clones[seen.clone])
            for entry in self._clones[seen.clone].cell.entries
            for change in entry.changes
        )
        return CELLS_FOR_A_CLONE if shared else CELLS_FOR_A_LOSS


def _clonal(clone: Reading) -> bool:
    return clone.cell.draft.cells is None or clone.cell.draft.cells >= CELLS_FOR_A_CLONE


def _is_extra_chromosome(entry: Entry) -> bool:
    return entry.changes[0].sign == "+" and bool(entry.changes[0].steps)


def _ploidy_is_known(clone: Reading) -> bool:
    """`58,XY,+4,+21,inc` lists gains on a diploid cell, though its count is a triploid's."""
    cell, draft = clone.cell, clone.cell.draft
    if not draft.incomplete or draft.ploidy or draft.parent_times > 1 or cell.ploidy != 3:
        return True
    return len(cell.sex) > 2 or not draft.count or draft.count[0] > _HIGHEST_HYPERDIPLOID


def _merged(old: Identity, new: Identity) -> Identity:
    """The fuller of two mentions of a lesion. It is in doubt only if both are."""
    fuller = new if len(new.bands) > len(old.bands) else old
    joins = fuller.joins
    if len(new.bands) == len(old.bands):
        joins = tuple(dict.fromkeys((*old.joins, *new.joins)))
        fuller = fuller._replace(bands=tuple(dict.fromkeys((*old.bands, *new.bands))))
    host = old.host if old.host == new.host else ""
    return fuller._replace(joins=joins, host=host, doubtful=old.doubtful and new.doubtful)


@lru_cache(maxsize=1 << 13)
def _shares(parts: tuple[Identity, ...]) -> list[tuple[Identity, int, int]]:
    """Each step of a derivative, with the bands whose copies, and whose fusions, trace to it."""
    arms = []
    for part in parts:
        broken = (mask for mask in ARMS.values() if mask & part.fusion)
        arms.append(0 if part.kind in ("inversion", "variant") else sum(broken))
    unclaimed_arms = unclaimed_breaks = -1
    for part, own in zip(parts, arms, strict=True):
        unclaimed_arms, unclaimed_breaks = unclaimed_arms & ~own, unclaimed_breaks & ~part.fusion
    first = next((at for at, own in enumerate(arms) if own), 0)
    arms[first] |= unclaimed_arms
    return [(p, own, p.fusion | unclaimed_breaks) for p, own in zip(parts, arms, strict=True)]


@lru_cache(maxsize=1 << 13)
def _arms(mask: int) -> tuple[str, ...]:
    return tuple(name for name, arm in ARMS.items() if arm & mask)


def _arm_named(identity: Identity, kind: str) -> tuple[str, ...]:
    """The arm of `del(5q)`, for when its bands are too unsure to set a bit."""
    arm = identity.name[4:-1]
    return (arm,) if identity.kind == kind and arm in ARMS else ()


# Most lesions recur, and their rows then share one copy of the three long integers.
_shared_masks = lru_cache(maxsize=1 << 14)(Masks)
