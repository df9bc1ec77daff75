"""From an ISCN string to its clones."""

import re
from itertools import accumulate

import pandas as pd

from cohortlens.karyotype.iscn.cell import Cell, build_cell
from cohortlens.karyotype.iscn.layout import read_layout
from cohortlens.karyotype.iscn.lineage import Memory
from cohortlens.karyotype.iscn.model import Karyotype, Problem, union
from cohortlens.karyotype.iscn.scoring import score_cells
from cohortlens.karyotype.iscn.text import Source

LONGEST_TEXT = 10_000
DEEPEST_NESTING = 20
MOST_CLONES = 200
MOST_EVENTS_IN_A_CLONE = 200
_TOO_MANY_EVENTS = f"a clone has more than the limit of {MOST_EVENTS_IN_A_CLONE} events"


def parse_karyotype(text: str) -> Karyotype:
    """Read an ISCN karyotype into clones, each three sets of bands: lost, gained and fused.

    Whatever cannot be read, or is uncertain, is left out and listed in `.problems`. Text that is
    no karyotype, and a missing value, give no clones and one problem; nothing is raised.

    >>> sorted(parse_karyotype("46,XX,t(8;21)(q22;q22.1)").fusion)
    ['21q22.11', '21q22.12', '21q22.13', '8q22.1', '8q22.2', '8q22.3']
    """
    text = as_text(text)
    if excess := _past_limits(text):
        return _refusal(text, excess)
    source = Source(text)
    layout = read_layout(source)
    if not layout.drafts:
        return _refusal(text, _why_no_karyotype(source.compact))
    if len(layout.drafts) > MOST_CLONES:
        return _refusal(text, f"it has more than the limit of {MOST_CLONES} clones")

    cells: list[Cell] = []
    memory = Memory()
    for draft in layout.drafts:
        if len(draft.events) > MOST_EVENTS_IN_A_CLONE:
            return _refusal(text, _TOO_MANY_EVENTS)
        cells.append(build_cell(source, draft, memory, cells))
        if len(cells[-1].entries) > MOST_EVENTS_IN_A_CLONE:
            return _refusal(text, _TOO_MANY_EVENTS)
    clones = score_cells(source, cells, layout.chimera)

    own = [clone for clone in clones if not clone.donor]
    if not own:
        source.report(0, len(source.compact), "it has only the donor's cells, not the patient's")
    problems = tuple(sorted(source.problems, key=lambda problem: problem.start))
    normal = bool(own) and not layout.unread and all(clone.normal for clone in own)
    masks = union([clone.masks for clone in own])
    return Karyotype(text, clones, problems, tuple(layout.tails), normal, masks)


def as_text(cell: object) -> str:
    """A table's cell as text, which is empty for a missing value."""
    if isinstance(cell, str):
        return cell
    return "" if pd.isna(cell) is True else str(cell)


def _refusal(text: str, cause: str) -> Karyotype:
    return Karyotype(text, problems=(Problem(text, 0, len(text), cause),))


def _past_limits(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        return f"it is longer than the limit of {LONGEST_TEXT:,} characters"
    if text.count("(") > DEEPEST_NESTING:
        depths = accumulate(1 if mark == "(" else -1 for mark in re.findall(r"[()]", text))
        if max(depths) > DEEPEST_NESTING:
            return f"its parentheses nest deeper than the limit of {DEEPEST_NESTING}"
    return ""


def _why_no_karyotype(compact: str) -> str:
    if not compact:
        return "the karyotype is empty"
    if compact.startswith("normal"):
        return "words are not scored; if the karyotype is normal, write 46,XX or 46,XY"
    return "it does not start with a chromosome count and sex chromosomes, as 46,XX does"
