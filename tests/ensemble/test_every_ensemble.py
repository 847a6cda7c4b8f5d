"""What all the ensembles promise, and the predictor that they share."""

import inspect
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble as peer
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn import ensemble
from brisklearn.tree import DecisionTreeClassifier
from tests.ensemble.tables import classification, raw_columns, regression, scores
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

EXPORTED = [name for name in ensemble.__all__ if not name.startswith("A")]
every_ensemble = pytest.mark.parametrize("name", ensemble.__all__)


def make(name, **options):
    return getattr(ensemble, name)(**{"n_estimators": 10, "random_state": 0} | options)


def table_for(name, *shape):
    return classification(*shape, classes=3) if name.endswith("Classifier") else regression(*shape)


def expected_failures(model):
    if not hasattr(model, "bootstrap"):
        return {}
    reason = "Weighted rows are drawn at random, so they match repeated rows only in distribution."
    return {f"check_sample_weight_equivalence_on_{form}_data": reason for form in ("dense", "sparse")}


@parametrize_with_checks([make(name) for name in ensemble.__all__], expected_failed_checks=expected_failures)
def test_conforms_to_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", [name for name in ensemble.__all__ if hasattr(peer, name)])
def test_the_parameters_are_those_of_scikit_learn_and_all_are_checked(name):
    ours, theirs = (inspect.signature(getattr(module, name)).parameters for module in (ensemble, peer))
    assert {key: ours[key].default for key in theirs} == {key: value.default for key, value in theirs.items()}
    assert set(make(name)._rules) == set(ours)


@pytest.mark.kernel
@given(
    rows=st.sampled_from([1, 15, 16, 65, 700]),
    depth=st.sampled_from([1, 3, 6, None]),
    levels=st.sampled_from([0, 5, 63, 64, 90]),
    classes=st.sampled_from([0, 2, 5]),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_the_predictor_agrees_with_the_trees(rows, depth, levels, classes, dtype):
    rng = np.random.default_rng(rows)
    X, y = classification(1100, classes=classes) if classes else regression(1100)
    if levels:
        X[:, 3] = np.argsort(np.argsort(X[:, 0] + X[:, 3])) * levels // 1100 * 11 % levels
    X[rng.random(X.shape) < 0.1] = np.nan
    forest = make("RandomForestClassifier" if classes else "RandomForestRegressor", max_depth=depth)
    forest.set_params(categorical_features=[3] if levels else None).fit(X[:400], y[:400])
    new = X[400 : 400 + rows].astype(dtype)
    assert_array_equal(forest.apply(new).T, [tree.apply(new) for tree in forest.estimators_])
    assert_allclose(scores(forest, new), np.mean([scores(tree, new) for tree in forest.estimators_], axis=0))


@pytest.mark.kernel
@pytest.mark.parametrize("rows", [3, 20, 700])
@pytest.mark.parametrize(("columns", "density"), [(30, 0.3), (900, 0.01), (300, 0.6)])
@pytest.mark.parametrize("name", ["RandomForestRegressor", "GradientBoostingRegressor"])
def test_sparse_rows_in_any_order_reach_the_leaves_that_dense_ones_do(name, columns, density, rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, columns)) * (rng.random((700, columns)) < density)
    y = X.sum(axis=1)
    X[(X != 0) & (rng.random(X.shape) < 0.1)] = np.nan
    model = make(name, n_estimators=20, max_features=30).fit(X[400:], y[400:])
    flipped = sparse.csr_array(X[:rows, ::-1])
    falling = sparse.csr_array((flipped.data, columns - 1 - flipped.indices, flipped.indptr), flipped.shape)
    assert_array_equal(model.apply(falling), model.apply(X[:rows]))


@pytest.mark.kernel
@every_ensemble
def test_threads_do_not_change_a_bit(name):
    X, y = table_for(name, 6000)
    model = make(name, n_estimators=3)
    if "Gradient" in name:
        model.set_params(subsample=0.8)
    assert_same_bits_on_any_threads(lambda: (scores(model.fit(X, y), X), model.feature_importances_))


@pytest.mark.parametrize("form", FORMS)
@every_ensemble
def test_every_form_of_input_gives_the_same_model(name, form):
    X, y = table_for(name, 200)
    X[X < -0.3] = 0
    assert_allclose(
        scores(make(name).fit(FORMS[form](X), y), FORMS[form](X)), scores(make(name).fit(X, y), X), atol=1e-12
    )


