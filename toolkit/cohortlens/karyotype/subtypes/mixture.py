"""Do these cases draw their lesions from one stock, or from two?

With one stock, every gain falls on either side of a cut as often as the other gains do, and so for
losses and for structural changes. With two, each lesion leans to a side. So cases part by which
lesions they have, and never by how many or of what sort, as they would under the mixtures that
libraries offer.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

Numbers = NDArray[np.float64]

# Each of this many of the commonest lesions starts a search, so that nothing is left to a seed.
STARTS = 8
ROUNDS = 20
# How firmly a lesion is expected not to lean, in imagined sightings.
SIGHTINGS = 8
# For each case. With their lesions shuffled, real complex cases gained up to 0.03.
PRICE = 0.04


def best_cut(bags: Numbers, sorts: Numbers, fewest: int) -> tuple[float, Numbers, float]:
    """The evidence for the best cut in two, and the weights and threshold that make it.

    The evidence is the log-likelihood that two stocks gain, when each case's lesions are foretold
    from the other cases alone, less a price. Above 0 the cut holds.

    bags: cases × lesions. sorts: lesions × sorts. fewest: the cases that each side needs.
    """
    total, (case, lesion) = bags.sum(axis=0), bags.nonzero()
    by_case = sparse.csr_array(
        (np.ones(len(case)), (case, range(len(case)))), (len(bags), len(case))
    )
    side = bags[:, np.argsort(-total, kind="stable")[:STARTS]]
    for _ in range(ROUNDS):
        inside, share = bags.T @ side, (side.sum(axis=0) + 1) / (len(bags) + 2)
        usual = sorts @ ((sorts.T @ inside + 1) / (total @ sorts + 2)[:, None])
        seen, sightings = inside + SIGHTINGS * usual, total[:, None] + SIGHTINGS
        lean = (seen[lesion] - side[case]) / (sightings[lesion] - 1)
        here = np.log(share) + by_case @ np.log(lean / usual[lesion])
        there = np.log1p(-share) + by_case @ np.log((1 - lean) / (1 - usual[lesion]))
        side = expit(here - there)
    evidence = np.logaddexp(here, there).sum(axis=0) - PRICE * len(bags) - np.log(len(bags))
    weights, thresholds = logit(seen / sightings) - logit(usual), -logit(share)
    sizes = (bags @ weights > thresholds).sum(axis=0)
    evidence[np.minimum(sizes, len(bags) - sizes) < fewest] = -np.inf
    best = evidence.round(6).argmax()
    return float(evidence[best]), weights[:, best], float(thresholds[best])
