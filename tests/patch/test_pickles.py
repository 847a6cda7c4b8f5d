"""Each library's models keep their class through pickles, copies and workers, with the patch on or off."""

import copy
import io
import pickle

import joblib
import pytest
import sklearn.svm
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from brisklearn import patch_sklearn
from brisklearn._patch.modules import counterparts

PAIRS = counterparts()
TEXTS, LABELS = ["red fox", "red hen", "blue fox", "blue jay"] * 2, [0, 0, 1, 1] * 2


@pytest.fixture(params=["theirs", "ours"])
def library(request):
    return {name: getattr(pair, request.param) for name, pair in PAIRS.items()}


@pytest.fixture(params=["TfidfVectorizer SVC", "CountVectorizer TfidfTransformer DecisionTreeClassifier"])
def model(request, library):
    return make_pipeline(*(library[name]() for name in request.param.split())).fit(TEXTS, LABELS)


def assert_same(loaded, model):
    assert list(map(type, loaded)) == list(map(type, model))
    assert_array_equal(loaded[:-1].transform(TEXTS).toarray(), model[:-1].transform(TEXTS).toarray())
    assert_array_equal(loaded.predict(TEXTS), LABELS)


def through_joblib(model):
    joblib.dump(model, file := io.BytesIO())
    return joblib.load(io.BytesIO(file.getvalue()))


def through_pickle(model):
    return pickle.loads(pickle.dumps(model))


def refitted(model):
    return clone(model).fit(TEXTS, LABELS)


def shallow(model):
    return make_pipeline(*map(copy.copy, model))


@pytest.mark.parametrize("duplicate", [through_pickle, through_joblib, copy.deepcopy, shallow, refitted])
def test_copies_under_the_patch(patched, model, duplicate):
    assert_same(duplicate(model), model)


def test_pickles_cross_the_patch_both_ways(model):
    outside = pickle.dumps(model)
    with patch_sklearn():
        assert_same(pickle.loads(outside), model)
        inside = pickle.dumps(model)
    assert_same(pickle.loads(inside), model)
    assert (b"brisklearn" in inside) == (b"brisklearn" in outside)


def test_models_go_to_workers_and_back(patched, model):
    for fitted in joblib.Parallel(2)(joblib.delayed(sent.fit)(TEXTS, LABELS) for sent in (model, clone(model))):
        assert_same(fitted, model)


def test_a_function_that_holds_a_patched_module_goes_to_workers(patched):
    module = sklearn.svm
    assert joblib.Parallel(2)([joblib.delayed(lambda: module.SVC(C=3).C)()]) == [3]
