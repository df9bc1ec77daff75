"""The two halves of t-SNE's gradient: neighbours pull, and all points push each other.

Places and forces are a row of x and a row of y. A pair's nearness is 1 / (1 + distance²).
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import fft, sparse

Plane = NDArray[np.float32]

ONE = np.float32(1)
# Nearness changes over a distance of about 1, so a mesh this fine is a few percent off.
MESH_SPACING = 0.25
FEWEST_NODES, MOST_NODES = 32, 1024
# Across a narrower one, the nearness would differ by less than its rounding.
NARROWEST_MESH = 2.0


def pull(places: Plane, affinities: sparse.csr_array) -> Plane:
    return _pull(places[0], places[1], affinities.indptr, affinities.indices, affinities.data)


def exact_push(places: Plane) -> Plane:
    forces, nearness = _push(places[0], places[1])
    return forces / np.float32(nearness - places.shape[1])


def mesh_push(places: Plane) -> Plane:
    """The push as the slope of the points' summed nearness, which a convolution gives on a mesh."""
    low = places.min(axis=1, keepdims=True)
    span = max(float(np.ptp(places, axis=1).max()), NARROWEST_MESH)
    nodes = fft.next_fast_len(int(np.clip(span / MESH_SPACING, FEWEST_NODES, MOST_NODES)), True)
    # A free node on each side keeps the slopes central.
    spacing = span / (nodes - 4)
    shares = _shares_of_corners((places - low) / spacing + 1, nodes)
    nearness = _summed_nearness(shares.sum(axis=0).reshape(nodes, nodes), spacing)
    slopes = np.array([shares @ slope.ravel() for slope in np.gradient(nearness, spacing)])
    return slopes / (-2 * ((shares @ nearness.ravel()).sum() - places.shape[1]))


def _shares_of_corners(on_mesh: Plane, nodes: int) -> sparse.csr_array:
    """Points × nodes: how each point is shared among the four corners of its cell."""
    (across, up), (row, column) = np.modf(on_mesh)
    shares = [x * y for x in (1 - across, across) for y in (1 - up, up)]
    corners = np.add.outer(row.astype(int) * nodes + column.astype(int), [0, 1, nodes, nodes + 1])
    entries = np.column_stack(shares).ravel(), corners.ravel(), np.arange(0, corners.size + 1, 4)
    return sparse.csr_array(entries, (len(corners), nodes**2))


def _summed_nearness(counts: Plane, spacing: float) -> Plane:
    nodes = len(counts)
    # Twice the size, or the convolution would wrap around.
    offsets = np.square(spacing * fft.fftfreq(2 * nodes, 1 / (2 * nodes)), dtype=np.float32)
    kernel = 1 / (1 + offsets + offsets[:, None])
    return fft.irfft2(fft.rfft2(kernel) * fft.rfft2(counts, kernel.shape))[:nodes, :nodes]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _pull(
    x: Plane, y: Plane, starts: NDArray[np.int32], others: NDArray[np.int32], affinities: Plane
) -> Plane:
    forces = np.empty((2, len(x)), np.float32)
    for own in range(len(x)):
        across = up = np.float32(0)
        for entry in range(np.uint64(starts[own]), np.uint64(starts[own + 1])):
            other = np.uint32(others[entry])
            dx, dy = x[other] - x[own], y[other] - y[own]
            strength = affinities[entry] / (ONE + dx * dx + dy * dy)
            across, up = across + strength * dx, up + strength * dy
        forces[0, own], forces[1, own] = across, up
    return forces


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _push(x: Plane, y: Plane) -> tuple[Plane, float]:
    """The forces, and the sum of all nearness, that of each point to itself included."""
    forces, total = np.empty((2, len(x)), np.float32), 0.0
    for own in range(len(x)):
        across = up = summed = np.float32(0)
        for other in range(len(x)):
            dx, dy = x[own] - x[other], y[own] - y[other]
            near = ONE / (ONE + dx * dx + dy * dy)
            across, up, summed = across + near * near * dx, up + near * near * dy, summed + near
        forces[0, own], forces[1, own] = across, up
        total += np.float64(summed)
    return forces, total