@pytest.mark.parametrize("library", ["pandas", "polars"])
@every_ensemble
def test_raw_frames_fit_as_they_are(name, library):
    frame = pytest.importorskip(library).DataFrame
    (columns, y), (new_columns, new_y) = raw_columns(), raw_columns(seed=1)
    if name.endswith("Classifier"):
        y, new_y = y > 1.5, new_y > 1.5
    model = make(name, n_estimators=60).fit(frame(columns), y)
    assert model.score(frame(new_columns), new_y) > 0.92
    assert_array_equal(model.feature_names_in_, list(columns))
    assert np.ravel(model.estimators_)[0].predict(frame(new_columns)).shape == new_y.shape


@every_ensemble
def test_categories_split_on_subsets_and_are_matched_by_value(name):
    X, y = pd.DataFrame({"c": list("abcd") * 25}), [1, 0, 1, 0] * 25
    model = make(name).fit(X, y)
    assert {tree.get_n_leaves() for tree in np.ravel(model.estimators_)} == {2}
    reordered = pd.DataFrame({"c": pd.Categorical(list("abcd"), categories=list("dzcba"))})
    assert_array_equal(model.predict(reordered).round(), y[:4])
    unseen, missing = scores(model, pd.DataFrame({"c": ["new", None]}))
    assert_array_equal(unseen, missing)


@pytest.mark.parametrize(
    "column",
    [1.7e9 + np.arange(4), 1 + np.arange(4) * 2.0**-52, np.array([1, 1, np.nan, np.nan])],
    ids=["large", "neighbouring", "missing"],
)
@every_ensemble
def test_slight_differences_are_split_perfectly(name, column):
    X, y = np.tile(column, 10)[:, None], np.tile([0, 0, 1, 1], 10)
    assert_array_equal(make(name).fit(X, y).predict(X).round(), y)


@pytest.mark.parametrize("rows", [1, 100])
@every_ensemble
def test_a_value_on_the_threshold_goes_left(name, rows):
    model = make(name).fit(np.repeat([[0.0], [1.0]], 20, axis=0), np.repeat([0, 1], 20))
    assert_array_equal(model.predict(np.full((rows, 1), 0.5)).round(), 0)
    assert_array_equal(model.predict(np.full((rows, 1), np.nextafter(0.5, 1))).round(), 1)


@pytest.mark.parametrize("name", [name for name in ensemble.__all__ if "Forest" not in name])
def test_ties_between_columns_go_to_the_first_without_a_seed(name):
    X, y = table_for(name)
    assert_array_equal(make(name, random_state=None).fit(X[:, [0, 0]], y).feature_importances_, [1, 0])


@pytest.mark.parametrize("options", [{}, {"max_bins": 16, "max_samples": 0.5, "subsample": 0.5, "n_iter_no_change": 3}])
@every_ensemble
def test_weightless_rows_affect_nothing(name, options):
    X, y = table_for(name, 600)
    model = make(name)
    model.set_params(**{key: value for key, value in options.items() if hasattr(model, key)})
    spoilt = np.where(np.arange(600) % 2, y, y[::-1])
    weighted = clone(model).fit(X, spoilt, np.arange(600) % 2)
    assert_allclose(scores(weighted, X), scores(model.fit(X[1::2], y[1::2]), X), atol=1e-12)


