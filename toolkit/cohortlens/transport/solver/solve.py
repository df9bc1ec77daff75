"""The exact solver for one network: fold the trees, solve the core, and prove the answer.

A distance is the same to the last bit however a run is divided. With equal lengths the cost is a
whole number, which either method finds. With others only the simplex runs, and each of its steps
depends on the network and the two measures alone, never on a pair before or beside them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from cohortlens.network import Network
from cohortlens.transport.masses import TOTAL_MASS
from cohortlens.transport.solver.certificate import Certificate, certified_cost
from cohortlens.transport.solver.lanes import LANES
from cohortlens.transport.solver.layout import Floats, Integers, Layout, fold_trees, unfold_trees
from cohortlens.transport.solver.phases import Phases
from cohortlens.transport.solver.simplex import Simplex, split_into_digits
from cohortlens.transport.solver.sketch import Sketch, Sketcher

# With equal lengths, a few maximum flows solve a core that is at most this many steps wide.
WIDEST_FOR_PHASES = 50
# Sketches are faster still if the core is sparse, they fit the cache, and half the lanes are full.
MOST_EDGES_PER_NODE = 10
MOST_EDGES = 60_000
FEWEST_PAIRS = LANES // 2


class Solution(NamedTuple):
    flow: Floats  # Along each of the network's edges, from tail to head.
    potential: Floats


class _Problem(NamedTuple):
    """A pair, in the layout's order."""

    balance: Integers
    excess: Integers  # Of the core's nodes, with their trees folded in.
    stem_flow: Integers


class Solver:
    """Built once for a connected network. It holds no gene names, and threads may share it."""

    def __init__(self, network: Network, seed: int | None = None) -> None:
        self.layout = layout = Layout.of(network, seed)
        lengths = np.ones(network.n_edges) if network.lengths is None else network.lengths
        # In units of the longest edge, equal lengths are unit lengths, and no sum overflows.
        self.unit = float(lengths.max(initial=0))
        self.lengths = lengths[layout.edges] / self.unit
        self.digits = split_into_digits(self.lengths, len(network.genes))
        self.width = layout.width()
        self.equal_lengths = bool((self.lengths == 1).all())

    def sketches(self, pairs: int) -> bool:
        """Whether so many pairs are solved by sketches and the simplex, and not by phases."""
        if not self.equal_lengths or self.width > WIDEST_FOR_PHASES:
            return True
        n, m = self.layout.core_nodes, self.layout.core_edges
        return pairs >= FEWEST_PAIRS and 0 < m <= min(MOST_EDGES_PER_NODE * n, MOST_EDGES)

    @property
    def pairs_per_block(self) -> int:
        """A second or two of work, which is the most that a killed thread or worker loses."""
        narrow = self.width <= WIDEST_FOR_PHASES
        edges_per_second = 10**7 if self.equal_lengths and narrow else 3 * 10**6
        return min(edges_per_second // (len(self.lengths) + 1000), 2**12)

    def distances(self, pairs: Iterable[tuple[Integers, Integers]]) -> Iterator[float]:
        """The EMD of each pair of rows of `whole_masses`. A pair's order changes no bit of it."""
        problems = (self._problem(_either_way(first - second)) for first, second in pairs)
        for problem, sketch in self._sketched(problems):
            yield self._solve(problem, sketch)[0]

    def solution(self, first: Integers, second: Integers) -> Solution:
        """An optimal flow with no cycle, and its potential, in the network's order and units."""
        ((problem, sketch),) = self._sketched(iter([self._problem(first - second)]))
        # At a scale of 0 a sketch still suggests a tree, but leaves no flow beside it.
        _, flow, potential = self._solve(problem, sketch and sketch._replace(scale=0.0))
        # The network's edges run from the earlier gene to the later, the layout's either way.
        flow[self.layout.genes[self.layout.tails] > self.layout.genes[self.layout.heads]] *= -1
        return Solution(
            flow[np.argsort(self.layout.edges)] / TOTAL_MASS,
            potential.sum(axis=1)[np.argsort(self.layout.genes)] * self.unit,
        )

    @cached_property
    def _phases(self) -> Phases:
        return Phases(*self.layout.core)

    @cached_property
    def _sketcher(self) -> Sketcher:
        return Sketcher(*self.layout.core, self.lengths[: self.layout.core_edges], self.width)

    @cached_property
    def _simplex(self) -> Simplex:
        return Simplex(*self.layout.core[1:], self.digits[: self.layout.core_edges])

    def _problem(self, balance: Integers) -> _Problem:
        balance = balance.take(self.layout.genes)
        parents = self.layout.heads[self.layout.core_edges :]
        excess, stem_flow = balance.copy(), np.empty(len(parents), np.int64)
        fold_trees(parents, excess, stem_flow)
        return _Problem(balance, excess[: self.layout.core_nodes], stem_flow)

    def _sketched(self, problems: Iterator[_Problem]) -> Iterator[tuple[_Problem, Sketch | None]]:
        workspace = None
        while batch := list(islice(problems, LANES)):
            if workspace or self.sketches(len(batch)):
                workspace = workspace or self._sketcher.workspace()
                excesses = [problem.excess for problem in batch]
                yield from zip(batch, self._sketcher.sketch(excesses, workspace), strict=True)
            else:
                yield from ((problem, None) for problem in batch)

    def _solve(self, problem: _Problem, sketch: Sketch | None) -> tuple[float, Integers, Floats]:
        layout, n, m = self.layout, self.layout.core_nodes, self.layout.core_edges
        balance, excess, stem_flow = problem
        flow = np.empty(len(layout.edges), np.int64)
        potential = np.empty((len(balance), self.digits.shape[1]))
        if sketch is None:
            self._phases.solve(excess, flow[:m], potential[:n])
        else:
            self._simplex.solve(sketch, excess, flow[:m], potential[:n])
        flow[m:] = stem_flow
        unfold_trees(layout.heads[m:], stem_flow, self.digits[m:], potential)
        proof = Certificate(layout.tails, layout.heads, self.lengths, balance, flow, potential)
        return certified_cost(proof) / TOTAL_MASS * self.unit, flow, potential


@dataclass(frozen=True)
class _Shape:
    """Compares networks by all that a solver reads of them, even if one was edited in place."""

    parts: tuple[bytes, ...]
    network: Network = field(compare=False)


def solver_for(network: Network) -> Solver:
    """A solver that is kept for the next call, since making one takes longer than using it."""
    arrays = network.tails, network.heads, network.lengths
    return _kept(_Shape(tuple(part.tobytes() for part in arrays if part is not None), network))


@lru_cache(maxsize=2)
def _kept(shape: _Shape) -> Solver:
    return Solver(shape.network)


def compile_kernels(sketches: bool) -> None:
    """Solve a triangle by one of the two methods, which loads or compiles all that it needs."""
    tails, heads = np.array([[0, 0, 1], [1, 2, 2]], np.int32)
    triangle = Network(pd.RangeIndex(3), tails, heads, np.array([1.0, 1.0, 1.0 + sketches]))
    next(Solver(triangle).distances([(np.array([1, 0, 0]), np.array([0, 1, 0]))]))


def _either_way(balance: Integers) -> Integers:
    """The same for a pair and for its reverse."""
    return -balance if balance[(balance != 0).argmax()] < 0 else balance
