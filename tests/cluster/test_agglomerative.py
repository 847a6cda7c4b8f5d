import numpy as np
import pytest
from sklearn import cluster as peer
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.cluster import AgglomerativeClustering

X = np.random.default_rng(0).normal(size=(120, 4))


@parametrize_with_checks([AgglomerativeClustering()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cut", [1, 2, 7, 120, 0.0, 1.5])
@pytest.mark.parametrize(
    "options",
    [{}, {"linkage": "average", "metric": "manhattan"}, {"linkage": "complete", "metric": pairwise_distances}],
)
def test_attributes_are_those_of_scikit_learn(cut, options):
    size = {"n_clusters": cut} if isinstance(cut, int) else {"n_clusters": None, "distance_threshold": cut}
    ours = AgglomerativeClustering(**size, **options).fit(X)
    theirs = peer.AgglomerativeClustering(compute_distances=True, **size, **options).fit(X)
    for name in ("labels_", "children_", "distances_", "n_clusters_", "n_leaves_", "n_connected_components_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name))


@pytest.mark.parametrize("linkage", ["ward", "single", "complete", "average"])
def test_iris_is_split_as_by_scikit_learn(linkage):
    iris = load_iris().data
    expected = peer.AgglomerativeClustering(3, linkage=linkage).fit_predict(iris)
    assert adjusted_rand_score(AgglomerativeClustering(3, linkage=linkage).fit_predict(iris), expected) == 1


def test_the_deepest_tree_is_cut():
    labels = AgglomerativeClustering(linkage="single").fit_predict(np.arange(130)[:, None] ** 2)
    assert labels.tolist() == [0] * 129 + [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": None}, "Exactly one"),
        ({"distance_threshold": 1}, "Exactly one"),
        ({"n_clusters": 121}, "120 sample"),
        ({"metric": "precomputed"}, "Euclidean"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        AgglomerativeClustering(**options).fit(X)


def test_a_metric_must_measure_every_row():
    with pytest.raises(ValueError, match="between 3 rows, but X has 4"):
        AgglomerativeClustering(metric=lambda X: 1 - np.eye(3), linkage="average").fit(np.eye(4))
