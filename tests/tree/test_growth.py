"""Whole trees against the NumPy reference and scikit-learn, at sizes that reach every way of searching."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import tree as sklearn_trees

from brisklearn.reference import tree as reference
from brisklearn.tree import BestFirstTreeClassifier, DecisionTreeClassifier, DecisionTreeRegressor, SLIQClassifier
from tests.support import FORMS, assert_same_bits_on_any_threads

pytestmark = pytest.mark.kernel


def mixed_columns(rows, seed=0):
    """Distinct values, many with ties, few, very few, mostly zeros, and a constant; and a noisy signal."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 7))
    X[:, 1] = X[:, 1].round(2)
    X[:, 2] = X[:, 2].round(1)
    X[:, 3] = X[:, 3].round()
    X[:, 4] *= rng.random(rows) < 0.3
    X[:, 5] = 3
    return X, X[:, :5].sum(axis=1) + np.sin(3 * X[:, 6]) + rng.normal(size=rows) / 4


def classes_of(signal, count):
    return np.digitize(signal, np.quantile(signal, np.linspace(0, 1, count + 1)[1:-1]))


def assert_is_reference_tree(tree, root):
    nodes, stack = [], [root]
    while stack:
        nodes.append(stack.pop())
        stack += nodes[-1].children[::-1]
    np.testing.assert_array_equal(tree.feature, [node.feature if node.children else -2 for node in nodes])
    np.testing.assert_allclose(tree.threshold, [node.threshold if node.children else -2 for node in nodes], atol=1e-14)
    np.testing.assert_allclose(tree.weighted_n_node_samples, [node.weight for node in nodes])
    np.testing.assert_allclose(tree.value.reshape(len(nodes), -1), [node.value for node in nodes], atol=1e-12)


WEIGHTS = {
    "unit": lambda rng, rows: None,
    "whole": lambda rng, rows: rng.integers(1, 4, rows).astype(float),
    "real": lambda rng, rows: rng.lognormal(size=rows),
}


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("classes", [2, 11])
def test_classifier_is_the_reference_tree(classes, weighting):
    X, signal = mixed_columns(1500)
    y, weights = classes_of(signal, classes), WEIGHTS[weighting](np.random.default_rng(1), len(X))
    model = SLIQClassifier(pruning=None).fit(X, y, weights)
    root = reference.grow_tree(X, np.eye(classes)[y], weights)
    assert_is_reference_tree(model.tree_, root)
    queries = mixed_columns(700, seed=2)[0] + 1e-6  # off the thresholds, which the two round differently
    np.testing.assert_allclose(model.predict_proba(queries), reference.predict(root, queries), atol=1e-12)


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("targets", [1, 3])
def test_regressor_is_the_reference_tree(targets, weighting):
    X, signal = mixed_columns(3000)
    Y = np.c_[signal, np.abs(signal), X[:, 0] * X[:, 3]][:, :targets]
    weights = WEIGHTS[weighting](np.random.default_rng(1), len(X))
    model = DecisionTreeRegressor(max_depth=9).fit(X, Y, weights)
    assert_is_reference_tree(model.tree_, reference.grow_tree(X, Y, weights, max_depth=9))


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("criterion", ["absolute_error", "poisson"])
def test_other_criteria_give_the_reference_tree(criterion, weighting):
    X, signal = mixed_columns(500)
    Y, weights = np.c_[np.exp(signal / 3), np.maximum(signal, 0)], WEIGHTS[weighting](np.random.default_rng(1), len(X))
    model = DecisionTreeRegressor(criterion=criterion, max_depth=4).fit(X, Y, weights)
    assert_is_reference_tree(model.tree_, reference.grow_tree(X, Y, weights, max_depth=4, criterion=criterion))


@pytest.mark.parametrize("decimals", [3, 15])
def test_passing_over_parts_of_long_lists_loses_no_split(decimals):
    X, signal = mixed_columns(20_000)
    X, y = X.round(decimals), classes_of(signal, 2)
    model = DecisionTreeClassifier(max_depth=4).fit(X, y)
    assert_is_reference_tree(model.tree_, reference.grow_tree(X, np.eye(2)[y], max_depth=4))


def test_full_pruning_is_the_reference_pruning():
    X, signal = mixed_columns(1500)
    y = classes_of(signal, 3)
    assert_is_reference_tree(SLIQClassifier(pruning="full").fit(X, y).tree_, reference.fit_sliq(X, y))


@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 4},
        {"min_samples_leaf": 25},
        {"min_samples_leaf": 0.03, "min_samples_split": 0.1},
        {"min_weight_fraction_leaf": 0.02},
        {"min_impurity_decrease": 0.004, "min_samples_leaf": 12},
        {"max_leaf_nodes": 17},
        {"min_samples_leaf": 20, "ccp_alpha": 0.004},
    ],
    ids=str,
)
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson"])
def test_arrays_are_scikit_learns(criterion, options):
    assert_is_scikit_learns_tree(criterion, options)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson", "absolute_error"])
