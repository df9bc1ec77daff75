"""How far apart a grouping's clusters lie, whatever made them."""

import numpy as np
import pandas as pd
from scipy.stats import entropy

from cohortlens.cluster.grouping import Grouping


def gap(grouping: Grouping) -> float:
    """How much better separate clouds fit than one, along the axes that join the clusters.

    It is the gain in Gaussian log-likelihood for each sample and each cluster after the first,
    less the cost of saying which cluster a sample is in. A cut through a flat or lopsided cloud
    gains about 0, whatever the clusters' sizes. A silhouette favours a small far tail, and a ratio
    of variances misses a small group.
    """
    labels = grouping.labels[grouping.labels.isin(grouping.clusters)]
    codes, clusters = pd.factorize(labels)
    if len(clusters) < 2:
        return 0.0
    sizes = np.bincount(codes)
    averaging = np.eye(len(clusters))[codes] / sizes
    # The difference of mean squared distances to two clusters is a position on the line between.
    to_clusters = grouping.points.between(labels.index, labels.index) ** 2 @ averaging
    position = to_clusters[:, 1:] - to_clusters[:, :1]
    total, within = position - position.mean(axis=0), position - (averaging.T @ position)[codes]
    ridge = max(1e-9 * (total**2).sum(), 1e-300) * np.eye(len(clusters) - 1)
    one, separate = (np.linalg.slogdet(rest.T @ rest + ridge)[1] for rest in (total, within))
    return float(((one - separate) / 2 - entropy(sizes)) / (len(clusters) - 1))


def tightness(grouping: Grouping) -> float:
    """The mean likeness of a case to the others of its cluster, for distances from 0 to 1.

    A case in no cluster is like none. So a few large, pure clusters score best.
    """
    labels = grouping.labels[grouping.labels.isin(grouping.clusters)]
    codes = pd.factorize(labels)[0]
    alike = (1 - grouping.points.between(labels.index, labels.index)) * (codes[:, None] == codes)
    return float(((alike.sum(axis=1) - 1) / (np.bincount(codes)[codes] + 1)).sum()) / len(
        grouping.labels
    )
