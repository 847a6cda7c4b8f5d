import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize
from sklearn import datasets, svm
from sklearn.exceptions import ConvergenceWarning

from brisklearn._base.call import native_call
from brisklearn._base.validation import as_matrix
from brisklearn._native import descent as kernels
from brisklearn.linear_model._problem import Problem
from brisklearn.reference import descent as reference
from brisklearn.svm import LinearSVC
from tests.descent.problems import classification, documents, model_of, worst_violation
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

kernel = pytest.mark.kernel
LOSS = reference.squared_hinge_loss


@kernel
@given(
    st.integers(12, 200),
    st.integers(1, 40),
    st.sampled_from([2, 3, 11]),
    st.sampled_from(["l1", "l2"]),
    st.sampled_from([0.01, 1.0]),
    st.sampled_from(list(FORMS)),
    st.booleans(),
    st.booleans(),
)
def test_the_squared_hinge_reaches_its_optimum(rows, cols, classes, penalty, C, form, weighted, intercept):
    X, y = classification(rows, cols, classes)
    weights = np.random.default_rng(0).random(rows) * 2 if weighted else None
    model = LinearSVC(penalty, C=C, fit_intercept=intercept, tol=1e-10)
    model.fit(FORMS[form](X), y, weights)
    assert worst_violation(model, X, y, LOSS, (penalty == "l2") / C, (penalty == "l1") / C, weights, True) < 1e-6


@kernel
@pytest.mark.parametrize("classes", [2, 11])
@pytest.mark.parametrize("dual", [False, True])
def test_documents_agree_with_the_reference(classes, dual):
    X, y = documents(classes=classes)
    expected = np.column_stack(reference.linear_svc(X, y, tol=1e-14))
    np.testing.assert_allclose(model_of(LinearSVC(dual=dual, random_state=0).fit(X, y)), expected, atol=2e-3)


@kernel
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.parametrize("form", ["c", "csr"])
def test_weights_and_intercept_agree_with_liblinear(loss, classes, form):
    X, y = classification(100, 5, classes)
    weights = 1.0 + np.arange(100) % 3
    options = {"loss": loss, "C": 0.02, "class_weight": {1: 3.0}, "intercept_scaling": 2, "tol": 1e-8}
    found, expected = (
        kind(**options, dual=True, max_iter=100_000, random_state=0).fit(FORMS[form](X), y, weights)
        for kind in (LinearSVC, svm.LinearSVC)
    )
    np.testing.assert_allclose(model_of(found), model_of(expected), atol=1e-5)
    twin = found.to_sklearn()
    assert type(twin) is svm.LinearSVC
    np.testing.assert_allclose(found.decision_function(X), twin.decision_function(X), atol=1e-12)


@kernel
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("classes", [2, 11])
@pytest.mark.parametrize("form", list(FORMS))
def test_the_dual_solver_agrees_with_the_others(loss, classes, form):
    X, y = classification(60, 11, classes)
    weights, outputs = np.arange(60) % 4 / 2 + (np.arange(60) < 11), classes if classes > 2 else 1
    own_factors = 1.0 + np.arange(outputs) if outputs > 1 else None
    matrix, labels = as_matrix(FORMS[form](X)), y.astype(np.int32)
    problem = Problem(matrix, labels, loss, outputs, weights, own_factors, l2=30, penalise_intercept=True)
    found, expected = problem.zero_model(), problem.zero_model()
    assert kernels.minimise(native_call(None), kernels.Method.dual, problem, found, 100_000, 1e-8, 0)[1]
    other = kernels.Method.interior if loss == "hinge" else kernels.Method.newton
    kernels.minimise(native_call(None), other, problem, expected, 100, 1e-12)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@kernel
@pytest.mark.parametrize("options", [{"dual": True}, {"dual": False}, {"loss": "hinge"}])
def test_threads_do_not_change_the_bits(options):
    X, y = documents(classes=20)
    assert_same_bits_on_any_threads(lambda: model_of(LinearSVC(**options, tol=1e-2, random_state=0).fit(X, y)))


