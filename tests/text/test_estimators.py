"""Weights, vocabularies and the life of a fitted model."""

import inspect
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn import feature_extraction
from brisklearn.feature_extraction import text
from brisklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer
from tests.text.corpora import assert_same_matrix, zipf_corpus

DOCUMENTS = ["green tea", "black tea, black coffee", "tea and cake"]


@parametrize_with_checks([TfidfTransformer(), TfidfTransformer(weighting="textbook")])
def test_the_transformer_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", text.__all__)
def test_every_parameter_of_scikit_learn_is_taken_and_checked(name):
    model = getattr(text, name)()
    assert set(inspect.signature(getattr(sklearn.feature_extraction.text, name)).parameters) <= set(model.get_params())
    for parameter in model.get_params():
        with pytest.raises(ValueError, match=f"'{parameter}' parameter"):
            clone(model).set_params(**{parameter: 1j}).fit(DOCUMENTS)


@pytest.mark.parametrize("name", text.__all__)
def test_the_defaults_are_those_of_scikit_learn_but_for_the_token_pattern(name):
    ours, theirs = (getattr(module, name)().get_params() for module in (text, sklearn.feature_extraction.text))
    assert {parameter for parameter in theirs if ours[parameter] != theirs[parameter]} <= {"token_pattern"}


def test_other_names_are_those_of_scikit_learn():
    assert text.ENGLISH_STOP_WORDS is sklearn.feature_extraction.text.ENGLISH_STOP_WORDS
    assert feature_extraction.DictVectorizer is sklearn.feature_extraction.DictVectorizer


def test_the_textbook_weight_is_count_over_length_times_log_n_over_df():
    model = TfidfVectorizer(weighting="textbook")
    X = model.fit_transform(DOCUMENTS)
    black, tea = model.vocabulary_["black"], model.vocabulary_["tea"]
    assert X[1, black] == pytest.approx(2 / 4 * np.log(3))
    assert X[1, tea] == 0
    assert model.transform(["black unheard unseen"])[0, black] == pytest.approx(1 / 3 * np.log(3))
    in_two_steps = make_pipeline(CountVectorizer(), TfidfTransformer(weighting="textbook"))
    assert_same_matrix(in_two_steps.fit_transform(DOCUMENTS), X)
    assert_same_matrix(model.set_params(norm=None, smooth_idf=False).fit_transform(DOCUMENTS), X)
    with pytest.raises(ValueError, match="norm does not apply"):
        model.set_params(norm="l1").fit(DOCUMENTS)


@pytest.mark.parametrize("options", [{"smooth_idf": False}, {"weighting": "textbook"}])
def test_a_term_in_no_document_weighs_nothing_without_smoothing(options):
    model = TfidfVectorizer(vocabulary=["green", "milk"], **options).fit(DOCUMENTS)
    green, milk = model.transform(["green milk"]).toarray()[0]
    assert (green > 0, milk) == (True, 0)


def test_ties_at_the_cut_go_alphabetically():
    assert list(CountVectorizer(max_features=2).fit(["dd cc bb aa"]).vocabulary_) == ["aa", "bb"]
    assert list(CountVectorizer(max_features=np.uint8(3)).fit(["zz zz dd cc bb aa"]).vocabulary_) == ["aa", "bb", "zz"]


@pytest.mark.kernel
def test_the_most_negative_hash_has_a_column():
    X = HashingVectorizer(n_features=1000, norm=None).transform(["akqlrggi"])
    assert (X.indices.tolist(), X.data.tolist()) == ([648], [-1])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_df": 40},
        {"min_df": 2, "max_df": 0.3, "max_features": 50, "ngram_range": (1, 2)},
        {"vocabulary": ["absent", *zipf_corpus(300, 20)[0].lower().split()[:1]]},
        {"analyzer": str.encode},
    ],
)
def test_pieces_give_the_model_of_one_fit(options):
    documents = zipf_corpus(300, 20)
    whole, pieces = TfidfVectorizer(**options).fit(documents), TfidfVectorizer(**options)
    for piece in documents[:1], documents[1:150], [], documents[150:]:
        pieces = pickle.loads(pickle.dumps(pieces.partial_fit(iter(piece))))
    assert pieces.vocabulary_ == whole.vocabulary_
    np.testing.assert_array_equal(pieces.idf_, whole.idf_)
    assert_same_matrix(pieces.transform(documents), whole.transform(documents))


