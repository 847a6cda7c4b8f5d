from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import lsq_linear
from sklearn import linear_model as sklearn_linear

from brisklearn.linear_model import LinearRegression, Ridge
from brisklearn.reference import descent as reference
from tests.descent.problems import documents, model_of, regression
from tests.support import FORMS, assert_same_bits_on_any_threads

pytestmark = pytest.mark.kernel

both_forms = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])

# Longley (1967), as in NIST's Statistical Reference Datasets: employment, then six predictors.
LONGLEY = np.array(
    [
        [60323, 83.0, 234289, 2356, 1590, 107608, 1947],
        [61122, 88.5, 259426, 2325, 1456, 108632, 1948],
        [60171, 88.2, 258054, 3682, 1616, 109773, 1949],
        [61187, 89.5, 284599, 3351, 1650, 110929, 1950],
        [63221, 96.2, 328975, 2099, 3099, 112075, 1951],
        [63639, 98.1, 346999, 1932, 3594, 113270, 1952],
        [64989, 99.0, 365385, 1870, 3547, 115094, 1953],
        [63761, 100.0, 363112, 3578, 3350, 116219, 1954],
        [66019, 101.2, 397469, 2904, 3048, 117388, 1955],
        [67857, 104.6, 419180, 2822, 2857, 118734, 1956],
        [68169, 108.4, 442769, 2936, 2798, 120445, 1957],
        [66513, 110.8, 444546, 4681, 2637, 121950, 1958],
        [68655, 112.6, 482704, 3813, 2552, 123366, 1959],
        [69564, 114.2, 502601, 3931, 2514, 125368, 1960],
        [69331, 115.7, 518173, 4806, 2572, 127852, 1961],
        [70551, 116.9, 554894, 4007, 2827, 130081, 1962],
    ]
)


def exact_solution(X, y, alpha=0):
    """The normal equations in rational arithmetic: the coefficients, and last the intercept."""
    rows = np.vectorize(Fraction)(np.column_stack([X, np.ones(len(y)), y]))
    system = rows[:, :-1].T @ rows
    for j in range(X.shape[1]):
        system[j, j] += Fraction(alpha)
    for j in range(len(system)):
        pivot_row = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot_row)
        system[j] = pivot_row
    return system[:, -1].astype(float)


def least_norm_solution(X, Y, alpha=0.0, weights=None, fit_intercept=True):
    """By the singular values of the rows themselves."""
    roots = np.ones((len(X), 1)) if weights is None else np.sqrt(weights)[:, None]
    x_mean, y_mean = (np.average(a, axis=0, weights=weights) * fit_intercept for a in (X, Y))
    U, s, Vt = np.linalg.svd((X - x_mean) * roots, full_matrices=False)
    gains = np.divide(s, s**2 + alpha, out=np.zeros_like(s), where=s > 1e-10)
    coef = Vt.T * gains @ U.T @ ((Y - y_mean) * roots)
    return np.column_stack([coef.T, y_mean - x_mean @ coef])


@given(
    st.integers(1, 80),
    st.integers(1, 40),
    st.integers(1, 3),
    st.sampled_from([0.0, 1e-9, 2.0]),
    st.sampled_from(list(FORMS)),
    st.booleans(),
    st.booleans(),
    st.booleans(),
)
def test_any_shape_agrees_with_the_singular_values(rows, cols, targets, alpha, form, weighted, collinear, intercept):
    X, Y = regression(rows, cols, (targets,))
    if collinear:
        X = np.column_stack([X, 3 * X[:, 0] - X[:, -1], np.full(rows, 0.1), np.zeros(rows)])
    weights = (1.0 + np.arange(rows)) % 3 if weighted else None
    model = Ridge(alpha, fit_intercept=intercept).fit(FORMS[form](X), Y, weights)
    np.testing.assert_allclose(model_of(model), least_norm_solution(X, Y, alpha, weights, intercept), atol=1e-7)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_tall_data_agrees_with_the_reference(dtype):
    X, y = regression(5000, 70)
    X = X.astype(dtype)
    model = Ridge(3.0).fit(X, y)
    assert model.coef_.dtype == model.predict(X).dtype == dtype
    expected = np.append(*reference.least_squares(X.astype(float), y, 3.0))
    np.testing.assert_allclose(model_of(model)[0], expected, rtol=1e-6 if dtype == np.float32 else 1e-9)


