"""How well each method's groups agree with the known classes of twelve real cohorts.

    python benchmarks/expression_accuracy.py                both methods, Ward, ConsensusClusterPlus
    python benchmarks/expression_accuracy.py --checkpoint DIR   keep the paper's EMD for a next run
    python benchmarks/expression_accuracy.py --methods subtypes ward
    python benchmarks/expression_accuracy.py --left-out     each cohort left out of the tuning
    python benchmarks/expression_accuracy.py --nulls        cohorts without groups, and batches
    python benchmarks/expression_accuracy.py --speed        against ConsensusClusterPlus

Scores are adjusted Rand indices, and a refusal scores 0. No method sees a label. The peers get the
2,000 most variable genes on the log scale. ConsensusClusterPlus needs R and that package.
"""

import argparse
import io
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score, silhouette_score

import cohortlens as cl
from cohortlens.examples import simulate_expression
from cohortlens.expression import components
from cohortlens.expression.cohort import ExpressionCohort
from cohortlens.expression.subtypes import Subtypes, split, tree
from cohortlens.io import read_expression, read_samples

DATA = Path(__file__).resolve().parents[2] / "shared/data/expression"
COHORTS = (
    "armstrong_leukemia", "bhattacharjee_lung", "bladder_batch", "chiaretti_all", "golub_leukemia",
    "khan_srbct", "nakayama_sarcoma", "rms_vs_muscle", "su_carcinomas", "tcga_brca",
    "tcga_colorectal_msi", "tcga_kidney_paired",
)  # fmt: skip
# The constants that these cohorts set, with the values among which they choose.
TUNED = {
    (components, "RIDGE"): (1.5, 2.0, 4.0),
    (split, "ENOUGH"): (0.4, 0.5, 0.6),
    (tree, "SILHOUETTE_SLACK"): (0.0, 0.1, 0.2),
}
# Median-centred genes, Pearson, hierarchical; k by the least share of ambiguous pairs.
CONSENSUS = """
given <- commandArgs(TRUE); x <- as.matrix(read.csv(given[1], row.names = 1)); pdf(NULL)
seconds <- system.time(found <- suppressMessages(ConsensusClusterPlus::ConsensusClusterPlus(
  x - apply(x, 1, median), maxK = 10, reps = as.integer(given[2]), pItem = 0.8,
  clusterAlg = "hc", distance = "pearson", seed = 1)))
ambiguous <- sapply(found[-1], function(cut) {
  pairs <- cut$consensusMatrix[lower.tri(cut$consensusMatrix)]; mean(pairs > 0.1 & pairs < 0.9) })
cat(seconds[["user.self"]], found[[which.min(ambiguous) + 1]]$consensusClass)
"""


def known(name):
    return read_samples(DATA / "cohorts" / name / "samples.tsv")


def prepared(name, batch=None):
    table = read_expression(DATA / "cohorts" / name / "expression.tsv.gz")
    return ExpressionCohort.from_table(table, batch=batch and known(name)[batch])


def score(name, labels):
    return adjusted_rand_score(known(name)["group"].loc[labels.index], labels)


def variable(cohort):
    return cohort.values.loc[cohort.values.var(axis=1).nlargest(2000).index]


def ward(cohort):
    x = variable(cohort).T
    merges = linkage(x, "ward")
    cuts = [fcluster(merges, k, "maxclust") for k in range(2, 11)]
    return pd.Series(max(cuts, key=lambda labels: silhouette_score(x, labels)), x.index)


