import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import recall_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.linear_model import SGDClassifier, SGDRegressor

RNG = np.random.default_rng(0)
X = RNG.normal(size=(1000, 5))
COEF = np.array([1, -2, 3, 0, 0.5])
Y = X @ COEF + RNG.normal(size=1000) / 10
LABELS = (X[:, :3] + RNG.normal(size=(1000, 3)) / 5).argmax(axis=1)
KINDS = pytest.mark.parametrize(("kind", "y"), [(SGDClassifier, LABELS), (SGDClassifier, Y > 0), (SGDRegressor, Y)])
DENSE_AND_SPARSE = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


def assert_same_model(found, expected, tolerance=1e-9):
    np.testing.assert_allclose(found.coef_, expected.coef_, rtol=0, atol=tolerance)
    np.testing.assert_allclose(found.intercept_, expected.intercept_, rtol=0, atol=tolerance)


def expected_failures(_):
    reason = "a row of weight 2 is one long step, and two copies of it are two steps at random times"
    return {f"check_sample_weight_equivalence_on_{form}_data": reason for form in ("dense", "sparse")}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([SGDClassifier(), SGDRegressor()], expected_failed_checks=expected_failures)
def test_conforms_to_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("density", [0.01, 0.3, 1])
def test_sparse_rows_learn_the_intercept_as_dense_ones_do(density):
    rows = sparse.random_array((1000, 200), density=density, format="csr", rng=np.random.default_rng(0))
    rows.data = np.random.default_rng(1).normal(size=rows.nnz)
    y = 50 + rows[:, :5] @ COEF
    model = SGDRegressor(random_state=0)
    assert model.fit(rows, y).intercept_ == pytest.approx(50, abs=0.1)
    assert_same_model(model, clone(model).fit(rows.toarray(), y))
    classifier = SGDClassifier("log_loss", alpha=0.1, random_state=0)
    assert_same_model(classifier.fit(rows, y > 50), clone(classifier).fit(rows.toarray(), y > 50))


@pytest.mark.parametrize("schedule", ["optimal", "constant"])
def test_a_classifiers_intercept_on_rare_features_is_neither_noisy_nor_slow(schedule):
    rows = sparse.random_array((4000, 100), density=0.01, format="csr", rng=np.random.default_rng(0)) / 100
    y = np.arange(4000) % 10 == 0
    for seed in range(5):
        model = SGDClassifier("log_loss", learning_rate=schedule, max_iter=2, tol=None, random_state=seed)
        assert model.fit(rows, y).intercept_ == pytest.approx(np.log(1 / 9), abs=0.25)


@DENSE_AND_SPARSE
@pytest.mark.parametrize("loss", ["squared_error", "huber", "epsilon_insensitive", "squared_epsilon_insensitive"])
@pytest.mark.parametrize(("units", "offset"), [(1000, 0), (1000, 5000), (1, 1.7e9), (np.array([1, 1e9, 30, 1, 1]), 0)])
def test_large_features_give_the_right_regression(units, offset, loss, form):
    features = X * units + offset
    model = SGDRegressor(loss, random_state=0).fit(form(features), Y)
    np.testing.assert_allclose(model.coef_ * units, COEF, atol=0.05)
    assert model.score(features, Y) > 0.998


@pytest.mark.parametrize("loss", ["hinge", "log_loss", "modified_huber", "squared_hinge", "squared_error"])
def test_large_features_give_a_good_classifier(loss):
    features, y = load_breast_cancer(return_X_y=True)
    assert SGDClassifier(loss, random_state=0).fit(features, y).score(features, y) > 0.92


@pytest.mark.parametrize("units", [1, 1000])
def test_sparse_columns_may_come_in_any_order(units):
    features = units * X * (np.random.default_rng(1).random(X.shape) < [0.9, 0.2, 0.8, 0.3, 1])
    backwards = sparse.csr_array(features[:, ::-1])
    backwards = sparse.csr_array((backwards.data, 4 - backwards.indices, backwards.indptr))
    assert_same_model(SGDRegressor(random_state=0).fit(backwards, Y), SGDRegressor(random_state=0).fit(features, Y))


def test_many_columns_and_wild_rows_do_not_diverge():
    rng = np.random.default_rng(0)
    wide = rng.normal(size=(600, 2000))
    assert SGDRegressor(random_state=0).fit(wide, wide[:, 0]).score(wide, wide[:, 0]) > 0.95
    wild = X.copy()
    wild[[1, 502]] *= 1000
    np.testing.assert_allclose(SGDRegressor(random_state=0).fit(wild, wild @ COEF).coef_, COEF, atol=0.05)


@pytest.mark.parametrize("piece", [1, 100])
def test_a_stream_of_large_features_is_learnt(piece):
    features, model = 1000 * X + 5000, SGDRegressor(random_state=0)
    for first in range(0, 1000, piece):
        model.partial_fit(features[first : first + piece], Y[first : first + piece])
    assert model.score(features, Y) > 0.9


