"""Work out the cell that a clone describes: its events, ploidy and sex chromosomes."""

from dataclasses import dataclass

from cohortlens.karyotype.iscn.grammar import Range, Written
from cohortlens.karyotype.iscn.layout import Draft
from cohortlens.karyotype.iscn.lineage import Entry, Memory, own_entries, remove
from cohortlens.karyotype.iscn.text import Cause, Source, followed_by

HIGHEST_PLOIDY = 20
MOST_PARENTS = 4
SEX_CHROMOSOMES = ("X", "Y")
_DOES_NOT_ADD_UP = "the listed changes do not add up to the number of chromosomes"
_NONE_LEFT = "the changes take more copies of this chromosome than the count leaves room for"
_ALL_THE_SAME = "; they were scored all the same"


@dataclass(slots=True)
class Cell:
    """A clone written out in full.

    `sex` is the sex chromosomes before any event, with `?` for each that is unknown, and `sex_at`
    where they were stated. `whole` is false if an event is unread or unlisted.
    """

    draft: Draft
    entries: list[Entry]
    count_change: Range
    whole: bool
    ploidy: int
    sex: str
    sex_at: Range
    sex_constitutional: bool
    sex_listed_twice: bool = False

    @property
    def expected(self) -> Range:
        """The fewest and the most chromosomes that the description allows."""
        fewest, most = self.count_change
        base = 22 * self.ploidy + len(self.sex)
        return base + fewest, base + most

    @property
    def miss(self) -> int:
        count, expected = self.draft.count, self.expected
        return _gap(count, expected) if count and count != expected else 0

    @property
    def acquired(self) -> bool:
        """Whether anything at all sets the cell apart from the patient's normal cells."""
        usual_sex = self.sex_constitutional or self.sex in ("XX", "XY") or "?" in self.sex
        unchanged = all(entry.constitutional for entry in self.entries)
        return not (self.whole and unchanged and usual_sex and self.ploidy == 2)


def build_cell(source: Source, draft: Draft, memory: Memory, earlier: list[Cell]) -> Cell:
    """Of the ways to read a clone's parent and removals, the first that fits its count."""
    parents: list[Cell] = []
    if draft.doubled:
        parents = [build_cell(source, draft.doubled, memory, [])]
    elif draft.parent:
        parents = _parents(source, draft, earlier)
    own, removals = own_entries(source, draft, memory)
    cell, absent = likeliest = _derive(draft, own, removals, parents[0] if parents else None, False)
    if (parents or removals) and cell.miss:
        readings = (
            _derive(draft, own, removals, parent, lost)
            for parent in parents[:MOST_PARENTS] or (None,)
            for lost in ((False, True) if removals else (False,))
        )
        cell, absent = next((reading for reading in readings if not reading[0].miss), likeliest)
    for removal in absent:
        source.report(*removal[:2], "it takes away no event that the clone surely inherited")
    _check_ploidy(source, cell)
    _check_count(source, cell)
    _check_supply(source, cell)
    return cell


def _parents(source: Source, draft: Draft, earlier: list[Cell]) -> list[Cell]:
    """The clones that `idem`, `sl` or `sdl` may mean, likeliest first."""
    related = [cell for cell in earlier if cell.draft.donor == draft.donor]
    lines = [cell for cell in related if cell.acquired] or related[:1]
    if draft.parent == "sdl":
        derived = [cell for cell in related[1:] if cell.draft.parent]
        lines = derived if len(derived) >= max(draft.parent_number, 1) else lines[1:]
        found = lines[draft.parent_number - 1 :][:1] if draft.parent_number else lines[::-1]
    elif draft.parent_number > 1:
        stems = [cell for cell in lines if not cell.draft.parent]
        found = (stems if len(stems) >= draft.parent_number else lines)[draft.parent_number - 1 :]
        found = found[:1]
    else:
        # A leading normal clone is passed over, unless it may be what the next one calls `idem`.
        found = [*lines[:1], *(related[:1] if lines and lines[0].draft.parent else [])]
    if not found:
        cause = "no earlier clone fits this name, so only the clone's own events were scored"
        source.report(*draft.parent_at, cause)
    return found


