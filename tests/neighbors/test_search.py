import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from brisklearn._base.call import native_call
from brisklearn._base.validation import as_matrix
from brisklearn._native import neighbors as kernels
from brisklearn.reference import neighbors as reference
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

METRICS = {"euclidean": "euclidean", "cosine": "cosine", "manhattan": "cityblock"}
LAYOUTS = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])


def nearest(X, k, metric="euclidean", queries=None):
    return kernels.nearest(native_call(None), X, k, metric, queries)


def approximately(X, k, metric="euclidean", guide=None):
    return kernels.nearest_approximately(native_call(None), X, k, metric, X if guide is None else guide)


def in_tree(X, k, metric="euclidean", queries=None):
    tree = kernels.plant_tree(native_call(None), X, 1, metric)
    assert tree is not None
    return kernels.nearest(native_call(None), X, k, metric, queries, tree=tree)


def normal(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def assert_exact(found, X, metric="euclidean", queries=None):
    """Compare with distances made from differences, which nothing cancels in. Ties go to the lower row."""
    rows, distances = found
    table = cdist(X if queries is None else queries, X, METRICS[metric])
    if queries is None:
        np.fill_diagonal(table, np.inf)
    rounding = {"rtol": 1e-12, "atol": 1e-14 if metric == "cosine" else 0}
    np.testing.assert_allclose(distances, np.sort(table)[:, : rows.shape[1]], **rounding)
    np.testing.assert_allclose(distances, np.take_along_axis(table, rows, 1), **rounding)
    assert (np.diff(np.sort(rows)) > 0).all()


@pytest.mark.kernel
@LAYOUTS
@pytest.mark.parametrize("metric", METRICS)
@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 300), st.integers(1, 40), st.floats(0, 1), st.sampled_from([np.float32, np.float64]))
def test_neighbours_are_exact_at_any_shape(layout, metric, rows, columns, share, dtype):
    X, queries = normal(rows, columns).astype(dtype), normal(50, columns, 1)
    X[:, 1:] *= X[:, 1:] > 0
    k = 1 + int(share**3 * (rows - 2))
    assert_exact(nearest(layout(X), k, metric), X, metric)
    assert_exact(nearest(layout(X), k + 1, metric, layout(queries)), X, metric, queries)


@pytest.mark.kernel
@pytest.mark.parametrize("metric", METRICS)
def test_the_reference_agrees(metric):
    X = normal(1100, 7)
    for found, expected in zip(nearest(X, 10, metric), reference.nearest(X, 10, metric), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)


AWKWARD = {
    "offset": lambda X: X + 1e8,
    "tiny": lambda X: X * 1e-100,
    "huge": lambda X: X * 1e100,
    "far clusters": lambda X: X + 1e9 * (np.arange(len(X)) % 3)[:, None],
    "outliers": lambda X: np.vstack([X[:3] * 1e30, X]),
    "uneven columns": lambda X: X * np.logspace(-6, 6, X.shape[1]),
    "ties": lambda X: (X > 0).astype(float),
    "duplicates": lambda X: X[np.arange(len(X)) % 4],
    "constant": np.zeros_like,
}


@pytest.mark.kernel
@LAYOUTS
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("kind", AWKWARD)
def test_rounding_never_costs_a_neighbour(layout, metric, kind):
    X = AWKWARD[kind](normal(300, 6))
    assert_exact(nearest(layout(X), 8, metric), X, metric)
    assert_exact(nearest(layout(X), 8, metric, layout(X[2:4])), X, metric, X[2:4])
    assert_exact(nearest(layout(X), 8, metric, layout(X[2:40])), X, metric, X[2:40])


