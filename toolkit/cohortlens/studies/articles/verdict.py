"""The one sentence that a report opens with."""

from collections.abc import Iterable

from cohortlens.finding import Finding
from cohortlens.studies.study import Study
from cohortlens.wording import counted

IF_DIVIDED = {
    "supported": "{cohort} fall into {groups}, and the grouping is supported against chance.",
    "unclear": "{cohort} were divided into {groups}; whether these are real is unclear.",
    "none found": "No groups beyond chance were found in {cohort}: the {groups} below are only "
    "one way to divide them.",
    "": "{cohort} were divided into {groups}, which {untested} against chance.",
}
IF_WHOLE = {
    "supported": "{cohort} are shown undivided, though grouping is supported against chance.",
    "unclear": "{cohort} are shown undivided; whether they hold groups is unclear.",
    "none found": "No groups beyond chance were found in {cohort}.",
    "": "{cohort} are shown undivided, and {untested} against chance.",
}
IF_LABELLED = {
    "supported": "the data hold groups of their own, which need not be these",
    "unclear": "it is unclear whether the data hold groups of their own",
    "none found": "no groups were found in the data themselves",
    "": "the data {untested} for groups of their own",
}


def verdict_of(study: Study, noun: str, warnings: Iterable[str | None]) -> Finding:
    """How many groups there are and whether they are real, with what could make that mislead."""
    structure, k = study.structure, study.grouping.k
    answer = "" if structure is None or structure.untested else structure.verdict
    noun = f"simulated {noun}" if study.simulated else noun
    words = {
        "cohort": counted(len(study.grouping.labels), noun),
        "groups": counted(k, "group"),
        "untested": "were not tested" if structure is None else "could not be tested",
    }
    sentence = (IF_DIVIDED if k > 1 else IF_WHOLE)[answer]
    if study.own_labels is not None:
        sentence = f"{{cohort}} are shown in the {{groups}} that you gave; {IF_LABELLED[answer]}."
    caveats = [*(structure.caveats if structure else ()), *warnings]
    return Finding(headline=sentence.format(**words), caveats=tuple(filter(None, caveats)))
