import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble as peer
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.utils.class_weight import compute_sample_weight

from brisklearn.ensemble import BaggingClassifier, BaggingRegressor, RandomForestClassifier, RandomForestRegressor
from brisklearn.reference import ensemble as reference
from brisklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, SLIQClassifier
from tests.ensemble.tables import classification, regression, scores, uneven_weights


def counts_of(forest, rows):
    return np.array([np.bincount(drawn, minlength=rows) for drawn in forest.estimators_samples_])


@pytest.mark.kernel
def test_bagged_trees_equal_the_reference():
    X, y = regression(1000)  # so that no node is small enough for columns to tie
    forest = RandomForestRegressor(5, max_depth=3, random_state=0).fit(X, y)
    expected = reference.forest(X, y[:, None], counts_of(forest, 1000), max_depth=3)
    assert_allclose(forest.predict(X + 0.1), expected(X + 0.1)[:, 0])


@pytest.mark.kernel
@pytest.mark.parametrize(
    "options", [{}, {"criterion": "entropy"}, {"max_leaf_nodes": 9}, {"ccp_alpha": 0.01}, {"min_samples_leaf": 7}]
)
def test_each_tree_is_the_one_grown_alone_on_its_sample(options):
    X, y = classification(classes=3)
    X[::9, 0] = np.nan
    forest = RandomForestClassifier(3, max_features=4, random_state=0, **options).fit(X, y)
    for tree, counts in zip(forest.estimators_, counts_of(forest, len(y)), strict=True):
        alone = DecisionTreeClassifier(max_features=4, random_state=tree.random_state, **options).fit(X, y, counts)
        assert_array_equal(tree.tree_.nodes, alone.tree_.nodes)
        assert_allclose(tree.tree_.value, alone.tree_.value, atol=1e-14)


@pytest.mark.kernel
@pytest.mark.parametrize(
    "options", [{"criterion": "absolute_error"}, {"criterion": "poisson"}, {"monotonic_cst": [1, 0, -1, 0, 0]}]
)
def test_a_regression_tree_regrows_from_its_parameters_and_its_sample(options):
    X, y = regression()
    y = np.exp(y / 2)
    forest = RandomForestRegressor(3, max_features=3, random_state=0, **options).fit(X, y)
    samples = zip(forest.estimators_, counts_of(forest, len(y)), strict=True)
    expected = np.mean([clone(tree).fit(X, y, counts).predict(X) for tree, counts in samples], axis=0)
    assert_allclose(forest.predict(X), expected)
    assert_allclose(forest.to_sklearn().predict(X), expected)


@pytest.mark.parametrize("kind", [RandomForestClassifier, RandomForestRegressor])
def test_a_constrained_forest_is_monotonic(kind):
    X, y = classification()
    forest = kind(10, monotonic_cst=[1, -1, 0, 0, 0], random_state=0).fit(X, y)
    rise = scores(forest, X + np.array([0.3, -0.3, 0, 0, 0])) - scores(forest, X)
    rise = rise.reshape(len(X), -1)[:, -1]
    assert rise.min() >= 0
    assert rise.max() > 0


def test_ties_between_columns_favour_none():
    X, y = regression(200)
    forest = RandomForestRegressor(200, random_state=0)
    assert_allclose(forest.fit(X[:, [0, 0]], y).feature_importances_, 0.5, atol=0.05)
    noise = np.random.default_rng(1).normal(size=(200, 4))
    table = np.c_[noise, X]
    first, last = (forest.fit(Z, y).feature_importances_ for Z in (table, table[:, ::-1]))
    assert_allclose(first[:4], last[::-1][:4], rtol=0.1)


def test_it_is_as_accurate_as_scikit_learn():
    X, y = load_digits(return_X_y=True)
    ours, theirs = (
        forest(40, random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2])
        for forest in (RandomForestClassifier, peer.RandomForestClassifier)
    )
    assert ours > theirs - 0.015


@pytest.mark.kernel
def test_rows_are_drawn_in_proportion_to_their_weights():
    X, y = regression(6)
    weights = np.array([1, 0, 2.5, 0.25, 4, 0.25])
    forest = RandomForestRegressor(1, max_samples=80_000, random_state=0).fit(X, y, weights)
    assert_allclose(counts_of(forest, 6)[0] / 80_000, weights / 8, rtol=0.06)


@pytest.mark.parametrize(("max_samples", "draws"), [(None, 400), (0.25, 100), (1.5, 600), (30, 30), (1e-9, 1)])
def test_max_samples_sets_the_draws_whatever_the_scale_of_the_weights(max_samples, draws):
    forest = RandomForestRegressor(2, max_samples=max_samples).fit(*regression(), uneven_weights(400) / 1000)
    assert [tree.tree_.weighted_n_node_samples[0] for tree in forest.estimators_] == [draws, draws]


