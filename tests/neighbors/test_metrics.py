import pickle
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import DistanceMetric
from sklearn.metrics.pairwise import haversine_distances, nan_euclidean_distances

from brisklearn.neighbors import NearestNeighbors
from tests.support import DENSE_FORMS, assert_interruptible, assert_same_bits_on_any_threads

WEIGHTS = np.array([1, 0.5, 3, 0, 2])
PRECISION = np.diag(WEIGHTS + 1) + 0.5
NUMERIC = [
    *((name, {}) for name in ("euclidean", "cityblock", "cosine", "chebyshev", "sqeuclidean", "correlation")),
    ("canberra", {}),
    *(("minkowski", {"p": p}) for p in (0.5, 1.5, 3, np.inf)),
    *(("minkowski", {"p": p, "w": WEIGHTS}) for p in (1, 2, 3, np.inf)),
    ("seuclidean", {"V": WEIGHTS + 1}),
    ("mahalanobis", {"VI": PRECISION}),
]
SETS = ["hamming", "jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]


def normal(rows, columns=5, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def assert_searches_by(distances, X, queries, **options):
    """Check both searches, for one query, several and the training rows, against a function of two matrices."""
    model = pickle.loads(pickle.dumps(NearestNeighbors(p=None, **options).fit(X)))
    for asked in (queries[:1], queries, None):
        table = distances(X if asked is None else asked, X)
        if asked is None:
            np.fill_diagonal(table, np.inf)
        found, rows = model.kneighbors(asked, 7)
        np.testing.assert_allclose(found, np.sort(table)[:, :7], atol=1e-12)
        np.testing.assert_allclose(found, np.take_along_axis(table, rows, 1), atol=1e-12)
        radius = np.quantile(table[np.isfinite(table)], 0.2) + 1e-9
        graph = model.radius_neighbors_graph(asked, radius)
        np.testing.assert_array_equal(graph.toarray(), table <= radius)


@pytest.mark.kernel
@pytest.mark.parametrize("algorithm", ["auto", "brute"])
@pytest.mark.parametrize(("metric", "params"), NUMERIC, ids=str)
def test_distances_are_scipys(algorithm, metric, params):
    options = {"metric": metric, "metric_params": params, "algorithm": algorithm}
    assert_searches_by(partial(cdist, metric=metric, **params), normal(300), normal(20, seed=1), **options)


@pytest.mark.kernel
@pytest.mark.parametrize("metric", SETS)
def test_distances_between_sets_are_scipys(metric):
    assert_searches_by(partial(cdist, metric=metric), normal(100, 30) > 0, normal(20, 30, 1) > 0, metric=metric)


@pytest.mark.kernel
def test_other_distances_are_scikit_learns():
    bray_curtis = DistanceMetric.get_metric("braycurtis")
    for metric in ("braycurtis", bray_curtis):
        assert_searches_by(bray_curtis.pairwise, normal(100), normal(20, seed=1), metric=metric)
    assert_searches_by(haversine_distances, normal(300, 2), normal(20, 2, 1), metric="haversine")
    gappy = np.where(normal(120, seed=2) > 1.3, np.nan, normal(120))
    assert_searches_by(nan_euclidean_distances, gappy[:100], gappy[100:], metric="nan_euclidean")


def negative_product(a, b, shift):
    return shift - a @ b


def test_a_function_need_not_be_a_true_metric():
    options = {"metric": negative_product, "metric_params": {"shift": 3}}
    assert_searches_by(lambda A, B: 3 - A @ B.T, normal(30), normal(4, seed=1), **options)


def manhattan(a, b):
    return np.abs(a - b).sum()


def test_a_function_that_is_a_true_metric_is_spared_most_pairs():
    X, calls = normal(150, 2).round(1), []
    assert_searches_by(partial(cdist, metric="cityblock"), X, normal(9, 2, 1), metric=manhattan, algorithm="ball_tree")
    NearestNeighbors(metric=lambda a, b: calls.append(1) or manhattan(a, b), algorithm="ball_tree").fit(X).kneighbors()
    assert len(calls) < 150**2 / 4


def squared(a, b):
    return (a - b) @ (a - b)


def shortcut(a, b):
    """A true metric among rows that end in 0, which the training rows do."""
    return manhattan(a[:-1], b[:-1]) ** (2 if a[-1] or b[-1] else 1)


@pytest.mark.parametrize("metric", [squared, shortcut])
def test_a_function_that_breaks_the_triangle_inequality_is_called_for_every_pair(metric):
    X, queries = normal(130, 3) * [1, 1, 0], normal(5, 3, 1)
    assert_searches_by(partial(cdist, metric=metric), X, queries, metric=metric, algorithm="ball_tree")


def test_by_default_a_function_that_breaks_the_inequality_for_one_pair_loses_no_neighbour():
    X = np.arange(300.0)[:, None]

    def linked(a, b):
        return 0.5 if {a[0], b[0]} == {101, 202} else abs(a[0] - b[0])

    assert NearestNeighbors(n_neighbors=2, metric=linked).fit(X).kneighbors([[101]])[1].tolist() == [[101, 202]]


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis"])
def test_variances_default_to_those_of_the_training_rows_at_any_offset_and_scale(metric):
    X = normal(60)
    distances, _ = NearestNeighbors(metric=metric).fit((X + 1e6) * np.logspace(-8, 8, 5)).kneighbors()
    given = {"V": X.var(axis=0, ddof=1)} if metric == "seuclidean" else {"VI": np.linalg.inv(np.cov(X.T))}
    np.testing.assert_allclose(distances, np.sort(cdist(X, X, metric, **given))[:, 1:6], rtol=1e-7)


def test_a_semi_definite_precision_ignores_the_directions_that_it_lacks():
    params = {"VI": np.diag(WEIGHTS)}
    distances = partial(cdist, metric="mahalanobis", **params)
    assert_searches_by(distances, normal(40), normal(9, seed=1), metric="mahalanobis", metric_params=params)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_variances_and_images_that_overflow_are_refused():
    for metric in ("seuclidean", "mahalanobis"):
        with pytest.raises(ValueError, match="finite, positive"):
            NearestNeighbors(metric=metric).fit(normal(9) * 1e200)
    model = NearestNeighbors(metric="seuclidean", metric_params={"V": np.full(5, 1e-300)}, algorithm="brute")
    with pytest.raises(ValueError, match="too large"):
        model.fit(np.vstack([normal(9), np.full(5, 1e200)])).kneighbors(normal(1))


def test_a_model_whose_weights_do_not_fit_its_rows_is_refused():
    model = NearestNeighbors(metric="seuclidean", algorithm="brute").fit(normal(9))
    model._fit_X = normal(9, 40)
    for queries in (None, normal(1)):
        with pytest.raises(ValueError, match=r"columns|do not fit"):
            model.kneighbors(queries)


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis", "correlation"])
def test_a_copy_of_a_row_is_at_exactly_zero(metric):
    X = normal(90, 37)
    model = NearestNeighbors(n_neighbors=1, metric=metric).fit(np.asfortranarray(X))
    assert not model.kneighbors(X[:1])[0].any()
    assert not model.kneighbors(X[5:22])[0].any()


def test_a_high_power_does_not_overflow():
    distances, _ = NearestNeighbors(n_neighbors=1, p=500).fit([[0, 0], [1e4, 1e4]]).kneighbors()
    np.testing.assert_allclose(distances, 1e4 * 2 ** (1 / 500))


@pytest.mark.parametrize("metric", ["sqeuclidean", "haversine"])
def test_a_radius_ends_exactly_at_the_distances_reported(metric):
    model, query = NearestNeighbors(metric=metric).fit(normal(50, 2)), normal(1, 2, 1)
    for count, radius in enumerate(model.kneighbors(query, 50)[0][0], 1):
        assert model.radius_neighbors_graph(query, radius).nnz == count
        assert model.radius_neighbors_graph(query, np.nextafter(radius, 0)).nnz == count - 1


def test_rows_with_no_column_in_common_are_infinitely_far():
    model = NearestNeighbors(n_neighbors=2, metric="nan_euclidean").fit([[np.nan, 1], [3, 1]])
    np.testing.assert_array_equal(model.kneighbors([[3, np.nan]]), [[[0, np.inf]], [[1, 0]]])


@pytest.mark.parametrize("form", DENSE_FORMS.values(), ids=DENSE_FORMS)
def test_any_form_gives_the_same_neighbours(form):
    X = normal(70, 30).astype(np.float32)
    model = NearestNeighbors(metric="chebyshev").fit(form(X))
    np.testing.assert_array_equal(model.kneighbors(sparse.csr_array(X))[1], cdist(X, X, "chebyshev").argsort()[:, :5])


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev"])
@pytest.mark.parametrize("queries", [1, 20, 300])
def test_threads_do_not_change_the_answer(metric, queries):
    X = (normal(4000, 30) > 0).astype(float)
    model = NearestNeighbors(metric=metric, radius=3 if metric == "euclidean" else 0.5).fit(X)
    assert_same_bits_on_any_threads(
        lambda: (*model.kneighbors(X[:queries]), model.radius_neighbors_graph(X[:queries]).indices)
    )


@pytest.mark.parametrize("metric", ["euclidean", "canberra"])
def test_ctrl_c_stops_a_search_by_radius(metric):
    model = NearestNeighbors(metric=metric, algorithm="brute", radius=0.01).fit(normal(300_000, 8))
    assert_interruptible(model.radius_neighbors)


@pytest.mark.parametrize(
    ("metric", "params", "message"),
    [
        ("euclid", None, "'metric' parameter"),
        ("cosine", {"w": 1}, "does not take"),
        ("minkowski", {"w": [1, 2]}, r"shape \(5,\)"),
        ("minkowski", {"w": -WEIGHTS}, "negative"),
        ("seuclidean", {"V": WEIGHTS}, "column 3"),
        ("mahalanobis", {"VI": -PRECISION}, "semi-definite"),
        ("mahalanobis", {"V": np.ones((5, 5))}, "has an inverse"),
        ("haversine", None, "2 columns"),
        ("pyfunc", None, "func"),
        (lambda a, b: np.nan, None, "returned NaN"),
    ],
)
def test_bad_metrics_are_named(metric, params, message):
    with pytest.raises(ValueError, match=message):
        NearestNeighbors(metric=metric, metric_params=params).fit(normal(9)).kneighbors()


def test_a_dense_metric_refuses_sparse_rows():
    with pytest.raises(ValueError, match="sparse"):
        NearestNeighbors(metric="jaccard").fit(sparse.eye_array(3))
