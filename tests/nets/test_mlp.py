import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse
from sklearn import neural_network as peer
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, make_multilabel_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import recall_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.neural_network import MLPClassifier, MLPRegressor
from brisklearn.reference import nets as reference

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

IRIS, SPECIES = load_iris(return_X_y=True)
IRIS = (IRIS - IRIS.mean(axis=0)) / IRIS.std(axis=0)
SIZES = IRIS[:, :2] ** 2


def assert_same_weights(found, expected, tolerance=1e-9):
    for a, b in zip(found.coefs_ + found.intercepts_, expected.coefs_ + expected.intercepts_, strict=True):
        np.testing.assert_allclose(a, b, rtol=0, atol=tolerance)


@parametrize_with_checks([MLPClassifier((20,), max_iter=100, learning_rate_init=0.01), MLPRegressor(max_iter=100)])
def test_conforms_to_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [
        {"learning_rate_init": 0.05, "tol": 1e-2},
        {"solver": "sgd", "learning_rate": "adaptive", "learning_rate_init": 0.01, "tol": 0.1, "n_iter_no_change": 1},
        {"solver": "sgd", "learning_rate": "invscaling", "power_t": 0.1, "activation": "logistic", "shuffle": False},
        {"hidden_layer_sizes": (), "beta_1": 0.5, "beta_2": 0.9, "epsilon": 1e-3, "alpha": 2},
    ],
)
@pytest.mark.parametrize(
    ("name", "y", "loss"),
    [
        ("MLPClassifier", SPECIES, {}),
        ("MLPClassifier", np.where(SPECIES == 1, "b", "a"), {}),
        ("MLPClassifier", (SIZES > 0.5).astype(int), {}),
        ("MLPRegressor", SIZES, {}),
        ("MLPRegressor", SPECIES, {"loss": "poisson"}),
    ],
)
def test_a_seed_gives_scikit_learns_model(name, y, loss, options):
    options = {"hidden_layer_sizes": (7, 5), "batch_size": 80, "max_iter": 25, "random_state": 3} | loss | options
    ours, theirs = globals()[name](**options).fit(IRIS, y), getattr(peer, name)(**options).fit(IRIS, y)
    assert_same_weights(ours, theirs)
    for attribute in ("n_iter_", "t_", "n_layers_", "n_outputs_", "out_activation_"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)
    np.testing.assert_allclose([ours.best_loss_, *ours.loss_curve_], [theirs.best_loss_, *theirs.loss_curve_])
    if name == "MLPRegressor":
        np.testing.assert_allclose(ours.predict(IRIS), theirs.predict(IRIS), atol=1e-9)
    else:
        np.testing.assert_array_equal(ours.predict(IRIS), theirs.predict(IRIS), strict=True)
        np.testing.assert_allclose(ours.predict_log_proba(IRIS), theirs.predict_log_proba(IRIS), atol=1e-7)


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("outputs", [16, 21])
@pytest.mark.parametrize(
    ("name", "loss"), [("MLPClassifier", {}), ("MLPRegressor", {}), ("MLPRegressor", {"loss": "poisson"})]
)
def test_many_outputs_give_scikit_learns_model(name, loss, outputs, dtype):
    rng = np.random.default_rng(0)
    data = IRIS.astype(dtype), rng.integers(2, size=(150, outputs)), rng.uniform(0.5, 2, 150)
    options = {"hidden_layer_sizes": 5, "solver": "sgd", "max_iter": 9, "random_state": 3} | loss
    ours, theirs = globals()[name](**options).fit(*data), getattr(peer, name)(**options).fit(*data)
    assert_same_weights(ours, theirs, 1e4 * np.finfo(dtype).eps)
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=1e-5)


def test_held_out_targets_that_are_all_equal_are_scored_by_their_error():
    model = MLPRegressor(early_stopping=True, max_iter=30, random_state=0).fit(np.zeros((20, 1)), np.ones(20))
    assert model.best_validation_score_ == pytest.approx(1 - (model.predict([[0]])[0] - 1) ** 2)