def _derive(
    draft: Draft, own: list[Entry], removals: list[Written], parent: Cell | None, lost: bool
) -> tuple[Cell, list[Written]]:
    """`lost` reads `-del(5)` as the loss of that chromosome, not as its return to normal."""
    entries = _inherited(parent, draft.parent_times) if parent else []
    absent = [removal for removal in removals if not remove(entries, removal, lost)]
    entries += own
    whole = not (draft.incomplete or absent) and all(w.item.changes for w in draft.events)
    whole &= parent.whole if parent else not draft.parent
    change = _count_change(entries)
    ploidy = _ploidy(draft, entries, change, parent)
    cell = Cell(draft, entries, change, whole, ploidy, "", draft.sex_at or draft.count_at, False)
    if parent and not draft.sex:
        cell.sex_at, cell.sex_constitutional = parent.sex_at, parent.sex_constitutional
        multiple, remainder = divmod(ploidy, parent.ploidy)
        cell.sex = "?" * ploidy if remainder else "".join(sorted(parent.sex * multiple))
    else:
        cell.sex_constitutional = draft.sex_constitutional
        _settle_sex(cell)
    return cell, absent


def _inherited(parent: Cell, times: int) -> list[Entry]:
    if times == 1:
        return list(parent.entries)
    return [entry.with_copies(*(n * times for n in entry.copies)) for entry in parent.entries]


def _count_change(entries: list[Entry]) -> Range:
    fewest = most = 0
    for entry in entries:
        fewest += entry.effect.count_change[0]
        most += entry.effect.count_change[1]
    return fewest, most


def _gap(one: Range, other: Range) -> int:
    return max(one[0] - other[1], other[0] - one[1], 0)


def _ploidy(draft: Draft, entries: list[Entry], change: Range, parent: Cell | None) -> int:
    if draft.ploidy:
        return draft.ploidy
    if parent and (draft.parent_times > 1 or not draft.count):
        return min(parent.ploidy * draft.parent_times, HIGHEST_PLOIDY)
    if not draft.count:
        return 2
    # With `inc` the list of changes is partial, and the count alone decides, by ISCN's ranges.
    fewest, most = (0, 0) if draft.incomplete else change
    low, high = draft.count[0] - most, draft.count[1] - fewest
    if low == high == 46:
        return 2
    lowest, highest = _nearest_ploidy(low), _nearest_ploidy(high)
    if lowest == highest:
        return lowest
    hinted = parent.ploidy if parent else len(draft.sex) + len(_replaced_sex(entries))
    if draft.incomplete and lowest <= hinted <= highest:
        return hinted
    return min(
        range(lowest, highest + 1),
        key=lambda n: (_gap((low, high), (23 * n, 23 * n)), n != hinted, abs(46 * n - low - high)),
    )


