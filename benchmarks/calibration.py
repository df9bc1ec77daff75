"""How often are simulated cohorts called supported, with and without groups?

    python benchmarks/calibration.py          the built-in simulators
    python benchmarks/calibration.py --all    also other cohorts that could fool the tests

Every cohort takes the path that a study takes. The results do not depend on the machine's load.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cohortlens.cluster import cluster_profiles, discover_groups
from cohortlens.examples import (
    PLANTED_PAIRS,
    SimulatedExpression,
    simulate_expression,
    simulate_karyotypes,
)
from cohortlens.interpret.contributions import contributions
from cohortlens.interpret.cooccurrence import cooccurrence
from cohortlens.interpret.structure import expression_structure, karyotype_structure
from cohortlens.karyotype import score_table
from cohortlens.transport import invariant_measure, normalize, pairwise_emd
from cohortlens.wording import SIGNIFICANCE

GENES = 300
CASES = 200
CASES_FOR_PAIRS = 1200
TRANSLOCATIONS = ("t(8;21)(q22;q22)", "t(15;17)(q24;q21)", "inv(16)(p13q22)", "t(9;11)(p21;q23)")
TRISOMIES = tuple(f"+{chromosome}" for chromosome in range(1, 23))


def planted(seed: int, sizes: tuple[int, ...], effect: float = 3) -> SimulatedExpression:
    return simulate_expression(seed, sizes, outliers=1, genes=GENES, effect=effect)


def one_cloud(seed: int, samples: int) -> SimulatedExpression:
    return simulate_expression(seed, (samples,), outliers=0, genes=GENES)


def other_counts(
    seed: int, samples: int, dispersion: float = 0, gradient: str | None = None
) -> SimulatedExpression:
    """Independent counts at uneven depth, or with one strong `gradient` drawn from that law."""
    cohort, rng = one_cloud(seed, samples), np.random.default_rng([seed, 1])
    log_mean = rng.normal(5, 1.5, (GENES, 1)) + rng.normal(0, 0.4, samples)
    if gradient:
        position = getattr(rng, gradient)(size=samples)
        log_mean += np.outer(
            rng.normal(0, 0.4, GENES), (position - position.mean()) / position.std()
        )
    noise = rng.gamma(1 / dispersion, dispersion, log_mean.shape) if dispersion else 1
    counts = rng.poisson(np.exp(log_mean) * noise)
    return replace(cohort, counts=pd.DataFrame(counts, cohort.counts.index, cohort.counts.columns))


def lymphoid(seed: int, groups: bool, cases: int = CASES) -> pd.Series:
    return simulate_karyotypes(cases, seed, groups).set_index("id")["karyotype"]


def drawn_lesions(
    seed: int, mean: float, uneven: bool = False, exclusive: bool = False
) -> pd.Series:
    """Lesions drawn independently, `mean` a case. If `exclusive`, each has one translocation."""
    rng = np.random.default_rng(seed)
    pool = np.array(TRISOMIES if exclusive else (*TRISOMIES, *TRANSLOCATIONS))
    weights = rng.lognormal(0, 1, len(pool))
    burden = rng.gamma(0.7, 1 / 0.7, CASES) if uneven else np.ones(CASES)
    odds = np.outer(mean * burden, weights / weights.sum())
    karyotypes = []
    for present in rng.random(odds.shape) < odds / (1 + odds):
        lesions = [*pool[present], *rng.choice(TRANSLOCATIONS, int(exclusive))]
        count = 46 + sum(lesion.startswith("+") for lesion in lesions)
        karyotypes.append(",".join([str(count), "XX", *lesions]))
    return pd.Series(karyotypes)


def measures_of(cohort: SimulatedExpression) -> pd.DataFrame:
    return invariant_measure(normalize(cohort.counts).values, cohort.network)


def expression_supported(cohort: SimulatedExpression, seed: int) -> bool:
    distances = pairwise_emd(measures_of(cohort), cohort.network, n_jobs=1)
    return expression_structure(discover_groups(distances, seed=seed, n_jobs=1), seed).supported


def karyotypes_supported(karyotypes: pd.Series, seed: int) -> bool:
    scored = score_table(karyotypes)
    grouping = cluster_profiles(scored.features, seed=seed, n_jobs=1)
    return karyotype_structure(grouping, scored, seed).supported


def planted_genes_first(seed: int) -> float:
    cohort = planted(seed, (8, 22))
    first, second = (cohort.samples.index[cohort.samples["group"] == name] for name in "AB")
    genes = contributions(measures_of(cohort), cohort.network, first, second).genes
    return genes.index[: len(cohort.planted)].isin(cohort.planted).mean()


def pair_table(seed: int, groups: bool) -> pd.DataFrame:
    lesions = score_table(lymphoid(seed, groups, CASES_FOR_PAIRS)).units["lesions"]
    return cooccurrence(lesions, seed).table


def planted_pairs_first(seed: int) -> float:
    top = pair_table(seed, groups=True).head(len(PLANTED_PAIRS))
    wanted = set(map(frozenset, PLANTED_PAIRS))
    return np.mean([frozenset(pair) in wanted for pair in top[["first", "second"]].to_numpy()])


def any_false_pair(seed: int) -> bool:
    return pair_table(seed, groups=False)["q"].min() <= SIGNIFICANCE


Design = tuple[str, bool, Callable]
EXPRESSION: list[Design] = [
    ("30 samples, correlated genes", False, partial(one_cloud, samples=30)),
    ("8 + 22 samples and an outlier", True, partial(planted, sizes=(8, 22))),
]
MORE_EXPRESSION: list[Design] = [
    ("8 samples, independent Poisson", False, partial(other_counts, samples=8)),
    ("40 samples, independent Poisson", False, partial(other_counts, samples=40)),
    ("12 samples, independent negative binomial", False,
     partial(other_counts, samples=12, dispersion=0.2)),
    *(
        (f"40 samples along one {law} gradient", False,
         partial(other_counts, samples=40, dispersion=0.05, gradient=law))
        for law in ("uniform", "exponential", "lognormal")
    ),
    ("4 + 4 samples and an outlier", True, partial(planted, sizes=(4, 4))),
    ("10 + 10 + 10 samples and an outlier", True, partial(planted, sizes=(10, 10, 10))),
    ("8 + 22 samples and an outlier, half the effect", True,
     partial(planted, sizes=(8, 22), effect=1.5)),
]  # fmt: skip
KARYOTYPES: list[Design] = [
    ("lymphoid lesions at random, uneven complexity", False, partial(lymphoid, groups=False)),
    ("11 lymphoid subtypes with passengers", True, partial(lymphoid, groups=True)),
]
MORE_KARYOTYPES: list[Design] = [
    ("independent lesions, about 2 a case", False, partial(drawn_lesions, mean=2)),
    ("independent lesions, about 0.15 a case", False, partial(drawn_lesions, mean=0.15)),
    ("independent lesions, uneven complexity", False, partial(drawn_lesions, mean=3, uneven=True)),
    ("one of 4 translocations, and nothing else", True,
     partial(drawn_lesions, mean=0, exclusive=True)),
    ("one of 4 translocations, and 0.5 trisomies a case", True,
     partial(drawn_lesions, mean=0.5, exclusive=True)),
]  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--all", action="store_true", help="add the other designs")
    parser.add_argument("--cohorts", type=int, default=40, help="cohorts of each design")
    options = parser.parse_args()
    seeds = range(options.cohorts)

    print("| study | simulated cohort | groups | called supported |\n|---|---|---|---|")
    for study, supported, designs in (
        ("expression", expression_supported, EXPRESSION + MORE_EXPRESSION * options.all),
        ("karyotypes", karyotypes_supported, KARYOTYPES + MORE_KARYOTYPES * options.all),
    ):
        for name, has_groups, simulate in sorted(designs, key=lambda design: design[1]):
            calls = sum(supported(simulate(seed), seed) for seed in seeds)
            truth = "planted" if has_groups else "none"
            print(f"| {study} | {name} | {truth} | {calls} of {len(seeds)} |", flush=True)

    print("\n| ranking | mean | worst cohort |\n|---|---|---|")
    for name, share in ("genes", planted_genes_first), ("lesion pairs", planted_pairs_first):
        shares = [share(seed) for seed in seeds]
        row = f"the m planted {name} among the first m | {np.mean(shares):.1%} | {min(shares):.1%}"
        print(f"| {row} |", flush=True)
    false = sum(map(any_false_pair, seeds))
    print(f"\nCohorts with no groups in which any lesion pair was called: {false} of {len(seeds)}.")


if __name__ == "__main__":
    main()