def test_partial_fit_goes_on_from_a_fit_that_forgot_nothing():
    model = TfidfVectorizer().fit(DOCUMENTS[:1]).partial_fit(DOCUMENTS[1:])
    np.testing.assert_array_equal(model.idf_, TfidfVectorizer().fit(DOCUMENTS).idf_)
    assert list(model.fit(["fresh start"]).vocabulary_) == ["fresh", "start"]
    with pytest.raises(ValueError, match="forgot the terms"):
        TfidfVectorizer(min_df=2).fit(DOCUMENTS).partial_fit(DOCUMENTS)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_failed_fit_leaves_the_model_as_it_was(method):
    model = TfidfVectorizer().partial_fit(DOCUMENTS)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match="position 1"):
        getattr(model, method)(["new words", None])
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop_words": "english", "token_pattern": "and"}, "empty vocabulary"),
        ({"min_df": 2, "max_df": 2}, "no terms remain"),
        ({"min_df": 3, "max_df": 0.5}, "max_df corresponds to < documents than min_df"),
        ({"ngram_range": (2, 1)}, "least <= most"),
        ({"ngram_range": (0, 1)}, "1 <= least"),
        ({"ngram_range": (1, 10**30)}, "ngram_range"),
        ({"token_pattern": "(a)(b)"}, "capturing group"),
        ({"token_pattern": None}, "a tokenizer must be given"),
        ({"vocabulary": []}, "empty vocabulary"),
        ({"vocabulary": ["aa", "bb", "aa"]}, "Duplicate term in vocabulary: 'aa'"),
        ({"vocabulary": {"aa": 0, "bb": 0}}, "repeated indices"),
        ({"vocabulary": {"aa": 0, "bb": 2}}, "doesn't contain index 1"),
        ({"preprocessor": lambda text: text + " word" * 128, "dtype": np.int8}, "128 does not fit"),
        ({"preprocessor": str.split, "analyzer": "char"}, "taken from strings"),
    ],
)
def test_impossible_settings_are_refused_with_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        CountVectorizer(**options).fit_transform(DOCUMENTS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"analyzer": "char", "stop_words": "english"}, "'stop_words' will not be used"),
        ({"analyzer": "char", "cjk_bigrams": True}, "'cjk_bigrams' will not be used"),
        ({"analyzer": str.split, "ngram_range": (1, 2)}, "'ngram_range' will not be used"),
        ({"tokenizer": str.split, "token_pattern": r"\w+"}, "'token_pattern' will not be used"),
        ({"stop_words": ["Tea", "don't"]}, r"inconsistent.*\['don', 'tea'\]"),
        ({"vocabulary": ["Tea"]}, "Upper case"),
        ({"dtype": np.int64}, "taken as float64"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_warned_of(options, message):
    with pytest.warns(UserWarning, match=message):
        TfidfVectorizer(**options).fit(DOCUMENTS)


@pytest.mark.parametrize("model", [CountVectorizer(), TfidfVectorizer(), TfidfVectorizer(vocabulary=["tea"])])
def test_transform_needs_a_fit(model):
    with pytest.raises(NotFittedError):
        model.transform(DOCUMENTS)


@pytest.mark.parametrize(
    ("X", "message"),
    [([[1, np.nan]], "NaN"), (sparse.csr_array([[1, np.inf]]), "inf"), ([[1, -1]], "negative"), ([[1]], "features")],
)
def test_the_transformer_refuses_bad_counts(X, message):
    with pytest.raises(ValueError, match=message):
        TfidfTransformer(sublinear_tf=True).fit([[1, 2]]).transform(X)


def test_the_transformer_overwrites_counts_only_when_allowed():
    counts = sparse.csr_matrix([[3.0, 4.0]])
    model = TfidfTransformer().fit(counts)
    assert not np.may_share_memory(model.transform(counts).indices, counts.indices)
    counts.data.setflags(write=False)
    assert model.transform(counts, copy=False).data.tolist() == [0.6, 0.8]
    assert counts.data.tolist() == [3, 4]
    counts.data.setflags(write=True)
    assert model.transform(counts, copy=False) is counts
    assert counts.data.tolist() == [0.6, 0.8]


def test_a_column_of_counts_may_be_called_format():
    counts = pd.DataFrame({"format": [1, 0], "data": [2, 3]})
    expected = TfidfTransformer().fit_transform(counts.to_numpy())
    assert_same_matrix(TfidfTransformer().fit(counts).transform(counts), expected)


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_model_keeps_the_functions_that_another_built_for_it(version):
    # Vectorizers that were given the `build_analyzer`, `build_tokenizer` or `build_preprocessor` of others.
    documents, models = pickle.loads(Path(__file__).with_name(f"borrowed-{version}.pickle").read_bytes())
    assert len(models) == 21
    for model, counts in models:
        assert model.transform(documents).toarray().tolist() == counts


def test_a_stored_zero_is_no_occurrence():
    counts = sparse.csr_array(([1.0, 0.0, 2.0], [0, 1, 1], [0, 2, 3]))
    model = TfidfTransformer(sublinear_tf=True)
    np.testing.assert_array_equal(model.fit_transform(counts).toarray(), np.eye(2))
    assert model.idf_[0] == model.idf_[1]


def test_a_model_is_rebuilt_from_its_vocabulary_and_idf():
    model = TfidfVectorizer().fit(DOCUMENTS)
    vocabulary, idf = json.loads(json.dumps([model.vocabulary_, model.idf_.tolist()]))
    given, assigned, transformer = TfidfVectorizer(vocabulary=vocabulary), TfidfVectorizer(), TfidfTransformer()
    assigned.vocabulary_ = vocabulary
    given.idf_ = assigned.idf_ = transformer.idf_ = idf
    counts = CountVectorizer(vocabulary=vocabulary).transform(DOCUMENTS)
    for X in given.transform(DOCUMENTS), assigned.transform(DOCUMENTS), transformer.transform(counts):
        assert_same_matrix(X, model.transform(DOCUMENTS))
    given.vocabulary_["milk"] = len(idf)
    with pytest.raises(ValueError, match="idf_ has 6 values"):
        given.transform(DOCUMENTS)


@pytest.mark.parametrize(
    ("model", "idf", "message"),
    [
        (TfidfVectorizer(use_idf=False), [1], "use_idf=False"),
        (TfidfTransformer(use_idf=False), [1], "use_idf=False"),
        (TfidfVectorizer(vocabulary=["tea"]), [1, 2], "one value for each term"),
        (TfidfTransformer(), [[1], [2]], "one value for each term"),
        (TfidfTransformer(), [1, np.nan], "NaN"),
        (TfidfTransformer(), [], "minimum of 1"),
    ],
)
def test_an_idf_that_cannot_be_used_is_refused(model, idf, message):
    with pytest.raises(ValueError, match=message):
        model.idf_ = idf
    assert not hasattr(model, "idf_")


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_rows_of_any_magnitude_are_scaled_to_one(scale):
    np.testing.assert_allclose(TfidfTransformer().fit_transform([[3 * scale, 4 * scale]]).data, [0.6, 0.8])


def test_stop_words_apply_to_tokens_that_are_not_strings():
    model = CountVectorizer(tokenizer=list, stop_words=[2, "the"]).fit([[1, 2, "the"], [2, 3]])
    assert model.vocabulary_ == {1: 0, 3: 1}


def test_partial_fit_does_not_drop_an_edit_of_the_vocabulary():
    model = CountVectorizer().partial_fit(["green tea"])
    model.vocabulary_["milk"] = 2
    with pytest.raises(ValueError, match="changed by hand"):
        model.partial_fit(DOCUMENTS)


def test_an_edit_of_the_vocabulary_takes_effect():
    model = CountVectorizer().fit(["green tea"])
    columns = model.vocabulary_
    for count, word in enumerate(["milk", "sugar"], 1):
        columns[word] = len(columns)
        assert model.transform(["milk and sugar"]).sum() == count
    columns["black"] = columns.pop("green")
    assert pickle.loads(pickle.dumps(model)).get_feature_names_out().tolist() == ["black", "tea", "milk", "sugar"]
    assert type(pickle.loads(pickle.dumps(columns))) is dict


def test_a_saved_model_is_plain_and_can_be_mapped(tmp_path):
    model = TfidfVectorizer().fit(DOCUMENTS)
    expected = model.transform(DOCUMENTS)
    assert model.vocabulary_
    assert pickle.dumps(model).count(b"brisklearn") == 1  # its own class
    joblib.dump(model, tmp_path / "model")
    assert_same_matrix(joblib.load(tmp_path / "model", mmap_mode="r").transform(DOCUMENTS), expected)


@pytest.mark.parametrize("name", ["ngram_range", "analyzer", "input", "norm", "weighting"])
def test_a_bad_setting_made_after_the_fit_is_refused(name):
    for model, X in (TfidfVectorizer(), DOCUMENTS), (TfidfTransformer(), [[1, 2]]):
        if hasattr(model, name):
            with pytest.raises(ValueError, match=f"'{name}' parameter"):
                model.fit(X).set_params(**{name: "max"}).transform(X)


def test_a_damaged_vocabulary_is_refused():
    state = CountVectorizer().fit(DOCUMENTS).__getstate__()
    utf8, starts, stand_ins = state["_terms"]
    model = CountVectorizer()
    model.__setstate__(state | {"_terms": (utf8[:-1], starts, stand_ins)})
    for use in model.transform, model.get_feature_names_out:
        with pytest.raises(ValueError, match="damaged"):
            use(DOCUMENTS)


def test_threads_share_a_model_while_its_alphabet_grows():
    model = HashingVectorizer(token_pattern=r"[^\s!]+")
    corpora = [zipf_corpus(20, 20, "".join(map(chr, range(at, at + 200)))) for at in range(0x4E00, 0x6E00, 0x400)]
    with ThreadPoolExecutor(4) as pool:
        for found, documents in zip(pool.map(model.transform, corpora), corpora, strict=True):
            assert_same_matrix(found, HashingVectorizer(analyzer=str.split).transform(documents))


def test_the_kind_of_matrix_follows_the_setting_of_scikit_learn():
    for interface, kind in ("sparray", sparse.csr_array), ("spmatrix", sparse.csr_matrix):
        with sklearn.config_context(sparse_interface=interface):
            assert type(TfidfVectorizer().fit_transform(DOCUMENTS)) is kind


def test_vectorizers_work_inside_pipelines_and_searches():
    frame = pd.DataFrame({"title": ["good tea", "bad tea"] * 4, "body": ["fine", "awful"] * 4})
    columns = make_column_transformer((TfidfVectorizer(), "title"), (CountVectorizer(), ["body"]))
    grid = {"columntransformer__tfidfvectorizer__ngram_range": [(1, 1), (1, 2)]}
    search = GridSearchCV(make_pipeline(columns, MultinomialNB()), grid, cv=2).fit(frame, [1, 0] * 4)
    assert search.best_score_ == 1
    assert "countvectorizer__awful" in search.best_estimator_[0].get_feature_names_out()


@pytest.mark.kernel
@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_rows_in_any_order_give_sorted_weights(copy, index_type):
    rng = np.random.default_rng(0)
    rows = [rng.permutation(3000)[:size] for size in (0, 1, 7, 100, 2500)]
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    counts = sparse.csr_matrix((rng.integers(1, 9, len(columns)) * 1.0, columns, starts), shape=(5, 3000))
    counts.indices, counts.indptr = columns.astype(index_type), starts.astype(index_type)
    expected = TfidfTransformer().fit_transform(counts.sorted_indices())
    found = TfidfTransformer().fit(counts).transform(counts, copy=copy)
    np.testing.assert_array_equal(found.indices, expected.indices)
    np.testing.assert_array_equal(found.data, expected.data)
    np.testing.assert_array_equal(counts.indices, columns if copy else expected.indices)


@pytest.mark.parametrize("last", [2.0, 0.0])
def test_counts_by_column_give_the_same_idf(last):
    counts = sparse.csc_array(([1.0, 1.0, 3.0, last], [0, 0, 1, 2], [0, 2, 4, 4]), shape=(3, 3))
    np.testing.assert_array_equal(TfidfTransformer().fit(counts).idf_, TfidfTransformer().fit(counts.toarray()).idf_)
