"""Least-cost flow for real edge lengths or a large diameter, by the network simplex method.

LEMON's would do for whole-number lengths, but its Python binding holds the GIL, so it can use no
second thread, and its 64-bit costs cannot hold lengths that span many orders of magnitude. With
undirected edges and no capacities, this one also has half as many arcs to price.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from cohortlens.transport.solver.layout import Floats, Indices, Integers, Whole, step

# An edge enters the tree if it is a short cut by this share of its own length.
LEAST_GAIN = 1e-11
LENGTH_PRECISION = 1e-13


class Edges(NamedTuple):
    tails: Indices
    heads: Indices
    lengths: Floats
    digits: Floats


class Tree(NamedTuple):
    """A spanning tree under an extra root. A node's entries describe the edge to its parent."""

    parent: Indices
    edge: Indices
    upward: NDArray[np.bool_]  # Whether mass runs towards the parent.
    mass: Integers
    size: Indices  # Nodes in the subtree.
    after: Indices  # The next node in a circular depth-first order,
    before: Indices  # the one before,
    last: Indices  # and the subtree's last.


def split_into_digits(lengths: Floats, n: int) -> Floats:
    """Edges × digits, each row summing to the edge's length, coarsest digit first.

    A column holds small multiples of one power of two, so a sum of n of them is exact. Potentials
    kept digit by digit still resolve the shortest edge at the far end of the longest.
    """
    bits = 50 - n.bit_length()
    columns: list[Floats] = []
    rest = lengths
    while not columns or (np.abs(rest) > LENGTH_PRECISION * lengths).any():
        _, exponent = np.frexp(np.abs(rest).max(initial=0))
        columns.append(np.ldexp(np.rint(np.ldexp(rest, bits - exponent)), exponent - bits))
        rest = rest - columns[-1]
    return np.column_stack(columns)


class Simplex:
    """The solver for one connected graph, with edges no longer than 1."""

    def __init__(self, n: int, tails: Indices, heads: Indices, digits: Floats) -> None:
        # Neighbouring edges gain or lose together, so each block of them is drawn from all over.
        self.order = np.random.default_rng(0).permutation(len(tails))
        # The last row is for the edges to the root: too long for any optimum to use.
        digits = np.vstack([digits[self.order], np.zeros(digits.shape[1])])
        digits[-1, 0] = n
        self.stages = [
            Edges(tails[self.order], heads[self.order], leading.sum(axis=1), leading.copy())
            for leading in (digits[:, : count + 1] for count in range(digits.shape[1]))
        ]

    def solve(self, excess: Integers, flow: Integers, potential: Floats) -> None:
        """Fill `flow` and `potential` with an optimum for `excess`."""
        tree = _star(excess, len(flow))
        # The first digit alone is quickest to work with, and mostly leaves the rest nothing to do.
        for edges in self.stages:
            heights = np.zeros((len(excess) + 1, edges.digits.shape[1]))
            _set_potentials(tree, edges, heights)
            _improve(tree, edges, heights)
        potential[:] = heights[:-1] - heights[0]
        flow.fill(0)
        _read_flow(tree, edges.tails, self.order, flow)


def _star(excess: Integers, edge: int) -> Tree:
    """The starting tree, in which every node trades its excess with an extra root."""
    root = len(excess)
    nodes = np.arange(root + 1, dtype=np.uint32)
    mass = np.append(excess, 0)
    tree = Tree(
        parent=np.full_like(nodes, root),
        edge=np.full_like(nodes, edge),
        upward=mass >= 0,
        mass=np.abs(mass),
        size=np.ones_like(nodes),
        after=(nodes + 1) % len(nodes),
        before=(nodes + root) % len(nodes),
        last=nodes,
    )
    tree.size[root], tree.last[root] = root + 1, root - 1
    return tree


@njit(cache=True, nogil=True)
def _set_potentials(tree: Tree, edges: Edges, potential: Floats) -> None:
    root = len(potential) - 1
    node = tree.after[root]
    while node != root:
        sign = 1 if tree.upward[node] else -1
        for digit in range(potential.shape[1]):
            rise = sign * edges.digits[tree.edge[node], digit]
            potential[node, digit] = potential[tree.parent[node], digit] + rise
        node = tree.after[node]


@njit(cache=True, nogil=True)
def _improve(tree: Tree, edges: Edges, potential: Floats) -> None:
    """Price the edges block by block, and bring in each block's best, until none gains."""
    m = len(edges.tails)
    block = max(10, int(m**0.5))
    start = priced_in_vain = 0
    while priced_in_vain < m:
        stop = min(start + block, m)
        edge = _best_edge(edges, potential, start, stop)
        if edge < 0:
            priced_in_vain += stop - start
        else:
            priced_in_vain = 0
            _pivot(tree, edges, potential, edge)
        start = stop % m


@step
def _drop(potential: Floats, tail: int, head: int) -> float:
    drop = potential[tail, 0] - potential[head, 0]
    for digit in range(1, potential.shape[1]):
        drop += potential[tail, digit] - potential[head, digit]
    return drop


@step
def _best_edge(edges: Edges, potential: Floats, start: int, stop: int) -> Whole:
    best, best_gain = np.int64(-1), 0.0
    for edge in range(np.uint64(start), np.uint64(stop)):
        drop = _drop(potential, edges.tails[edge], edges.heads[edge])
        gain = abs(drop) - edges.lengths[edge] * (1 + LEAST_GAIN)
        if gain > best_gain:
            best, best_gain = np.int64(edge), gain
    return best


