"""Large studies, report included, on one core.

    python benchmarks/studies.py [sarcoma] [wide] [tenfold]

The peer of each run is the same run without the statistical checks. The tenfold run, which is there
for its memory, has none.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from footprint import footprint

import cohortlens as cl
from cohortlens.examples import simulate_expression, simulate_karyotypes

DATA = Path(__file__).resolve().parents[2] / "shared/data"
PAPER_SAMPLES, PAPER_KARYOTYPES = 292, 22_741


def expression_cohort(folder):
    """Two real cohorts (289 samples) on HPRD, and three samples again at half their depth."""
    cohorts = {
        name: cl.read_expression(DATA / f"expression/cohorts/{name}/expression.tsv.gz")
        for name in ("tcga_gbm", "tcga_brca")
    }
    counts = pd.concat(cohorts.values(), axis=1, join="inner").astype(int)
    groups = [name for name, table in cohorts.items() for _ in table]
    for name in counts.columns[: PAPER_SAMPLES - len(groups)]:
        counts[f"{name}-thinned"] = np.random.default_rng(0).binomial(counts[name], 0.5)
        groups.append(groups[0])
    counts.to_csv(folder / "counts.tsv", sep="\t")
    pd.DataFrame({"sample": counts.columns, "group": groups}).to_csv(folder / "s.csv", index=False)
    network = DATA / "expression/networks/hprd.txt.gz"
    return {"expression": folder / "counts.tsv", "samples": folder / "s.csv", "network": network}


def karyotype_cohort(folder, size):
    """Every real table, topped up with simulated karyotypes that have many random lesions."""
    columns = ["karyotype", "disease"]
    paths = sorted(set(DATA.glob("karyotypes/*.tsv")) - {DATA / "karyotypes/bands.tsv"})
    real = pd.concat(pd.read_csv(path, sep="\t", dtype=str)[columns] for path in paths)
    simulated = simulate_karyotypes(size - len(real), passengers=2.5)[columns]
    table = pd.concat([real, simulated], ignore_index=True).rename_axis("id")
    table.to_csv(folder / "cases.tsv", sep="\t")
    return {"karyotypes": folder / "cases.tsv"}


def wide_cohort(folder):
    """Simulated counts in seven groups, with no network."""
    sizes = 50, 100, 150, 200, 300, 500, 700
    simulate_expression(1, sizes, 0, 20_000, effect=1).counts.to_csv(folder / "wide.tsv", sep="\t")
    return {"expression": folder / "wide.tsv"}


CASES = {
    "sarcoma": ("292 samples on HPRD", "sarcoma", expression_cohort),
    "wide": ("2,000 samples × 20,000 genes", "sarcoma", wide_cohort),
    "tenfold": (
        "227,410 karyotypes",
        "karyotype",
        lambda folder: karyotype_cohort(folder, 10 * PAPER_KARYOTYPES),
    ),
}


def run(study, parameters, out):
    options = [word for pair in parameters.items() for word in ("-p", *pair)]
    return footprint([sys.executable, "-m", "cohortlens", "run", study, *options, "--out", out])


def main():
    print("| Cohort | Seconds | Peak MB | Report MB | Seconds without checks | Checks add |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or CASES:
        title, study, write = CASES[name]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            parameters = write(folder)
            run(study, {}, folder / "compiled")
            whole = run(study, parameters, folder / "whole")
            peer = "– | –"
            if name != "tenfold":
                bare = run(study, parameters | {"checks": "false"}, folder / "bare")
                peer = f"{bare.seconds:.0f} | {whole.seconds / bare.seconds - 1:.0%}"
            report = (folder / "whole/report.html").stat().st_size / 1e6
        print(
            f"| {title} | {whole.seconds:.0f} | {whole.megabytes:,.0f} | {report:.1f} | {peer} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
