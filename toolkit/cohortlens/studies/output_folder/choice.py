"""The folder of a run that was given none. It never holds another cohort's results."""

import os
import re
from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any

from cohortlens.studies.output_folder.claim import FOLDER_VARIABLE, writing_report
from cohortlens.studies.output_folder.summary import origin, read_summary
from cohortlens.studies.parameters import Parameters

RESULTS = Path("results")
# Beside the inputs, these decide who is in the cohort.
SELECTING_PARAMETERS = ("where", "exclude", "split")


def folder_for(parameters: Parameters, inputs: Mapping[str, str], root: Path = RESULTS) -> Path:
    """`output_dir`, or else `root/STUDY`, or a sibling of it if another cohort's results are there.

    `inputs` holds the checksum of each input.
    """
    if writing_report():
        return Path(os.environ[FOLDER_VARIABLE])
    if parameters.output_dir is not None:
        return Path(parameters.output_dir)
    words = re.findall(r"\w+", parameters.cohort_name.lower()[:60])
    telling = [word for word in words if word not in (parameters.subject, "cohort")]
    sibling = "-".join([parameters.study, *telling])
    names = chain([parameters.study, sibling], (f"{sibling}-{number}" for number in count(2)))
    ours = origin(parameters, inputs)
    return next(root / name for name in names if not holds_another_cohort(root / name, ours))


def holds_another_cohort(folder: Path, summary: Mapping[str, Any]) -> bool:
    earlier = read_summary(folder)
    return earlier is not None and _cohort(earlier) != _cohort(summary)


def _cohort(summary: Mapping[str, Any]) -> list[Any]:
    selection = [summary["parameters"].get(name) or None for name in SELECTING_PARAMETERS]
    checksums = sorted(map(str, summary["inputs"].values()))
    return [summary["study"], summary.get("simulated"), checksums, selection]
