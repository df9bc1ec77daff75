"""CPU time and memory to read real karyotypes, on one core from cold caches.

    python benchmarks/karyotypes.py [TOOLKIT]

TOOLKIT is the `toolkit` folder of another version, which is then run as the peer. (CytoGPS, which
defined these features, is a Java program.) Each run is a new process, so nothing is remembered.
The table is the nine reference tables, repeated up to the size of the paper's. A repeat gets
another cell count, so that it is parsed again.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "karyotypes"
CASES = 22_741
RUNS = 3


def karyotypes():
    paths = sorted(set(DATA.glob("*.tsv")) - {DATA / "bands.tsv"})
    tables = [pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False) for path in paths]
    real = pd.concat(tables).karyotype
    repeats = real[real.str.endswith(")")].sample(CASES - len(real), random_state=0) + "[20]"
    return pd.concat([real, repeats], ignore_index=True)


def measured(toolkit, strings):
    """CPU seconds for the features and each unit's lesions, and the rise in peak memory."""
    sys.path[:0] = toolkit
    from cohortlens.karyotype import score_table

    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    scored = score_table(strings)
    assert len(scored.features) == len(scored.units)
    seconds = time.process_time() - started
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main(peer):
    strings = karyotypes()
    versions = {"this version": []} | ({"the peer": peer} if peer else {})
    runs = {name: [] for name in versions}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in [*versions] * RUNS:
            runs[name].append(pool.submit(measured, versions[name], strings).result())
    print(f"{len(strings):,} karyotypes, {strings.nunique():,} distinct; the best of {RUNS} runs")
    best = {name: min(each) for name, each in runs.items()}
    for name, (seconds, megabytes) in best.items():
        print(f"{name}: {seconds:.1f} CPU seconds, {megabytes:.0f} MB")
    if peer:
        print(f"{best['this version'][0] / best['the peer'][0]:.2f} of the peer's time")


if __name__ == "__main__":
    main(sys.argv[1:])