def _nearest_ploidy(count: int) -> int:
    return min(max((count + 11) // 23, 1), HIGHEST_PLOIDY)


def _replaced_sex(entries: list[Entry]) -> list[str]:
    return [name for entry in entries for name in entry.effect.replaces if name in SEX_CHROMOSOMES]


def _settle_sex(cell: Cell) -> None:
    """ISCN's field lists the normal sex chromosomes, and leaves out the lost and rearranged."""
    field = cell.draft.sex
    if field.startswith("?"):
        field = "?" * max(len(field) - 1, 1)
    replaced = [] if cell.sex_constitutional else _replaced_sex(cell.entries)
    if field in ("XX", "XY") and cell.ploidy == 2 and not replaced:
        cell.sex = field
        return
    letters = sorted((*field, *replaced))
    if "?" in field or not field:
        known = "".join(letters).replace("?", "")
        cell.sex = known.ljust(cell.ploidy if replaced or len(field) <= 2 else len(field), "?")
        return
    cell.sex = as_written = "".join(letters)
    if len(letters) < cell.ploidy and _may_hide_sex(cell):
        cell.sex = as_written.ljust(cell.ploidy, "?")
    if len(letters) <= cell.ploidy or not replaced:
        return
    # Many write 45,XY,-Y, which lists the Y twice. The count tells that from a third one.
    fits_as_written = not cell.miss
    for name in replaced:
        if len(letters) > cell.ploidy and name in field and letters.count(name) > 1:
            letters.remove(name)
    cell.sex = "".join(letters)
    if cell.miss and fits_as_written:
        cell.sex = as_written
    cell.sex_listed_twice = cell.sex != as_written


def _may_hide_sex(cell: Cell) -> bool:
    """Whether a sex chromosome that the field lacks could be in an event that was not read."""
    unread = any(not written.item.changes for written in cell.draft.events)
    doubted = (entry.changes for entry in cell.entries if len(entry.changes) > 1)
    return unread or any(
        name in SEX_CHROMOSOMES
        for changes in doubted
        for change in changes
        for name in change.chromosomes
    )


def _check_ploidy(source: Source, cell: Cell) -> None:
    draft = cell.draft
    if not draft.count or draft.ploidy:
        return
    low, high = draft.count
    if high - low >= 23 or (draft.incomplete and _nearest_ploidy(low) != _nearest_ploidy(high)):
        spans = "the range spans more than one ploidy"
        cause = Cause(f"{spans}; the clone was scored as {cell.ploidy}n", spans)
        source.report(*draft.count_at, cause)


def _check_count(source: Source, cell: Cell) -> None:
    draft = cell.draft
    if not (draft.count and cell.whole and cell.miss) or draft.approximate:
        return
    fewest, most = cell.expected
    if draft.composite:  # no one cell need have all of a composite's gains or losses
        gains = sum(max(entry.effect.count_change[1], 0) for entry in cell.entries)
        losses = sum(min(entry.effect.count_change[0], 0) for entry in cell.entries)
        base = 22 * cell.ploidy + len(cell.sex)
        if not _gap(draft.count, (base + losses, base + gains)):
            return
    total = f"{fewest}" if fewest == most else f"{fewest} to {most}"
    cause = Cause(f"the listed changes add up to {total} chromosomes", _DOES_NOT_ADD_UP)
    source.report(*draft.count_at, followed_by(cause, _ALL_THE_SAME))


def _check_supply(source: Source, cell: Cell) -> None:
    """Report a cell that loses chromosomes that it cannot have had."""
    if cell.draft.sex and not cell.sex.strip("Y"):
        source.report(*cell.sex_at, "a cell cannot lack an X; it was scored as written")
    losses = [e for e in cell.entries if e.effect.replaces and e.changes[0].chromosome]
    if not losses or cell.draft.composite:
        return
    lost = [name for entry in losses for name in entry.effect.replaces]
    # 46,XY,-Y adds up only if the patient had a third sex chromosome.
    third = len(cell.sex) > cell.ploidy == 2 and not (cell.sex_constitutional or cell.miss)
    for entry in reversed(losses):
        name = entry.changes[0].chromosome
        if third if name in SEX_CHROMOSOMES else lost.count(name) > _supply(cell, name, lost):
            source.report(entry.start, entry.end, _NONE_LEFT + _ALL_THE_SAME)
            return


def _supply(cell: Cell, name: str, lost: list[str]) -> int:
    """The copies that a cell could lose. One must stay if any is rearranged."""
    if lost.count(name) < cell.ploidy or not name.isdigit():
        return HIGHEST_PLOIDY
    naming = [entry for entry in cell.entries if name in entry.changes[0].chromosomes]
    gained = sum(entry.copies[1] for entry in naming if entry.changes[0].sign == "+")
    kept = any(entry.changes[0].steps and name in entry.effect.replaces for entry in naming)
    return cell.ploidy + gained - kept
