"""The solver reaches the optimum, by every path, and always ends."""

import numpy as np
import pytest
import sklearn.svm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning

from brisklearn import svm
from brisklearn.reference import svm as reference
from brisklearn.svm import SVC, SVR, OneClassSVM
from tests.support import assert_interruptible, assert_same_bits_on_any_threads
from tests.svm.oracle import assert_optimal, blobs, dense, documents, dual_objectives, waves

PROBLEMS = {"SVC": lambda rows: blobs(rows, classes=3), "SVR": waves, "OneClassSVM": blobs}


@pytest.mark.kernel
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "precomputed"])
@pytest.mark.parametrize("name", PROBLEMS)
def test_dual_objective_is_libsvms(name, kernel):
    X, y = PROBLEMS[name](200)
    X = X @ X.T if kernel == "precomputed" else X
    ours, theirs = (getattr(library, name)(kernel=kernel, tol=1e-5).fit(X, y) for library in (svm, sklearn.svm))
    assert_optimal(ours, X, y)
    assert_allclose(dual_objectives(ours, X, y), dual_objectives(theirs, X, y), rtol=1e-6, atol=1e-4)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("SVC", {}),
        ("SVC", {"shrinking": False, "tol": 1e-6}),
        ("SVC", {"C": 1e4}),
        ("SVC", {"C": 1e3, "tol": 1e-8}),
        ("SVC", {"kernel": "linear", "C": 10, "class_weight": {0: 3}}),
        ("SVC", {"kernel": "poly", "coef0": 1, "degree": 2}),
        ("SVC", {"kernel": "sigmoid"}),
        ("SVR", {}),
        ("SVR", {"C": 300, "tol": 1e-7}),
        ("SVR", {"epsilon": 0}),
        ("OneClassSVM", {}),
        ("OneClassSVM", {"nu": 0.05, "tol": 1e-9}),
    ],
)
def test_kkt_conditions_hold_beyond_one_working_set(name, options):
    X, y = PROBLEMS[name](900)
    assert_optimal(getattr(svm, name)(**options).fit(X, y), X, y)


@pytest.mark.kernel
def test_an_example_that_can_be_worked_by_hand_is_solved_to_the_last_digits():
    model = SVC(kernel="linear").fit([[-3, -1], [-1, -1], [1, 1], [1, 3]], [0, 0, 1, 1])
    np.testing.assert_allclose(model.dual_coef_, [[-0.25, 0.25]], rtol=1e-15)


@pytest.mark.kernel
@given(
    name=st.sampled_from(list(PROBLEMS)),
    kernel=st.sampled_from(["linear", "poly", "rbf", "sigmoid"]),
    rows=st.integers(3, 90) | st.integers(240, 280),  # solved in float64 alone, or in float32 first
    columns=st.integers(1, 40),
    density=st.sampled_from([0.1, 0.6, 1]),
    form=st.sampled_from([np.asarray, np.float32, sparse.csr_array]),
    tol=st.sampled_from([1e-2, 1e-4, 1e-8]),
    seed=st.integers(0, 1000),
)
def test_kkt_conditions_hold_on_any_small_problem(name, kernel, rows, columns, density, form, tol, seed):
    rng = np.random.default_rng(seed)
    X, y = blobs(rows, columns, 3, seed)
    X, weights = form(X * (rng.random(X.shape) < density)), rng.choice([0, 0.5, 1, 4], rows)
    weights[np.unique(y, return_index=True)[1]] = 1
    assert_optimal(getattr(svm, name)(kernel=kernel, gamma="auto", tol=tol).fit(X, y, weights), X, y, weights)


@pytest.mark.kernel
@pytest.mark.parametrize("problem", [lambda: blobs(700, 70), lambda: documents(600, 400, 150, classes=2)])
@pytest.mark.parametrize("cache_size", [0.01, 0.3, 200])
def test_kkt_conditions_hold_on_long_rows_with_any_cache(problem, cache_size):
    X, y = problem()
    assert_optimal(SVC(C=10, cache_size=cache_size).fit(X, y), X, y)


