"""The slips that were put right in reading, found by holding what was read against strict ISCN.

Blanks, capitals and typographic dashes are no slips. Nothing here runs until someone asks.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from cohortlens.karyotype.iscn.grammar import Change, Range
from cohortlens.karyotype.iscn.layout import Draft, Layout
from cohortlens.karyotype.iscn.model import Problem
from cohortlens.karyotype.iscn.rearrangements import Rearrangement
from cohortlens.karyotype.iscn.scoring import Reading
from cohortlens.karyotype.iscn.text import SLIP, Source

_SLIPS = {
    "line_break": "a spreadsheet's line break was passed over",
    "comma": "the comma inside the event was passed over",
    "cryptic": "the word was passed over, and the event was read",
}
_STEP = re.compile(r"([a-z]+)\??\(([^()]*)\)\??(?:\(([^()]*)\))?")
_CHROMOSOMES = re.compile(r"[\dxy?;*'’]+")
_OLD_MULTIPLE = re.compile(r"\*\d|^[-+?]*\dx[a-z]")
_CELLS = re.compile(r"\[(?:cp)?\d*[^\[\]()]*\]")

_Mend = tuple[int, int, str]


def find_mends(source: Source, layout: Layout, readings: list[Reading]) -> tuple[Problem, ...]:
    """Each slip, with how it was read as its cause."""
    text = source.compact
    found = [mend for draft in layout.drafts for mend in _in_clone(text, draft)]
    for before, draft in pairwise(layout.drafts):
        typed = source.text[source.locate(before.start, before.end)[2] :]
        gap = typed[: len(typed) - len(source.text) + source.locate(draft.start, draft.end)[1]]
        if "/" not in gap:
            found.append((*draft.count_at, "it was read as a new clone, though no / comes first"))
    for cell in (reading.cell for reading in readings):
        if cell.sex_listed_twice:
            found.append((*cell.sex_at, "a lost or changed sex chromosome is listed here as well"))
    mends = [(*source.locate(start, end), how) for start, end, how in found]
    mends += [
        (source.text[slice(*slip.span())], *slip.span(), _SLIPS[str(slip.lastgroup)])
        for slip in SLIP.finditer(source.spelt)
    ]
    return tuple(Problem(*mend, mend[3]) for mend in sorted(mends, key=lambda mend: mend[1]))


def _in_clone(text: str, draft: Draft) -> Iterator[_Mend]:
    named = (draft.sex_at, draft.parent_at if draft.parent and not draft.doubled else None)
    fields: list[Range] = [span for span in named if span]
    for start, end, item in draft.events:
        if item.changes:
            fields.append((start, end))
            if not item.flaw and not _is_strict(text[start:end]):
                yield start, end, f"it was read as {' or '.join(map(_spelt, item.changes))}"
    for start, end in fields:
        if start > draft.start and text[start - 1] != ",":
            yield start, end, "it was read as if a comma came first"
    if draft.cells_at and not _CELLS.fullmatch(text, *draft.cells_at):
        yield *draft.cells_at, f"it was read as [{'cp' * draft.composite}{draft.cells or ''}]"


def _is_strict(event: str) -> bool:
    for symbol, names, bands in _STEP.findall(event):
        if symbol == "iso" or not _CHROMOSOMES.fullmatch(names):
            return False
        short = bands and "::" not in bands and ">" not in bands and "→" not in bands
        if short and (re.search("[,:]", bands) or bands.count(";") != names.count(";")):
            return False
    return not _OLD_MULTIPLE.search(event)


def _spelt(change: Change) -> str:
    return change.sign + change.chromosome + change.marker + "".join(map(_spelt_step, change.steps))


def _spelt_step(step: Rearrangement) -> str:
    points = [(point.bands[0].chromosome, point.label) for point in step.breakpoints]
    one_each = len(points) == len(step.chromosomes)
    groups = groupby(enumerate(points), lambda pair: pair[0] if one_each else pair[1][0])
    bands = ";".join(
        "".join(label.removeprefix(name) or "?" for _, (name, label) in group)
        for _, group in groups
    )
    return f"{step.symbol}({';'.join(step.chromosomes)})" + f"({bands})" * bool(bands)