def test_a_rate_chosen_for_large_features_is_left_alone():
    options = {"learning_rate": "constant", "fit_intercept": False, "penalty": None, "random_state": 0}
    small, large = SGDRegressor(eta0=1e-2, **options).fit(X, Y), SGDRegressor(eta0=1e-8, **options).fit(1000 * X, Y)
    np.testing.assert_allclose(1000 * large.coef_, small.coef_)


@KINDS
@pytest.mark.parametrize("average", [False, True, 500])
def test_partial_fits_add_up_to_a_fit_across_pickles(kind, y, average):
    model = kind(shuffle=False, tol=None, max_iter=2, average=average)
    whole, classes = clone(model).fit(X, y), {"classes": y} if kind is SGDClassifier else {}
    for rows in np.split(np.arange(1000), 5) * 2:
        model = pickle.loads(pickle.dumps(model.partial_fit(X[rows], y[rows], **classes)))
    assert_same_model(model, whole)
    assert model.t_ == whole.t_ == 2001


@KINDS
def test_a_warm_start_is_a_start_from_given_weights(kind, y):
    model = kind(warm_start=True, tol=None, max_iter=1, random_state=0).fit(X, y)
    coef, intercept = model.coef_, model.intercept_
    saved = coef.copy()
    assert_same_model(clone(model).fit(X, y, coef, intercept), model.fit(X, y), 0)
    assert not np.allclose(model.coef_, coef)
    np.testing.assert_array_equal(coef, saved)


@KINDS
def test_weightless_rows_affect_nothing(kind, y):
    noisy = kind(random_state=0).fit(np.vstack([X, X]), np.r_[y, y[::-1]], sample_weight=[1] * 1000 + [0] * 1000)
    assert_same_model(noisy, kind(random_state=0).fit(X, y), 0)


def test_whole_weights_converge_to_what_repeats_give():
    counts = np.where(Y > 0, 3, np.arange(1000) % 2)
    model = SGDRegressor(penalty=None, tol=None, max_iter=200, average=True, random_state=0)
    repeated = clone(model).fit(X.repeat(counts, axis=0), abs(Y).repeat(counts))
    assert_same_model(model.fit(X, abs(Y), sample_weight=counts), repeated, 0.02)


def test_class_weights_bring_out_a_rare_class():
    y = np.arange(1000) % 50 == 0
    features, model = X + 0.7 * y[:, None], SGDClassifier("log_loss", alpha=0.01, random_state=0)
    assert recall_score(y, model.fit(features, y).predict(features)) < 0.2
    assert recall_score(y, model.set_params(class_weight="balanced").fit(features, y).predict(features)) > 0.6


@KINDS
@pytest.mark.parametrize("early_stopping", [False, True])
def test_stops_after_the_epochs_without_progress(kind, y, early_stopping):
    model = kind(early_stopping=early_stopping, tol=1e6, n_iter_no_change=3, random_state=0).fit(X, y)
    assert model.n_iter_ == 4
    assert model.t_ == 1 + 4 * (900 if early_stopping else 1000)
    assert model.set_params(tol=1e-4).fit(X, y).score(X, y) > 0.8
    with pytest.warns(ConvergenceWarning, match="max_iter") as caught:
        model.set_params(max_iter=2).fit(X, y)
    assert caught[0].filename == __file__


def test_early_stopping_ends_before_a_fit_to_noise():
    rng = np.random.default_rng(0)
    features, noise = rng.normal(size=(100, 80)), rng.normal(size=100)
    model = SGDRegressor(eta0=0.002, validation_fraction=0.4, random_state=0)
    assert (
        model.fit(features, noise).n_iter_
        > 4 * clone(model).set_params(early_stopping=True).fit(features, noise).n_iter_
    )


def test_l1_gives_exact_zeros_that_can_be_stored_sparsely():
    features, y = load_digits(return_X_y=True)
    model = SGDClassifier(penalty="l1", alpha=0.003, random_state=0).fit(features / 16, y)
    assert np.mean(model.coef_ == 0) > 0.5
    assert model.sparsify().score(features / 16, y) > 0.88
    assert model.partial_fit(features / 16, y).score(features / 16, y) > 0.88


@pytest.mark.parametrize("y", [LABELS, np.where(Y > 0, "up", "down")])
@pytest.mark.parametrize("loss", ["log_loss", "modified_huber"])
def test_scikit_learns_twin_gives_the_same_probabilities(loss, y):
    model = SGDClassifier(loss, alpha=0.01, random_state=0).fit(X, y)
    twin = model.to_sklearn()
    assert type(twin).__module__.startswith("sklearn")
    np.testing.assert_allclose(model.predict_proba(X), twin.predict_proba(X), atol=1e-12)
    np.testing.assert_allclose(np.exp(model.predict_log_proba(X)), twin.predict_proba(X), atol=1e-12)
    np.testing.assert_array_equal(model.predict(X), twin.predict(X))
    assert not hasattr(SGDClassifier(), "predict_proba")


def test_probabilities_stay_defined_where_every_class_is_unlikely():
    model = SGDClassifier("log_loss").fit(X, LABELS)
    model.intercept_ = np.array([-2000, -2000, -3000.0])
    np.testing.assert_allclose(model.predict_proba([[0] * 5]), [[0.5, 0.5, 0]])


