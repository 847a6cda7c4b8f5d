import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import minimize
from sklearn import datasets
from sklearn import linear_model as sklearn_linear
from sklearn.exceptions import ConvergenceWarning

from brisklearn.linear_model import LogisticRegression
from brisklearn.reference import descent as reference
from tests.descent.problems import classification, documents, model_of, worst_violation
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

kernel = pytest.mark.kernel


def objective_of(estimator, X, y):
    value = reference.objective(X, y, reference.log_loss, (1 - estimator.l1_ratio) / estimator.C)(model_of(estimator))[
        0
    ]
    return value + estimator.l1_ratio / estimator.C * abs(estimator.coef_).sum()


@kernel
@pytest.mark.parametrize("classes", [2, 3, 11])
def test_optimum_agrees_with_the_reference_and_scipy(classes):
    X, y = classification(classes=classes)
    found = model_of(LogisticRegression(C=0.5, tol=1e-10).fit(X, y))
    np.testing.assert_allclose(found, np.column_stack(reference.logistic_regression(X, y, 0.5, tol=1e-15)), atol=1e-5)

    def evaluate(flat):
        value, gradient = reference.objective(X, y, reference.log_loss, 2.0)(flat.reshape(found.shape))
        return value, gradient.ravel()

    oracle = minimize(evaluate, np.zeros(found.size), jac=True, method="L-BFGS-B", tol=1e-15)
    np.testing.assert_allclose(found.ravel(), oracle.x, atol=1e-5)


@kernel
@given(
    st.integers(12, 300),
    st.integers(1, 40),
    st.sampled_from([2, 3, 9]),
    st.sampled_from([0.0, 0.5, 1.0]),
    st.sampled_from([0.01, 1.0, 100.0]),
    st.sampled_from(list(FORMS)),
    st.booleans(),
    st.booleans(),
)
def test_every_penalty_reaches_its_optimum(rows, cols, classes, l1_ratio, C, form, weighted, fit_intercept):
    X, y = classification(rows, cols, classes)
    weights = np.random.default_rng(0).random(rows) * 2 if weighted else None
    model = LogisticRegression(C=C, l1_ratio=l1_ratio, fit_intercept=fit_intercept, tol=1e-10)
    model.fit(FORMS[form](X), y, weights)
    assert worst_violation(model, X, y, reference.log_loss, (1 - l1_ratio) / C, l1_ratio / C, weights) < 1e-6
    assert fit_intercept or not model.intercept_.any()


@kernel
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("l1_ratio", [0.0, 1.0])
@pytest.mark.parametrize("shape", ["tall", "columns", "sparse", "wide"])
def test_large_problems_reach_the_optimum(shape, l1_ratio, classes):
    if shape == "sparse":
        X, y = documents(classes=classes)
    else:
        X, y = classification(40, 2100, classes) if shape == "wide" else classification(20_000, 12, classes)
        X = np.asfortranarray(X) if shape == "columns" else X
    model = LogisticRegression(C=5, l1_ratio=l1_ratio, tol=1e-8).fit(X, y)
    assert worst_violation(model, X, y, reference.log_loss, (1 - l1_ratio) / 5, l1_ratio / 5) < 1e-6


@kernel
@pytest.mark.parametrize("l1_ratio", [0.0, 1.0])
@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine, datasets.load_digits])
def test_unscaled_features_converge_by_default(load, l1_ratio):
    X, y = load(return_X_y=True)
    X, y = X[:600], y[:600]
    closest = LogisticRegression(l1_ratio=l1_ratio, tol=1e-12).fit(X, y)
    assert worst_violation(closest, X, y, reference.log_loss, 1 - l1_ratio, l1_ratio) < 1e-6
    found = LogisticRegression(l1_ratio=l1_ratio).fit(X, y)
    assert objective_of(found, X, y) == pytest.approx(objective_of(closest, X, y), rel=1e-5)


@kernel
@pytest.mark.parametrize("form", ["c", "csr"])
@pytest.mark.parametrize("classes", [2, 4])
def test_units_and_offsets_do_not_change_an_unpenalised_fit(classes, form):
    X, y = classification(classes=classes)
    units = 10.0 ** np.array([9, -9, 0, 3, 0, 0])
    changed = FORMS[form](X * units + [0, 0, 1.7e9, 0, 0, 0])
    found, expected = (LogisticRegression(C=np.inf, tol=1e-7).fit(data, y) for data in (changed, X))
    np.testing.assert_allclose(found.coef_ * units, expected.coef_, atol=1e-4)


@kernel
@pytest.mark.parametrize("l1_ratio", [0.0, 1.0])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("columns", [1, 4])
def test_wild_values_do_not_freeze_their_columns(columns, classes, l1_ratio):
    X, y = classification(500, 4, classes)
    clean = LogisticRegression(l1_ratio=l1_ratio).fit(X[1:], y[1:])
    # The first row lies so far on the right side of the clean optimum that it has no loss there.
    X[0, :columns] = 999_999_999 if columns == 1 else 9_999_999
    y[0] = clean.predict(X[:1])[0]
    found = LogisticRegression(l1_ratio=l1_ratio).fit(X, y)
    np.testing.assert_allclose(found.predict_proba(X), clean.predict_proba(X), atol=5e-3)


