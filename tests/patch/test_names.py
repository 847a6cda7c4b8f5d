"""What scikit-learn's names mean while it is patched, and afterwards."""

import copyreg
import subprocess
import sys
from importlib import import_module
from types import ModuleType
from unittest import mock

import pytest
import sklearn.ensemble
import sklearn.svm
import sklearn.tree

import brisklearn
from brisklearn import patch_sklearn, unpatch_sklearn
from brisklearn._patch.modules import MIRRORED, counterparts

PAIRS = counterparts()


def patched_names():
    modules = [import_module(f"sklearn.{name}") for name in MIRRORED]
    return {name for name, pair in PAIRS.items() for module in modules if getattr(module, name, None) is pair.ours}


def everything():
    modules = {name: module for name, module in sys.modules.items() if name.startswith(("sklearn", "shap"))}
    contents = {(name, key): id(value) for name, module in modules.items() for key, value in vars(module).items()}
    classes = {name: dict(vars(pair.ours)) for name, pair in PAIRS.items()}
    return contents, classes, list(map(type, modules.values())), dict(copyreg.dispatch_table), list(sys.meta_path)


def test_every_class_that_both_libraries_have_is_patched(patched):
    shared = {
        name
        for module in (*MIRRORED, "feature_selection", "metrics", "model_selection")
        for name in import_module(f"brisklearn.{module}").__all__
        if hasattr(import_module(f"sklearn.{module}"), name)
    }
    assert patched_names() == shared > {"SVC", "TSNE", "TfidfVectorizer", "export_text"}


@pytest.mark.parametrize("statement", ["from sklearn.svm import SVC", "from sklearn.svm import *"])
def test_imports_give_ours(patched, statement):
    exec(statement, names := {})
    assert names["SVC"] is brisklearn.svm.SVC


def test_one_unpatch_undoes_any_number_of_patches_and_leaves_nothing():
    before = everything()
    patch_sklearn()
    patch_sklearn()
    unpatch_sklearn()
    assert everything() == before
    assert patched_names() == set()
    unpatch_sklearn()
    assert type(sklearn.svm) is ModuleType


def test_a_block_restores_what_held_before_it_even_when_it_fails():
    with patch_sklearn("SVC"):
        with pytest.raises(KeyError), patch_sklearn(["PCA", "Ridge"]):
            raise KeyError
        assert patched_names() == {"SVC"}
    assert patched_names() == set()


def test_names_are_added_and_taken_away():
    with patch_sklearn(["SVC", "SVR"]):
        patch_sklearn("PCA")
        unpatch_sklearn("SVC")
        assert patched_names() == {"SVR", "PCA"}


def test_trees_bring_the_functions_that_show_them():
    with patch_sklearn("RandomForestClassifier"):
        forest = sklearn.ensemble.RandomForestClassifier(1, bootstrap=False).fit([[0], [1]], [0, 1])
        assert "class: 1" in sklearn.tree.export_text(forest.estimators_[0])


@pytest.mark.parametrize("switch", [patch_sklearn, unpatch_sklearn])
def test_an_unknown_name_changes_nothing(switch):
    with patch_sklearn("SVC"):
        with pytest.raises(ValueError, match=r"Cannot patch \['KMeans'\]. The names are .*SVC"):
            switch(["SVC", "PCA", "KMeans"])
        assert patched_names() == {"SVC"}


def test_mocks_work_and_leave_nothing_of_ours():
    with patch_sklearn():
        with mock.patch("sklearn.svm.SVR", "mock"), pytest.MonkeyPatch.context() as monkeypatch:
            monkeypatch.setattr(sklearn.svm, "SVC", "mock")
            assert sklearn.svm.SVC == sklearn.svm.SVR == "mock"
        assert patched_names() == set(PAIRS)
    assert patched_names() == set()


def test_our_modules_still_hand_on_what_they_lack(patched):
    assert brisklearn.svm.NuSVC is sklearn.svm.NuSVC
    assert brisklearn.svm.NuSVC.__module__.startswith("sklearn.")


def test_modules_of_sklearn_that_are_imported_under_the_patch_get_its_own_classes():
    script = """
import sys, brisklearn
with brisklearn.patch_sklearn():
    assert "sklearn.calibration" not in sys.modules
    from sklearn.utils import all_estimators
    assert dict(all_estimators())["SVC"] is brisklearn.svm.SVC
assert "sklearn.calibration" in sys.modules
for name, module in list(sys.modules.items()):
    for value in vars(module).values() if name.startswith("sklearn") else ():
        kinds = value.__mro__ if isinstance(value, type) else [value, type(value)]
        assert not any("brisklearn" in str(getattr(kind, "__module__", "")) for kind in kinds), (name, value)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