@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine])
def test_unscaled_features_converge_by_default(load):
    X, y = load(return_X_y=True)
    closest = LinearSVC(tol=1e-12).fit(X, y)
    assert worst_violation(closest, X, y, LOSS, 1.0, penalise_intercept=True) < 1e-6
    evaluate = reference.objective(X, y, LOSS, 1.0, penalise_intercept=True)
    found = LinearSVC().fit(X, y)
    assert evaluate(model_of(found))[0] == pytest.approx(evaluate(model_of(closest))[0], rel=1e-5)


def assert_hinge_is_optimal(model, X, y, weights):
    """Multipliers from 0 to C must exist that make the coefficients, and that only margins of 1 leave free."""
    rows = np.column_stack([X, np.full(len(X), float(model.fit_intercept))])
    for label, w in zip(model.classes_[-len(model.coef_) :], model_of(model), strict=True):
        signed = rows * np.where(y == label, 1, -1)[:, None]
        margins, costs = signed @ w, model.C * weights
        inside, on = margins < 1 - 1e-4, (abs(margins - 1) <= 1e-4) & (costs > 0)
        units = np.maximum(costs @ abs(rows), 1)
        rest = (w - costs[inside] @ signed[inside]) / units
        if on.any():
            rest = optimize.lsq_linear((signed[on] / units).T, rest, (0, costs[on]), method="bvls", tol=1e-15).fun
        assert abs(rest).max() < 1e-6


@kernel
@pytest.mark.parametrize("form", list(FORMS))
@pytest.mark.parametrize(("rows", "cols", "classes"), [(13, 1, 2), (101, 7, 3), (30, 60, 2)])
@pytest.mark.parametrize("intercept", [False, True])
def test_the_hinge_reaches_its_optimum(form, rows, cols, classes, intercept):
    X, y = classification(rows, cols, classes)
    weights = np.arange(rows) % 5 / 2
    model = LinearSVC(loss="hinge", fit_intercept=intercept, tol=1e-11).fit(FORMS[form](X), y, weights)
    assert_hinge_is_optimal(model, X, y, weights)


@kernel
@pytest.mark.parametrize("form", ["c", "csr"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("intercept", [False, True])
def test_the_rows_near_the_margin_give_the_optimum_of_all(form, classes, intercept):
    X, y = classification(2000, 7, classes)
    X[:, :classes] += 3 * np.eye(classes)[y]
    weights = np.arange(2000) % 5 / 2
    model = LinearSVC(loss="hinge", fit_intercept=intercept, tol=1e-11).fit(FORMS[form](X), y, weights)
    assert_hinge_is_optimal(model, X, y, weights)


@kernel
@pytest.mark.parametrize("seed", range(4))
def test_a_bad_guess_at_those_rows_does_no_harm(seed):
    X, y = classification(2000, 3)
    problem = Problem(X, y.astype(np.int32), "hinge", l2=1, penalise_intercept=True)
    expected = np.column_stack(reference.hinge_svc(X, y, tol=1e-10))
    model = expected + np.random.default_rng(seed).normal(size=(1, 4)) / 3**seed
    assert kernels.minimise(native_call(None), kernels.Method.interior, problem, model, 100, 1e-9)[1]
    np.testing.assert_allclose(model, expected, atol=1e-4)


@kernel
@pytest.mark.parametrize("classes", [2, 3])
def test_the_hinge_agrees_with_the_reference(classes):
    X, y = classification(classes=classes)
    expected = np.column_stack(reference.hinge_svc(X, y, C=0.5, tol=1e-11))
    np.testing.assert_allclose(model_of(LinearSVC(loss="hinge", C=0.5, tol=1e-9).fit(X, y)), expected, atol=1e-4)


@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine, datasets.load_iris])
def test_the_hinge_converges_on_unscaled_features_by_default(load):
    X, y = load(return_X_y=True)
    closest = LinearSVC(loss="hinge", tol=1e-11).fit(X, y)
    assert_hinge_is_optimal(closest, X, y, np.ones(len(y)))
    found = LinearSVC(loss="hinge").fit(X, y)
    np.testing.assert_allclose(found.decision_function(X), closest.decision_function(X), atol=0.05)


