from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster as peer
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from brisklearn.cluster import AgglomerativeClustering, linkage
from brisklearn.reference import cluster as reference
from tests.support import assert_interruptible

X = np.random.default_rng(0).normal(size=(150, 11))
GRAPH = kneighbors_graph(X, 4)
OPTIONS = [
    {},
    {"linkage": "average", "metric": "manhattan"},
    {"linkage": "average", "metric": "cosine"},
    {"linkage": "complete"},
]


def assert_as_scikit_learn(X, *cut, **options):
    ours = AgglomerativeClustering(*cut, **options).fit(X)
    theirs = peer.AgglomerativeClustering(*cut, compute_distances=True, **options).fit(X)
    for name in ("labels_", "children_", "distances_", "n_clusters_", "n_connected_components_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), err_msg=name)


@pytest.mark.kernel
@pytest.mark.parametrize("options", [*OPTIONS, {"linkage": "complete", "metric": lambda a, b: abs(a - b).max()}])
def test_the_model_is_scikit_learns(options):
    assert_as_scikit_learn(X, 7, connectivity=GRAPH, **options)
    assert_as_scikit_learn(X, 120, connectivity=GRAPH.toarray(), **options)
    assert_as_scikit_learn(
        X, 7, connectivity=partial(kneighbors_graph, n_neighbors=6), compute_full_tree=False, **options
    )
    assert_as_scikit_learn(X, None, connectivity=GRAPH, distance_threshold=3, **options)


@pytest.mark.kernel
@pytest.mark.parametrize("options", [*OPTIONS, {"linkage": "average", "metric": "precomputed"}])
def test_pieces_are_linked_at_their_nearest_rows(options):
    given = cdist(X, X) if options.get("metric") == "precomputed" else X
    with pytest.warns(UserWarning, match="connected components"):
        assert_as_scikit_learn(given, 3, connectivity=kneighbors_graph(X, 1), **options)


@pytest.mark.kernel
@pytest.mark.parametrize("count", [9, 120])
def test_single_linkage_makes_scikit_learns_clusters(count):
    ours, theirs = (
        kind(count, linkage="single", connectivity=GRAPH)
        for kind in (AgglomerativeClustering, peer.AgglomerativeClustering)
    )
    assert adjusted_rand_score(ours.fit_predict(X), theirs.fit_predict(X)) == 1
    assert ours.children_.shape == theirs.children_.shape


@pytest.mark.kernel
@pytest.mark.parametrize("method", ["ward", "single", "complete", "average", "weighted"])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_complete_graph_constrains_nothing(method, scale):
    model = AgglomerativeClustering(linkage=method, connectivity=np.ones((40, 40))).fit(X[:40] * scale)
    expected = linkage(X[:40], method)
    np.testing.assert_array_equal(model.children_, expected[:, :2])
    np.testing.assert_allclose(model.distances_, expected[:, 2] * scale)


@pytest.mark.kernel
def test_the_reference_agrees():
    model, expected = (
        AgglomerativeClustering(connectivity=GRAPH).fit(X),
        reference.greedy_linkage(X, (GRAPH + GRAPH.T).toarray() > 0),
    )
    np.testing.assert_array_equal(model.children_, expected[:, :2])
    np.testing.assert_allclose(model.distances_, expected[:, 2])


def test_ctrl_c():
    rows = 200_000
    star = sparse.coo_array((np.ones(rows), (np.zeros(rows, int), np.arange(rows))), (rows, rows))
    assert_interruptible(lambda: AgglomerativeClustering(connectivity=star).fit(np.arange(rows)[:, None]))


@pytest.mark.parametrize(
    ("rows", "graph", "message"),
    [
        (X, np.eye(12), "X has 150 rows"),
        (X, GRAPH * np.nan, "connectivity contains NaN"),
        (X * np.inf, GRAPH, "infinity"),
    ],
)
def test_bad_input_is_named(rows, graph, message):
    with pytest.raises(ValueError, match=message):
        AgglomerativeClustering(connectivity=graph).fit(rows)
