import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.utils.estimator_checks import check_estimator

from brisklearn import tree as trees
from brisklearn.tree import BestFirstTreeClassifier, DecisionTreeClassifier, DecisionTreeRegressor, SLIQClassifier
from tests.support import assert_interruptible

ESTIMATORS = [SLIQClassifier, BestFirstTreeClassifier, DecisionTreeClassifier, DecisionTreeRegressor]
FOLDS_SPLIT_REPEATS = "repeats of a row fall in different folds, and count towards min_samples_leaf"


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_passes_scikit_learns_checks(estimator):
    weight_checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    expected = dict.fromkeys(weight_checks, FOLDS_SPLIT_REPEATS) if estimator is BestFirstTreeClassifier else None
    check_estimator(estimator(), expected_failed_checks=expected, on_skip=None)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0.0], [np.inf]], [0, 1], "infinity at row 1, column 0"),
        (np.r_[np.nan, -np.inf, :998][:, None], np.arange(1000) % 2, "infinity at row 1, column 0"),
        ([[0.0], [1.0]], [0, np.nan], "y contains NaN"),
        (np.empty((0, 2)), [], "0 sample"),
        (pd.DataFrame({"a": pd.Series([], dtype=str)}), [], "0 sample"),
        ([0.0, 1.0], [0, 1], "2D array"),
        ([[0.0], [1.0]], [0, 1, 0], "inconsistent numbers of samples"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_model(estimator, X, y, message):
    model = estimator()
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
    assert vars(model) == vars(estimator())


@pytest.mark.parametrize(("y", "message"), [([1, -1], "negative"), ([0, 0], "not positive")])
def test_poisson_refuses_what_cannot_be_counts(y, message):
    with pytest.raises(ValueError, match=message):
        DecisionTreeRegressor(criterion="poisson").fit([[0], [1]], y)


def test_poisson_parts_two_counts_and_no_fewer():
    model, X = DecisionTreeRegressor(criterion="poisson"), np.arange(4)[:, None]
    assert model.fit(X, [0, 1, 4, 0]).predict(X).tolist() == [0.5, 0.5, 2, 2]
    assert model.fit(X, [0, 0, 4, 0]).predict(X).tolist() == [1, 1, 1, 1]


def test_poisson_never_predicts_zero_unless_the_whole_target_is():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(2000, 3)), np.c_[rng.poisson(0.3, 2000), np.zeros(2000)]
    model = DecisionTreeRegressor(criterion="poisson").fit(X, Y, rng.lognormal(size=2000))
    assert model.get_n_leaves() > 300
    assert model.tree_.value[:, 0].min() > 1e-4
    assert not model.tree_.value[:, 1].any()


@pytest.mark.parametrize(("weights", "median"), [(None, 3), ([0.1] * 6, 3), ([1, 1, 1, 1, 1, 2], 4)])
def test_a_median_lies_midway_between_sides_that_balance(weights, median):
    model = DecisionTreeRegressor(criterion="absolute_error").fit(np.zeros((6, 1)), [0, 1, 2, 4, 8, 1e9], weights)
    assert model.predict([[0]]) == median


def test_absolute_error_halves_a_node_that_no_cut_improves():
    X, y = np.arange(4096.0)[:, None], np.arange(4096) % 8 == 3
    model = DecisionTreeRegressor(criterion="absolute_error").fit(X, y)
    assert model.get_depth() < 16
    np.testing.assert_array_equal(model.predict(X), y)


def test_class_weights_multiply_sample_weights():
    X, y = load_iris(return_X_y=True)
    expected = DecisionTreeClassifier().fit(X, y, np.array([2, 6, 0])[y])
    model = DecisionTreeClassifier(class_weight={0: 1, 1: 3, 2: 0}).fit(X, y, np.full(150, 2))
    np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(X))
    assert 2 not in model.predict(X)


def test_a_tree_thousands_of_levels_deep_fits_predicts_prunes_and_pickles():
    X, y = np.arange(4000.0)[:, None], np.arange(4000) % 2
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(X, y)))
    assert (model.get_depth(), model.score(X, y), model.decision_path(X[-1:]).nnz) == (3999, 1, 4000)
    assert trees.export_graphviz(model).count("->") == 7998
    assert model.cost_complexity_pruning_path(X, y).impurities[-1] == pytest.approx(0.5)
    assert SLIQClassifier().fit(X, y).get_n_leaves() == 1


def test_a_memory_mapped_model_predicts(tmp_path):
    X = pd.DataFrame({"grade": list("abcd") * 5, "size": np.arange(20.0)})
    y = np.random.default_rng(0).integers(2, size=20)
    joblib.dump(DecisionTreeClassifier().fit(X, y), tmp_path / "tree")
    np.testing.assert_array_equal(joblib.load(tmp_path / "tree", mmap_mode="r").predict(X), y)


@pytest.mark.parametrize("rows", [1, 500])
@pytest.mark.parametrize(("field", "value"), [("left", 0), ("right", 10**6), ("feature", 30), ("subset", 5)])
def test_an_altered_tree_is_refused(field, value, rows):
    X, y = load_breast_cancer(return_X_y=True)
    model = DecisionTreeClassifier().fit(X, y)
    model.tree_.nodes[field][0] = value
    with pytest.raises(ValueError, match="corrupt"):
        model.predict(X[:rows])


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier, BestFirstTreeClassifier])
def test_ctrl_c_stops_a_fit(estimator):
    X, y = np.arange(300_000.0)[:, None], np.arange(300_000) % 2
    assert_interruptible(lambda: estimator(min_samples_leaf=1).fit(X, y))


def test_verbose_counts_rows_to_the_end(capsys):
    SLIQClassifier(verbose=True).fit(*load_iris(return_X_y=True))
    assert "150/150" in capsys.readouterr().err


def test_other_names_are_scikit_learns():
    assert trees.ExtraTreeClassifier.__module__.startswith("sklearn")


def test_a_tree_saved_in_the_other_byte_order_predicts():
    X, y = load_iris(return_X_y=True)
    model = DecisionTreeClassifier().fit(X, y)
    model.tree_.nodes = model.tree_.nodes.astype(model.tree_.nodes.dtype.newbyteorder())
    assert pickle.loads(pickle.dumps(model)).score(X, y) == 1
