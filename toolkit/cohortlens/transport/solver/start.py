"""The simplex's first tree, from a sketch.

Edges run both ways and hold any amount, so every spanning tree can balance the nodes. This one is
made of the edges that the sketch pulls hardest. The other edges keep their sketched flow: where
many routes cost the same, the sketch spreads mass over them all, and that is as good an optimum.
"""

import numpy as np
from numpy.typing import NDArray

from cohortlens.transport.solver.layout import Indices, Integers, Records, Whole, kernel, step
from cohortlens.transport.solver.sketch import Singles, Sketch
from cohortlens.transport.solver.tree import NODE, link

GRADES = 256
# No tree edge carries more than all the mass plus all the flow off the tree, so none overflows.
MOST_OFF_TREE = 2**62


def first_tree(
    tails: Indices, heads: Indices, sketch: Sketch, excess: Integers, flow: Integers
) -> Records:
    """A spanning tree that balances `excess`, together with the `flow` written for other edges."""
    n, m = len(excess), len(tails)
    tree = np.zeros(n, NODE)
    tree["mass"], tree["size"] = excess, 1
    work = np.empty(m, np.float32)
    scratch = np.empty(m, np.uint32), np.zeros(GRADES + 1, np.uint32), np.zeros((3, n), np.uint32)
    _build(tails, heads, sketch, work, work.view(np.int32), *scratch, flow, tree)
    return tree


@kernel
def _build(
    tails: Indices,
    heads: Indices,
    sketch: Sketch,
    surplus: Singles,
    grade: NDArray[np.int32],
    order: Indices,
    starts: Indices,
    by_node: Indices,
    flow: Integers,
    tree: Records,
) -> None:
    _read_sketch(sketch, surplus, flow)
    _sort(grade, starts, order)
    _span(tails, heads, order, by_node[0], by_node[1], by_node[2], flow)
    _carry_off_tree(tails, heads, flow, tree)
    _hang(tails, heads, by_node[0], by_node[1], by_node[2], tree)
    _thread(by_node[0], by_node[1], by_node[2], tree)


@step
def _read_sketch(sketch: Sketch, surplus: Singles, flow: Integers) -> None:
    pull, lengths, conductance, scale = sketch
    for edge in range(len(flow)):
        surplus[edge] = beyond = abs(pull[edge]) - lengths[edge]
        mass = beyond * conductance[edge] * scale
        # Nothing proves that a sketch converges, so it may hold any number, or none.
        whole = np.int64(mass if (mass > 0) & (mass < MOST_OFF_TREE) else 0.0)
        flow[edge] = whole if pull[edge] > 0 else -whole


@step
def _sort(grade: NDArray[np.int32], starts: Indices, order: Indices) -> None:
    """Order the edges by falling surplus of pull, whose bits `grade` holds, to within a fifth."""
    for edge in range(len(grade)):
        # The exponent and two more bits, from 2⁻¹⁶ up.
        size = min(max((grade[edge] >> 21 & 1023) - 4 * (127 - 16), 0), GRADES // 2 - 1)
        grade[edge] = GRADES // 2 + (size if grade[edge] < 0 else ~size)
    for edge in range(len(grade)):
        starts[np.uint32(grade[edge] + 1)] += 1
    for each in range(GRADES):
        starts[each + 1] += starts[each]
    for edge in range(len(grade)):
        order[starts[np.uint32(grade[edge])]] = edge
        starts[np.uint32(grade[edge])] += 1


@step
def _span(
    tails: Indices,
    heads: Indices,
    order: Indices,
    leader: Indices,
    degree: Indices,
    edges: Indices,
    flow: Integers,
) -> None:
    """Kruskal's algorithm. A node's tree edges are kept XORed together, which names a leaf's."""
    for node in range(len(leader)):
        leader[node] = node
    pieces = len(leader)
    for edge in order:
        tail, head = tails[edge], heads[edge]
        if leader[tail] == leader[head]:
            continue
        first, second = _find(leader, tail), _find(leader, head)
        leader[tail] = leader[head] = leader[first] = leader[second] = min(first, second)
        if first != second:
            degree[tail] += 1
            degree[head] += 1
            edges[tail] ^= edge
            edges[head] ^= edge
            flow[edge] = 0
            pieces -= 1
            if pieces == 1:
                return


@step
def _find(leader: Indices, node: Whole) -> Whole:
    node = leader[leader[node]]
    while leader[node] != node:
        leader[node] = leader[leader[node]]
        node = leader[node]
    return node


@step
def _carry_off_tree(tails: Indices, heads: Indices, flow: Integers, tree: Records) -> None:
    room = MOST_OFF_TREE
    for edge in range(len(flow)):
        if abs(flow[edge]) >= room:
            flow[edge] = 0
        room -= abs(flow[edge])
        tree[tails[edge]]["mass"] -= flow[edge]
        tree[heads[edge]]["mass"] += flow[edge]


@step
def _hang(
    tails: Indices, heads: Indices, leaves: Indices, degree: Indices, edges: Indices, tree: Records
) -> None:
    """Strip leaves until only node 0 is left. Each hangs from its one remaining neighbour."""
    degree[0] += 2
    count = 0
    for node in range(len(tree)):
        leaves[count] = node
        count += degree[node] == 1
    for turn in range(len(tree) - 1):
        leaf = leaves[turn]
        node, edge = tree[leaf], edges[leaf]
        parent = tails[edge] ^ heads[edge] ^ leaf
        # For now, `last` is how long after its parent the node comes in depth-first order.
        node["parent"], node["edge"], node["last"] = parent, edge, tree[parent]["size"]
        tree[parent]["mass"] += node["mass"]
        tree[parent]["size"] += node["size"]
        edges[parent] ^= edge
        degree[parent] -= 1
        leaves[count] = parent
        count += degree[parent] == 1


@step
def _thread(leaves: Indices, place: Indices, in_order: Indices, tree: Records) -> None:
    """Link the nodes in depth-first order."""
    place[0] = in_order[0] = 0
    for turn in range(len(tree) - 2, -1, -1):
        node = leaves[turn]
        place[node] = place[tree[node]["parent"]] + tree[node]["last"]
        in_order[place[node]] = node
    for turn in range(len(tree)):
        node = in_order[turn]
        link(tree, in_order[turn - 1], node)
        tree[node]["last"] = in_order[turn + tree[node]["size"] - 1]