@pytest.mark.parametrize("options", [{"min_samples_leaf": 30}, {"max_leaf_nodes": 12, "min_samples_leaf": 9}], ids=str)
@pytest.mark.parametrize("kind", ["one output", "three outputs", "monotonic"])
def test_every_criterion_takes_several_outputs_and_constraints(criterion, options, kind):
    constraints = [1, -1, 0, 1, 0, 0, 1] if kind == "monotonic" else None
    assert_is_scikit_learns_tree(criterion, options | {"monotonic_cst": constraints}, 3 if "three" in kind else 1)


def assert_is_scikit_learns_tree(criterion, options, outputs=1):
    X, signal = mixed_columns(1000, seed=3)
    X, signals = X.astype(np.float32), np.c_[signal, np.sin(signal), X[:, 0] * X[:, 2]].T[:outputs]
    weights = np.random.default_rng(0).uniform(0.5, 2, len(X))
    if criterion in ("gini", "entropy"):
        counts = [2] if options.get("monotonic_cst") else [5, 2, 3]
        y, ours = np.transpose(list(map(classes_of, signals, counts))), DecisionTreeClassifier
    else:
        y, ours = np.exp(signals.T / 2) if criterion == "poisson" else signals.T, DecisionTreeRegressor
    model = ours(criterion=criterion, **options).fit(X, y, weights)
    judge = getattr(sklearn_trees, ours.__name__)(criterion=criterion, random_state=0, **options).fit(X, y, weights)
    for name in ("children_left", "children_right", "feature", "n_node_samples", "n_classes"):
        np.testing.assert_array_equal(getattr(model.tree_, name), getattr(judge.tree_, name), name)
    for name in ("threshold", "impurity", "value", "weighted_n_node_samples"):
        np.testing.assert_allclose(getattr(model.tree_, name), getattr(judge.tree_, name), atol=1e-9, err_msg=name)
    np.testing.assert_allclose(model.feature_importances_, judge.feature_importances_, atol=1e-12)
    np.testing.assert_array_equal(model.apply(X), judge.apply(X), strict=True)
    np.testing.assert_allclose(model.tree_.predict(X), judge.tree_.predict(X), atol=1e-9, strict=True)
    np.testing.assert_allclose(model.predict(X), judge.predict(X), atol=1e-9, strict=True)
    np.testing.assert_array_equal(model.to_sklearn().predict(X), model.predict(X), strict=True)
    assert (model.decision_path(X) != judge.decision_path(X)).nnz == 0
    assert (model.get_depth(), model.get_n_leaves()) == (judge.get_depth(), judge.get_n_leaves())


def with_gaps(X, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < 0.05, np.nan, X)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_form_of_input_gives_one_tree(form, dtype):
    X, signal = mixed_columns(1200)
    X[:, 6] *= X[:, 6] > 1.7
    X, y = with_gaps(X).astype(dtype), classes_of(signal, 3)
    expected = DecisionTreeClassifier().fit(X, y)
    model = DecisionTreeClassifier().fit(FORMS[form](X), y)
    np.testing.assert_array_equal(model.tree_.nodes, expected.tree_.nodes)
    np.testing.assert_array_equal(model.predict(FORMS[form](X)), y)


@pytest.mark.parametrize("splitter", ["best", "random"])
@pytest.mark.parametrize("max_features", [None, "sqrt"])
def test_a_wide_sparse_matrix_gives_its_dense_tree_in_any_order_of_columns(max_features, splitter):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 300)) * (rng.random((400, 300)) < 0.5 / np.arange(1, 301))
    y = rng.integers(3, size=400)
    model = DecisionTreeClassifier(splitter=splitter, max_features=max_features, random_state=0)
    expected, leaves = model.fit(X, y).tree_, model.apply(X)
    backwards = sparse.csr_array(X[:, ::-1])
    unsorted = sparse.csr_array((backwards.data, 299 - backwards.indices, backwards.indptr), X.shape)
    np.testing.assert_array_equal(model.fit(unsorted, y).tree_.nodes, expected.nodes)
    for rows in (9, 400):
        np.testing.assert_array_equal(model.apply(unsorted[:rows]), leaves[:rows])


@pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_array])
@pytest.mark.parametrize("criterion", ["gini", "squared_error", "absolute_error"])
def test_columns_that_are_never_ranked_give_the_tree_that_ranks_would(criterion, form):
    rng = np.random.default_rng(0)
    X = with_gaps(rng.integers(rng.integers(1, 60, 400), size=(300, 400)) * 1e-8 + np.arange(400) % 3 - 1)
    X[:, 0] = 0  # marked as categorical, it makes the tree rank every column
    X = np.float32(X) if form is np.float32 else np.where(rng.random(X.shape) < rng.random(400), X, 0)
    y = np.where(np.isnan(X[:, :40]).sum(axis=1) > 2, 3, rng.integers(3, size=300))
    estimator = DecisionTreeClassifier if criterion == "gini" else DecisionTreeRegressor
    model = estimator(criterion=criterion, max_features=4, random_state=0)
    unranked, ranked = model.fit(form(X), y).tree_, model.set_params(categorical_features=[0]).fit(X, y).tree_
    for name in ("feature", "threshold", "missing_go_to_left", "n_node_samples", "float32_misses"):
        np.testing.assert_array_equal(getattr(unranked, name), getattr(ranked, name), name)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(categorical_features=[2, 3]),
        DecisionTreeClassifier(max_features=3, random_state=0),
        DecisionTreeRegressor(categorical_features=[3]),
        DecisionTreeRegressor(max_leaf_nodes=40),
        DecisionTreeRegressor(splitter="random", categorical_features=[3], random_state=0),
        DecisionTreeRegressor(criterion="absolute_error", categorical_features=[3], max_depth=5),
        BestFirstTreeClassifier(max_leaf_nodes=30, cv=2),
    ],
    ids=str,
)
def test_same_bits_on_any_threads(model):
    X, signal = mixed_columns(12_000)
    X, y = with_gaps(X), signal if isinstance(model, DecisionTreeRegressor) else classes_of(signal, 3)
    weights = np.random.default_rng(0).random(len(X)).round(1)
    assert_same_bits_on_any_threads(lambda: (*model.fit(X, y, weights).tree_.arrays, model.predict(X)))


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (SLIQClassifier, {}),
        (DecisionTreeClassifier, {}),
        (DecisionTreeRegressor, {}),
        (DecisionTreeRegressor, {"criterion": "absolute_error"}),
        (DecisionTreeRegressor, {"splitter": "random", "max_depth": 8, "random_state": 0}),
    ],
)
def test_whole_weights_are_repeats(estimator, options):
    X, signal = mixed_columns(2000)
    X, y = with_gaps(X), signal if estimator is DecisionTreeRegressor else classes_of(signal, 3)
    counts = np.random.default_rng(0).integers(0, 4, len(X))
    model = estimator(categorical_features=[3], **options)
    weighted = model.fit(X, y, counts).tree_
    repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).tree_
    for name in ("feature", "threshold", "missing_go_to_left", "weighted_n_node_samples", "subsets"):
        np.testing.assert_array_equal(getattr(weighted, name), getattr(repeated, name), name)


@pytest.mark.parametrize(("scale", "offset"), [(2.0**-80, 0), (2.0**80, 0), (1, 2.0**40)])
def test_units_of_the_target_do_not_matter(scale, offset):
    X, signal = mixed_columns(2000)
    y = np.round(signal * 1024) / 1024
    expected = DecisionTreeRegressor().fit(X, y).tree_
    np.testing.assert_array_equal(
        DecisionTreeRegressor().fit(X, y * scale + offset).tree_.threshold, expected.threshold
    )


@pytest.mark.parametrize("outlier", ["target", "weight"])
def test_an_outlier_once_split_off_leaves_no_rounding_behind(outlier):
    X, y = mixed_columns(4000)
    X, weights = X[:, [2, 3]], np.ones(len(X))
    expected = DecisionTreeRegressor().fit(X[1:], y[1:])
    X[0], y[0], weights[0] = (100, 1e13, 1) if outlier == "target" else (100, 1e3, 1e13)
    tree = DecisionTreeRegressor().fit(X, y, weights).tree_
    np.testing.assert_array_equal(tree.threshold[1:-1], expected.tree_.threshold)


def test_drawn_columns_depend_on_the_seed_and_still_reach_pure_leaves():
    X, signal = mixed_columns(3000)
    y = classes_of(signal, 3)
    models = [DecisionTreeClassifier(max_features=1, random_state=seed).fit(X, y) for seed in range(30)]
    assert all(model.score(X, y) == 1 for model in models)
    assert {model.tree_.feature[0] for model in models} == {0, 1, 2, 3, 4, 6}
    np.testing.assert_array_equal(models[0].tree_.nodes, models[0].fit(X, y).tree_.nodes)


def test_threads_that_share_the_rows_of_one_node_change_no_bit():
    X, y = mixed_columns(45_001)
    model = DecisionTreeRegressor(max_leaf_nodes=6)
    assert_same_bits_on_any_threads(lambda: model.fit(X, np.c_[y, X[:, 0]]).tree_.arrays)
