"""Is there more grouping in the cohort than in one that has no groups?

Any cohort can be cut into clusters. So we make cohorts that have no groups, but keep what makes
false ones, cluster each in the same way, and see whether the real cohort does better.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import entropy
from threadpoolctl import threadpool_limits

from cohortlens.cluster import Grouping, cluster_profiles, discover_groups
from cohortlens.cluster.discover import smallest_group
from cohortlens.interpret.labels import monte_carlo_p
from cohortlens.interpret.nulls.clouds import null_clouds
from cohortlens.interpret.nulls.karyotypes import CarriedLesions
from cohortlens.karyotype import Scored
from cohortlens.wording import paragraph, probability

# The cohort must beat every null cohort, which one without groups does once in 40, or in 30, times.
NULL_CLOUDS = 39
NULL_KARYOTYPE_COHORTS = 29
FEWEST_SAMPLES = 6
MOST_SAMPLES = 300
MOST_KARYOTYPES = 300
# Above this share of cases with a single lesion, swapping lesions changes next to nothing.
SOLE_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Structure:
    """A `statistic` of clustering, `observed` in the cohort and in each `null` cohort.

    Where there was nothing to test, `untested` says why, and the numbers are NaN.
    """

    statistic: str = ""
    observed: float = np.nan
    null: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    notes: tuple[str, ...] = ()
    untested: str = ""

    @property
    def p_value(self) -> float:
        return np.nan if self.untested else monte_carlo_p(self.observed, self.null)

    @property
    def supported(self) -> bool:
        """Whether the cohort is more clustered than every null cohort."""
        return self.p_value <= 1 / (len(self.null) + 1)

    def describe(self) -> str:
        if self.untested:
            return f"Whether the clusters are real could not be tested: {self.untested}."
        score = (
            f"{self.statistic[0].lower()}{self.statistic[1:]} {self.observed:.3g}, against "
            f"{self.null.min():.3g} to {self.null.max():.3g}; {probability(self.p_value)}"
        )
        if self.supported:
            verdict = (
                "Yes, the grouping is more than chance: this cohort clusters better than all "
                f"{len(self.null)} simulated cohorts with no groups ({score}, the least that "
                "this test can give). That does not make every single cluster real."
            )
        else:
            as_good = round(self.p_value * (len(self.null) + 1)) - 1
            verdict = (
                f"No, the clusters are not supported: {as_good} of {len(self.null)} simulated "
                f"cohorts with no groups clustered at least as well ({score}). Read the clusters "
                "as a convenient division, not as distinct kinds of disease."
            )
        return paragraph(verdict, *self.notes)


def expression_structure(grouping: Grouping, seed: int = 0) -> Structure:
    """Test the clusters of `discover_groups` against single clouds of the same spread and skew."""
    labels = grouping.labels[grouping.labels.isin(list(grouping.medoids))].sort_index()
    if grouping.k < 2 or len(labels) < FEWEST_SAMPLES:
        return Structure(untested=f"it takes at least two clusters and {FEWEST_SAMPLES} samples")
    # One noisy sample is far from all others, which is no sign of groups.
    smallest = smallest_group(len(labels))
    labels = labels[labels.map(labels.value_counts()) >= smallest]
    groups = labels.nunique()
    if groups < 2:
        return Structure(untested=f"there are no two clusters of {smallest} or more samples")
    if 2 * groups > MOST_SAMPLES:
        return Structure(untested=f"the test takes at most {MOST_SAMPLES // 2} clusters")
    rng = np.random.default_rng(seed)
    notes = [
        "The simulated cohorts vary as much and as lopsidedly as this one, in one continuous "
        "cloud, and were clustered in the same way."
    ]
    if len(labels) < len(grouping.labels):
        notes.append(f"Outliers, and clusters of fewer than {smallest}, take no part in the test.")
    if len(labels) > MOST_SAMPLES:
        notes.append(f"It used {MOST_SAMPLES} of the {len(labels):,} samples, drawn at random.")
        labels = labels.sample(MOST_SAMPLES, random_state=rng)
    distances = grouping.points.between(labels.index, labels.index)

    # Where the user overruled the choice of k, so must the null cohorts be.
    k = None if discover_groups(distances, seed=seed, n_jobs=1).k == groups else groups
    with _small_matrices():
        null = [
            _gap(cloud, discover_groups(cloud, k, seed, n_jobs=1).labels)
            for cloud in null_clouds(distances, NULL_CLOUDS, rng)
        ]
    observed = _gap(distances, labels)
    return Structure("Gap between clusters", observed, np.array(null), tuple(notes))


def karyotype_structure(grouping: Grouping, scored: Scored, seed: int = 0) -> Structure:
    """Test whether lesions make tighter clusters than the same lesions dealt out at random.

    The real and the null cohorts all take the default path of `cluster_profiles`, so the verdict
    is on the cohort and does not depend on a `k` or `metric` that the user chose.
    """
    # Clones of one patient resemble each other in any cohort, so they count as one case.
    has_lesion = scored.units["lesions"].astype(bool)
    abnormal = pd.Series(scored.units.loc[has_lesion, "case"].unique())
    if grouping.k < 2 or len(abnormal) < FEWEST_SAMPLES:
        reason = f"it takes at least two clusters and {FEWEST_SAMPLES} cases with a lesion"
        return Structure(untested=reason)
    rng = np.random.default_rng(seed)
    drawn = abnormal.sort_values().sample(min(len(abnormal), MOST_KARYOTYPES), random_state=rng)
    units = scored.units[scored.units["case"].isin(drawn)]
    lesions = CarriedLesions.from_karyotypes(units.groupby("case")["karyotype"].agg("/".join))

    if lesions.sole_share < SOLE_SHARE:
        holders = lesions.swapped(NULL_KARYOTYPE_COHORTS, rng)
        how = "dealt out at random, each case keeping its number of lesions"
    else:
        cases = round(len(drawn) * scored.units["case"].nunique() / len(abnormal))
        holders = lesions.scattered(cases, NULL_KARYOTYPE_COHORTS, rng)
        how = (
            "falling on cases independently. As nearly every abnormal case here has a single "
            "lesion, this asks whether the lesions exclude each other"
        )
    notes = [f"The simulated cohorts have the same lesions, {how}."]
    if len(drawn) < len(abnormal):
        notes.append(
            f"The test used {len(drawn)} of the {len(abnormal):,} abnormal cases, drawn at random."
        )
    with _small_matrices():
        observed = _tightness(lesions, lesions.case, seed)
        null = [_tightness(lesions, holder, seed) for holder in holders]
    return Structure("Tightness of the clusters", observed, np.array(null), tuple(notes))


def _small_matrices() -> threadpool_limits:
    """On matrices this small, BLAS's threads lose far more by waiting than they gain."""
    return threadpool_limits(1, user_api="blas")