@kernel
@pytest.mark.parametrize("l1_ratio", [0.0, 1.0])
def test_features_with_long_tails_converge_by_default(l1_ratio):
    X, y = classification(4000, 5, 4)
    X = np.exp(2 * X)
    found, closest = (LogisticRegression(l1_ratio=l1_ratio, tol=tol).fit(X, y) for tol in (1e-4, 1e-8))
    assert objective_of(found, X, y) == pytest.approx(objective_of(closest, X, y), rel=1e-3)


@kernel
@pytest.mark.parametrize("classes", [2, 3])
def test_separable_constant_and_repeated_columns_need_no_penalty(classes):
    y = np.arange(60) % classes
    x = y + np.linspace(0, 0.5, 60)
    X = np.column_stack([x, x, np.full(60, 0.1), np.zeros(60)])
    model = LogisticRegression(penalty=None).fit(X, y)
    assert model.score(X, y) == 1
    np.testing.assert_allclose(model.coef_[:, 0], model.coef_[:, 1], rtol=1e-2, atol=1e-2)
    assert not model.coef_[:, 2:].any()


@kernel
@pytest.mark.parametrize("l1_ratio", [0.0, 1.0])
@pytest.mark.filterwarnings("ignore:.* was deprecated in version 1.10:FutureWarning")
def test_liblinear_penalises_the_intercept(l1_ratio):
    X, y = classification()
    options = {"solver": "liblinear", "C": 0.3, "l1_ratio": l1_ratio, "intercept_scaling": 2.0, "tol": 1e-9}
    expected = sklearn_linear.LogisticRegression(**options, max_iter=10_000, random_state=0).fit(X, y)
    np.testing.assert_allclose(model_of(LogisticRegression(**options).fit(X, y)), model_of(expected), atol=1e-5)
    with pytest.raises(ValueError, match="multiclass"):
        LogisticRegression(**options).fit(*classification(classes=3))


@kernel
@pytest.mark.parametrize("l1_ratio", [0.0, 0.5])
@pytest.mark.parametrize("data", [lambda: classification(9000, 20), lambda: classification(4000, 9, 5), documents])
def test_threads_do_not_change_the_bits(data, l1_ratio):
    X, y = data()
    assert_same_bits_on_any_threads(lambda: model_of(LogisticRegression(l1_ratio=l1_ratio, tol=1e-2).fit(X, y)))


@pytest.mark.parametrize("classes", [2, 4])
def test_weights_are_repeats(classes):
    X, y = classification(classes=classes)
    counts = np.random.default_rng(0).integers(4, size=len(y))
    repeated = LogisticRegression(class_weight="balanced").fit(X.repeat(counts, axis=0), y.repeat(counts))
    weighted = LogisticRegression(class_weight="balanced").fit(X, y, counts)
    np.testing.assert_allclose(model_of(weighted), model_of(repeated), atol=1e-6)


@pytest.mark.parametrize("classes", [3, 4])
def test_a_class_with_no_weight_is_as_if_absent(classes):
    X, y = classification(classes=classes)
    model = LogisticRegression(class_weight={1: 0}, warm_start=True).fit(X, y).fit(X, y)
    chances = model.predict_proba(X)
    assert not chances[:, 1].any()
    without = LogisticRegression().fit(X[y != 1], y[y != 1])
    np.testing.assert_allclose(np.delete(chances, 1, axis=1), without.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize(
    ("given", "same"),
    [
        ({"penalty": "l1"}, {"l1_ratio": 1}),
        ({"penalty": "elasticnet", "l1_ratio": 0.3, "solver": "saga"}, {"l1_ratio": 0.3}),
        ({"penalty": None}, {"C": np.inf}),
        ({"alpha": 4}, {"C": 0.25}),
        ({"alpha": 0}, {"C": np.inf}),
        ({"solver": "newton-cholesky"}, {"solver": "sag", "penalty": "l2"}),
    ],
)
def test_each_spelling_of_a_penalty_means_the_same(given, same):
    X, y = classification(classes=3)
    np.testing.assert_array_equal(*(model_of(LogisticRegression(**options).fit(X, y)) for options in (given, same)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 2, "C": 3}, "either alpha or C"),
        ({"learning_rate": 0.1}, "only by solver='gd'"),
        ({"C": 0}, "'C' parameter"),
    ],
)
def test_parameters_that_conflict_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        LogisticRegression(**options).fit(*classification())