@kernel
@pytest.mark.parametrize("classes", [2, 3])
def test_threads_do_not_change_the_bits_of_the_interior_point_method(classes):
    X, y = classification(12_000, 4, classes)
    assert_same_bits_on_any_threads(lambda: model_of(LinearSVC(loss="hinge", tol=0.1).fit(X, y)))


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_huge_features_are_learnt(loss):
    X, y = classification()
    assert LinearSVC(loss=loss).fit(X * 1e5, y).score(X * 1e5, y) > 0.6


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("offset", [1e5, 1e7])
def test_a_large_offset_is_learnt(loss, offset):
    X, y = classification()
    assert LinearSVC(loss=loss).fit(X + offset, y).score(X + offset, y) > 0.6


def test_the_hinge_takes_a_column_of_nanoseconds():
    X, y = classification()
    times = 1.7e9 + 1e7 * X[:, 0]
    seconds, nanoseconds = (np.column_stack([times * unit, X[:, 1:]]) for unit in (1, 1e9))
    expected = LinearSVC(loss="hinge").fit(seconds, y).decision_function(seconds)
    found = LinearSVC(loss="hinge").fit(nanoseconds, y).decision_function(nanoseconds)
    np.testing.assert_allclose(found, expected, atol=0.01)


@pytest.mark.parametrize("cols", [5, 3001])
def test_an_unfinished_hinge_names_feature_scale(cols):
    X, y = classification(30, cols)
    with pytest.warns(ConvergenceWarning, match="feature scale"):
        LinearSVC(loss="hinge", max_iter=3, random_state=0).fit(X + 1e5, y)


def test_wide_data_under_l1_is_each_class_against_the_rest():
    X, y = classification(30, 40, 3)
    options = {"penalty": "l1", "tol": 1e-10}
    found = LinearSVC(**options, class_weight={1: 0.1}).fit(X, y)
    expected = LinearSVC(**options, class_weight={1: 0.1}).fit(X, (y == 1).astype(int))
    np.testing.assert_allclose(model_of(found)[1], model_of(expected)[0], atol=1e-6)


def test_a_weak_l1_penalty_on_separable_data_takes_few_steps():
    X = np.random.default_rng(0).normal(size=(60, 500))
    y = (X[:, :5].sum(axis=1) > 0).astype(int)
    model = LinearSVC("l1", C=100, tol=1e-10, max_iter=50).fit(X, y)
    assert worst_violation(model, X, y, LOSS, 0, 0.01, None, True) < 1e-6


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize("by_class", [False, True])
def test_a_class_with_no_weight_is_as_if_absent(classes, by_class):
    X, y = classification(classes=classes)
    model = LinearSVC(class_weight={0: 0}).fit(X, y) if by_class else LinearSVC().fit(X, y, y != 0)
    np.testing.assert_array_equal(model.predict(X), LinearSVC().fit(X[y != 0], y[y != 0]).predict(X))


def test_rows_of_zeros_do_not_stall_the_hinge():
    model = LinearSVC(loss="hinge", fit_intercept=False).fit([[0.0], [0], [2], [-2]], [0, 1, 1, 0])
    assert model.coef_ == pytest.approx(0.5)


def test_the_hinge_with_an_l1_penalty_is_refused():
    with pytest.raises(ValueError, match="not supported"):
        LinearSVC("l1", "hinge").fit(*classification())


def test_ctrl_c_stops_the_dual_solver():
    X, y = classification(40, 3001, classes=20)
    assert_interruptible(lambda: LinearSVC(loss="hinge", max_iter=10**9).fit(X + 1e5, y))


def test_ctrl_c_stops_the_interior_point_method():
    X, y = classification(20_000, 200, classes=100)
    assert_interruptible(lambda: LinearSVC(loss="hinge").fit(X, y))


@kernel
@pytest.mark.parametrize("scale", [1, 10])
def test_tall_documents_reach_the_optimum_by_either_method(scale):
    X, y = documents(rows=1000, cols=300)
    model = LinearSVC(tol=1e-9, random_state=0).fit(X * scale, y)
    assert worst_violation(model, X * scale, y, LOSS, 1.0, penalise_intercept=True) < 1e-6
