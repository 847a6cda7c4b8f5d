import numpy as np
import pytest
from scipy import stats

from brisklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

pytestmark = pytest.mark.kernel


def stumps(X, y, count, **options):
    model = DecisionTreeRegressor(splitter="random", max_depth=1, **options)
    return [model.set_params(random_state=seed).fit(X, y).tree_ for seed in range(count)]


def test_a_cut_is_uniform_over_the_values_and_missing_ones_take_either_side():
    X = np.r_[np.geomspace(1, 101, 50), np.nan][:, None]
    trees = stumps(X, np.arange(51), 300)
    assert stats.kstest([tree.threshold[0] for tree in trees], stats.uniform(1, 100).cdf).pvalue > 0.01
    assert 110 < sum(tree.missing_go_to_left[0] for tree in trees) < 190


def test_every_subset_of_levels_is_drawn():
    X = np.array([0, 1, 2, np.nan] * 3)[:, None]
    trees = stumps(X, np.arange(12), 100, categorical_features=[0])
    assert len({tuple(tree.left_codes(0)) for tree in trees}) == 7


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
@pytest.mark.parametrize("rows", [40, 9000])
def test_two_valued_columns_leave_no_choice_so_the_tree_is_the_best_one(criterion, rows):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(rows, 19)).astype(float)
    X[X[:, 3] == 0, 3] = np.nan
    y, weights = np.exp(np.nan_to_num(X) @ rng.normal(size=(19, 2)) / 3), rng.lognormal(size=rows)
    model = DecisionTreeRegressor(criterion=criterion, max_depth=4, min_samples_leaf=3, random_state=0)
    best = model.fit(X, y, weights).apply(X)
    np.testing.assert_array_equal(model.set_params(splitter="random").fit(X, y, weights).apply(X), best)


@pytest.mark.parametrize("max_features", [None, 1])
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_leaves_are_pure_even_among_neighbouring_and_huge_values(criterion, max_features):
    rng = np.random.default_rng(0)
    X = np.c_[1 + rng.permutation(500) * np.finfo(float).eps, rng.choice([-1.7e308, 1.7e308, np.nan], 500)]
    y = rng.integers(3, size=(500, 2))
    model = DecisionTreeClassifier(criterion=criterion, splitter="random", max_features=max_features, random_state=0)
    np.testing.assert_array_equal(model.fit(X, y).predict(X), y)


def test_infinity_is_refused():
    with pytest.raises(ValueError, match="infinity at row 1, column 0"):
        DecisionTreeRegressor(splitter="random").fit([[0], [np.inf]], [0, 1])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson"])
def test_a_lone_column_is_cut_and_scored_as_it_is_beside_a_constant_one(criterion, weighted):
    rng = np.random.default_rng(0)
    x = rng.normal(size=1001)
    y, weights = np.digitize(x + rng.normal(size=1001), [-1, 1]), rng.lognormal(size=1001) if weighted else None
    x[::9] = np.nan
    estimator = DecisionTreeClassifier if criterion in ("gini", "entropy") else DecisionTreeRegressor
    model = estimator(criterion=criterion, splitter="random", min_samples_leaf=3, max_leaf_nodes=12, random_state=1)
    alone, beside = (model.fit(X, y, weights).tree_ for X in (x[:, None], np.c_[x, np.zeros(1001)]))
    assert alone.node_count > 10
    np.testing.assert_array_equal(alone.threshold, beside.threshold)
