"""What all the linear estimators promise alike."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from brisklearn.svm import LinearSVC
from tests.descent.problems import classification, documents, model_of

ESTIMATORS = [LinearRegression(), Ridge(), LogisticRegression(), LinearSVC()]
OTHER_MACHINES = [LinearSVC(loss="hinge"), LinearSVC(loss="hinge", dual=True), LinearSVC("l1")]
each_solver = pytest.mark.parametrize(
    "estimator", [*ESTIMATORS, Ridge(solver="gd"), Ridge(fit_intercept=False), *OTHER_MACHINES], ids=repr
)


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@each_solver
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(3000, 4), (10, 30)])
@pytest.mark.parametrize(
    ("value", "message"), [(np.nan, "NaN at row 8, column 2"), (-np.inf, "infinity at row 8"), (1e300, "large")]
)
def test_bad_values_are_named(estimator, form, shape, value, message):
    X, y = classification(*shape)
    X[8, 2] = value
    with pytest.raises(ValueError, match=message):
        clone(estimator).fit(form(X), y)


@each_solver
def test_bad_shapes_are_named(estimator):
    X, y = classification()
    with pytest.raises(ValueError, match="0 sample"):
        clone(estimator).fit(X[:0], y[:0])
    with pytest.raises(ValueError, match="Expected 2D"):
        clone(estimator).fit(X[:, 0], y)
    with pytest.raises(ValueError, match="X has 200 and y has 199"):
        clone(estimator).fit(X, y[1:])


@pytest.mark.kernel
@pytest.mark.parametrize("cols", [60, 3000])
@pytest.mark.parametrize("estimator", [*ESTIMATORS[1:], LogisticRegression(l1_ratio=1, C=9)], ids=repr)
def test_the_order_of_a_rows_entries_does_not_matter(estimator, cols):
    X, y = documents(cols=cols)
    backwards = sparse.csr_array((X.data[::-1], X.indices[::-1], X.nnz - X.indptr[::-1]), X.shape)
    assert not backwards.has_sorted_indices
    estimator = clone(estimator).set_params(tol=1e-9)
    expected = model_of(estimator.fit(X, y))
    np.testing.assert_allclose(model_of(estimator.fit(backwards, y[::-1])), expected, atol=1e-5)
    np.testing.assert_allclose(estimator.predict(backwards)[::-1], estimator.predict(X), atol=1e-12)
    np.testing.assert_allclose(estimator.predict(backwards[-1:]), estimator.predict(X)[:1], atol=1e-12)


@pytest.mark.parametrize(
    "estimator",
    [
        Ridge(solver="lbfgs"),
        Ridge(solver="lsqr", positive=True),
        LogisticRegression(solver="liblinear"),
        LogisticRegression(solver="liblinear", l1_ratio=0.5, max_iter=1000),
        LogisticRegression(solver="liblinear", alpha=0),
        LogisticRegression(alpha=5, random_state=np.random.default_rng(0)),
        LinearSVC("l1", dual=True),
        LinearSVC(loss="hinge", dual=False, C=0.01),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(liblinear|intercept_scaling).* deprecated:FutureWarning")
def test_scikit_learn_can_refit_its_twin(estimator):
    X, y = classification()
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    model = clone(estimator).fit(X, y)
    np.testing.assert_allclose(clone(model.to_sklearn()).fit(X, y).coef_, model.coef_, atol=0.05)


@pytest.mark.parametrize(
    "options",
    [
        linear_model.LogisticRegression().get_params(),
        {"alpha": 1.0, "C": "deprecated", "dual": "deprecated", "intercept_scaling": "deprecated"},
    ],
)
@pytest.mark.parametrize("solver", ["lbfgs", "liblinear"])
def test_scikit_learns_own_defaults_are_accepted(options, solver):
    X, y = classification()
    found = LogisticRegression(**options | {"solver": solver}).fit(X, y)
    np.testing.assert_array_equal(model_of(found), model_of(LogisticRegression(solver=solver).fit(X, y)))


def test_coefficients_set_by_hand_predict():
    model = LogisticRegression()
    model.coef_, model.intercept_, model.classes_ = np.array([[1.0, -1]]), np.array([0.5]), np.array(["a", "b"])
    assert model.predict([[0, 1], [1, 1]]).tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="3 columns"):
        model.predict([[0, 1, 2]])


def test_verbose_draws_a_bar(capsys):
    LogisticRegression(verbose=True).fit(*classification())
    assert "loss=" in capsys.readouterr().err


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_array])
def test_a_model_with_no_rows_of_coefficients_predicts_no_columns(form):
    X, y = classification()
    model = Ridge().fit(X, y)
    model.coef_ = np.empty((0, X.shape[1]))
    assert model.predict(form(X)).shape == (len(X), 0)