@pytest.mark.kernel
def test_kkt_conditions_hold_when_rows_repeat():
    X, y = blobs(20)
    rng = np.random.default_rng(0)
    picks = rng.integers(20, size=1000)
    X, y = X[picks], y[picks] ^ (rng.random(1000) < 0.2)
    assert_optimal(SVC(C=100).fit(X, y), X, y)


@pytest.mark.kernel
def test_agrees_with_the_reference():
    X, y = blobs(120, classes=3)
    model, expected = SVC(tol=1e-8, decision_function_shape="ovo").fit(X, y), reference.svc(X, y, tol=1e-8)
    assert_allclose(model.decision_function(X).T, [machine(X) for machine in expected.machines], atol=1e-6)
    assert_array_equal(model.predict(X), expected.predict(X))
    assert_allclose(OneClassSVM(tol=1e-8).fit(X).decision_function(X), reference.one_class(X, tol=1e-8)(X), atol=1e-6)
    X, y = waves(120)
    assert_allclose(SVR(tol=1e-8).fit(X, y).predict(X), reference.svr(X, y, tol=1e-8)(X), atol=1e-6)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("model", "problem"),
    [
        (SVC(), lambda: blobs(2500)),
        (SVC(cache_size=0.5), lambda: blobs(1200, 70, classes=4)),
        (SVC(probability=True, random_state=0), lambda: documents(300)),
        (SVR(kernel="linear"), lambda: waves(1500, 30)),
    ],
)
def test_threads_do_not_change_the_answer(model, problem):
    X, y = problem()

    def compute():
        model.fit(X, y)
        answers = getattr(model, "predict_proba", None) or getattr(model, "decision_function", model.predict)
        return model.support_, model.intercept_, answers(X[:300]), answers(X[:2]), model.predict(X[:300])

    assert_same_bits_on_any_threads(compute)


@pytest.mark.kernel
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_an_offset_changes_no_distance(form):
    X, y = blobs(200)
    X = np.round(X * 1024) / 1024  # so that adding the offset is exact
    expected = SVC(gamma=0.3).fit(X, y).decision_function(X)
    assert_allclose(SVC(gamma=0.3).fit(form(X + 1e6), y).decision_function(form(X + 1e6)), expected, atol=1e-9)


@pytest.mark.kernel
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("offset", [1e5, [0, 1.7e9, 0, 0, 0]])
@pytest.mark.parametrize(("kind", "classes"), [(SVC, 2), (SVC, 3), (SVR, 3)])
def test_an_offset_changes_only_a_linear_models_intercept(kind, classes, offset, form):
    X, y = blobs(600, classes=classes)
    X = np.round(X * 1024) / 1024
    far = form(X + offset)
    expected, model = (kind(kernel="linear", tol=1e-8).fit(rows[:200], y[:200]) for rows in (X, far))
    assert_allclose(dense(model.coef_), expected.coef_, atol=1e-6)
    assert_array_equal(dense(model.support_vectors_), dense(far[model.support_]))
    method = "decision_function" if kind is SVC else "predict"
    for rows in (1, 50, 600):
        assert_allclose(getattr(model, method)(far[:rows]), getattr(expected, method)(X[:rows]), atol=1e-4)


@pytest.mark.parametrize("precomputed", [False, True])
def test_a_fit_warns_when_rounding_could_hide_a_violation(precomputed):
    X = blobs(300, 80)[0] + 30
    model = OneClassSVM(kernel="precomputed" if precomputed else "poly", gamma=1 / 80, nu=0.025, tol=1e-6)
    with pytest.warns(ConvergenceWarning, match="precision"):
        model.fit((X @ X.T / 80) ** 3 if precomputed else X)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_units_of_the_targets_do_not_matter(unit):
    X, y = waves(300)
    model = SVR(C=unit, epsilon=0.1 * unit, tol=1e-6 * unit).fit(X, y * unit)
    assert_allclose(model.predict(X) / unit, SVR(tol=1e-6).fit(X, y).predict(X), atol=1e-4)


def test_a_fit_with_more_free_rows_than_a_working_set_converges_in_few_steps():
    X, y = waves(700, 6)
    model = SVR(C=1000, tol=1e-9).fit(X, y)
    assert_optimal(model, X, y)
    assert model.n_iter_ < 2_000_000  # working sets alone take several times as many


