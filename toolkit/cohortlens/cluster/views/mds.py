"""Classical multidimensional scaling of weighted points, without the n × n matrix.

A product with the matrix means computing every distance again. Block Lanczos needs about six such
walks, where SciPy's `eigsh`, which takes one vector at a time, needs dozens.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from cohortlens.cluster.space.points import as_points
from cohortlens.cluster.space.sampling import draw_points
from cohortlens.cluster.space.spaces import Distances, Positions, Space, map_blocks

Matrix = NDArray[np.float64]

# Up to this many points, the whole matrix is decomposed at once.
FEW_POINTS = 800
SPARE_VECTORS = 14
TOLERANCE = 1e-7
MOST_WALKS = 40


@dataclass(frozen=True, eq=False)
class Scaling:
    """`coordinates` has a row a sample and a column an axis; `eigenvalues` are those axes'."""

    coordinates: pd.DataFrame
    eigenvalues: Matrix


def classical_mds(
    points: Any,
    axes: int = 2,
    most_points: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Scaling:
    """Coordinates whose distances best match those of `Points`, or of a square of distances.

    With more distinct points than `most_points`, a seeded sample of them sets the axes, and
    Gower's formula places the rest.
    """
    points = as_points(points)
    drawn, weights = draw_points(points.weights, most_points or len(points), seed)
    space, root = points.space.take(drawn), np.sqrt(weights)[:, None]

    def centred(vectors: Matrix) -> Matrix:
        return vectors - root * (root.T @ vectors) / weights.sum()

    def product(vectors: Matrix) -> Matrix:
        return centred(root * _half_squares_times(space, space, root * centred(vectors), n_jobs))

    with threadpool_limits(1):
        values, vectors = _largest_eigenpairs(product, len(drawn), axes, seed)
        # An axis whose eigenvalue is not positive has no extent.
        real = values > 1e-12 * values.max(initial=0)
        lengths = np.sqrt(values[real])
        placed = vectors[:, real] * lengths / root
        if len(drawn) < len(points):
            projection = root * vectors[:, real] / lengths
            placed = _half_squares_times(points.space, space, projection, n_jobs)
            placed -= np.average(placed[drawn], axis=0, weights=weights)
    placed *= np.sign(placed[np.abs(placed).argmax(axis=0), np.arange(placed.shape[1])])
    coordinates = np.pad(placed, ((0, 0), (0, axes - placed.shape[1])))[points.point_of]
    names = [f"mds{axis + 1}" for axis in range(axes)]
    return Scaling(pd.DataFrame(coordinates, points.samples, names), values)


def _half_squares_times(space: Space, to: Space, vectors: Matrix, n_jobs: int | None) -> Matrix:
    """(−d²/2) @ vectors, with a row for each point of `space` and a column for each of `to`."""

    def multiply(_: Positions, block: Distances) -> Matrix:
        return np.square(block, out=block) @ vectors

    blocks = map_blocks(space, multiply, to=to, n_jobs=n_jobs, description="MDS")
    return -0.5 * np.vstack(list(blocks))


def _largest_eigenpairs(
    product: Callable[[Matrix], Matrix], size: int, count: int, seed: int
) -> tuple[Matrix, Matrix]:
    width = count + SPARE_VECTORS
    if size <= max(FEW_POINTS, width * MOST_WALKS):
        values, vectors = np.linalg.eigh(product(np.eye(size)))
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    basis = images = np.empty((size, 0))
    block = np.random.default_rng(seed).standard_normal((size, width))
    for _ in range(MOST_WALKS):
        # Twice, as one round leaves a block that the basis nearly spans far from orthogonal.
        for _ in range(2):
            block = np.linalg.qr(block - basis @ (basis.T @ block))[0]
        basis, block = np.hstack([basis, block]), product(block)
        images = np.hstack([images, block])
        values, mixes = np.linalg.eigh(basis.T @ images)
        values, mixes = values[::-1][:count], mixes[:, ::-1][:, :count]
        residuals = np.linalg.norm(images @ mixes - basis @ mixes * values, axis=0)
        if residuals.max() <= TOLERANCE * values[0]:
            break
    return values, basis @ mixes