def test_a_gap_in_a_list_of_names_is_not_a_class():
    with pytest.raises(ValueError, match="no value at row 1"):
        MLPClassifier().fit(IRIS[:3], ["a", np.nan, "b"])


def test_lbfgs_reaches_scipys_optimum():
    model = MLPClassifier((3,), "tanh", solver="lbfgs", alpha=1, tol=1e-9, max_iter=2000, random_state=0)
    start = clone(model).set_params(max_iter=20).fit(IRIS, SPECIES)

    def objective(flat):
        layers = [flat[:15].reshape(5, 3), flat[15:].reshape(4, 3)]
        loss, gradient = reference.backpropagate(layers, IRIS, np.eye(3)[SPECIES], np.ones(150), "tanh", "softmax", 1)
        return loss, np.concatenate(gradient, axis=None)

    flat = np.concatenate([start.coefs_[0], start.intercepts_[0], start.coefs_[1], start.intercepts_[1]], axis=None)
    best = optimize.minimize(objective, flat, jac=True, method="BFGS", options={"gtol": 1e-9}).fun
    assert start.loss_ > best + 1e-4
    assert model.fit(IRIS, SPECIES).loss_ == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("options", [{}, {"solver": "lbfgs"}, {"solver": "lbfgs", "max_iter": 99, "max_fun": 2}])
@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_running_out_of_iterations_warns_at_the_call(kind, options):
    with pytest.warns(ConvergenceWarning, match="max_iter") as caught:
        kind(**{"max_iter": 2} | options).fit(IRIS, SPECIES)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("solver", ["adam", "sgd", "lbfgs"])
def test_whole_weights_are_repeats(solver):
    counts = np.random.default_rng(0).integers(3, size=150)
    model = MLPClassifier((6,), solver=solver, alpha=1, batch_size=999, max_iter=15, random_state=0)
    repeated = clone(model).fit(IRIS.repeat(counts, axis=0), SPECIES.repeat(counts))
    assert_same_weights(model.fit(IRIS, SPECIES, counts), repeated, 1e-8)


@pytest.mark.parametrize("batch_size", [1, "auto"])
def test_weights_bring_out_a_rare_class(batch_size):
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 50 == 0
    X = rng.normal(size=(2000, 2)) + y[:, None]
    model = MLPClassifier((4,), batch_size=batch_size, max_iter=10 if batch_size == 1 else 200, random_state=0)
    assert recall_score(y, model.fit(X, y).predict(X)) < 0.1
    by_sample = clone(model).fit(X, y, sample_weight=np.where(y, 25, 25 / 49))
    by_class = model.set_params(class_weight="balanced").fit(X, y)
    assert recall_score(y, by_class.predict(X)) > 0.6
    assert_same_weights(by_class, by_sample, 1e-6)


def test_weightless_rows_affect_nothing():
    model = MLPClassifier((5,), batch_size=8, max_iter=5, early_stopping=True, random_state=0)
    with_noise = clone(model).fit(np.vstack([IRIS, IRIS]), [*SPECIES, *SPECIES[::-1]], [1] * 150 + [0] * 150)
    assert_same_weights(with_noise, model.fit(IRIS, SPECIES), 0)


def test_weights_count_in_a_stream_of_single_rows():
    model = MLPRegressor(hidden_layer_sizes=(), solver="sgd", momentum=0, learning_rate_init=0.02, random_state=0)
    for y in [0, 1] * 150:
        model.partial_fit([[0.0]], [y], sample_weight=[1 + 8 * y])
    assert model.predict([[0.0]]) == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("solver", ["adam", "sgd"])