@pytest.mark.kernel
def test_out_of_bag_predictions_come_from_the_trees_that_did_not_draw_the_row():
    X, y = regression()
    forest = RandomForestRegressor(40, oob_score=True, random_state=0).fit(X, y)
    each = np.array([tree.predict(X) for tree in forest.estimators_])
    expected = np.average(each, axis=0, weights=counts_of(forest, len(y)) == 0)
    assert_allclose(forest.oob_prediction_, expected)
    assert forest.oob_score_ == pytest.approx(r2_score(y, expected))


def test_rows_that_every_tree_drew_are_left_out_of_the_score():
    X, y = classification()
    y = np.array(["no", "yes"])[y]
    with pytest.warns(UserWarning, match="out-of-bag"):
        forest = RandomForestClassifier(2, oob_score=balanced_accuracy_score, random_state=0).fit(X, y)
    scored = (counts_of(forest, len(y)) == 0).any(axis=0)
    assert_array_equal(np.isnan(forest.oob_decision_function_[:, 0]), ~scored)
    predicted = forest.classes_[forest.oob_decision_function_[scored].argmax(axis=1)]
    assert forest.oob_score_ == balanced_accuracy_score(y[scored], predicted)


def test_weightless_rows_do_not_count_in_the_out_of_bag_score():
    X, y = classification()
    forest = RandomForestClassifier(30, oob_score=True, random_state=0)
    noisy = clone(forest).fit(np.r_[X, X], np.r_[y, 1 - y], np.repeat([1, 0], len(y)))
    assert noisy.oob_score_ == forest.fit(X, y).oob_score_


def test_a_warm_start_gives_the_forest_of_one_fit():
    X, y = classification(classes=3)
    whole = RandomForestClassifier(30, oob_score=True, random_state=0).fit(X, y)
    warm = RandomForestClassifier(7, warm_start=True, random_state=0).fit(X, y)
    assert len(warm.estimators_) == 7
    warm.set_params(n_estimators=30, oob_score=True).fit(X, y)
    assert len(warm.estimators_) == 30
    assert_array_equal(warm.predict_proba(X), whole.predict_proba(X))
    assert_array_equal(warm.oob_decision_function_, whole.oob_decision_function_)
    with pytest.warns(UserWarning, match="no new trees"):
        warm.fit(X, y)
    with pytest.raises(ValueError, match="n_estimators"):
        warm.set_params(n_estimators=5).fit(X, y)


@pytest.mark.kernel
@pytest.mark.parametrize("options", [{"max_depth": 3}, {"max_features": None, "max_samples": 6}, {"max_bins": 4}])
def test_a_tree_too_small_to_repay_ranking_is_the_first_of_a_larger_forest(options):
    X, y = classification(300, 900, classes=3)
    X[::7, ::3] = np.nan
    one, many = (RandomForestClassifier(count, random_state=0, **options).fit(X, y) for count in (1, 12))
    assert_array_equal(one[0].tree_.nodes, many[0].tree_.nodes)


def test_a_warm_start_on_other_rows_keeps_the_classes():
    X, y = classification(classes=3)
    forest = RandomForestClassifier(2, warm_start=True, random_state=0).fit(X, y)
    forest.set_params(n_estimators=30).fit(X[y > 0], y[y > 0])
    assert_array_equal(forest.classes_, [0, 1, 2])
    assert forest.score(X[y > 0], y[y > 0]) > 0.95
    with pytest.raises(ValueError, match="classes not in"):
        forest.set_params(n_estimators=31).fit(X, y + 1)
    with pytest.raises(ValueError, match="same rows"):
        forest.set_params(oob_score=True).fit(X, y)


@pytest.mark.parametrize(("class_weight", "tolerance"), [("balanced", 0.1), ("balanced_subsample", 1e-12)])
@pytest.mark.parametrize("bootstrap", [True, False])
def test_balanced_classes_weigh_the_same(class_weight, tolerance, bootstrap):
    X, y = regression()
    forest = RandomForestClassifier(3, class_weight=class_weight, bootstrap=bootstrap, random_state=0).fit(X, y > 1.5)
    assert_allclose([tree.tree_.value[0, 0] for tree in forest.estimators_], 0.5, atol=tolerance)


def test_several_targets_are_predicted_together():
    X, y = regression()
    forest = RandomForestRegressor(30, oob_score=True, random_state=0).fit(X, np.c_[y, -2 * y])
    assert forest.n_outputs_ == 2
    for predictions in (forest.predict(X), forest.oob_prediction_):
        assert_allclose(predictions[:, 1], -2 * predictions[:, 0])


