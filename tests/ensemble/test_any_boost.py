import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble as peer
from sklearn import tree as peer_tree
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from brisklearn.ensemble import AdaBoostClassifier, AnyBoostClassifier
from brisklearn.reference import ensemble as reference
from brisklearn.tree import DecisionTreeClassifier, SLIQClassifier
from tests.ensemble.tables import classification, raw_columns, uneven_weights

COSTS = ["exponential", "logistic", "arc_x4", "sigmoid"]


def assert_same_adaboost(ours, theirs, X):
    assert_allclose(ours.estimator_weights_, theirs.estimator_weights_)
    assert_allclose(ours.estimator_errors_, theirs.estimator_errors_)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    for method in ("decision_function", "predict_proba", "predict_log_proba"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-12)
    for method in ("staged_decision_function", "staged_predict_proba", "staged_predict"):
        assert_allclose(list(getattr(ours, method)(X)), list(getattr(theirs, method)(X)), atol=1e-12)


@pytest.mark.kernel
@pytest.mark.parametrize(("classes", "depth", "rate"), [(2, 1, 1.0), (2, 2, 0.5), (4, 1, 1.0), (3, 2, 0.7)])
def test_adaboost_equals_scikit_learn(classes, depth, rate):
    X, y = classification(classes=classes)
    weights, options = uneven_weights(400), {"n_estimators": 15, "learning_rate": rate}
    limits = {"max_depth": depth, "min_samples_leaf": 10}
    ours = AdaBoostClassifier(DecisionTreeClassifier(**limits), **options).fit(X, y, weights)
    theirs = peer.AdaBoostClassifier(peer_tree.DecisionTreeClassifier(**limits), **options).fit(X, y, weights)
    assert_same_adaboost(ours, theirs, X)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    assert_allclose(list(ours.staged_score(X, y)), list(theirs.staged_score(X, y)))


@pytest.mark.kernel
def test_adaboost_equals_the_reference():
    X, y = classification(150, classes=3)
    votes = reference.adaboost(X, y, rounds=10)(X)
    assert_array_equal(AdaBoostClassifier(n_estimators=10).fit(X, y).predict(X), votes.argmax(axis=1))


def test_any_estimator_that_takes_weights_can_be_boosted():
    X, y = classification(classes=3)
    ours, theirs = (
        boost(GaussianNB(), n_estimators=6).fit(X, y) for boost in (AdaBoostClassifier, peer.AdaBoostClassifier)
    )
    assert_same_adaboost(ours, theirs, X)
    assert all(isinstance(learner, GaussianNB) for learner in ours.estimators_)
    assert not hasattr(ours, "feature_importances_")
    with pytest.raises(ValueError, match="sample_weight"):
        AdaBoostClassifier(KNeighborsClassifier()).fit(X, y)


@pytest.mark.parametrize(
    ("given", "kind"),
    [(peer_tree.DecisionTreeClassifier, DecisionTreeClassifier), (peer_tree.ExtraTreeClassifier,) * 2],
)
def test_our_tree_stands_in_for_that_of_scikit_learn_where_it_can(given, kind):
    learner = given(max_depth=2)
    model = AdaBoostClassifier(learner, n_estimators=3, random_state=0).fit(*classification())
    assert {(type(tree), tree.get_depth()) for tree in model.estimators_} == {(kind, 2)}


def test_another_learner_gets_compressed_rows_for_a_list_of_lists():
    class Strict(DummyClassifier):
        def predict(self, X):
            assert X.format == "csr"
            return super().predict(X)

    X = sparse.lil_array(np.eye(3))
    assert_array_equal(AdaBoostClassifier(Strict()).fit(X, [0, 1, 1]).predict(X), [1, 1, 1])


def test_another_learner_gets_the_frame_as_it_came():
    columns, signal = raw_columns()
    X, y = pd.DataFrame(columns), np.where(signal > 1.5, "high", "low")
    assert AnyBoostClassifier(SLIQClassifier(max_depth=2, pruning=None), n_estimators=20).fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("classes", [2, 3])
def test_the_exponential_cost_is_adaboost_even_as_the_users_own(classes):
    X, y = classification(classes=classes)
    expected = AdaBoostClassifier(n_estimators=15).fit(X, y).estimator_weights_ * (classes - 1) / classes
    for cost in ("exponential", (lambda m: np.exp(-m), lambda m: -np.exp(-m))):
        assert_allclose(AnyBoostClassifier(cost=cost, n_estimators=15).fit(X, y).estimator_weights_, expected)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("step", ["auto", "line_search", "newton", "harmonic", 0.05])
