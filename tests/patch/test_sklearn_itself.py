"""The rest of scikit-learn works while it is patched, alone and around our classes."""

import numpy as np
import pytest
import sklearn
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import (
    calibration,
    cluster,
    compose,
    decomposition,
    ensemble,
    feature_selection,
    impute,
    inspection,
    linear_model,
    manifold,
    multiclass,
    neighbors,
    semi_supervised,
    svm,
    tree,
)
from sklearn.datasets import load_iris

import brisklearn
from brisklearn import patch_sklearn

X, y = load_iris(return_X_y=True)
GAPS = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)

ALONE = {
    "ExtraTrees": lambda: ensemble.ExtraTreesClassifier(3, random_state=0).fit(X, y).predict_proba(X),
    "IsolationForest": lambda: ensemble.IsolationForest(n_estimators=3, random_state=0).fit(X).score_samples(X),
    "Bagging": lambda: ensemble.BaggingRegressor(random_state=0).fit(X, y).predict(X),
    "AdaBoostRegressor": lambda: ensemble.AdaBoostRegressor(n_estimators=3, random_state=0).fit(X, y).predict(X),
    "RANSAC": lambda: linear_model.RANSACRegressor(random_state=0).fit(X, y).predict(X),
    "TransformedTarget": lambda: compose.TransformedTargetRegressor().fit(X, y).predict(X),
    "Isomap": lambda: manifold.Isomap(n_neighbors=30).fit_transform(X),
    "KernelPCA": lambda: decomposition.KernelPCA(2, random_state=0).fit_transform(X),
    "KNNImputer": lambda: impute.KNNImputer().fit_transform(GAPS),
    "Calibrated": lambda: calibration.CalibratedClassifierCV(cv=2).fit(X, y).predict(X),
    "LocalOutlierFactor": lambda: neighbors.LocalOutlierFactor().fit(X).negative_outlier_factor_,
    "HDBSCAN": lambda: cluster.HDBSCAN(copy=True).fit_predict(X),
    "DBSCAN": lambda: cluster.DBSCAN().fit_predict(X),
    "Birch": lambda: cluster.Birch().fit_predict(X),
    "mutual_info": lambda: feature_selection.mutual_info_classif(X, y, random_state=0),
    "LabelSpreading": lambda: semi_supervised.LabelSpreading("knn").fit(X, y).predict(X),
}

AROUND = {
    "Bagging": lambda: ensemble.BaggingClassifier(tree.DecisionTreeClassifier(), random_state=0),
    "AdaBoostRegressor": lambda: ensemble.AdaBoostRegressor(tree.DecisionTreeRegressor(max_depth=3), random_state=0),
    "Stacking": lambda: ensemble.StackingClassifier([("svc", svm.SVC())], linear_model.LogisticRegression()),
    "RFE": lambda: feature_selection.RFE(svm.SVC(kernel="linear")),
    "RANSAC": lambda: linear_model.RANSACRegressor(linear_model.LinearRegression(), random_state=0),
    "Calibrated": lambda: calibration.CalibratedClassifierCV(svm.LinearSVC(), cv=2),
    "OneVsOne": lambda: multiclass.OneVsOneClassifier(neighbors.KNeighborsClassifier()),
}


@pytest.mark.parametrize("name", ALONE)
def test_its_other_estimators_give_the_same_bits(name):
    with patch_sklearn():
        result = ALONE[name]()
    assert_array_equal(result, ALONE[name]())


@pytest.mark.parametrize("name", AROUND)
def test_its_wrappers_take_the_patched_classes(name):
    with patch_sklearn():
        model = AROUND[name]().fit(X, y)
        assert any(type(part).__module__.startswith("brisklearn") for part in model.get_params().values())
        score = model.score(X, y)
    assert score == pytest.approx(AROUND[name]().fit(X, y).score(X, y), abs=0.03)


def test_ransac_still_knows_its_own_linear_regression():
    model = linear_model.RANSACRegressor(linear_model.LinearRegression(), random_state=0)
    with patch_sklearn():
        assert model.fit(X, y).score(X, y) > 0.9


def test_partial_dependence_averages_our_predictions(patched):
    model = ensemble.GradientBoostingRegressor(n_estimators=5).fit(X, y)
    result = inspection.partial_dependence(model, X, [2], grid_resolution=3)
    expected = [model.predict(np.where(np.arange(4) == 2, value, X)).mean() for value in result["grid_values"][0]]
    assert_allclose(result["average"][0], expected)


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "ExtraTreeClassifier"])
def test_trees_of_both_libraries_are_shown(patched, name):
    model = getattr(tree, name)(max_depth=1, random_state=0).fit(X, y)
    assert "class: 0" in tree.export_text(model)
    assert tree.export_graphviz(model).startswith("digraph")
    assert len(tree.plot_tree(model, ax=FigureCanvasAgg().figure.subplots())) >= 3


@pytest.mark.parametrize(
    "model",
    [
        brisklearn.linear_model.Ridge(),
        brisklearn.linear_model.LogisticRegression(),
        brisklearn.svm.LinearSVC(),
        brisklearn.tree.DecisionTreeClassifier(),
        brisklearn.ensemble.RandomForestRegressor(3),
        brisklearn.ensemble.GradientBoostingClassifier(n_estimators=3),
    ],
    ids=repr,
)
def test_to_sklearn_gives_its_own_class(patched, model):
    model = sklearn.clone(model).fit(X, y)
    converted = model.to_sklearn()
    assert type(converted).__module__.startswith("sklearn.")
    assert_allclose(converted.predict(X), model.predict(X))