def two_outputs():
    X, y = classification(classes=3)
    return X, np.c_[np.where(X[:, 1] > 0.8, "yes", "no"), np.array(list("abc"))[y]]


@pytest.mark.kernel
def test_several_outputs_of_classes_are_the_mean_of_the_trees():
    X, y = two_outputs()
    forest = RandomForestClassifier(30, min_samples_leaf=2, oob_score=True, random_state=0).fit(X, y)
    each, exported = [tree.predict_proba(X) for tree in forest.estimators_], forest.to_sklearn()
    for k, classes in enumerate(forest.classes_):
        shares = np.array([own[k] for own in each])
        assert_allclose(forest.predict_proba(X)[k], shares.mean(axis=0))
        assert_allclose(exported.predict_proba(X)[k], shares.mean(axis=0))
        left_out = np.broadcast_to(counts_of(forest, len(y))[..., None] == 0, shares.shape)
        assert_allclose(forest.oob_decision_function_[:, : len(classes), k], np.average(shares, 0, left_out))
    assert (forest.predict(X) == y).mean() > 0.95
    assert 0.5 < forest.oob_score_ < 0.9


def test_several_outputs_take_a_warm_start_and_assigned_trees():
    X, y = two_outputs()
    forest = RandomForestClassifier(2, class_weight=[{"yes": 2}, {"a": 3}], warm_start=True, random_state=0).fit(X, y)
    first = forest.predict(X)
    forest.set_params(n_estimators=4).fit(X[y[:, 1] != "a"], y[y[:, 1] != "a"])
    assert_array_equal(forest.n_classes_, [2, 3])
    with pytest.raises(ValueError, match="output"):
        forest.set_params(n_estimators=5, class_weight=None).fit(X, y[:, 0])
    forest.estimators_ = forest.estimators_[:2]
    assert_array_equal(forest.predict(X), first)


def test_each_sample_is_balanced_over_all_its_outputs():
    X, y = two_outputs()
    forest = RandomForestClassifier(2, class_weight="balanced_subsample", random_state=0).fit(X, y)
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        assert_allclose(tree.tree_.weighted_n_node_samples[0], compute_sample_weight("balanced", y[drawn]).sum())


def test_assigning_estimators_changes_the_forest():
    X, y = regression()
    first, second = (RandomForestRegressor(4, random_state=seed).fit(X, y) for seed in (0, 1))
    both = (first.predict(X) + second.predict(X)) / 2
    first.estimators_ += second.estimators_
    assert_allclose(first.predict(X), both)
    first.estimators_ = first.estimators_[4:]
    assert_array_equal(first.predict(X), second.predict(X))
    with pytest.raises(ValueError, match="same columns"):
        first.estimators_ = [DecisionTreeRegressor().fit(X[:, :3], y)]


@pytest.mark.kernel
@pytest.mark.parametrize("options", [{}, {"max_leaf_nodes": 9}, {"max_samples": 2}])
def test_decision_path_joins_those_of_the_trees(options):
    X, y = classification(700)
    forest = RandomForestClassifier(6, random_state=0, **options).fit(X, y)
    paths, starts = forest.decision_path(X)
    assert paths.has_canonical_format
    for t, tree in enumerate(forest.estimators_):
        assert_array_equal(paths[:, starts[t] : starts[t + 1]].toarray(), tree.decision_path(X).toarray())


def test_scikit_learn_bags_our_other_estimators():
    X, y = classification(800)
    alone = SLIQClassifier().fit(X[:400], y[:400]).score(X[400:], y[400:])
    assert BaggingClassifier(SLIQClassifier(), 20, random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:]) > alone
    X, y = regression(800)
    alone = DecisionTreeRegressor().fit(X[:400], y[:400]).score(X[400:], y[400:])
    bag = BaggingRegressor(DecisionTreeRegressor(), 20, random_state=0).fit(X[:400], y[:400])
    assert bag.score(X[400:], y[400:]) > alone + 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bootstrap": False, "oob_score": True}, "oob_score"),
        ({"bootstrap": False, "max_samples": 5}, "max_samples"),
        ({"criterion": "poisson"}, "negative"),
        ({"monotonic_cst": [1, 0]}, "monotonic_cst"),
        ({"max_bins": 1}, "max_bins"),
    ],
)
def test_options_that_cannot_be_met_are_rejected(options, message):
    with pytest.raises(ValueError, match=message):
        RandomForestRegressor(**options).fit(*regression())


def test_three_neighbouring_copies_of_a_column_share_its_importance():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 10))[:, [0, 0, *range(10)]]
    forest = RandomForestRegressor(300, max_depth=3, random_state=0).fit(X, X[:, 0])
    assert_allclose(forest.feature_importances_[:3], 1 / 3, atol=0.07)
