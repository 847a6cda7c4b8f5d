"""Trees of several outputs."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from brisklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text

X = [[0], [1], [2], [3]]
Y = {"colour": ["red", "red", "blue", "green"], "size": [7, 5, 5, 5]}
ROWS = [list(row) for row in zip(*Y.values(), strict=True)]


@pytest.mark.parametrize("y", [pd.DataFrame(Y), pl.DataFrame(Y), ROWS, np.array(ROWS, object)], ids=type)
def test_each_output_keeps_its_own_classes(y):
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(X, y)))
    assert [classes.tolist() for classes in model.classes_] == [["blue", "green", "red"], [5, 7]]
    assert model.n_classes_.tolist() == model.tree_.n_classes.tolist() == [3, 2]
    assert (model.predict(X * 2).tolist(), model.predict(X[:1]).tolist()) == (ROWS * 2, ROWS[:1])
    assert [shares.tolist() for shares in model.predict_proba([[0]])] == [[[0, 0, 1]], [[0, 1]]]
    assert model.predict_log_proba([[0]])[1].tolist() == [[-np.inf, 0]]


@pytest.mark.parametrize(
    ("class_weight", "factors"),
    [([{"red": 2}, {5: 3}], [2, 6, 3, 3]), ("balanced", np.array([12, 4, 8, 8]) / 9)],
)
def test_the_class_weights_of_a_row_multiply(class_weight, factors):
    model = DecisionTreeClassifier(class_weight=class_weight).fit(X, ROWS, np.full(4, 2))
    np.testing.assert_allclose(model.tree_.weighted_n_node_samples[model.apply(X)], 2 * np.array(factors))


@pytest.mark.parametrize("class_weight", [{"red": 2}, [{"red": 2}]])
def test_class_weights_are_needed_for_each_output(class_weight):
    with pytest.raises(ValueError, match="each of the 2 output"):
        DecisionTreeClassifier(class_weight=class_weight).fit(X, ROWS)


def test_exports_show_every_output():
    model = DecisionTreeClassifier(max_depth=1).fit(X, ROWS)
    assert "weights: [[0, 0, 1], [0, 1]] class: red, 7" in export_text(model, show_weights=True, decimals=0)
    assert "class = R, large" in export_graphviz(model, class_names=[list("BGR"), ["small", "large"]], filled=True)


@pytest.mark.kernel
@pytest.mark.parametrize("estimator", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_copies_of_an_output_grow_its_own_tree_on_two_valued_columns(estimator):
    rng = np.random.default_rng(0)
    flags = (rng.random((600, 20)) < rng.random(20)).astype(float)
    y, weights = np.digitize(flags @ rng.normal(size=20), [-1, 0, 1]), rng.lognormal(size=600)
    flags[:, :5] = np.where(flags[:, :5], np.nan, 0)
    model = estimator(max_features=4, min_samples_leaf=3, random_state=0)
    one, several = (model.fit(flags, targets, weights).apply(flags) for targets in (y, np.tile(y, (5, 1)).T))
    np.testing.assert_array_equal(several, one)