@pytest.mark.kernel
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_clusters_far_apart_are_each_resolved(form):
    X, y = blobs(200)
    X[::2] += 1e9
    model = SVC(gamma=0.3, tol=1e-6).fit(form(X), y)
    assert_optimal(model, X, y)
    expected = sklearn.svm.SVC(gamma=0.3, tol=1e-6).fit(X - 1e9 * (X > 1e8) + 100 * (X > 1e8), y)
    assert_allclose(model.decision_function(X), expected.decision_function(X - (1e9 - 100) * (X > 1e8)), atol=1e-4)


@pytest.mark.parametrize("unit", [1e-100, 1e-25, 1e25, 1e100])
def test_units_do_not_matter_when_gamma_is_scaled(unit):
    X, y = blobs(300)
    expected, model = SVC(tol=1e-7).fit(X, y), SVC(tol=1e-7).fit(X * unit, y)
    assert_allclose(model.decision_function(X * unit), expected.decision_function(X), atol=1e-5)
    assert_array_equal(model.predict(X * unit), expected.predict(X))


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("model", "problem"),
    [
        (SVC(kernel="linear"), lambda: blobs(200, 2, spread=1e5)),
        (SVC(kernel="linear", C=100), lambda: load_breast_cancer(return_X_y=True)),
        (SVR(C=1e5), lambda: waves(300, 1)),
        (SVR(kernel="linear", C=1e5), lambda: waves(700)),
    ],
)
def test_an_ill_conditioned_fit_converges_in_few_steps(model, problem):
    X, y = problem()
    assert_optimal(model.fit(X, y), X, y)
    assert model.n_iter_ < 500_000  # pairs alone take tens of millions


def test_one_huge_row_does_not_end_a_fit_early():
    X, y = blobs(200)
    model = SVC(kernel="poly", gamma=0.2).fit(X, y)
    X, y = np.vstack([X, 1e6 * X[0]]), np.append(y, model.predict(1e6 * X[:1]))
    assert_optimal(model.fit(X, y), X, y)


@pytest.mark.parametrize(
    ("options", "scale"), [({"kernel": "linear"}, 1e8), ({"kernel": "poly", "gamma": "auto"}, 1e5)]
)
def test_a_fit_on_huge_features_ends_and_names_the_cause(options, scale):
    X, y = blobs(200, 2, spread=3)
    with pytest.warns(ConvergenceWarning, match="features on a large scale"):
        model = SVC(**options).fit(X * scale, y)
    assert model.fit_status_ == 1
    assert np.isfinite(model.decision_function(X)).all()


def test_max_iter_bounds_each_machines_steps():
    with pytest.warns(ConvergenceWarning, match=r"max_iter=7\)"):
        model = SVC(max_iter=7).fit(*blobs(900, classes=3))
    assert_array_equal(model.n_iter_, [7, 7, 7])


def test_a_tolerance_below_rounding_ends_and_says_so():
    with pytest.warns(ConvergenceWarning, match="precision"):
        model = SVR(tol=1e-30).fit(*waves(100))
    assert model.n_iter_ < 100_000


def test_infinite_c_gives_a_hard_margin():
    X, y = blobs(100, spread=0.1)
    margins = (2 * y - 1) * SVC(C=np.inf, kernel="linear").fit(X, y).decision_function(X)
    assert margins.min() == pytest.approx(1, abs=1e-3)


def test_kernel_values_that_underflow_are_exactly_zero():
    model = SVC(gamma=1e6).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    assert model.decision_function([[0.5], [9]]).tolist() == [0, 0]


@pytest.mark.parametrize(("rows", "kernel"), [(50, "rbf"), (300, "rbf"), (50, "precomputed")])
def test_one_class_with_every_row_at_its_bound(rows, kernel):
    X, _ = blobs(rows)
    X = X @ X.T if kernel == "precomputed" else X
    model = OneClassSVM(nu=1, kernel=kernel).fit(X)
    assert_array_equal(model.dual_coef_, np.ones((1, rows)))
    assert model.decision_function(X).max() == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_ctrl_c_stops_a_fit_and_leaves_no_model(classes):
    model = SVC(C=1e4)
    assert_interruptible(lambda: model.fit(*blobs(100_000, classes=classes, spread=3)), after=0.15)
    assert not hasattr(model, "classes_")
