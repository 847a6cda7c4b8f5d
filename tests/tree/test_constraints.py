import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from brisklearn.ensemble import RandomForestRegressor
from brisklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


@pytest.mark.kernel
@pytest.mark.parametrize(
    "options",
    [{}, {"splitter": "random"}, {"max_features": 1}, {"ccp_alpha": 1e-4}, {"max_leaf_nodes": 60}],
    ids=str,
)
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_predictions_obey_the_constraints_and_still_follow_the_data(form, criterion, options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3))
    signal = X[:, 0] + np.sin(4 * X[:, 0]) - X[:, 1] + np.cos(X[:, 1] * X[:, 2]) + rng.normal(size=len(X)) / 2
    X[:, 1:] = np.where(rng.random((len(X), 2)) < 0.05, np.nan, X[:, 1:].round(1))
    classifies = criterion in ("gini", "entropy")
    estimator, y = (DecisionTreeClassifier, signal > 0) if classifies else (DecisionTreeRegressor, signal + 20)
    model = estimator(criterion=criterion, monotonic_cst=[1, -1, 0], random_state=0, **options).fit(form(X), y)
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if classifies else model.predict
    for step in ([0.1, 0, 0], [0, -0.1, 0], [1, -1, 0]):
        assert (predict(X + step) >= predict(X)).all()
    # A node whose random cuts are all forbidden is a leaf.
    assert np.corrcoef(predict(X), y)[0, 1] > (0.3 if "splitter" in options else 0.6)


def test_a_column_that_no_split_may_use_at_the_root_is_still_tried_below():
    X, y = [[0, 0], [1, 0], [0, 1], [1, 1]], [0, 1, 20, 10]
    model = DecisionTreeRegressor(monotonic_cst=[1, 0]).fit(X, y)
    assert model.predict(X).tolist() == [0, 1, 15, 15]


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"monotonic_cst": [1]}, [0, 1, 1], "X has 2 features"),
        ({"monotonic_cst": [1, 0.5]}, [0, 1, 1], "-1, 0 or 1"),
        ({"monotonic_cst": [1, 0]}, [0, 1, 2], "multiclass"),
        ({"monotonic_cst": [1, 0]}, [[0, 0], [1, 0], [1, 1]], "multiple outputs"),
        ({"monotonic_cst": [1, 0], "categorical_features": [0]}, [0, 1, 1], "column 0, because categorical"),
    ],
)
def test_constraints_with_no_meaning_are_refused(options, y, message):
    with pytest.raises(ValueError, match=message):
        DecisionTreeClassifier(**options).fit([[0, 1], [1, 2], [2, 3]], y)


@pytest.mark.parametrize("model", [DecisionTreeRegressor(), RandomForestRegressor(2, bootstrap=False)], ids=type)
@pytest.mark.parametrize(
    "frame",
    [pd.DataFrame, pl.DataFrame, lambda columns: pd.DataFrame(columns, dtype="category")],
    ids=["pandas", "polars", "category"],
)
def test_a_constraint_orders_a_frames_booleans(frame, model):
    X, y = frame({"garden": [False, True, False, True], "town": list("aabb")}), [0, 1, 20, 10]
    assert model.set_params(monotonic_cst=[1, 0]).fit(X, y).predict(X).tolist() == [0, 1, 15, 15]
    with pytest.raises(ValueError, match="Column 'town'"):
        model.set_params(monotonic_cst=[0, 1]).fit(X, y)
