"""Do these cases draw their lesions from one stock, or from two?

A case is a bag of lesions, and a stock a Dirichlet-multinomial. That takes each case's number of
lesions as given, so cases part by which lesions they have and never by how many. scikit-learn has
no mixture of multinomials.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr, gammaln

Counts = NDArray[np.float64]

# Each of this many of the commonest lesions starts a search, so that nothing is left to a seed.
STARTS = 12
ROUNDS = 20


def evidence_for_two(first: Counts, second: Counts) -> Counts:
    """The log Bayes factor of two stocks against one, from each side's count of each lesion."""
    both = first + second
    prior = _prior(both)

    def evidence(counts: Counts) -> Counts:
        each = (gammaln(prior + counts) - gammaln(prior)).sum(axis=-1)
        mass = prior.sum(axis=-1)
        return each + gammaln(mass) - gammaln(mass + counts.sum(axis=-1))

    return evidence(first) + evidence(second) - evidence(both)


def best_cut(bags: Counts, fewest: int) -> tuple[float, Counts, float]:
    """The evidence for the best cut of cases × lesions, and its weights and threshold.

    The evidence is net of the cost of saying which side each case is on, so above 0 it holds.
    """
    total = bags.sum(axis=0)
    prior = _prior(total)
    side = bags[:, np.argsort(-total, kind="stable")[:STARTS]].T
    for _ in range(ROUNDS):
        inside = side @ bags
        weights = _log_shares(inside + prior) - _log_shares(total - inside + prior)
        sizes = side.sum(axis=1)
        thresholds = np.log((len(bags) - sizes + 1) / (sizes + 1))
        odds = weights @ bags.T - thresholds[:, None]
        side = (1 + np.tanh(odds / 2)) / 2
    side = (odds > 0).astype(float)
    inside, share = side @ bags, side.mean(axis=1)
    naming = len(bags) * (entr(share) + entr(1 - share)) + np.log(len(bags))
    evidence = evidence_for_two(inside, total - inside) - naming
    evidence[np.minimum(share, 1 - share) * len(bags) < fewest] = -np.inf
    best = evidence.round(6).argmax()
    return float(evidence[best]), weights[best], float(thresholds[best])


def _prior(counts: Counts) -> Counts:
    """One imagined sighting for each lesion, shared out as the lesions are in all the cases."""
    return counts * counts.shape[-1] / counts.sum(axis=-1, keepdims=True)


def _log_shares(counts: Counts) -> Counts:
    return np.log(counts / counts.sum(axis=-1, keepdims=True))
