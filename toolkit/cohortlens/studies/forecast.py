"""Before a long run of distances: how long it will take, and the subtypes in the meantime."""

import sys
import tempfile
import time
from copy import copy
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from cohortlens.runtime import thread_count
from cohortlens.transport import emd_of_pairs

if TYPE_CHECKING:
    from cohortlens.studies.sarcoma import SarcomaStudy

# Up to this many samples, the distances take seconds on any usual network.
FEW_SAMPLES = 150
TIMED_PAIRS = 40
LONG_WAIT = 120.0
PREVIEW = "subtypes.html"


def announce_distances(study: "SarcomaStudy") -> None:
    """If the distances will take minutes, say so, and write a report that does without them."""
    if len(study.cohort.samples) <= FEW_SAMPLES or study.parameters.scheduler:
        return
    seconds = seconds_for_all_pairs(study)
    if seconds < LONG_WAIT:
        return
    wait = (
        f"about {seconds / 60:,.0f} minutes"
        if seconds < 7200
        else f"about {seconds / 3600:,.0f} hours"
    )
    early = copy(study.under("subtypes"))
    early._results = dict(study._results)  # what it leaves out must not pass for a result
    early.paper_pending = f"Its distances were still being computed, which takes {wait}."
    article = early.article()
    preview = (study.checkpoint or Path(tempfile.mkdtemp(prefix="cohortlens-"))) / PREVIEW
    preview.parent.mkdir(parents=True, exist_ok=True)
    preview.write_text(article.html(), encoding="utf-8")
    lines = [
        *article.headline(),
        f"The subtypes are ready: {preview}",
        f"The paper's distances will take {wait}, less any that an earlier run finished.",
    ]
    print(*lines, sep="\n", file=sys.stderr, flush=True)


def seconds_for_all_pairs(study: "SarcomaStudy") -> float:
    samples = study.measures.columns[: TIMED_PAIRS + 2]
    pairs = list(pairwise(samples))

    def timed(some: list[tuple[str, str]]) -> float:
        start = time.perf_counter()
        emd_of_pairs(study.measures[samples], study.network, some, n_jobs=1)
        return time.perf_counter() - start

    timed(pairs[:1])  # loads the solver
    each = (timed(pairs) - timed(pairs[:1])) / (len(pairs) - 1)
    count = study.measures.shape[1]
    return each * count * (count - 1) / 2 / thread_count(study.parameters.n_jobs)