def test_frames_and_mapped_models_work(tmp_path):
    frame = pd.DataFrame(X, columns=list("abcde"))
    model = SGDRegressor(average=True, random_state=0).fit(frame, pd.Series(Y))
    assert_same_model(model, clone(model).fit(X, Y), 0)
    np.testing.assert_allclose(model.to_sklearn().predict(frame), model.predict(frame))
    joblib.dump(model, tmp_path / "model")
    assert_same_model(joblib.load(tmp_path / "model", mmap_mode="r").partial_fit(frame, Y), model.partial_fit(frame, Y))


@KINDS
@DENSE_AND_SPARSE
@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (np.inf, "infinity")])
@pytest.mark.parametrize("row", [0, 1])
def test_a_value_that_is_not_finite_is_named(row, value, name, form, kind, y):
    features = X.copy()
    features[row, 3] = value
    for model in (kind(), kind(early_stopping=True, validation_fraction=0.9)):
        for weights in (None, np.arange(1000) != row):
            with pytest.raises(ValueError, match=f"{name} at row {row}, column 3"):
                model.fit(form(features), y, sample_weight=weights)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: SGDRegressor().fit(X[:0], Y[:0]), "0 sample"),
        (lambda: SGDRegressor().fit(X, Y[1:]), "inconsistent numbers"),
        (lambda: SGDRegressor().fit(X, X), "1d array"),
        (lambda: SGDRegressor().fit(X * 1e200, Y), "overflow"),
        (lambda: SGDRegressor().fit(X, Y, coef_init=[1, 2]), "coef_init"),
        (lambda: SGDRegressor(loss="hinge").fit(X, Y), "'loss' parameter"),
        (lambda: SGDRegressor(eta0=0).fit(X, Y), "eta0"),
        (lambda: SGDRegressor(learning_rate="pa1").fit(X, Y), "epsilon_insensitive"),
        (lambda: SGDRegressor(early_stopping=True).partial_fit(X, Y), "early_stopping"),
        (lambda: SGDClassifier().fit(X, np.ones(1000)), "1 class"),
        (lambda: SGDClassifier().fit(X, LABELS, intercept_init=[0]), "intercept_init"),
        (lambda: SGDClassifier(alpha=0).fit(X, LABELS), "alpha"),
        (lambda: SGDClassifier(penalty="elasticnet", l1_ratio=None).fit(X, LABELS), "l1_ratio"),
        (lambda: SGDClassifier().partial_fit(X, LABELS, classes=[0, 1]), "classes not in"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_verbose_shows_the_epochs(capsys):
    SGDRegressor(max_iter=7, tol=None, verbose=1).fit(X, Y)
    assert "7/7" in capsys.readouterr().err


@pytest.mark.parametrize("early_stopping", [False, True])
def test_a_matrix_too_large_to_copy_gives_the_model_of_its_rows(early_stopping):
    rng = np.random.default_rng(0)
    values = rng.normal(size=2 * 34_000)
    # Overlapping windows, so that 270 MB take no memory. The elements of a row are not adjacent.
    X = np.lib.stride_tricks.as_strided(values, (34_000, 1000), (8, 16), writeable=False)
    weights = np.arange(len(X)) % 40 == 0
    options = {"max_iter": 2, "tol": None, "random_state": 0, "early_stopping": early_stopping}
    found = SGDRegressor(**options).fit(X, values[: len(X)], sample_weight=weights)
    expected = SGDRegressor(**options).fit(X[weights], values[: len(X)][weights])
    np.testing.assert_array_equal(found.coef_, expected.coef_)


@pytest.mark.parametrize(
    "options", [{}, {"penalty": None}, {"penalty": "elasticnet"}, {"average": 30}, {"warm_start": True}], ids=str
)
@pytest.mark.parametrize("classes", [2, 11])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_empty_columns_change_nothing(options, classes, dtype):
    rng = np.random.default_rng(0)
    pieces = [sparse.random_array((44, 100), density=0.03, format="csr", dtype=dtype, rng=rng) for _ in range(3)]
    y = np.arange(44) % classes

    def learn(gap):
        model = SGDClassifier("log_loss", alpha=0.01, max_iter=3, tol=None, random_state=0, **options)
        for learn_from, X in zip([model.fit, model.fit, model.partial_fit], pieces, strict=True):
            learn_from(sparse.csr_array((X.data, X.indices * gap, X.indptr), shape=(44, 100 * gap)), y)
        return model

    found, expected = learn(300), learn(1)
    assert found.coef_.dtype == dtype
    assert np.count_nonzero(found.coef_) == np.count_nonzero(expected.coef_)
    np.testing.assert_allclose(found.coef_[:, ::300], expected.coef_, atol=1e4 * np.finfo(dtype).eps)


def test_nan_keeps_its_column_number_among_empty_columns():
    X = sparse.csr_array((np.ones(2000), np.full(2000, 40_000), np.arange(2001)), shape=(2000, 50_000))
    X.data[1] = np.nan
    with pytest.raises(ValueError, match="NaN at row 1, column 40000"):
        SGDRegressor().fit(X, np.ones(2000))
