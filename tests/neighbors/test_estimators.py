import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import neighbors
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from brisklearn.reference import neighbors as reference
from tests.support import FORMS, SPARSE_FORMS


def data(columns=4):
    """Training rows, their class codes, and queries."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(300, columns)), rng.integers(3, size=300), rng.normal(size=(40, columns))


@parametrize_with_checks([NearestNeighbors(), KNeighborsClassifier(), KNeighborsRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("columns", [4, 40])
@pytest.mark.parametrize("metric", ["minkowski", "l1", "cosine"])
@pytest.mark.parametrize("weights", ["uniform", "distance", lambda d: np.exp(-d)])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_predictions_are_scikit_learns(columns, metric, weights, layout):
    X, y, queries = data(columns)
    for ours, method in [(KNeighborsClassifier, "predict_proba"), (KNeighborsRegressor, "predict")]:
        model = ours(weights=weights, metric=metric).fit(layout(X), y)
        theirs = getattr(neighbors, ours.__name__)(weights=weights, metric=metric).fit(X, y)
        for asked in (queries, None):
            np.testing.assert_allclose(getattr(model, method)(asked), getattr(theirs, method)(asked), atol=1e-9)


@pytest.mark.kernel
@pytest.mark.parametrize("columns", [4, 40])
@pytest.mark.parametrize("offset", [0, 1e8])
def test_the_reference_agrees_at_any_offset(columns, offset):
    X, y, queries = data(columns)
    classes = KNeighborsClassifier().fit(X + offset, y).predict(queries + offset)
    np.testing.assert_array_equal(classes, reference.classify(X, y, queries, 5))
    means = KNeighborsRegressor().fit(X + offset, y).predict(queries + offset)
    np.testing.assert_allclose(means, reference.regress(X, y, queries, 5))


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_gives_the_same_neighbours(form):
    X, _, queries = data()
    expected = cdist(queries, X).argsort()[:, :5]
    np.testing.assert_array_equal(NearestNeighbors().fit(form(X)).kneighbors(queries)[1], expected, strict=True)
    np.testing.assert_array_equal(NearestNeighbors().fit(X).kneighbors(form(queries), return_distance=False), expected)


def test_several_outputs_are_predicted_apart():
    X, y, queries = data()
    Y = np.column_stack([y, 7 * (X[:, 0] > 0)])
    for kind in (KNeighborsClassifier, KNeighborsRegressor):
        apart = [kind(weights="distance").fit(X, column).predict(queries) for column in Y.T]
        np.testing.assert_allclose(kind(weights="distance").fit(X, Y).predict(queries), np.transpose(apart))


def test_exact_matches_share_all_the_weight():
    model = KNeighborsRegressor(3, weights="distance").fit([[0], [0], [1]], [2, 4, 100])
    assert model.predict([[0]]) == 3


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
@pytest.mark.parametrize("method", ["kneighbors_graph", "radius_neighbors_graph"])
def test_graphs_are_scikit_learns(mode, method):
    X, _, queries = data()
    ours, theirs = (kind(radius=2).fit(X) for kind in (NearestNeighbors, neighbors.NearestNeighbors))
    for asked in (queries, None):
        found, expected = (getattr(model, method)(asked, mode=mode) for model in (ours, theirs))
        assert type(found) is type(expected)
        np.testing.assert_allclose(found.toarray(), expected.toarray())


@pytest.mark.parametrize("radius", [0, 1.5, np.inf])
def test_a_radius_holds_just_the_rows_within_it(radius):
    X, _, queries = data()
    distances, rows = NearestNeighbors().fit(X).radius_neighbors(queries, radius)
    inside = reference.within(X, radius, "euclidean", queries)
    for found, numbers, expected, true in zip(distances, rows, inside, cdist(queries, X), strict=True):
        np.testing.assert_array_equal(numbers, expected)
        np.testing.assert_allclose(found, true[numbers])


@pytest.mark.parametrize("options", [{}, {"algorithm": "brute"}, {"metric": "sqeuclidean"}], ids=str)
def test_each_query_may_have_its_own_radius(options):
    X, _, queries = data()
    model, radii = NearestNeighbors(**options).fit(X), np.linspace(0, 3, len(queries))
    inside = cdist(queries, X, model.effective_metric_) <= radii[:, None]
    np.testing.assert_array_equal(model.radius_neighbors_graph(queries, radii).toarray(), inside)
    for bad, message in [(radii[1:], "39 radii"), (-1, "not negative"), (np.nan, "not negative")]:
        with pytest.raises(ValueError, match=message):
            model.radius_neighbors(queries, bad)


def test_a_fitted_search_can_stand_for_its_rows():
    X, _, _ = data()
    model = NearestNeighbors().fit(X)
    assert (neighbors.kneighbors_graph(model, 3) != neighbors.kneighbors_graph(X, 3)).nnz == 0
    assert (neighbors.radius_neighbors_graph(model, 1) != neighbors.radius_neighbors_graph(X, 1)).nnz == 0
    for source in (model, neighbors.KDTree(X)):
        np.testing.assert_array_equal(NearestNeighbors().fit(source).kneighbors(), model.kneighbors())


def test_a_graph_whose_format_pads_it_with_zeros_is_refused():
    with pytest.raises(TypeError, match="CSR"):
        NearestNeighbors(metric="precomputed").fit(sparse.bsr_array(1 - np.eye(4)))


def test_precomputed_distances_give_the_same_predictions():
    X, y, queries = data()
    plain, model = KNeighborsClassifier().fit(X, y), KNeighborsClassifier(metric="precomputed").fit(cdist(X, X), y)
    np.testing.assert_array_equal(model.predict(cdist(queries, X)), plain.predict(queries))
    np.testing.assert_array_equal(model.predict(None), plain.predict(None))
    with pytest.raises(ValueError, match="fewer than 5"):
        model.predict(plain.kneighbors_graph(queries, 3, "distance"))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_negative_precomputed_distances_are_refused(layout):
    model = NearestNeighbors(n_neighbors=1, metric="precomputed").fit(1 - np.eye(3))
    for search in (model.kneighbors, model.radius_neighbors):
        with pytest.raises(ValueError, match="Negative"):
            search(layout(np.array([[1, 2, -1.0]])))


def test_a_tree_that_is_planted_for_many_queries_finds_the_same_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 2)) @ rng.normal(size=(2, 20))
    found, expected = (NearestNeighbors(algorithm=name).fit(X).kneighbors()[1] for name in ("auto", "brute"))
    np.testing.assert_array_equal(found, expected)


def test_a_damaged_model_is_refused():
    X, _, queries = data()
    model = pickle.loads(pickle.dumps(NearestNeighbors().fit(X)))
    model._tree = model._tree[:-1]
    with pytest.raises(ValueError, match="does not fit"):
        model.kneighbors(queries)
    model.fit(SPARSE_FORMS["csr"](X))._fit_X.indices[0] = 99
    with pytest.raises(ValueError, match="X"):
        model.kneighbors(queries)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_neighbors": 301}, "only 300 rows"),
        ({"metric": "precomputed"}, "square"),
        ({"weights": np.zeros_like}, "sum is not zero"),
        ({"weights": np.sum}, "shape"),
    ],
)
def test_bad_options_are_named(options, message):
    X, y, queries = data()
    with pytest.raises(ValueError, match=message):
        KNeighborsClassifier(**options).fit(X, y).predict(queries)


def test_masked_labels_of_several_outputs_are_refused():
    with pytest.raises(ValueError, match=r"NaN|missing"):
        KNeighborsClassifier(1).fit([[0], [1]], np.ma.masked_equal([[0, 1], [1, 2]], 2))