def test_partial_fits_add_up_to_a_fit_across_pickles(solver):
    model = MLPClassifier((9,), solver=solver, batch_size=25, shuffle=False, max_iter=3, random_state=0)
    whole = clone(model).fit(IRIS, SPECIES)
    for rows in np.split(np.arange(150), 3) * 3:
        model = pickle.loads(pickle.dumps(model.partial_fit(IRIS[rows], SPECIES[rows], classes=[2, 1, 0])))
    assert_same_weights(model, whole, 0)
    assert (model.t_, len(model.loss_curve_)) == (450, 9)


def test_a_stream_must_keep_to_its_classes():
    with pytest.raises(ValueError, match="classes must be passed"):
        MLPClassifier().partial_fit(IRIS, SPECIES)
    with pytest.raises(ValueError, match="'balanced' is not supported"):
        MLPClassifier(class_weight="balanced").partial_fit(IRIS, SPECIES, classes=[0, 1, 2])
    model = MLPClassifier().partial_fit(IRIS, SPECIES, classes=[0, 1, 2])
    with pytest.raises(ValueError, match=r"classes not in `self.classes_`: \[3\]"):
        model.partial_fit(IRIS, SPECIES + 1)
    with pytest.raises(ValueError, match="not the same as on last call"):
        model.partial_fit(IRIS, SPECIES, classes=[0, 1, 2, 3])
    assert not hasattr(MLPRegressor(solver="lbfgs"), "partial_fit")


def test_a_warm_start_goes_on_with_the_same_layers():
    model = MLPRegressor(hidden_layer_sizes=(9,), solver="sgd", momentum=0, max_iter=4, warm_start=True, random_state=0)
    whole = clone(model).set_params(max_iter=8).fit(IRIS, SIZES)
    assert_same_weights(model.fit(IRIS, SIZES).fit(IRIS, SIZES), whole, 0)
    assert model.loss_curve_ == whole.loss_curve_
    with pytest.raises(ValueError, match="warm_start=False"):
        model.set_params(hidden_layer_sizes=8).fit(IRIS, SIZES)


@pytest.mark.parametrize(("kind", "y"), [(MLPClassifier, SPECIES), (MLPRegressor, SIZES)])
def test_early_stopping_keeps_the_best_epoch(kind, y):
    model = kind(
        hidden_layer_sizes=(9,), learning_rate_init=0.3, early_stopping=True, validation_fraction=0.3, random_state=0
    )
    scores = model.fit(IRIS, y).validation_scores_
    assert len(scores) == model.n_iter_ < 200
    assert 0.7 < model.best_validation_score_ == max(scores) <= 1
    assert np.argmax(scores) + 1 < model.n_iter_
    assert_same_weights(model, clone(model).set_params(max_iter=np.argmax(scores) + 1).fit(IRIS, y), 0)


def test_early_stopping_scores_regression_as_scikit_learn_does():
    options = {"early_stopping": True, "max_iter": 5, "batch_size": 50, "random_state": 0}
    ours, theirs = MLPRegressor(**options).fit(IRIS, SIZES), peer.MLPRegressor(**options).fit(IRIS, SIZES)
    np.testing.assert_allclose(ours.validation_scores_, theirs.validation_scores_)