@pytest.mark.parametrize("cost", COSTS)
def test_every_cost_and_step_improves_on_its_first_learner(cost, step, classes):
    X, y = classification(classes=classes)
    model = AnyBoostClassifier(DecisionTreeClassifier(max_depth=2), cost=cost, step=step, n_estimators=40).fit(X, y)
    accuracy = list(model.staged_score(X, y))
    assert accuracy[-1] == model.score(X, y) > accuracy[0] + 0.03
    assert model.train_score_[-1] < model.train_score_[0]
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert_array_equal(model.predict_proba(X).argmax(axis=1), model.predict(X))


@pytest.mark.parametrize(
    ("cost", "formula"),
    [
        ("exponential", lambda m: np.exp(-m)),
        ("logistic", lambda m: np.log1p(np.exp(-2 * m))),
        ("arc_x4", lambda m: (1 - m) ** 5),
        ("sigmoid", lambda m: 1 - np.tanh(10 * m)),
    ],
)
def test_train_score_is_the_cost_of_each_stage(cost, formula):
    X, y = classification()
    model = AnyBoostClassifier(cost=cost, n_estimators=20).fit(X, y)
    assert_allclose(model.train_score_, [formula((2 * y - 1) * F).mean() for F in model.staged_decision_function(X)])


def test_steps_follow_their_rules():
    X, y = classification()
    harmonic = AnyBoostClassifier(step="harmonic", n_estimators=4).fit(X, y)
    assert_allclose(harmonic.estimator_weights_, [1, 1 / 2, 1 / 3, 1 / 4])
    assert_allclose(AnyBoostClassifier(cost="arc_x4", n_estimators=4).fit(X, y).estimator_weights_, 1 / 5)
    newton = AnyBoostClassifier(step="newton", n_estimators=4).fit(X, y)
    assert_allclose(newton.estimator_weights_, 1 - 2 * newton.estimator_errors_, rtol=1e-6)


def test_doom_ii_beats_adaboost_under_label_noise():
    errors = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(2500, 6))
        y = X[:, :4].sum(axis=1) > 0
        noisy = y[:500] ^ (rng.random(500) < 0.2)
        models = AnyBoostClassifier(cost="sigmoid", n_estimators=200), AdaBoostClassifier(n_estimators=200)
        errors.append([1 - model.fit(X[:500], noisy).score(X[500:], y[500:]) for model in models])
    doom, adaboost = np.mean(errors, axis=0)
    assert doom < 0.85 * adaboost


@pytest.mark.parametrize("boost", [AdaBoostClassifier, AnyBoostClassifier])
def test_it_stops_when_no_learner_points_downhill(boost):
    X = np.zeros((4, 1))
    assert len(boost().fit(X, [0, 0, 0, 1]).estimators_) == 1
    with pytest.raises(ValueError, match="no better than guessing"):
        boost().fit(X, [0, 0, 1, 1])


@pytest.mark.parametrize("model", [AdaBoostClassifier(), *(AnyBoostClassifier(cost=cost) for cost in COSTS)])
def test_it_stops_at_a_learner_that_is_perfect_on_the_rows_with_weight(model):
    model.fit([[0], [1], [2], [3], [4]], [0, 0, 1, 1, 0], [1, 1, 1, 1, 0])
    assert len(model.estimators_) == 1
    assert_array_equal(model.predict([[0], [4]]), [0, 1])


@pytest.mark.parametrize("boost", [AdaBoostClassifier, AnyBoostClassifier])
def test_a_lone_class_is_certain(boost):
    assert_array_equal(boost().fit([[0], [1]], ["a", "a"]).predict_proba([[2]]), [[1]])


def test_margins_past_the_range_of_exp_do_not_end_the_run():
    X, y = classification(200)
    model = AnyBoostClassifier(DecisionTreeClassifier(max_depth=6), n_estimators=800).fit(X, y)
    assert np.abs(model.decision_function(X)).min() > 750


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": (np.exp, np.exp)}, "derivative"),
        ({"cost": "sigmoid", "step": 1}, "below 1"),
        ({"cost": "arc_x4", "learning_rate": 2}, "below 1"),
        ({"estimator": peer_tree.DecisionTreeRegressor()}, "a classifier"),
    ],
)
def test_options_that_cannot_work_are_rejected(options, message):
    with pytest.raises(ValueError, match=message):
        AnyBoostClassifier(**options).fit(*classification())
