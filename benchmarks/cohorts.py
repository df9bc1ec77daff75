"""The paper's method on five real cohorts and three networks, through the command line.

    python benchmarks/cohorts.py OUT_DIR [hprd] [huri] [string]

It prints what the reports found. Nothing is timed.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

DATA = Path(__file__).resolve().parents[2] / "shared/data/expression"
NETWORKS = {"hprd": "hprd.txt.gz", "huri": "huri.tsv.gz", "string": "string.tsv.gz"}
COHORTS = ("nakayama_sarcoma", "rms_vs_muscle", "tcga_brca", "tcga_gbm", "treehouse_synovial")


def job(cohort, network):
    maps = {
        "hgu133a_to_symbol.tsv.gz": cohort.name == "nakayama_sarcoma",
        "ensembl_to_symbol.tsv.gz": network == "huri",
    }
    parameters = {
        "method": "paper",
        "expression": str(cohort / "expression.tsv.gz"),
        "samples": str(cohort / "samples.tsv"),
        "network": str(DATA / "networks" / NETWORKS[network]),
        "gene_map": [str(DATA / "ids" / name) for name, needed in maps.items() if needed] or None,
    }
    return {"name": f"{cohort.name} on {network}", "study": "sarcoma", "parameters": parameters}


def row(folder):
    summary = json.loads((folder / "summary.json").read_text())
    results = summary["results"]
    baselines = pd.read_csv(folder / "baselines.tsv", sep="\t", index_col=0)
    correlations = baselines["rank_correlation"]
    return [
        folder.name,
        f"{results['genes']:,}",
        results["k"],
        len(results["outliers"]),
        f"{results['adjusted_rand']:.2f}",
        *(f"{value:.2f}" for value in correlations.iloc[:3]),
        f"{baselines['median_change'].iloc[-1]:+.0%}",
    ]


def main():
    out, networks = Path(sys.argv[1]), sys.argv[2:] or NETWORKS
    jobs = [job(DATA / "cohorts" / cohort, name) for name in networks for cohort in COHORTS]
    out.mkdir(parents=True, exist_ok=True)
    (out / "jobs.yaml").write_text(yaml.safe_dump(jobs))
    command = [sys.executable, "-m", "cohortlens", "batch", out / "jobs.yaml", "--out", out]
    subprocess.run(command, check=True, stdout=sys.stderr)
    header = ["Cohort", "Genes", "k", "Outliers", "Adjusted Rand"]
    header += ["ρ with L1", "ρ with Euclidean", "ρ with rewired", "Floor moved by 2.5"]
    for cells in (header, ["---"] * len(header), *(row(out / each["name"]) for each in jobs)):
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