def consensus_cluster_plus(cohort, draws=100):
    """Its labels, and the CPU seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        variable(cohort).to_csv(Path(folder, "x.csv"))
        Path(folder, "run.R").write_text(CONSENSUS)
        command = ["Rscript", "run.R", "x.csv", str(draws)]
        done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    seconds, *labels = np.loadtxt(io.StringIO(done.stdout))
    return pd.Series(labels, cohort.samples), seconds


def paper(name, checkpoint):
    probes = DATA / "cohorts" / name / "gene_map.tsv"
    with tempfile.TemporaryDirectory() as scratch:
        study = cl.SarcomaStudy(
            expression=DATA / "cohorts" / name / "expression.tsv.gz",
            network=DATA / "networks/hprd.txt.gz",
            gene_map=probes if probes.exists() else None,
            method="paper",
            output_dir=Path(checkpoint or scratch, name),
        )
        return study.grouping.labels


def accuracy(methods, checkpoint):
    rows = {}
    for name in COHORTS:
        cohort = prepared(name)
        runs = {
            "subtypes": lambda cohort=cohort: Subtypes().fit(cohort).labels,
            "paper": lambda name=name: paper(name, checkpoint),
            "ward": lambda cohort=cohort: ward(cohort),
            "consensus": lambda cohort=cohort: consensus_cluster_plus(cohort)[0],
        }
        rows[name] = dict.fromkeys(methods, np.nan)
        for method in methods:
            try:
                rows[name][method] = score(name, runs[method]())
            except cl.InputError as error:
                print(f"{method} refused {name}: {error}")
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.fillna(0).mean()
    print(table.to_string(float_format="{:.2f}".format, na_rep="refused"))


def left_out():
    """Score each cohort under the constants that do best on the other eleven."""
    cohorts, rows = {name: prepared(name) for name in COHORTS}, {}
    classes = {name: known(name)["group"].loc[each.samples] for name, each in cohorts.items()}
    for values in product(*TUNED.values()):
        patches = [patch.object(*where, value) for where, value in zip(TUNED, values, strict=True)]
        for each in patches:
            each.start()
        rows[values] = {
            name: adjusted_rand_score(classes[name], Subtypes().fit(cohort).labels)
            for name, cohort in cohorts.items()
        }
        patch.stopall()
    grid = pd.DataFrame(rows).T
    held = {name: grid[name].loc[grid.drop(columns=name).mean(axis=1).idxmax()] for name in grid}
    held, means = pd.Series(held), grid.mean(axis=1)
    print(held.round(2).to_string(), f"mean, each left out: {held.mean():.3f}", sep="\n")
    print(f"over all {len(grid)} settings: {means.min():.2f} to {means.max():.2f}, median ", end="")
    print(f"{means.median():.2f}")


def one_cloud(seed, samples, law):
    """Simulated log values along one strong gradient drawn from `law`, and five weak ones."""
    random = np.random.default_rng(seed)
    strong = getattr(random, law)(size=samples)
    factors = np.vstack([strong / strong.std(), random.normal(0, 0.4, (5, samples))])
    values = random.normal(0, 0.6, (1500, 6)) @ factors + random.normal(0, 0.45, (1500, samples))
    return ExpressionCohort.from_values(pd.DataFrame(values + random.normal(8, 1.8, (1500, 1))))


def nulls(cohorts=40):
    print("groups in null_tcga_normal_lung:", Subtypes().fit(prepared("null_tcga_normal_lung")).k)
    for batch in (None, "batch"):
        labels = Subtypes().fit(prepared("lapointe_prostate_batch", batch)).labels
        print(f"lapointe_prostate_batch, {batch=}: {score('lapointe_prostate_batch', labels):.2f}")
    shares = {
        law: {
            n: np.mean([Subtypes().fit(one_cloud(seed, n, law)).k == 1 for seed in range(cohorts)])
            for n in (10, 20, 60, 200)
        }
        for law in ("normal", "exponential", "lognormal", "uniform")
    }
    table = pd.DataFrame(shares).rename_axis("samples")
    table.loc["all"] = table.mean()
    print(f"simulated gradients that stay one group, of {cohorts}:")
    print(table.to_string(float_format="{:.0%}".format))


def speed():
    counts = simulate_expression(1, (30, 50, 80, 140), 0, 20_000, effect=1).counts
    study = cl.SarcomaStudy(expression=counts, n_jobs=1)
    theirs, start = consensus_cluster_plus(study.cohort, 1000)[1], time.process_time()
    print(f"300 simulated samples: ConsensusClusterPlus {theirs:.1f} s")
    for title, step in (
        ("subtypes, with the test of each split", "found"),
        ("and the consensus matrix", "explanations"),
        ("and the verdict", "structure"),
        ("and each group's stability and support", "support"),
    ):
        getattr(study, step)
        ours = time.process_time() - start
        print(f"  {title}: {ours:.2f} s, {theirs / ours:.0f} times faster")


def main():
    methods = ["subtypes", "paper", "ward", "consensus"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods)
    parser.add_argument("--checkpoint", type=Path)
    for part in (left_out, nulls, speed):
        flag = part.__name__.replace("_", "-")
        parser.add_argument(f"--{flag}", action="store_const", const=part, dest="part")
    given = parser.parse_args()
    given.part() if given.part else accuracy(given.methods, given.checkpoint)


if __name__ == "__main__":
    main()
