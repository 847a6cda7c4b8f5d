"""Libraries that import scikit-learn themselves."""

import subprocess
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble, tree
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from brisklearn._native import tsne as kernels

# With one decimal, new rows often equal a threshold, which float32 rounds to either side.
X, NEW = np.random.default_rng(0).normal(size=(2, 150, 4)).round(1)
y = X[:, 0] + X[:, 1] * X[:, 2]

MODELS = {
    "DecisionTreeRegressor": lambda: tree.DecisionTreeRegressor().fit(X, y),
    "DecisionTreeClassifier": lambda: tree.DecisionTreeClassifier().fit(X, y > 0),
    "RandomForestRegressor": lambda: ensemble.RandomForestRegressor(5, random_state=0).fit(X, y),
    "RandomForestClassifier": lambda: ensemble.RandomForestClassifier(5, random_state=0).fit(X, np.sign(y)),
    "GradientBoostingRegressor": lambda: ensemble.GradientBoostingRegressor(n_estimators=9).fit(X, y),
    "GradientBoostingClassifier": lambda: ensemble.GradientBoostingClassifier(n_estimators=9).fit(X, y > 0),
}


@pytest.fixture
def shap():
    return pytest.importorskip("shap")


def assert_explains(explainer, model, rows):
    output = getattr(model, "decision_function", getattr(model, "predict_proba", model.predict))
    assert_allclose(explainer.shap_values(rows).sum(axis=1) + explainer.expected_value, output(rows), atol=1e-6)


@pytest.mark.parametrize(
    ("importer", "library"),
    [("imblearn.ensemble._forest", "sklearn"), ("sksurv.tree", "sklearn"), ("imblearn_demo", "brisklearn")],
)
def test_packages_that_build_on_private_parts_keep_the_classes_that_have_them(patched, importer, library):
    module = {"__name__": importer}
    exec("from sklearn.ensemble import RandomForestClassifier", module)
    assert module["RandomForestClassifier"].__module__.partition(".")[0] == library


def test_scanpy_runs_our_tsne(patched):
    scanpy = pytest.importorskip("scanpy")
    cells, kinds = make_blobs(700, 10, random_state=0)
    data = scanpy.AnnData(cells.astype(np.float32))
    with mock.patch.object(kernels, "embed", wraps=kernels.embed) as embed:
        scanpy.tl.tsne(data)
    embed.assert_called_once()
    assert silhouette_score(data.obsm["X_tsne"], kinds) > 0.7


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("explainer", ["TreeExplainer", "Explainer"])
def test_shap_values_add_up_to_our_predictions(patched, shap, name, explainer):
    model = MODELS[name]()
    assert type(model).__module__.startswith("brisklearn.")
    assert_explains(getattr(shap, explainer)(model), model, NEW)


def test_shap_follows_our_missing_values(patched, shap):
    gaps = np.where(NEW > 1, np.nan, X)
    model = ensemble.RandomForestRegressor(5, random_state=0).fit(gaps, y)
    assert_explains(shap.TreeExplainer(model), model, gaps)


def test_shap_still_explains_the_models_of_sklearn(patched, shap):
    for model in (MODELS["RandomForestRegressor"]().to_sklearn(), tree.ExtraTreeRegressor(random_state=0).fit(X, y)):
        assert_explains(shap.TreeExplainer(model), model, NEW)


@pytest.mark.parametrize("name", ["DecisionTreeRegressor", "RandomForestRegressor", "GradientBoostingRegressor"])
def test_shap_refuses_tests_on_categories(patched, shap, name):
    model = getattr(tree if "Tree" in name else ensemble, name)()
    frame = pd.DataFrame({"colour": pd.Categorical(["red", "green", "blue"] * 50)})
    with pytest.raises(ValueError, match="categorical"):
        shap.TreeExplainer(model.fit(frame, y))


def test_shap_may_be_imported_after_the_patch():
    script = """
import brisklearn
with brisklearn.patch_sklearn():
    import shap
    from sklearn.tree import DecisionTreeRegressor
    model = DecisionTreeRegressor().fit([[0], [1]], [0, 2])
    assert shap.TreeExplainer(model).expected_value == 1
assert not hasattr(shap.explainers._tree.TreeEnsemble.__init__, "__wrapped__")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