def _tightness(lesions: CarriedLesions, holder: NDArray[np.intp], seed: int) -> float:
    """The mean likeness of a case to its medoid, less the price that each cluster must earn.

    A case weighs as the root of its number of lesions. Sole lesions match by chance so easily
    that, at equal weights, they would hide even high hyperdiploidy.
    """
    clusters = cluster_profiles(lesions.profiles(holder), seed=seed, n_jobs=1)
    if clusters.k == 0:
        return 0.0
    weights = np.sqrt(np.unique(holder, return_counts=True)[1])
    likeness = np.average((1 - clusters.distance).fillna(0), weights=weights)
    at_k = clusters.k_scores.loc[clusters.k]
    return float(likeness - (at_k["score"] - at_k["cost"]) / len(weights))


def _gap(distances: NDArray[np.float64], labels: pd.Series) -> float:
    """How much better separate clouds fit than one, along the axes that join the clusters.

    It is the gain in Gaussian log-likelihood for each sample and each cluster after the first,
    less the cost of saying which cluster a sample is in. A cut through a flat or lopsided cloud
    gains about 0, whatever the clusters' sizes. A silhouette favours a small far tail, and a ratio
    of variances misses a small group.
    """
    inside = (labels != "outlier").to_numpy()
    codes, clusters = pd.factorize(labels[inside])
    if len(clusters) < 2:
        return 0.0
    sizes = np.bincount(codes)
    averaging = np.eye(len(clusters))[codes] / sizes
    # The difference of mean squared distances to two clusters is a position on the line between.
    to_clusters = distances[np.ix_(inside, inside)] ** 2 @ averaging
    position = to_clusters[:, 1:] - to_clusters[:, :1]
    total, within = position - position.mean(axis=0), position - (averaging.T @ position)[codes]
    ridge = max(1e-9 * (total**2).sum(), 1e-300) * np.eye(len(clusters) - 1)
    one, separate = (np.linalg.slogdet(rest.T @ rest + ridge)[1] for rest in (total, within))
    return float(((one - separate) / 2 - entropy(sizes)) / (len(clusters) - 1))
