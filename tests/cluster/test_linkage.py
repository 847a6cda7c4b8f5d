import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform

from brisklearn.cluster import _linkage, linkage
from brisklearn.reference import cluster as reference
from tests.support import DENSE_FORMS, assert_interruptible, assert_same_bits_on_any_threads

METHODS = ["ward", "single", "complete", "average", "weighted", "centroid", "median"]
every_method = pytest.mark.parametrize("method", METHODS)


def points(rows, cols, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, cols))


@pytest.mark.kernel
@every_method
@pytest.mark.parametrize("shape", [(2, 1), (3, 2), (31, 1), (32, 7), (33, 3), (65, 100), (500, 20)])
def test_agrees_with_scipy_and_the_reference(method, shape):
    X = points(*shape)
    expected = hierarchy.linkage(X, method)
    np.testing.assert_allclose(linkage(X, method), expected, rtol=1e-11)
    np.testing.assert_allclose(linkage(pdist(X), method), expected, rtol=1e-11)
    np.testing.assert_allclose(reference.linkage(X, method), expected, rtol=1e-11)


@pytest.mark.kernel
@pytest.mark.parametrize("method", METHODS[1:5])
@pytest.mark.parametrize("metric", ["cityblock", "sqeuclidean", "cosine", "chebyshev", lambda a, b: abs(a - b).max()])
def test_other_metrics(method, metric):
    X = 100 * points(45, 5)
    np.testing.assert_allclose(linkage(X, method, metric), hierarchy.linkage(X, method, metric), rtol=1e-9)


def ward_distance(a, b):
    return np.sqrt(2 / (1 / len(a) + 1 / len(b))) * np.linalg.norm(a.mean(0) - b.mean(0))


BETWEEN = {
    "ward": ward_distance,
    "centroid": lambda a, b: np.linalg.norm(a.mean(0) - b.mean(0)),
    "single": lambda a, b: cdist(a, b).min(),
    "complete": lambda a, b: cdist(a, b).max(),
    "average": lambda a, b: cdist(a, b).mean(),
}


@pytest.mark.kernel
@pytest.mark.parametrize("method", BETWEEN)
@pytest.mark.parametrize("seed", range(6))
def test_among_ties_every_merge_is_of_a_nearest_pair(method, seed):
    X = np.random.default_rng(seed).integers(3, size=(22, 1 + seed % 4)) / 10
    clusters, between = {i: X[[i]] for i in range(len(X))}, BETWEEN[method]
    for name, (a, b, height, size) in enumerate(linkage(X, method), len(X)):
        least = min(itertools.starmap(between, itertools.combinations(clusters.values(), 2)))
        assert [between(clusters[a], clusters[b]), height] == pytest.approx([least, least], abs=1e-12)
        clusters[name] = np.vstack([clusters.pop(a), clusters.pop(b)])
        assert size == len(clusters[name])


@pytest.mark.kernel
def test_complete_linkage_breaks_exact_ties_as_scipy_does():
    X = np.random.default_rng(0).integers(5, size=(300, 4))
    np.testing.assert_array_equal(linkage(X, "complete"), hierarchy.linkage(X, "complete"))


@pytest.mark.kernel
@every_method
@pytest.mark.parametrize("X", [np.ones((300, 2)), np.eye(100), np.diag(np.linspace(1, 2, 100))])
def test_rows_that_all_have_the_same_nearest(method, X):
    np.testing.assert_allclose(linkage(X, method)[:, 2], hierarchy.linkage(X, method)[:, 2], rtol=1e-11)


@pytest.mark.kernel
@every_method
def test_offset_and_scale_cost_no_digits(method):
    X = (points(200, 4) + 1e8) - 1e8
    expected = linkage(X, method)
    np.testing.assert_allclose(linkage(X + 1e8, method), expected, rtol=1e-13)
    for scale in (1e-200, 1e200):
        np.testing.assert_allclose(linkage(X * scale, method), expected * [1, 1, scale, 1], rtol=1e-11)


