"""Do these cases draw their lesions from one stock, or from two?

A stock is a Dirichlet-multinomial for each sort of lesion: gains, losses and structural changes.
That takes a case's number of each sort as given, so cases part by which lesions they have and never
by how many. scikit-learn has no mixture of multinomials.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr, expit, gammaln

Counts = NDArray[np.float64]

# Each of this many of the commonest lesions starts a search, so that nothing is left to a seed.
STARTS = 12
ROUNDS = 30


def best_cut(bags: Counts, sorts: Counts, fewest: int) -> tuple[float, Counts, float]:
    """The evidence for the best cut in two, and the weights and threshold that make it.

    The evidence is a lower bound on the log Bayes factor of two stocks against one.

    bags: cases × lesions. sorts: lesions × sorts. fewest: the cases that each side needs.
    """
    total = bags.sum(axis=0)
    # One imagined sighting a lesion, shared out as the lesions of each sort are in all the cases.
    prior = total * (sorts @ (sorts.sum(axis=0) / (total @ sorts)))

    def log_shares(counts: Counts) -> Counts:
        return np.log((counts + prior) / ((counts + prior) @ sorts @ sorts.T))

    def log_evidence(counts: Counts) -> Counts:
        each = gammaln(prior + counts) - gammaln(prior)
        by_sort = gammaln((prior + counts) @ sorts) - gammaln(prior @ sorts)
        return each.sum(axis=-1) - by_sort.sum(axis=-1)

    side = bags[:, np.argsort(-total, kind="stable")[:STARTS]].T
    for _ in range(ROUNDS):
        inside, sizes = side @ bags, side.sum(axis=1)
        weights = log_shares(inside) - log_shares(total - inside)
        thresholds = np.log((len(bags) - sizes + 1) / (sizes + 1))
        side = expit(weights @ bags.T - thresholds[:, None])
    inside = side @ bags
    fit = log_evidence(inside) + log_evidence(total - inside) - log_evidence(total)
    naming = len(bags) * _entropy(side.mean(axis=1)) - _entropy(side).sum(axis=1)
    evidence = fit - naming - np.log(len(bags))
    sizes = (side > 0.5).sum(axis=1)
    evidence[np.minimum(sizes, len(bags) - sizes) < fewest] = -np.inf
    best = evidence.round(6).argmax()
    return float(evidence[best]), weights[best], float(thresholds[best])


def _entropy(chance: Counts) -> Counts:
    return entr(chance) + entr(1 - chance)
