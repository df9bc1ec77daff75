"""The exact solver for one network: fold the trees, solve the core, and prove the answer."""

from typing import NamedTuple

import numpy as np

from cohortlens.network import Network
from cohortlens.transport.masses import TOTAL_MASS
from cohortlens.transport.solver.certificate import Certificate, certified_cost
from cohortlens.transport.solver.layout import Floats, Integers, Layout, fold_trees, unfold_trees
from cohortlens.transport.solver.phases import Phases
from cohortlens.transport.solver.simplex import Simplex, split_into_digits

# Phases grow in number with the core's width, and past this many steps the simplex is faster.
WIDEST_FOR_PHASES = 50


class Solution(NamedTuple):
    cost: float
    flow: Floats  # Along each of the network's edges, from tail to head.
    potential: Floats


class Solver:
    """Built once for a connected network. It holds no gene names, and threads may share it."""

    def __init__(self, network: Network, seed: int | None = None) -> None:
        self.layout = layout = Layout.of(network, seed)
        lengths = np.ones(network.n_edges) if network.lengths is None else network.lengths
        # In units of the longest edge, equal lengths are unit lengths, and no sum overflows.
        self.unit = float(lengths.max(initial=0))
        self.lengths = lengths[layout.edges] / self.unit
        self.digits = split_into_digits(self.lengths, len(network.genes))
        n, m = layout.core_nodes, layout.core_edges
        tails, heads = layout.tails[:m], layout.heads[:m]
        phases = Phases(n, tails, heads) if (self.lengths == 1).all() else None
        self.method: Phases | Simplex
        if phases and phases.steps_from_hub() <= WIDEST_FOR_PHASES:
            self.method = phases
        else:
            self.method = Simplex(n, tails, heads, self.digits[:m])

    @property
    def pairs_per_block(self) -> int:
        """A second or two of work, which is the most that a killed thread or worker loses."""
        edges_per_second = 10**7 if isinstance(self.method, Phases) else 10**6
        return min(edges_per_second // (len(self.lengths) + 1000), 2**12)

    def distance(self, first: Integers, second: Integers) -> float:
        """The EMD between two rows of `whole_masses`. Their order changes no bit of it."""
        balance = first - second
        if balance[(balance != 0).argmax()] < 0:
            balance = -balance
        return self._solve(balance)[0]

    def solution(self, first: Integers, second: Integers) -> Solution:
        """The EMD with an optimal flow and potential, in the network's own order and units."""
        cost, flow, potential = self._solve(first - second)
        # The network's edges run from the earlier gene to the later, the layout's either way.
        flow[self.layout.genes[self.layout.tails] > self.layout.genes[self.layout.heads]] *= -1
        return Solution(
            cost,
            flow[np.argsort(self.layout.edges)] / TOTAL_MASS,
            potential.sum(axis=1)[np.argsort(self.layout.genes)] * self.unit,
        )

    def _solve(self, balance: Integers) -> tuple[float, Integers, Floats]:
        layout, n, m = self.layout, self.layout.core_nodes, self.layout.core_edges
        balance = balance.take(layout.genes)
        excess = balance.copy()
        flow = np.empty(len(layout.edges), np.int64)
        potential = np.empty((len(balance), self.digits.shape[1]))
        fold_trees(layout.heads[m:], excess, flow[m:])
        self.method.solve(excess[:n], flow[:m], potential[:n])
        unfold_trees(layout.heads[m:], flow[m:], self.digits[m:], potential)
        proof = Certificate(layout.tails, layout.heads, self.lengths, balance, flow, potential)
        return certified_cost(proof) / TOTAL_MASS * self.unit, flow, potential