def test_a_warm_start_continues_and_the_iteration_limit_warns():
    X, y = classification(classes=3)
    model = LogisticRegression(max_iter=1, warm_start=True)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model.fit(X, y)
    model.set_params(max_iter=100).fit(X, y)
    assert model.fit(X, y).n_iter_ == [1]
    with pytest.raises(ValueError, match=r"starting model has 3 output\(s\) and 6 feature"):
        model.fit(X[:, :2], y)
    assert model.n_features_in_ == 6


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_predictions_are_those_of_the_scikit_learn_twin(classes, dtype):
    X, y = classification(classes=classes)
    frame, names = pd.DataFrame(X.astype(dtype)).add_prefix("x"), np.array(["elm", "ash", "oak"])[y]
    model = pickle.loads(pickle.dumps(LogisticRegression(alpha=2, l1_ratio=0.5).fit(frame, names)))
    twin = model.to_sklearn()
    assert type(twin) is sklearn_linear.LogisticRegression
    model.sparsify()
    assert sparse.issparse(model.coef_)
    np.testing.assert_array_equal(model.predict(frame), twin.predict(frame))
    for method in ("decision_function", "predict_proba", "predict_log_proba"):
        found = getattr(model, method)(frame)
        np.testing.assert_allclose(found, getattr(twin, method)(frame), atol=1e-4)
        assert found.dtype == dtype
    refitted = twin.set_params(tol=1e-6, max_iter=5000, random_state=0).fit(frame, names)
    np.testing.assert_allclose(refitted.coef_, model.densify().coef_, atol=1e-3)


def test_one_class_is_refused():
    X, y = classification()
    with pytest.raises(ValueError, match="only one class: 'a'"):
        LogisticRegression().fit(X, ["a"] * len(y))
    with pytest.raises(ValueError, match="only one class with any weight: 1"):
        LogisticRegression().fit(X, y, y)


def test_ctrl_c_stops_a_long_fit():
    X = np.broadcast_to(np.arange(100_000.0), (1_000_000, 100_000))
    assert_interruptible(lambda: LogisticRegression().fit(X, np.arange(len(X)) % 2))


@pytest.mark.parametrize(
    ("penalty", "overruled", "message"),
    [
        ("l2", {"l1_ratio": 0.5}, "Inconsistent"),
        ("l1", {"l1_ratio": 0.5}, "Inconsistent"),
        (None, {"C": 4}, "no effect"),
    ],
)
def test_penalty_overrules_other_parameters_with_a_warning(penalty, overruled, message):
    X, y = classification()
    with pytest.warns(UserWarning, match=message):
        found = LogisticRegression(penalty, **overruled).fit(X, y)
    np.testing.assert_array_equal(model_of(found), model_of(LogisticRegression(penalty).fit(X, y)))


@kernel
@pytest.mark.parametrize("l1_ratio", [0.5, 1.0])
@pytest.mark.parametrize("intercept", ["free", "penalised", "none"])
@pytest.mark.parametrize("column", ["constant", "offset", "repeated", "weightless outlier"])
def test_coordinate_descent_reaches_the_optimum_beside_an_awkward_column(column, intercept, l1_ratio):
    X, y = documents(600, 1500, classes=2)
    rng = np.random.default_rng(0)
    y, weights = y | (rng.random(600) < 0.5), np.arange(600) % 3.0
    extra = {
        "constant": np.full(600, 5.0),
        "offset": 100 + y + rng.normal(size=600),
        "repeated": 2 * X[:, [1]].toarray()[:, 0],
        "weightless outlier": np.where(weights == 0, 1e12, y + rng.normal(size=600)),
    }[column]
    X = sparse.hstack([X, extra[:, None]], format="csr")
    options = {"penalised": {"solver": "liblinear"}, "none": {"fit_intercept": False}}.get(intercept, {})
    model = LogisticRegression(C=2, l1_ratio=l1_ratio, tol=1e-8, **options).fit(X, y, weights)
    penalties = (1 - l1_ratio) / 2, l1_ratio / 2
    assert worst_violation(model, X, y, reference.log_loss, *penalties, weights, intercept == "penalised") < 1e-6


def test_coordinate_descent_gives_the_same_bits_on_any_threads():
    X, y = documents(6000, 1500, classes=2)
    assert_same_bits_on_any_threads(lambda: LogisticRegression(l1_ratio=1, C=5).fit(X, y).coef_)


@kernel
@pytest.mark.parametrize("units", [1e4, 1e6])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("l1_ratio", [0.0, 1.0])
def test_a_fit_does_not_stop_between_two_nearly_equal_columns(l1_ratio, classes, units):
    X, y = documents(1500, 700, classes)
    rng = np.random.default_rng(0)
    y = (y + (rng.random(1500) < 0.15)) % classes
    start = units * (y + rng.normal(size=1500))
    X = sparse.hstack([X, np.column_stack([start, start + y + rng.normal(size=1500)])], format="csr")
    found, closest = (LogisticRegression(l1_ratio=l1_ratio, tol=tol).fit(X, y) for tol in (1e-4, 1e-10))
    assert found.coef_[-1, -1] > 0.5
    assert objective_of(found, X, y) == pytest.approx(objective_of(closest, X, y), rel=1e-3)