@step
def _pivot(tree: Tree, edges: Edges, potential: Floats, edge: int) -> None:
    """Send mass down `edge` and back through the tree, until a tree edge runs dry and leaves."""
    high, low = edges.tails[edge], edges.heads[edge]
    if _drop(potential, high, low) < 0:
        high, low = low, high
    apex, dry, mass, on_high_side = _bottleneck(tree, high, low)
    _send(tree, high, apex, -mass)
    _send(tree, low, apex, mass)
    top, parent = (high, low) if on_high_side else (low, high)
    _prune(tree, dry, apex)
    _reroot(tree, dry, top, edge, on_high_side, mass)
    _graft(tree, top, parent, apex)
    for digit in range(potential.shape[1]):
        rise = edges.digits[edge, digit] if on_high_side else -edges.digits[edge, digit]
        _lift(tree, top, potential, digit, potential[parent, digit] + rise - potential[top, digit])


@step
def _lift(tree: Tree, top: int, potential: Floats, digit: int, shift: float) -> None:
    """Shift a subtree's potentials, from both ends at once so that the memory reads overlap."""
    front, back = top, tree.last[top]
    for _ in range(tree.size[top] // 2):
        potential[front, digit] += shift
        potential[back, digit] += shift
        front, back = tree.after[front], tree.before[back]
    if tree.size[top] % 2:
        potential[front, digit] += shift


@step
def _bottleneck(tree: Tree, high: int, low: int) -> tuple[int, int, int, bool]:
    """The cycle's apex, the node whose edge runs dry, the mass that takes, and the node's side.

    Ties go to the last such edge on the way round from the apex, which rules out cycling.
    """
    dry_high, dry_low = high, low
    least_high = least_low = 2**63 - 1
    while high != low:
        if tree.size[high] < tree.size[low]:
            if tree.upward[high] and tree.mass[high] < least_high:
                dry_high, least_high = high, tree.mass[high]
            high = tree.parent[high]
        else:
            if not tree.upward[low] and tree.mass[low] <= least_low:
                dry_low, least_low = low, tree.mass[low]
            low = tree.parent[low]
    if least_high < least_low:
        return high, dry_high, least_high, True
    return high, dry_low, least_low, False


@step
def _send(tree: Tree, node: int, apex: int, mass: int) -> None:
    while node != apex:
        tree.mass[node] += mass if tree.upward[node] else -mass
        node = tree.parent[node]


@step
def _link(tree: Tree, first: int, second: int) -> None:
    tree.after[first], tree.before[second] = second, first


@step
def _prune(tree: Tree, top: int, apex: int) -> None:
    """Take the subtree of `top` out. Sizes from the apex up stay, as it comes back below there."""
    _link(tree, tree.before[top], tree.after[tree.last[top]])
    _replace_last(tree, tree.parent[top], tree.last[top], tree.before[top])
    node = tree.parent[top]
    while node != apex:
        tree.size[node] -= tree.size[top]
        node = tree.parent[node]


@step
def _reroot(tree: Tree, old_top: int, top: int, edge: Whole, upward: bool, mass: int) -> None:
    """Turn a pruned subtree over so that it hangs from `top`, by `edge`."""
    total, node = tree.size[old_top], top
    end = tree.last[top]
    # Where the part that is already in the new order was cut from the old one.
    gap_start, gap_end, gap_last = tree.before[top], tree.after[end], end
    child, size = top, total
    while True:
        parent = tree.parent[node]
        tree.parent[node] = child
        tree.edge[node], edge = edge, np.int64(tree.edge[node])
        tree.upward[node], upward = upward, not tree.upward[node]
        tree.mass[node], mass = mass, tree.mass[node]
        tree.size[node], size = size, np.uint32(total - tree.size[node])
        if node == old_top:
            break
        child, node = node, parent
        previous = tree.before[node]
        _link(tree, end, node)
        end = gap_start
        if tree.last[node] != gap_last:
            _link(tree, end, gap_end)
            end = gap_last = tree.last[node]
            gap_end = tree.after[end]
        gap_start = previous
    while node != top:
        tree.last[node] = end
        node = tree.parent[node]
    tree.last[top] = end


@step
def _graft(tree: Tree, top: int, parent: int, apex: int) -> None:
    """Put the subtree of `top` back, as the first child of `parent`."""
    tree.parent[top] = parent
    _link(tree, tree.last[top], tree.after[parent])
    _link(tree, parent, top)
    _replace_last(tree, parent, parent, tree.last[top])
    while parent != apex:
        tree.size[parent] += tree.size[top]
        parent = tree.parent[parent]


@step
def _replace_last(tree: Tree, node: int, old: int, new: int) -> None:
    # The root is its own parent, so this ends there at the latest.
    while tree.last[node] == old:
        tree.last[node] = new
        node = tree.parent[node]


@njit(cache=True, nogil=True)
def _read_flow(tree: Tree, tails: Indices, order: Integers, flow: Integers) -> None:
    for node, edge in enumerate(tree.edge):
        if edge < len(flow):
            forward = tree.upward[node] == (tails[edge] == node)
            flow[order[edge]] = tree.mass[node] if forward else -tree.mass[node]
