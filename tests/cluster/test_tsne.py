"""t-SNE's parts against their definitions, and its maps against scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness

from cohortlens.cluster import Points, make_views
from cohortlens.cluster.views import tsne
from cohortlens.cluster.views.forces import exact_push, mesh_push, pull


def test_the_forces_are_the_slope_of_the_divergence():
    random = np.random.default_rng(0)
    places = random.normal(0, 2, (2, 12)).astype(np.float32)
    pairs = random.dirichlet(np.ones(66))

    def divergence(flat):
        return entropy(pairs, 1 / (1 + pdist(flat.reshape(2, -1).T, "sqeuclidean")))

    joint = sparse.csr_array(squareform(pairs / 2).astype(np.float32))
    slope = approx_fprime(places.ravel().astype(float), divergence)
    assert_allclose(4 * (pull(places, joint) + exact_push(places)).ravel(), -slope, atol=1e-6)


@pytest.mark.parametrize("spread", [1e-4, 1, 15])
def test_the_push_on_a_mesh_is_near_the_exact_one(spread):
    random = np.random.default_rng(0)
    centres = random.normal(size=(2, 20)).repeat(200, axis=1)
    places = (spread * (centres + random.normal(0, 0.1, centres.shape))).astype(np.float32)
    exact = exact_push(places)
    assert np.linalg.norm(mesh_push(places) - exact) < 0.05 * np.linalg.norm(exact)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_each_point_attends_to_as_many_neighbours_as_asked(unit):
    # On a ring every point has the same neighbourhood, so making it symmetric changes nothing.
    steps = np.r_[-20:0, 1:21]
    neighbours = (np.arange(100)[:, None] + steps).astype(np.int32) % 100
    joint = tsne.affinities(neighbours, np.tile(unit * abs(steps), (100, 1)), 12).toarray()
    assert joint.sum() == pytest.approx(1, abs=1e-5)
    assert_allclose(np.exp(entropy(joint, axis=1)), 12, rtol=1e-3)


def test_both_kinds_of_map_keep_neighbours_as_well_as_scikit_learns(monkeypatch):
    digits = load_digits().data[:400]
    theirs = trustworthiness(digits, TSNE(max_iter=500, random_state=0).fit_transform(digits))
    for many in (tsne.MANY_POINTS, 100):
        monkeypatch.setattr(tsne, "MANY_POINTS", many)
        assert trustworthiness(digits, make_views(Points.from_values(digits)).tsne) > theirs - 0.01
