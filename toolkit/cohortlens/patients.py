"""Whose sample is it? Every sample is grouped, but evidence counts a patient once."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cohortlens.cohort import Cohort
from cohortlens.errors import InputError, suggestion
from cohortlens.label_order import in_natural_order
from cohortlens.missing import blank_missing
from cohortlens.wording import counted

#: Where readers keep each row's id, when ids repeat.
WRITTEN_ID = "id as written"

_USUAL_COLUMN = re.compile(
    r"(bcr|unique)?(patient|subject|participant|individual|donor|person|case|pt|pat)"
    r"(id|identifier|no|nr|num|number|code|barcode|submitterid)?(ch1)?|mrn|upn|usubjid"
)
_BARCODE = r"(?i)^(?P<patient>TCGA[-._]\w\w[-._]\w{4}|TARGET[-._]\d\d[-._][A-Z0-9]{6})"
_BARCODE += r"(?:[-._](?P<tissue>\d\d)|$|[-._])"
# In a barcode, tissues from 10 to 19 are normal, and these are relapses and metastases.
_LATER_TISSUES = (2, 4, 6, 7, 40)
_NORMAL = r"(?i)(?<![a-z])(?:normal|adjacent|healthy|control|benign|non.?tumou?r|remission)"
_LATER = r"(?i)relaps|recurr|residual|metasta|progress|follow.?up|(?<![a-z])post"


def find_patients(
    annotations: pd.DataFrame, column: str | None = None
) -> tuple[pd.Series, tuple[str, ...]]:
    """Each sample's patient, and notes on how that was told.

    annotations: samples × columns.
    column: the column that names the patient. Without it, samples belong together if they share
        a cell of a usual column such as `patient_id`, an id, or a TCGA or TARGET patient barcode.
    """
    columns = [name for name in annotations if _names_patients(annotations[name])]
    if column is not None:
        columns = [_named_column(annotations, column)]
    clues = {f"the column '{name}'": blank_missing(annotations[name]) for name in columns}
    names = _as_written(annotations)
    barcodes = (
        names.str.extract(_BARCODE)["patient"].str.upper().str.replace("[._]", "-", regex=True)
    )
    repeated = blank_missing(annotations.reindex(columns=[WRITTEN_ID])[WRITTEN_ID])
    for source, clue in ("their barcodes", barcodes), ("repeated ids", repeated):
        # The user's column has the last word on the samples that it covers.
        clues[source] = clue if column is None else clue.where(next(iter(clues.values())).isna())
    patients = linked([*clues.values(), annotations.index.to_series()])
    count = patients.nunique()
    if count == len(patients):
        return patients, ()
    source = max(clues, key=lambda name: clues[name].dropna().duplicated().sum())
    note = (
        f"The {len(patients):,} samples come from {counted(count, 'patient')}, going by {source}. "
        "All are grouped, but the tests count each patient once."
    )
    return patients, (note,)


def linked(clues: Iterable[pd.Series]) -> pd.Series:
    """One name, from the earliest clue, for all samples that a chain of shared cells connects."""
    table = pd.concat(list(clues), axis=1, ignore_index=True)
    cells = table.reset_index(drop=True).melt(ignore_index=False).dropna()
    cells["value"] = cells["value"].astype(str)
    node = len(table) + cells.groupby(["variable", "value"]).ngroup().to_numpy()
    size = len(table) + len(cells)
    links = coo_array((np.ones(len(cells)), (cells.index, node)), (size, size))
    component = connected_components(links, directed=False)[1]
    cells["patient"] = component[cells.index]
    names = cells.sort_values(["variable", "value"]).groupby("patient", sort=False)["value"].first()
    # A sample of no known patient may be called what another's patient is.
    repeat = names.groupby(names).cumcount()
    names = names.mask(repeat > 0, names + " (" + (repeat + 1).astype(str) + ")")
    return pd.Series(names[component[: len(table)]].to_numpy(), table.index, name="patient")


def one_per_patient(cohort: Cohort) -> pd.Index:
    """The sample that best stands for each patient's disease, whatever the order of the rows.

    A tumour comes before normal tissue, diagnosis before relapse, an abnormal karyotype before a
    normal one, and then the first by name. The clusters play no part.
    """
    shared = cohort.patients.duplicated(keep=False)
    if not shared.any():
        return cohort.samples
    table = cohort.annotations.loc[in_natural_order(cohort.samples[shared])]
    patients, names = cohort.patients[table.index], _as_written(table)
    tissue = names.str.extract(_BARCODE)["tissue"].astype(float)
    telling = table.loc[:, table.groupby(patients).nunique().max() > 1]
    cells = pd.concat([names, telling], axis=1, ignore_index=True).astype(str)

    def mentions(words: str) -> pd.Series:
        return cells.apply(lambda column: column.str.contains(words, na=False)).sum(axis=1)

    drawbacks = {
        "normal tissue": tissue.between(10, 19),
        "called normal": mentions(_NORMAL),
        "later": tissue.isin(_LATER_TISSUES) + mentions(_LATER),
        "normal karyotype": getattr(cohort, "normal", shared)[table.index],
    }
    ranked = pd.DataFrame(drawbacks).sort_values(list(drawbacks), kind="stable").index
    return cohort.samples.drop(ranked[patients[ranked].duplicated()])


def in_turn(patients: pd.Series, turn: int = 0) -> pd.Index:
    """One patient's first sample, the next one's second, and so on, in the order of their names.

    Pairs of tumour and normal tissue thus give half of each, where `one_per_patient` would give
    no normal tissue at all. The next `turn` takes each patient's next sample.
    """
    ordered = patients[in_natural_order(patients.index)]
    own = ordered.groupby(ordered, sort=False)
    size = own.transform("size")
    among_alike = own.ngroup().groupby(size).rank(method="dense") - 1
    return ordered.index[own.cumcount() == (among_alike + turn) % size]


def _as_written(annotations: pd.DataFrame) -> pd.Series:
    names = annotations.index.to_series().astype(str)
    if WRITTEN_ID in annotations:
        return blank_missing(annotations[WRITTEN_ID]).fillna(names).astype(str)
    return names


def _key(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _names_patients(cells: pd.Series) -> bool:
    """A usual name is not enough: `case` may hold yes and no, and `donor` sibling and unrelated."""
    if not _USUAL_COLUMN.fullmatch(_key(cells.name)):
        return False
    filled = blank_missing(cells).dropna()
    if filled.nunique() <= 2:
        return _key(cells.name) in ("patientid", "subjectid") or len(filled) <= 4
    return filled.nunique() ** 2 >= len(filled) or filled.str.contains(r"\d").all()


def _named_column(annotations: pd.DataFrame, column: str) -> str:
    for name in (column, *annotations):
        if name in annotations and _key(name) == _key(column):
            return name
    others = suggestion(column, map(str, annotations)) if annotations.shape[1] else ""
    raise InputError(
        f"The parameter patient names the column '{column}', which the samples' table does not "
        f"have. {others or 'Give a table with that column, or leave the parameter out.'}"
    )