@both_forms
def test_longley(form):
    X, y = LONGLEY[:, 1:], LONGLEY[:, 0]
    model = LinearRegression().fit(form(X), y)
    np.testing.assert_allclose(model_of(model)[0], exact_solution(X, y), rtol=1e-10)
    assert model.intercept_ == pytest.approx(-3482258.63459582, rel=1e-10)


@both_forms
@pytest.mark.parametrize("ratio", [1.0, 0.1])
def test_wampler(ratio, form):
    powers = np.arange(21.0)[:, None] ** np.arange(1, 6)
    coef = ratio ** np.arange(1, 6)
    np.testing.assert_allclose(model_of(LinearRegression().fit(form(powers), 1 + powers @ coef))[0], [*coef, 1], 1e-8)


@both_forms
@pytest.mark.parametrize("alpha", [0, 1e-6])
@pytest.mark.parametrize("degree", [4, 6, 8, 10])
def test_polynomial_features(degree, alpha, form):
    rng = np.random.default_rng(0)
    x = rng.uniform(3, 9, 40)
    X, y = x[:, None] ** np.arange(1, degree + 1), np.sin(2 * x) + rng.normal(size=40) / 10
    found = model_of(Ridge(alpha).fit(form(X), y))[0]
    np.testing.assert_allclose(found, exact_solution(X, y, alpha), rtol=1e-5 if degree > 6 else 1e-7)


@both_forms
@pytest.mark.parametrize("offsets", [[0, 0], [1.7e9, 0], [0, 1.7e9]])
@pytest.mark.parametrize("model", [LinearRegression(), Ridge(1e-8)])
def test_columns_in_very_different_units(model, offsets, form):
    X = np.random.default_rng(0).normal(size=(200, 2)) * [1, 1e9]
    np.testing.assert_allclose(model.fit(form(X + offsets), X @ [2, 3e-9]).coef_, [2, 3e-9], rtol=1e-6)


@both_forms
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e9, 0), (1e-9, 0), (1, 100)])
def test_collinear_columns_get_the_least_norm_in_the_users_units(unit, offset, dtype, form):
    x, other = np.random.default_rng(0).normal(size=(2, 200))
    X = np.column_stack([x * unit + offset, 3 * x * unit, other]).astype(dtype)
    coef = LinearRegression().fit(form(X), 2 * x + other).coef_
    np.testing.assert_allclose(coef * [unit, unit, 1], [0.2, 0.6, 1], rtol=1e-4 if dtype == np.float32 else 1e-9)


def test_nearly_collinear_columns_are_told_apart():
    x, other = np.random.default_rng(0).normal(size=(2, 200_000))
    model = LinearRegression().fit(np.column_stack([x, x + 1e-8 * other]), other)
    np.testing.assert_allclose(model.coef_, [-1e8, 1e8], rtol=1e-6)
    assert model.rank_ == 2


def test_one_hot_columns_get_the_least_norm():
    rng = np.random.default_rng(0)
    X = np.hstack([np.eye(levels)[rng.integers(levels, size=3000)] for levels in (3, 20, 40)])
    Y = X @ rng.normal(size=(63, 1)) + rng.normal(size=(3000, 1))
    dense, from_sparse = LinearRegression().fit(X, Y), LinearRegression().fit(sparse.csr_array(X), Y)
    assert dense.rank_ == 60
    for model in (dense, from_sparse):
        np.testing.assert_allclose(model_of(model), least_norm_solution(X, Y), atol=1e-9)


@pytest.mark.parametrize("alpha", [0.0, 0.5])
@pytest.mark.parametrize("fit_intercept", [False, True])
def test_wide_sparse_data_is_solved_by_iteration(alpha, fit_intercept):
    X, labels = documents(100, 2500)
    Y = np.column_stack([labels * 1e6 + 1e9, labels == 1])
    model = Ridge(alpha, fit_intercept=fit_intercept, tol=1e-8).fit(X, Y)
    assert model.solver_ == "sparse_cg"
    expected = least_norm_solution(X.toarray(), Y, alpha, fit_intercept=fit_intercept)
    units = abs(expected[:, :-1]).max(axis=1, keepdims=True)
    np.testing.assert_allclose(model_of(model) / units, expected / units, atol=1e-6)