def test_learns_digits_and_sets_of_labels():
    X, y = load_digits(return_X_y=True)
    assert MLPClassifier(max_iter=40, random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.92
    X, Y = make_multilabel_classification(random_state=0)
    model = MLPClassifier(solver="lbfgs", random_state=0).fit(sparse.csr_array(X), sparse.csr_array(Y))
    assert model.score(X, Y) == 1


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [1, 5, 32, 45])
def test_sparse_rows_predict_as_dense_ones_do(width, dtype):
    X = sparse.random_array((300, 400), density=0.05, format="csr", dtype=dtype, rng=np.random.default_rng(0))
    model = MLPRegressor("poisson", (width,), max_iter=2, random_state=0).fit(X, np.arange(300))
    for arrange in (np.copy, np.asfortranarray):
        model.coefs_ = [arrange(weights) for weights in model.coefs_]
        for rows in (X, X[:1], X[5:8].astype(np.float64), sparse.csr_array((2, 400))):
            np.testing.assert_allclose(model.predict(rows), model.predict(rows.toarray()), 100 * np.finfo(dtype).eps)


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rows", [3, 49, 130, 700])
def test_a_large_network_predicts_as_the_reference_does_on_any_threads(rows, dtype):
    X = np.random.default_rng(0).random((700, 530), dtype)
    model = MLPClassifier((1100, 70), max_iter=1, random_state=0).fit(X[:3], [0, 1, 2])
    layers = [np.vstack(arrays) for arrays in zip(model.coefs_, model.intercepts_, strict=True)]
    found = model.predict_proba(X[:rows])
    np.testing.assert_allclose(found, reference.predict(layers, X[:rows]), atol=100 * np.finfo(dtype).eps)
    np.testing.assert_array_equal(model.set_params(n_jobs=1).predict_proba(np.asfortranarray(X[:rows])), found)


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("hidden", [(), (1,), (64, 3), (270, 133)])
def test_a_few_rows_get_the_bits_that_they_get_among_many(hidden, dtype):
    X = np.tile(IRIS, 9).astype(dtype)
    model = MLPClassifier(hidden, "tanh", max_iter=2, random_state=0).fit(X, SPECIES)
    expected = model.predict_proba(X)
    for arrange in (np.copy, np.asfortranarray):
        model.coefs_ = [arrange(weights) for weights in model.coefs_]
        for rows in (1, 7, 18, 48):
            np.testing.assert_array_equal(model.predict_proba(X[:rows]), expected[:rows], strict=True)


def test_overflow_that_would_stop_all_learning_is_an_error():
    with pytest.raises(ValueError, match="diverged"):
        MLPClassifier(max_iter=3, random_state=0).fit((IRIS * 1e25).astype(np.float32), SPECIES)
    with pytest.raises(ValueError, match="sample_weight overflows"):
        MLPClassifier().fit(IRIS, SPECIES, sample_weight=np.full(150, 1e307))


@pytest.mark.parametrize("rows", [1, 150])
@pytest.mark.parametrize("coefs", [[], [np.ones(4), np.ones(3)], [np.ones((4, 5)), np.ones((6, 3))]])
def test_weights_that_are_not_a_chain_of_matrices_are_an_error(coefs, rows):
    model = MLPClassifier((5,), max_iter=1).fit(IRIS, SPECIES)
    model.coefs_ = coefs
    with pytest.raises(ValueError, match="layer"):
        model.predict(IRIS[:rows])


def test_sparse_columns_may_come_in_any_order():
    backwards = sparse.csr_array((IRIS[:, ::-1].ravel(), np.tile([3, 2, 1, 0], 150), np.arange(0, 601, 4)))
    model = MLPClassifier((5,), batch_size=40, max_iter=3, early_stopping=True, random_state=0)
    assert_same_weights(clone(model).fit(backwards, SPECIES), model.fit(IRIS, SPECIES))
    np.testing.assert_allclose(model.predict_proba(backwards), model.predict_proba(IRIS))


def test_frames_give_the_same_model_and_keep_their_names():
    frame = pd.DataFrame(IRIS, columns=list("abcd"))
    model = MLPClassifier((5,), max_iter=3, random_state=0)
    assert_same_weights(clone(model).fit(IRIS, SPECIES), model.fit(frame, pd.Series(SPECIES).astype("category")), 0)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[list("dcba")])


@pytest.mark.parametrize("options", [{}, {"activation": "tanh"}, {"solver": "lbfgs"}, {"early_stopping": True}])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_a_value_that_is_not_finite_is_named(value, name, form, options):
    X = IRIS.copy()
    X[77, 2] = value
    model = MLPClassifier((1,), max_iter=2, **options).fit(IRIS, SPECIES)
    weightless = np.arange(150) != 77
    for call in (model.predict, lambda X: model.fit(X, SPECIES), lambda X: model.fit(X, SPECIES, weightless)):
        with pytest.raises(ValueError, match=f"{name} at row 77, column 2"):
            call(form(X))