@pytest.mark.kernel
@LAYOUTS
@pytest.mark.parametrize("kind", AWKWARD)
def test_rounding_never_costs_a_row_within_a_radius(layout, kind):
    X = layout(AWKWARD[kind](normal(300, 6)))
    rows, distances = nearest(X, X.shape[0] - 1)
    radius = distances[9, 40]
    for tree in (None, kernels.plant_tree(native_call(None), X, 1, "euclidean")):
        reach = radius if tree is None else radius * (1 + 1e-14)  # a tree sums in another order
        found, _, starts = kernels.within(native_call(None), X, np.array([reach]), "euclidean", tree=tree)
        inside = distances <= reach
        np.testing.assert_array_equal(np.diff(starts), inside.sum(axis=1))
        np.testing.assert_array_equal(np.sort(found), np.sort(rows[inside]))


@pytest.mark.kernel
@LAYOUTS
@pytest.mark.parametrize("unit", [1e-200, 1e170, 1e300])
@pytest.mark.parametrize("count", [1, 5])
def test_distances_whose_squares_are_out_of_range_are_right(layout, unit, count):
    X = np.vstack([normal(200, 2), np.array([[9, 9], [3, 0], [3, 4], [0, 0]]) * unit])
    rows, distances = nearest(layout(X), 2, queries=layout(np.tile([3 * unit, 3 * unit], (count, 1))))
    np.testing.assert_array_equal(rows, [[202, 201]] * count)
    np.testing.assert_allclose(distances, [[unit, 3 * unit]] * count)


def test_a_far_query_is_measured_in_a_tree():
    np.testing.assert_allclose(in_tree(normal(300, 2), 3, queries=np.array([[3e170, 4e170]]))[1], 5e170)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("count", [1, 5, 200])
@pytest.mark.parametrize("row", [0, 299])
def test_references_that_are_not_finite_are_refused(value, metric, count, row):
    X = normal(300, 3)
    X[row, 1] = value
    with pytest.raises(ValueError, match=f"at row {row}, column 1"):
        nearest(X, 3, metric, normal(count, 3, 1))


@LAYOUTS
def test_distances_that_are_spread_unevenly_come_sorted(layout):
    X = np.exp(30 * normal(500, 1)).round()
    assert_exact(nearest(layout(X), 400, "manhattan"), X, "manhattan")


def test_the_columns_of_a_sparse_row_may_come_in_any_order():
    X = normal(100, 6) + 50
    backwards = sparse.csr_array((X[:, ::-1].ravel(), np.tile(np.arange(6)[::-1], 100), np.arange(0, 601, 6)))
    assert_exact(nearest(backwards, 5, queries=sparse.csr_array(X + 0.1)), X, queries=X + 0.1)


@pytest.mark.kernel
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 600), st.integers(1, 24), st.floats(0, 1), st.sampled_from([np.float32, np.float64]))
def test_a_tree_is_exact_at_any_shape(metric, rows, columns, share, dtype):
    X, queries = normal(rows, columns).astype(dtype), normal(50, columns, 1)
    k = 1 + int(share**3 * (rows - 2))
    assert_exact(in_tree(X, k, metric), X, metric)
    assert_exact(in_tree(X, k + 1, metric, queries), X, metric, queries)


@pytest.mark.kernel
@pytest.mark.parametrize("kind", ["offset", "far clusters", "outliers", "uneven columns", "ties", "duplicates"])
def test_a_deep_tree_finds_the_same_rows_as_the_product(kind):
    X = AWKWARD[kind](normal(4500, 3))
    np.testing.assert_array_equal(in_tree(X, 8, queries=X[3:300])[0], nearest(X, 8, queries=X[3:300])[0])


@pytest.mark.parametrize("X", [normal(5000, 20), normal(50, 2) * 1e-200, normal(50, 2) * 1e200])
def test_no_tree_is_kept_that_would_be_slow_or_inexact(X):
    assert kernels.plant_tree(native_call(None), X, 5, "euclidean") is None


@LAYOUTS
def test_ties_go_to_the_lower_row(layout):
    X = np.random.default_rng(0).integers(0, 3, (400, 4)).astype(float)
    np.testing.assert_array_equal(
        nearest(layout(X), 9, queries=layout(X))[0], cdist(X, X).argsort(kind="stable")[:, :9]
    )