def test_iteration_drops_no_column_for_its_units():
    rng = np.random.default_rng(0)
    X = sparse.hstack(
        [sparse.eye_array(2100).tocsr()[rng.integers(2100, size=9000)], rng.normal(size=(9000, 2)) * [1e9, 1e-9]]
    )
    model = LinearRegression().fit(X, X @ np.append(rng.normal(size=2100), [3e-9, 2e9]))
    assert model.n_iter_ > 1
    np.testing.assert_allclose(model.coef_[-2:], [3e-9, 2e9], rtol=1e-6)


@pytest.mark.parametrize("cols", [8, 2500])
def test_each_target_has_its_own_alpha(cols):
    X, _ = documents(100, cols)
    Y = np.random.default_rng(0).normal(size=(100, 3))
    expected = [model_of(Ridge(alpha).fit(X, y))[0] for alpha, y in zip([1, 9, 1], Y.T, strict=True)]
    np.testing.assert_allclose(model_of(Ridge([1, 9, 1]).fit(X, Y)), expected, atol=1e-3)
    with pytest.raises(ValueError, match="each of the 3 target"):
        Ridge([1, 2]).fit(X, Y)


@pytest.mark.parametrize("alpha", [0.0, 30.0])
def test_positive_coefficients_agree_with_scipy(alpha):
    X, y = regression(100, 8)
    A = np.vstack([X - X.mean(axis=0), alpha**0.5 * np.eye(8)])
    expected = lsq_linear(A, np.append(y - y.mean(), np.zeros(8)), (0, np.inf), "bvls").x
    assert 0 < np.count_nonzero(expected) < 8
    np.testing.assert_allclose(Ridge(alpha, positive=True).fit(X, y).coef_, expected, atol=1e-9)


@pytest.mark.parametrize("name", ["LinearRegression", "Ridge"])
@pytest.mark.parametrize("targets", [(), (1,), (2,)])
@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("shape", [(50, 6), (6, 50)])
def test_attributes_have_scikit_learns_shapes(name, targets, fit_intercept, shape):
    X, y = regression(*shape, targets)
    model = {"LinearRegression": LinearRegression, "Ridge": Ridge}[name](fit_intercept=fit_intercept).fit(X, y)
    expected = getattr(sklearn_linear, name)(fit_intercept=fit_intercept).fit(X, y)
    for attribute in vars(expected).keys() & {"coef_", "intercept_", "rank_", "singular_"}:
        np.testing.assert_allclose(getattr(model, attribute), getattr(expected, attribute), atol=1e-9, strict=True)
    twin = model.to_sklearn()
    assert type(twin) is type(expected)
    np.testing.assert_allclose(model.predict(X), twin.predict(X), rtol=1e-9, strict=True)


def test_threads_do_not_change_the_bits():
    X, y = regression(20_000, 30)
    assert_same_bits_on_any_threads(lambda: model_of(LinearRegression().fit(X, y)))


@pytest.mark.kernel
@pytest.mark.parametrize(("spread", "iterates"), [(0, True), (3, False)])
def test_sparse_data_is_factored_only_if_iteration_is_slow(spread, iterates):
    rng = np.random.default_rng(0)
    X = sparse.csr_array(sparse.random_array((3000, 500), density=0.01, rng=rng) * 10 ** (spread * rng.random(500)))
    y = rng.normal(size=3000)
    found, expected = LinearRegression().fit(X, y), LinearRegression().fit(X.toarray(), y)
    assert (found.n_iter_ > 1) == iterates
    np.testing.assert_allclose(found.coef_, expected.coef_, atol=1e-7)


@pytest.mark.kernel
@pytest.mark.parametrize("unit", [1, 1e2, 1e4, 1e7])
def test_wide_sparse_ridge_reaches_its_optimum_with_some_columns_in_other_units(unit):
    X, y = documents(rows=300, cols=8000)
    X = sparse.hstack([X, unit * np.random.default_rng(0).normal(size=(300, 3)) * [1, 3, 10]], format="csr")
    found, expected = Ridge().fit(X, y), Ridge().fit(X.toarray(), y)
    np.testing.assert_allclose(found.predict(X), expected.predict(X), atol=5e-3)


def test_nan_keeps_its_column_number_among_empty_columns():
    X = sparse.csr_array(([1.0, np.nan, 2.0], ([0, 1, 2], [5, 4000, 7])), shape=(3, 5000))
    with pytest.raises(ValueError, match="NaN at row 1, column 4000"):
        Ridge().fit(X, [1, 2, 3])