@pytest.mark.parametrize("hidden", [(), (8, 8), (100,)])
@pytest.mark.parametrize(("x_scale", "y_scale"), [(100, 1), (1000, 1), (1000, 1000)])
def test_huge_but_finite_weights_are_divergence_too(x_scale, y_scale, hidden):
    model = MLPRegressor(hidden_layer_sizes=hidden, solver="sgd", random_state=0)
    with pytest.raises(ValueError, match="diverged"):
        model.fit(x_scale * (IRIS + 5), y_scale * SIZES)


def test_divergence_is_an_error_that_leaves_the_last_model():
    model = MLPRegressor(solver="sgd", max_iter=20, warm_start=True, random_state=0).fit(IRIS, SIZES)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=r"diverged.*StandardScaler"):
        model.fit(IRIS * 1e4, SIZES * 1e4)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("model", "X", "y", "cause"),
    [
        (MLPClassifier(), IRIS[:0], SPECIES[:0], "0 sample"),
        (MLPClassifier(), IRIS[:, 0], SPECIES, "2D array"),
        (MLPClassifier(), IRIS, SPECIES[1:], "inconsistent numbers"),
        (MLPClassifier(), IRIS, SIZES.astype(int), "only 0 and 1"),
        (MLPClassifier(class_weight="balanced"), IRIS, SIZES > 1, "one class a row"),
        (MLPClassifier((3, 0)), IRIS, SPECIES, "hidden_layer_sizes"),
        (MLPClassifier((2.5,)), IRIS, SPECIES, "hidden_layer_sizes"),
        (MLPRegressor(loss="poisson"), IRIS, IRIS[:, 0], "not negative"),
        (MLPRegressor(early_stopping=True), IRIS[:9], SPECIES[:9], "validation_fraction"),
    ],
)
def test_bad_input_names_its_cause(model, X, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, y)


def test_a_mapped_model_predicts_and_learns_on(tmp_path):
    model = MLPClassifier((5,), max_iter=3, random_state=0).fit(IRIS, SPECIES)
    joblib.dump(model, tmp_path / "model")
    mapped = joblib.load(tmp_path / "model", mmap_mode="r")
    np.testing.assert_array_equal(mapped.predict_proba(IRIS), model.predict_proba(IRIS))
    assert_same_weights(mapped.partial_fit(IRIS, SPECIES), model.partial_fit(IRIS, SPECIES), 0)


def test_weights_may_be_replaced_but_must_fit():
    model = MLPRegressor(hidden_layer_sizes=(2,), max_iter=1).fit([[0.0], [1.0]], [0, 1])
    model.coefs_, model.intercepts_ = [np.array([[1, -1]]), [[1], [1]]], [[0, 0], [10]]
    np.testing.assert_array_equal(model.predict([[-3], [2]]), [13, 12])
    for coefs in ([np.ones((1, 3)), np.ones((2, 1))], [np.ones((1, 3)), np.ones((3, 1))], [np.ones((1, 2))]):
        model.coefs_ = coefs
        with pytest.raises(ValueError, match="ayer"):
            model.predict([[1.0]])


def test_verbose_shows_the_epochs_and_the_loss(capsys):
    MLPClassifier(max_iter=3, verbose=True).fit(IRIS, SPECIES)
    shown = capsys.readouterr().err
    assert "3/3" in shown
    assert "loss=" in shown


def test_overflow_on_the_validation_set_is_reported_as_divergence():
    model = MLPRegressor(activation="identity", solver="sgd", learning_rate_init=1, early_stopping=True, random_state=0)
    with pytest.raises(ValueError, match="diverged"):
        model.fit(*load_iris(return_X_y=True))
