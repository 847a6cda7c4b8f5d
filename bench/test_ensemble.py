"""Forests, gradient boosting and AdaBoost."""

import pickle
from types import SimpleNamespace

import joblib
import numpy as np
import pytest

from bench import inputs
from bench.comparison import (
    OURS,
    REFERENCE,
    Comparison,
    as_test,
    calling,
    drop_ins,
    error_rate,
    fitting,
    predictor,
    unexplained_variance,
)
from bench.support import peak_megabytes
from brisklearn.ensemble import RandomForestClassifier
from brisklearn.reference import ensemble as reference


def continuous(rows, columns=16, seed=0):
    """Continuous columns, and a noisy target with curves and interactions."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    signal = X[:, :8] @ np.linspace(1, 0.2, 8) + 2 * np.sin(2 * X[:, 0]) * X[:, 1] + np.abs(X[:, 2])
    return X, signal - 0.8 + rng.normal(0, 0.5, rows)


def continuous_input(rows):
    (X, y), (X_test, y_test) = continuous(rows), continuous(20_000, seed=1)
    return SimpleNamespace(X=X, y=y, X_test=X_test, y_test=y_test)


def boosting_reference(data):
    scores = reference.gradient_boosting(data.X, data.y)
    return predictor(lambda X: scores(X)[:, 0])


def adaboost_reference(data):
    votes = reference.adaboost(data.X, data.y)
    return predictor(lambda X: votes(X).argmax(axis=1))


FOREST = Comparison(
    job="`RandomForestClassifier.fit`, 100 trees",
    input="a table of 20 mixed columns",
    make_input=inputs.labelled_table,
    sizes=(15_000,),
    small=500,
    contenders=[
        *drop_ins("ensemble.RandomForestClassifier", ["sklearn", "sklearnex"], n_jobs=-1, random_state=0),
        fitting("aoclda", "decision_forest.decision_forest", seed=0),
        fitting("snapml", "RandomForestClassifier", n_estimators=100, n_jobs=joblib.cpu_count(), random_state=0),
    ],
    quality=error_rate(slack=0.01, limit=0.25),
)

EXACT_BOOSTING = Comparison(
    job="`GradientBoostingRegressor.fit`, exact splits",
    input="a table of 20 mixed columns",
    make_input=inputs.table,
    sizes=(6000,),
    small=300,
    contenders=[
        *drop_ins("ensemble.GradientBoostingRegressor", random_state=0),
        calling(REFERENCE, boosting_reference),
        fitting("xgboost", "XGBRegressor", tree_method="exact", max_depth=3, learning_rate=0.1, reg_lambda=0),
    ],
    quality=unexplained_variance(slack=0.005, limit=0.4),
)

# The defaults of the binning libraries: 100 trees of 31 leaves of 20 rows or more, and 255 bins.
LEAFWISE = {
    "path": "ensemble.GradientBoostingRegressor",
    "max_depth": None,
    "max_leaf_nodes": 31,
    "min_samples_leaf": 20,
}

BINNED_BOOSTING = Comparison(
    job="`GradientBoostingRegressor.fit`, 31 leaves, 255 bins",
    input="16 continuous columns",
    make_input=continuous_input,
    sizes=(20_000,),
    small=1000,
    large=(500_000,),
    contenders=[
        fitting(OURS, max_bins=255, **LEAFWISE),
        fitting(OURS, **LEAFWISE).called("exact"),
        fitting("sklearn", "ensemble.HistGradientBoostingRegressor", early_stopping=False, random_state=0).called(
            "histograms"
        ),
        fitting("lightgbm", "LGBMRegressor", verbose=-1),
        fitting(
            "xgboost",
            "XGBRegressor",
            grow_policy="lossguide",
            max_depth=0,
            max_leaves=31,
            min_child_weight=20,
            max_bin=255,
            learning_rate=0.1,
            reg_lambda=0,
        ),
    ],
    quality=unexplained_variance(slack=0.005, limit=lambda rows: 0.12 if rows >= 20_000 else 0.4),
)

ADABOOST = Comparison(
    job="`AdaBoostClassifier.fit`",
    input="a table of 20 mixed columns",
    make_input=inputs.labelled_table,
    sizes=(15_000,),
    small=500,
    contenders=[*drop_ins("ensemble.AdaBoostClassifier", random_state=0), calling(REFERENCE, adaboost_reference)],
    quality=error_rate(slack=0.003, limit=0.25),
)

test_forest = as_test(FOREST)
test_gradient_boosting = as_test(EXACT_BOOSTING)
test_exact_and_binned_boosting = as_test(BINNED_BOOSTING)
test_adaboost = as_test(ADABOOST)


def large_forest(rows, columns, trees):
    X, y = continuous(rows, columns)
    forest = RandomForestClassifier(trees, random_state=0, n_jobs=2)
    return lambda: forest.fit(X, y > 0)


@pytest.mark.large
def test_a_forest_takes_its_nodes_and_one_copy_of_the_ranks():
    rows, columns, trees = 200_000, 40, 60
    peak = peak_megabytes(large_forest, rows, columns, trees)
    nodes, ranks = len(pickle.dumps(large_forest(rows, columns, trees)())) / 2**20, 4 * rows * columns / 2**20
    print(f"\npeak {peak:.0f} MB, of which nodes {nodes:.0f} MB and ranks {ranks:.0f} MB")
    assert peak < nodes + ranks + 2 * 200 * rows / 2**20
