import numpy as np
import pytest
from sklearn import datasets, svm
from sklearn.exceptions import ConvergenceWarning

from brisklearn._base.call import native_call
from brisklearn._base.validation import as_matrix
from brisklearn._native import descent as kernels
from brisklearn.linear_model._problem import Problem
from brisklearn.reference import descent as reference
from brisklearn.svm import LinearSVC
from tests.descent.problems import classification, documents, model_of
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

kernel = pytest.mark.kernel


def machine(**options):
    return LinearSVC(multi_class="crammer_singer", random_state=0, **options)


def objective(model, X, y):
    scores = model.decision_function(X)
    losses = scores + (y[:, None] != model.classes_) - scores[np.arange(len(y)), y, None]
    return model.C * losses.max(axis=1).sum() + (model_of(model) ** 2).sum() / 2


@kernel
@pytest.mark.parametrize("form", list(FORMS))
@pytest.mark.parametrize("classes", [3, 10])
def test_both_solvers_agree_with_the_reference(form, classes):
    X, y = classification(40, 9, classes)
    expected = np.column_stack(reference.crammer_singer(X, y, C=0.05, steps=1500))
    np.testing.assert_allclose(model_of(machine(C=0.05, tol=1e-9).fit(FORMS[form](X), y)), expected, atol=1e-4)

    problem = Problem(as_matrix(FORMS[form](X)), y.astype(np.int32), "hinge", classes, l2=20, penalise_intercept=True)
    model = problem.zero_model()
    assert kernels.minimise(native_call(None), kernels.Method.joint_dual, problem, model, 100_000, 1e-7, 0)[1]
    np.testing.assert_allclose(model, expected, atol=1e-4)


@kernel
@pytest.mark.parametrize("classes", [2, 4, 13])
@pytest.mark.parametrize("intercept", [False, True])
def test_weights_and_intercept_agree_with_liblinear(classes, intercept):
    X, y = classification(100, 5, classes)
    options = {"C": 0.02, "class_weight": {1: 3.0}, "fit_intercept": intercept, "intercept_scaling": 2, "tol": 1e-8}
    expected = svm.LinearSVC(multi_class="crammer_singer", max_iter=10**6, random_state=0, **options).fit(X, y)
    np.testing.assert_allclose(model_of(machine(**options).fit(X, y)), model_of(expected), atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3, 13])
def test_a_weight_is_so_many_copies(classes):
    X, y = classification(100, 5, classes)
    weights = np.arange(100) % 3
    expected = machine(C=0.1, tol=1e-9).fit(X.repeat(weights, axis=0), y.repeat(weights))
    found = machine(C=0.1, tol=1e-9).fit(X, y, weights)
    np.testing.assert_allclose(model_of(found), model_of(expected), atol=1e-4)


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine])
def test_unscaled_features_converge_by_default(load):
    X, y = load(return_X_y=True)
    closest = objective(machine(tol=1e-8).fit(X, y), X, y)
    assert objective(machine().fit(X, y), X, y) == pytest.approx(closest, rel=1e-4)


@pytest.mark.parametrize(("scale", "offset"), [(1e4, 0), (1, 1e3)])
def test_large_features_are_learnt(scale, offset):
    X, y = classification(classes=3)
    assert machine().fit(X * scale + offset, y).score(X * scale + offset, y) > 0.5


def test_rows_of_zeros_do_not_stall_the_dual():
    X, y = documents()
    X.data[: X.indptr[3]] = 0
    expected = machine(fit_intercept=False).fit(X[3:], y[3:])
    np.testing.assert_allclose(machine(fit_intercept=False).fit(X, y).coef_, expected.coef_, atol=1e-3)


def test_an_unfinished_fit_warns():
    with pytest.warns(ConvergenceWarning, match="feature scale"):
        machine(max_iter=2).fit(*classification(classes=3))


@pytest.mark.parametrize("cols", [5, 1100])
def test_nan_is_refused_by_its_place(cols):
    X, y = classification(30, cols, 3)
    X[7, 2] = np.nan
    with pytest.raises(ValueError, match="NaN at row 7, column 2"):
        machine().fit(X, y)


@kernel
def test_threads_do_not_change_the_bits():
    X, y = classification(8000, 4, 3)
    assert_same_bits_on_any_threads(lambda: model_of(machine(tol=0.5).fit(X, y)))


@pytest.mark.parametrize(("rows", "cols"), [(20_000, 150), (60, 1100)])
def test_ctrl_c_stops_either_solver(rows, cols):
    X, y = classification(rows, cols, classes=12)
    assert_interruptible(lambda: machine(max_iter=10**9).fit(X + 1e3, y))
