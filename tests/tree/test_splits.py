"""Every split of small trees against a search of all the splits that there are."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy

from brisklearn.tree import BestFirstTreeClassifier, DecisionTreeClassifier, DecisionTreeRegressor

pytestmark = pytest.mark.kernel


def risk(Y, w, criterion):
    """Weight times impurity, for each row of weights."""
    total = w.sum(axis=-1)
    mean = w @ Y / total[..., None]
    if criterion == "absolute_error":
        return sum((w @ np.abs(y[:, None] - np.unique(y))).min(axis=-1) for y in Y.T)
    if criterion == "poisson":
        return np.where(mean > 0, w @ xlogy(Y, Y) - xlogy(w @ Y, mean), np.inf).sum(axis=-1)
    if criterion == "entropy":
        return -total * (mean * np.log2(np.where(mean > 0, mean, 1))).sum(axis=-1)
    return (w @ Y**2 - total[..., None] * mean**2).sum(axis=-1)


def known_lefts(column, categorical):
    """Every set of the rows with values that a test could send left."""
    levels = np.unique(column[~np.isnan(column)])
    if not categorical:
        return column <= np.r_[-np.inf, levels][:, None]
    sizes = range(len(levels) + 1)
    return np.array([np.isin(column, subset) for size in sizes for subset in combinations(levels, size)])


def least_risk(X, Y, w, categorical, criterion, min_leaf):
    least = np.inf
    for j, column in enumerate(X.T):
        known = known_lefts(column, j in categorical)
        lefts = np.r_[known, known | np.isnan(column)]
        lefts = lefts[np.minimum(lefts.sum(axis=1), (~lefts).sum(axis=1)) >= min_leaf]
        least = np.min(risk(Y, w * lefts, criterion) + risk(Y, w * ~lefts, criterion), initial=least)
    return least


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([3, 9, 40, 150, 600]))
    X = np.c_[rng.integers(draw(st.integers(1, 8)), size=rows), rng.normal(size=rows), rng.integers(20, size=rows)]
    X[rng.random(X.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    weights = draw(st.sampled_from([np.ones(rows), rng.integers(1, 4, rows), rng.lognormal(size=rows)]))
    return X, rng.integers(draw(st.integers(2, 4)), size=rows), weights.astype(float)


@given(tables(), st.sampled_from([1, 3]), st.sampled_from([None, 2]))
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson", "absolute_error"])
def test_each_split_is_the_best_of_all(criterion, table, min_leaf, max_features):
    X, y, w = table
    y[0] = 1  # counts cannot all be zero
    classifies = criterion in ("gini", "entropy")
    estimator, Y = (DecisionTreeClassifier, np.eye(4)[y]) if classifies else (DecisionTreeRegressor, y[:, None])
    categorical = [] if criterion == "absolute_error" else [0]  # its subsets are not always the best
    options = {"min_samples_leaf": min_leaf, "max_features": max_features, "max_depth": 3, "random_state": 0}
    model = estimator(criterion=criterion, categorical_features=categorical, **options).fit(X, y, w)
    tree, members = model.tree_, model.decision_path(X).toarray().T.astype(bool)
    np.testing.assert_allclose(tree.impurity * tree.weighted_n_node_samples, risk(Y, w * members, criterion), atol=1e-9)
    for node, (rows, depth) in enumerate(zip(members, tree.compute_node_depths(), strict=True)):
        children = [tree.children_left[node], tree.children_right[node]]
        if children[0] == -1 and (depth > 3 or tree.impurity[node] == 0):
            continue
        # Which columns were drawn is not known, so the chosen one must at least be at its best.
        columns = [tree.feature[node]] if max_features and children[0] != -1 else [0, 1, 2]
        least = least_risk(
            X[rows][:, columns], Y[rows], w[rows], categorical if columns[0] == 0 else [], criterion, min_leaf
        )
        found = np.inf if children[0] == -1 else risk(Y, w * members[children], criterion).sum()
        assert found == pytest.approx(least, abs=1e-7)


@pytest.mark.parametrize(("levels", "classes"), [(10, 4), (13, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_subsets_are_exact_to_ten_levels_and_for_two_classes_beyond(levels, classes, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(levels, size=(90, 1)).astype(float), rng.integers(classes, size=90)
    X[:5] = np.nan
    tree = DecisionTreeClassifier(categorical_features=[0], max_depth=1).fit(X, y).tree_
    least = least_risk(X, np.eye(classes)[y], np.ones(90), [0], "gini", 1)
    assert tree.impurity[1:] @ tree.n_node_samples[1:] == pytest.approx(least)


@pytest.mark.parametrize("levels", [40, 3000])
@pytest.mark.parametrize("criterion", ["absolute_error", "poisson"])
def test_levels_that_decide_the_target_need_one_leaf_a_value(levels, criterion):
    rng = np.random.default_rng(0)
    codes = rng.integers(levels, size=6000)
    X, y = np.where(codes == 0, np.nan, codes)[:, None], rng.choice([1, 4, 9], levels)[codes]
    model = DecisionTreeRegressor(criterion=criterion, categorical_features=[0]).fit(X, y)
    assert model.get_n_leaves() == 3
    np.testing.assert_allclose(model.predict(X), y)


@pytest.mark.parametrize("levels", [40, 3000])
@pytest.mark.parametrize("classes", [2, 4])
def test_many_levels_that_decide_the_class_need_one_leaf_a_class(levels, classes):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(6000, 1))
    y = rng.integers(classes, size=levels)[X[:, 0]]
    model = DecisionTreeClassifier(categorical_features=[0]).fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y), model.score(X[:1], y[:1])) == (classes, 1, 1)


@given(tables(), st.sampled_from(["gini", "entropy"]))
def test_each_split_with_fractional_rows_is_the_best_of_all(table, criterion):
    X, y, w = table
    Y = np.eye(4)[y]
    model = BestFirstTreeClassifier(criterion=criterion, pruning=None, max_leaf_nodes=5, categorical_features=[0])
    tree = model.fit(X, y, w).tree_

    def share_out(left, missing, shares):
        fraction = (left @ (w * shares)) / (~missing @ (w * shares))
        return shares * np.where(missing, fraction[..., None], left)

    shares_at, expected = {0: np.ones(len(X))}, np.zeros((len(X), model.n_classes_))
    for node in range(tree.node_count):
        shares = shares_at[node]
        assert tree.weighted_n_node_samples[node] == pytest.approx(w @ shares)
        if tree.children_left[node] == -1:
            expected += shares[:, None] * tree.value[node]
            continue
        least = np.inf
        for j, column in enumerate(X.T):
            lefts, missing = known_lefts(column, j == 0), np.isnan(column)
            lefts = lefts[np.minimum(lefts @ shares, (~lefts & ~missing) @ shares) > 2 - 1e-6]
            sent = share_out(lefts, missing, shares)
            least = np.min(risk(Y, w * sent, criterion) + risk(Y, w * (shares - sent), criterion), initial=least)
        column, codes = X[:, tree.feature[node]], tree.left_codes(node)
        left = column <= tree.threshold[node] if codes is None else np.isin(column, list(model.categories_[0][codes]))
        sent = share_out(left, np.isnan(column), shares)
        shares_at[tree.children_left[node]], shares_at[tree.children_right[node]] = sent, shares - sent
        assert risk(Y, w * np.array([sent, shares - sent]), criterion).sum() == pytest.approx(least, abs=1e-7)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("classes", "min_leaf"), [(0, 1), (0, 30), (2, 1), (2, 30), (5, 1)])
def test_sorting_part_of_a_column_finds_what_its_sorted_list_does(classes, min_leaf, weighted):
    rng = np.random.default_rng(classes)
    x = rng.normal(size=5000).round(3)
    signal = np.sin(5 * x) + rng.normal(size=len(x))
    y = np.digitize(signal, np.linspace(-1, 1, classes - 1)) if classes else signal
    weights = rng.lognormal(sigma=2, size=len(x)) if weighted else None
    model = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(min_samples_leaf=min_leaf, random_state=0)
    listed = model.fit(x[:, None], y, weights).tree_
    surveyed = model.set_params(max_features=2).fit(np.c_[x, x, x], y, weights).tree_
    np.testing.assert_array_equal(surveyed.threshold, listed.threshold)
