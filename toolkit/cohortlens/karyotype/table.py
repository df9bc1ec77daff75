"""Score many karyotypes into the table of features that the clustering reads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from cohortlens.errors import InputError, some_of, suggestion
from cohortlens.karyotype.bands import FEATURE_BITS, FEATURES, NAMES
from cohortlens.karyotype.iscn.model import Clone, Masks, Problem, Status
from cohortlens.karyotype.iscn.parse import as_text, parse_karyotype
from cohortlens.runtime import progress_bar

UNITS = ("case", "clone")
_ROW_BYTES = -(-len(FEATURES) // 8)
_ROWS_AT_ONCE = 4096
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Scored:
    """A table of karyotypes, scored.

    features: readable units × 2,748 booleans. A clone's label is its case's id, `#`, its number.
    units: for each, its `case`, its `karyotype`, the `lesions` that set its bits, and whether it
        is `normal`. A unit with no bit set that is not normal had nothing that could be scored.
    problems: a row for each: `id`, `karyotype`, `problem` (all of it in a sentence), `status`,
        `position` (counted from 1), the `text` at fault, and the `cause`.
    status: "read", "partly read" or "refused", for every id.
    """

    features: pd.DataFrame
    units: pd.DataFrame
    problems: pd.DataFrame
    status: pd.Series


class _Unit(NamedTuple):
    number: int
    text: str
    lesions: tuple[str, ...]
    normal: bool
    packed: bytes


class _Summary(NamedTuple):
    status: Status
    units: list[_Unit]
    problems: tuple[Problem, ...]


def score_table(karyotypes: pd.Series, unit: str = "case") -> Scored:
    """Score a Series of ISCN strings, indexed by id, by `case` or by `clone`.

    Rows that cannot be read are set aside, and listed in `.problems`. Donor clones are left out.
    """
    if unit not in UNITS:
        raise InputError(f"unit is '{unit}'. {suggestion(str(unit), UNITS)}")
    if karyotypes.index.has_duplicates:
        repeated = karyotypes.index[karyotypes.index.duplicated()].unique()
        raise InputError(f"These ids repeat: {some_of(repeated)}. Give each karyotype its own id.")
    texts = [as_text(cell) for cell in karyotypes]
    summaries = _for_each(texts, partial(_summarise, unit=unit))
    cases = [
        id_ for id_, found in zip(karyotypes.index, summaries, strict=True) for _ in found.units
    ]
    scored = [each for found in summaries for each in found.units]
    if unit == "case":
        index = karyotypes.index[[bool(found.units) for found in summaries]]
    else:
        labels = [f"{case}#{each.number}" for case, each in zip(cases, scored, strict=True)]
        index = pd.Index(labels, name=karyotypes.index.name)
    units = pd.DataFrame(
        {
            "case": cases,
            "karyotype": [each.text for each in scored],
            "lesions": pd.Series([each.lesions for each in scored], index, dtype=object),
            "normal": np.array([each.normal for each in scored], dtype=bool),
        },
        index=index,
    )
    status = pd.Series([found.status for found in summaries], karyotypes.index, name="status")
    problems = _problem_table(karyotypes.index, texts, summaries)
    return Scored(_feature_table([each.packed for each in scored], index), units, problems, status)


def lgf_matrix(strings: pd.Series | Iterable[str]) -> pd.DataFrame:
    """Samples × 2,748 booleans: is each of 916 bands lost, gained or fused in any clone?

    A Series keeps its index. A string that is no karyotype raises InputError, since a row of
    zeros would pass for a normal one; `score_table` sets such rows aside instead.
    """
    if isinstance(strings, pd.DataFrame):
        raise InputError("lgf_matrix takes one column. Pass it as table['karyotype'].")
    if isinstance(strings, str):
        strings = [strings]
    if not isinstance(strings, pd.Series):
        strings = pd.Series(strings if isinstance(strings, dict) else list(strings), dtype=object)
    texts = [as_text(cell) for cell in strings]
    rows = _for_each(texts, _packed_case)
    if refused := [at for at, row in enumerate(rows) if not row]:
        raise InputError(
            f"{len(refused):,} of {len(rows):,} karyotypes cannot be read (rows "
            f"{some_of(strings.index[refused])}). The first: "
            f"{parse_karyotype(texts[refused[0]]).problems[0]}. Mend or drop them, or call "
            "cohortlens.karyotype.score_table, which sets them aside."
        )
    return _feature_table(rows, strings.index)


def _for_each(texts: list[str], work: Callable[[str], _Result]) -> list[_Result]:
    """`work` on every text, done once for each distinct one."""
    distinct = dict.fromkeys(texts)
    results = {}
    with progress_bar(len(distinct), "Reading karyotypes", "karyotypes") as bar:
        for text in distinct:
            results[text] = work(text)
            bar.update()
    return [results[text] for text in texts]


def _packed_case(text: str) -> bytes:
    karyotype = parse_karyotype(text)
    return _pack(karyotype.masks) if karyotype.status != "refused" else b""


def _summarise(text: str, unit: str) -> _Summary:
    karyotype = parse_karyotype(text)
    own = [clone for clone in karyotype.clones if not clone.donor]
    if unit == "clone":
        units = [
            _Unit(number, clone.text, _lesions([clone]), clone.normal, _pack(clone.masks))
            for number, clone in enumerate(own, 1)
        ]
    else:
        units = [_Unit(0, text, _lesions(own), karyotype.normal, _pack(karyotype.masks))]
    return _Summary(karyotype.status, units if own else [], karyotype.problems)


def _lesions(clones: list[Clone]) -> tuple[str, ...]:
    names = (event.name for clone in clones for event in clone.events if any(event.masks))
    return tuple(dict.fromkeys(names))


def _pack(masks: Masks) -> bytes:
    bits = masks.loss | masks.gain << len(NAMES) | masks.fusion << 2 * len(NAMES)
    return bits.to_bytes(_ROW_BYTES, "little")


def _feature_table(packed: list[bytes], index: pd.Index) -> pd.DataFrame:
    values = np.empty((len(packed), len(FEATURES)), dtype=bool)
    for start in range(0, len(packed), _ROWS_AT_ONCE):
        block = np.frombuffer(b"".join(packed[start : start + _ROWS_AT_ONCE]), dtype=np.uint8)
        bits = np.unpackbits(block.reshape(-1, _ROW_BYTES), axis=1, bitorder="little")
        values[start : start + len(bits)] = bits.take(FEATURE_BITS, axis=1)
    return pd.DataFrame(values, index=index, columns=FEATURES, copy=False)


def _problem_table(ids: pd.Index, texts: list[str], summaries: list[_Summary]) -> pd.DataFrame:
    rows = [
        (id_, text, str(problem), found.status, problem.start + 1, problem.text, problem.cause)
        for id_, text, found in zip(ids, texts, summaries, strict=True)
        for problem in found.problems
    ]
    columns = ["id", "karyotype", "problem", "status", "position", "text", "cause"]
    return pd.DataFrame(rows, columns=columns)