@LAYOUTS
def test_cosine_ignores_length_and_puts_empty_rows_at_distance_one(layout):
    X = np.array([[0, 0], [0, 0], [1e-200, 0], [1e200, 1e200]])
    rows, distances = nearest(layout(X), 2, "cosine")
    np.testing.assert_array_equal(rows[:, 0], [1, 0, 3, 2])
    np.testing.assert_allclose(distances, [[0, 1], [0, 1], [1 - 0.5**0.5, 1], [1 - 0.5**0.5, 1]])


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_gives_the_same_neighbours(form):
    X = normal(150, 9)
    assert_exact(nearest(as_matrix(form(X)), 5), X)
    assert_exact(nearest(X, 5, queries=as_matrix(form(X))), X, queries=X)


@pytest.mark.kernel
@LAYOUTS
@pytest.mark.parametrize("metric", METRICS)
def test_the_approximate_search_finds_nearly_all_on_data_of_low_rank(layout, metric):
    X = normal(12_000, 6) @ normal(6, 12, 1)
    guide = X / np.linalg.norm(X, axis=1, keepdims=True) if metric == "cosine" else X
    rows, distances = approximately(layout(X), 15, metric, guide)
    true_rows, true_distances = (part[:, 1:] for part in nearest(X, 16, metric, X[:300]))
    assert (rows[:300, :, None] == true_rows[:, None]).any(axis=2).mean() > 0.99
    same = rows[:300] == true_rows
    np.testing.assert_allclose(distances[:300][same], true_distances[same], rtol=1e-9)


@LAYOUTS
def test_a_guide_that_says_nothing_costs_no_neighbours(layout):
    X = normal(6000, 5)
    np.testing.assert_array_equal(approximately(layout(X), 5, guide=normal(6000, 2, 1))[0], nearest(X, 5)[0])


def test_a_row_whose_cells_are_empty_still_gets_its_neighbours():
    # Nearly all centres coincide, and all but the first of those have no members.
    X = np.zeros((12_000, 2))
    X[:30] = normal(30, 2)
    rows, distances = approximately(X, 40)
    assert (rows != np.arange(len(X))[:, None]).all()
    assert (np.diff(np.sort(rows)) > 0).all()
    np.testing.assert_allclose(distances, np.linalg.norm(X[rows] - X[:, None], axis=2))


def test_precomputed_distances_are_read_without_the_diagonal():
    X = normal(120, 3)
    for matrix in (cdist(X, X), sparse.csr_array(cdist(X, X))):
        assert_exact(nearest(matrix, 7, "precomputed"), X)


def test_a_short_row_of_a_graph_is_filled_up():
    graph = sparse.csr_array(([0.0, 2, 1, 3], [1, 0, 2, 0], [0, 1, 3, 4]), shape=(3, 3))
    rows, distances = nearest(graph, 2, "precomputed")
    np.testing.assert_array_equal(rows, [[1, -1], [2, 0], [0, -1]])
    np.testing.assert_array_equal(distances, [[0, np.inf], [1, 2], [3, np.inf]])


def test_threads_do_not_change_the_answer():
    X = normal(9000, 4).round(1)
    assert_same_bits_on_any_threads(lambda: nearest(X[:1500], 10) + approximately(X, 5) + in_tree(X, 5))


def test_ctrl_c_stops_a_search():
    X = normal(200_000, 8)
    assert_interruptible(lambda: nearest(X, 5))
    assert_interruptible(lambda: in_tree(X, 100))


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (lambda X: nearest(X, 10), "Cannot find 10 neighbours among 9 rows"),
        (lambda X: nearest(X, 0), "Cannot find 0"),
        (lambda X: nearest(X, 1, queries=X[:, :2]), "2 columns"),
        (lambda X: nearest(X * np.nan, 1), "NaN"),
        (lambda X: nearest(X, 1, queries=X * np.inf), "infinity"),
        (lambda X: nearest(sparse.csr_array(X), 1, queries=X), "sparse queries"),
        (lambda X: approximately(X, 1, guide=X[:5]), "guide"),
    ],
)
def test_bad_input_is_named(search, message):
    with pytest.raises(ValueError, match=message):
        search(normal(10, 3))