@every_ensemble
def test_bad_input_names_its_cause_and_leaves_the_model(name):
    X, y = table_for(name, 50)
    model = make(name).fit(X, y)
    before = scores(model, X)
    infinite = np.where(X > 2, np.inf, X)
    for call, message in [
        (lambda: model.fit(infinite, y), "inf"),
        (lambda: model.predict(infinite), "inf"),
        (lambda: model.fit(X[:0], y[:0]), "0 sample"),
        (lambda: model.fit(X, y[1:]), "inconsistent"),
        (lambda: model.fit(X, np.where(y > 0, np.nan, y)), "NaN"),
        (lambda: model.fit(X, y, -np.ones(50)), "Negative"),
        (lambda: model.predict(X[:, 1:]), "features"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert_array_equal(scores(model, X), before)


@pytest.mark.parametrize("name", ["RandomForestRegressor", "GradientBoostingRegressor", "AdaBoostClassifier"])
def test_ctrl_c_stops_a_fit(name):
    X, y = table_for(name, 20_000)
    model = make(name, n_estimators=50_000, **({"max_depth": 5} if "Forest" in name else {}))
    assert_interruptible(lambda: model.fit(X, y), after=0.1)
    assert not hasattr(model, "n_features_in_")


@every_ensemble
def test_progress_is_shown_when_asked(name, capsys):
    make(name, verbose=1).fit(*table_for(name))
    assert "10/10" in capsys.readouterr().err


@every_ensemble
def test_a_saved_model_maps_into_memory_and_leaves_out_the_tree_objects(name, tmp_path):
    X, y = table_for(name)
    model = make(name).fit(X, y)
    size = len(pickle.dumps(model))
    assert np.ravel(model.estimators_)[0] is np.ravel(model.estimators_)[0]
    assert len(pickle.dumps(model)) == size
    joblib.dump(model, tmp_path / "model")
    assert_array_equal(scores(joblib.load(tmp_path / "model", mmap_mode="r"), X), scores(model, X))


@pytest.mark.parametrize(
    ("array", "damage"),
    [
        ("links", lambda a: np.where(a == 1, 0, a)),
        ("links", lambda a: np.where(a == 1, -2, a)),
        ("links", lambda a: np.where(a < 0, a - 999, a)),
        ("splits", lambda a: a + np.uint64(999)),
        ("records", np.zeros_like),
        ("values", lambda a: a[1:]),
        ("starts", lambda a: a[::-1].copy()),
    ],
)
def test_a_damaged_model_does_not_load(array, damage):
    model = make("GradientBoostingRegressor").fit(*regression())
    model._pack[array] = damage(model._pack[array])
    with pytest.raises(ValueError, match="corrupt"):
        pickle.loads(pickle.dumps(model))


# The `apply` of scikit-learn's boosting warns so about any frame.
@pytest.mark.filterwarnings("ignore:X has feature names, but DecisionTreeRegressor")
@pytest.mark.parametrize("name", EXPORTED)
def test_to_sklearn_predicts_the_same(name):
    X, y = table_for(name)
    X = pd.DataFrame(X, columns=list("abcde"))
    model = make(name).fit(X, y)
    exported = pickle.loads(pickle.dumps(model.to_sklearn()))
    assert type(exported) is getattr(peer, name)
    assert_allclose(scores(exported, X), scores(model, X), atol=1e-12)
    assert_array_equal(exported.apply(X), model.apply(X))
    assert_allclose(exported.feature_importances_, model.feature_importances_)


@pytest.mark.parametrize("name", EXPORTED)
def test_categories_convert_if_scikit_learns_class_has_them(name):
    X, y = table_for(name)
    X = pd.DataFrame(X, columns=list("abcde"))
    X = X.assign(a=(3 * X["a"]).round().astype(str).where(X["b"] < 1), c=X["c"] > 0)
    model = make(name).fit(X[::2], y[::2])
    if "categorical_features" in getattr(peer, name)().get_params():
        exported = model.to_sklearn()
        assert_allclose(scores(exported, X), scores(model, X), atol=1e-12)
        assert_array_equal(exported.predict(X), model.predict(X))
        assert_array_equal(exported.apply(X), model.apply(X))
    else:
        with pytest.raises(ValueError, match=r"columns \['a'\] are categorical"):
            model.to_sklearn()


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("name", EXPORTED)
def test_shap_explains_the_exported_model(name):
    shap = pytest.importorskip("shap")
    model = make(name)
    X, y = classification(100) if is_classifier(model) else regression(100)
    explainer = shap.TreeExplainer(model.fit(X, y).to_sklearn())
    assert_allclose(explainer.shap_values(X).sum(axis=1) + explainer.expected_value, scores(model, X), atol=1e-9)


@every_ensemble
def test_a_few_trees_that_leave_wide_data_unranked_are_those_that_ranks_give(name):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 1000)), rng.integers(2, size=60)
    X[:, 0] = 0  # marked as categorical, it makes the ensemble rank every column

    def fitted(**options):
        options |= {"max_features": 1, "max_depth": 2}
        return make(name, **({"estimator": DecisionTreeClassifier(**options)} if name[0] == "A" else options)).fit(X, y)

    assert_allclose(scores(fitted(), X), scores(fitted(categorical_features=[0]), X))