@pytest.mark.kernel
@pytest.mark.parametrize("method", ["ward", "single", "average"])
def test_same_bits_on_any_threads(method):
    X = np.random.default_rng(0).integers(2, size=(600, 1200 if method == "single" else 70))
    assert_same_bits_on_any_threads(lambda: linkage(X, method))


@pytest.mark.parametrize("form", [*DENSE_FORMS.values(), pd.DataFrame, np.ndarray.tolist])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_input_forms(form, dtype):
    X = points(40, 3).astype(dtype)
    np.testing.assert_allclose(linkage(form(X), "ward"), hierarchy.linkage(X, "ward"), rtol=1e-11)


@every_method
@pytest.mark.parametrize("form", DENSE_FORMS.values(), ids=DENSE_FORMS)
@pytest.mark.parametrize("filling", [-1, np.nan])
def test_only_the_upper_triangle_of_a_matrix_is_read(method, form, filling):
    X = points(20, 3)
    given = form(np.where(np.tri(20), filling, squareform(pdist(X))))
    np.testing.assert_allclose(linkage(given, method, "precomputed"), linkage(X, method))


def test_optimal_ordering():
    X = points(20, 3)
    np.testing.assert_allclose(
        linkage(X, "ward", optimal_ordering=True), hierarchy.linkage(X, "ward", optimal_ordering=True)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0], [np.nan]],), "NaN"),
        (([[0], [np.inf]], "ward"), "infinit"),
        (([1, np.nan, 1],), "NaN"),
        (([[1e308], [-1e308]],), "so large"),
        (([[1e308], [-1e308]], "ward"), "so large"),
        (([1e200] * 3, "ward"), "so large"),
        (([[1, 2]],), "1 sample"),
        ((np.empty((0, 2)),), "0 sample"),
        ((np.ones((2, 2, 2)),), "dim 3"),
        (([1, 2],), "no number of rows has 2"),
        (([1, -2, 1], "ward"), "negative"),
        ((np.eye(2), "centre"), "'method'"),
        ((np.eye(2), "centroid", "cosine"), "Euclidean"),
        (([1, -2, 1], "median"), "negative"),
        (([1e200] * 3, "median"), "so large"),
        ((np.eye(2), "ward", "cosine"), "Euclidean"),
        (([[1, 1], [0, 0]], "single", "cosine"), "row 1"),
        (([[1, 2], [3, 3]], "single", "correlation"), "'correlation' is NaN"),
        ((np.ones((2, 3)), "single", "precomputed"), "square"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        linkage(*arguments)


def test_sparse_input_is_refused():
    with pytest.raises(TypeError, match="dense"):
        linkage(sparse.eye_array(3))


def test_a_matrix_that_cannot_fit_is_refused(monkeypatch):
    X = points(3000, 1)
    monkeypatch.setattr(_linkage, "_memory_limit", lambda: 1e7)
    with pytest.raises(MemoryError, match="3000 rows"):
        linkage(X, "average")
    assert linkage(X, "ward")[-1, 3] == linkage(X, "single")[-1, 3] == 3000


@pytest.mark.parametrize("method", ["ward", "single"])
def test_ctrl_c(method):
    X = points(300_000, 4)
    assert_interruptible(lambda: linkage(X, method))


def test_progress_counts_merges(capsys):
    linkage(points(50, 2), "ward", verbose=True)
    assert "49/49" in capsys.readouterr().err


@every_method
def test_a_huge_outlier_leaves_the_other_distances_whole(method):
    X = points(20, 2)
    heights = linkage(np.vstack([X, [1e200, 0]]), method)[:-1, 2]
    np.testing.assert_allclose(heights, hierarchy.linkage(X, method)[:, 2], rtol=1e-12)


@every_method
def test_an_outlier_that_would_erase_the_other_distances_is_refused(method):
    with pytest.raises(ValueError, match="would be lost"):
        linkage(np.nan_to_num([[0], [5], [1], [np.inf]]), method)


def test_distances_passed_as_features_draw_a_warning():
    with pytest.warns(hierarchy.ClusterWarning, match="precomputed"):
        linkage(squareform(pdist(points(5, 2))))
