"""The ways in which a corpus arrives, and its size."""

import io
import tracemalloc
from itertools import repeat
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone

from brisklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
    _matrix,
    _reader,
)
from brisklearn.reference import text as reference
from tests.support import assert_interruptible, assert_same_bits_on_any_threads, threads
from tests.text.corpora import CYRILLIC, assert_same_fit, assert_same_matrix, zipf_corpus

VECTORIZERS = [CountVectorizer, TfidfVectorizer, HashingVectorizer]
DOCUMENTS = ["Grüner Tee\r\nund Kuchen", "schwarzer Tee", "", "Kuchen, Kuchen"]

CONTAINERS = {
    "generator": iter,
    "tuple": tuple,
    "unicode array": np.array,
    "object column": lambda texts: np.array(texts, object)[:, None],
    "series": lambda texts: pd.Series(texts, index=[0.5, 9, 7, 7]),
    "categories": lambda texts: pd.Series(texts, dtype="category"),
    "frame": lambda texts: pd.DataFrame({"text": texts}),
    "polars series": pl.Series,
    "polars frame": lambda texts: pl.DataFrame({"text": texts}),
    "bytes": lambda texts: [text.encode() for text in texts],
    "tokens": lambda texts: [text.replace(",", "").split() for text in texts],
    "mixed": lambda texts: [texts[0].encode(), np.array(texts[1].split()), (), texts[3]],
}


@pytest.fixture
def small_chunks():
    with mock.patch.object(_reader, "CHUNK_BYTES_A_THREAD", 20_000):
        yield


@pytest.mark.parametrize("vectorizer", VECTORIZERS)
@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container_gives_the_matrix_of_a_list(vectorizer, container):
    model = vectorizer(ngram_range=(1, 2))
    assert_same_fit(model, clone(model), CONTAINERS[container](DOCUMENTS), DOCUMENTS)


def test_a_row_of_an_array_is_a_document_only_to_a_function_of_the_user():
    table = np.array([["green tea"], ["cake"]])
    assert len(CountVectorizer(token_pattern=r"\w+|\S").fit(table).vocabulary_) == 3
    assert len(CountVectorizer(analyzer=list).fit(table).vocabulary_) == 2


def test_files_are_read_by_name_or_when_open(tmp_path):
    paths = [tmp_path / f"{i}.txt" for i in range(len(DOCUMENTS))]
    for path, text in zip(paths, DOCUMENTS, strict=True):
        path.write_bytes(text.encode("latin-1"))
    assert_same_fit(CountVectorizer(input="filename", encoding="latin-1"), CountVectorizer(), paths, DOCUMENTS)
    assert_same_fit(CountVectorizer(input="file"), CountVectorizer(), map(io.StringIO, DOCUMENTS), DOCUMENTS)
    assert "grner" in CountVectorizer(input="filename", decode_error="ignore").fit(map(str, paths)).vocabulary_
    with pytest.raises(UnicodeDecodeError, match="position 1"):
        CountVectorizer(input="filename").fit([paths[1], paths[0]])


@pytest.mark.parametrize("options", [{"analyzer": "char"}, {"token_pattern": r"\S+"}, {"tokenizer": str.split}])
def test_a_byte_order_mark_is_not_text(options):
    marked = [text.encode("utf-8-sig") for text in DOCUMENTS]
    assert_same_fit(CountVectorizer(**options), CountVectorizer(**options), marked, DOCUMENTS)


def test_mistakes_with_files_name_their_remedy(tmp_path):
    path = tmp_path / "old.txt"
    path.write_bytes("café".encode("cp1252"))
    with pytest.raises(UnicodeDecodeError, match=r"old\.txt is not in utf-8\. Set encoding"):
        CountVectorizer(input="filename").fit([path])
    with pytest.raises(ValueError, match="input='filename'"):
        CountVectorizer().fit([path])
    with pytest.raises(TypeError, match=r"one path.*glob"):
        CountVectorizer(input="filename").fit(tmp_path)


def test_tokens_are_folded_but_never_split():
    model = CountVectorizer(stop_words=["a"]).fit([["New York", "a", "C++", "ΟΔΟΣ", "x"]])
    assert list(model.vocabulary_) == ["c++", "new york", "x", "οδος"]


def test_a_generator_may_refill_one_list():
    def documents():
        tokens = []
        for word in "aa", "bb":
            tokens[:] = [word]
            yield tokens

    assert CountVectorizer().fit_transform(documents()).toarray().tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("options", [{}, {"tokenizer": str.split}, {"analyzer": "char"}])
@pytest.mark.parametrize("gap", [None, float("nan"), np.float32("nan"), pd.NA])
@pytest.mark.parametrize("vectorizer", VECTORIZERS)
def test_a_missing_document_is_named_by_its_position(vectorizer, gap, options, small_chunks):
    with pytest.raises(ValueError, match="document at position 700 is"):
        vectorizer(**options).fit_transform(["some text"] * 700 + [gap])


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("one string", "string object received"),
        (b"bytes", "bytes object received"),
        (sparse.eye_array(2), "Iterable over raw text"),
        ([], "no documents"),
        (["some text", 3.5], "position 1 is of type float"),
        (pd.Series(["some text", None]), "position 1 is"),
        (pl.Series(["some text", None]), "position 1 is None"),
        (["some text", ["aa", None]], "position 1 has the token None"),
        ([[1.0, 2.0]], "position 0 has the token 1.0"),
        (pd.DataFrame({"title": ["aa"], "body": ["bb"]}), r"one column.*\(1, 2\)"),
        (np.array([["aa", "bb"]]), r"one column.*\(1, 2\)"),
    ],
)
@pytest.mark.parametrize("vectorizer", [TfidfVectorizer, HashingVectorizer])
def test_a_bad_corpus_is_refused_with_its_cause(vectorizer, documents, message):
    with pytest.raises(ValueError, match=message):
        vectorizer().fit_transform(documents)


def test_a_function_that_runs_dry_does_not_end_the_corpus():
    with pytest.raises(RuntimeError, match="position 1"):
        CountVectorizer(preprocessor=lambda text: next(iter(text.split()))).fit(["aa", "", "bb"])


@pytest.mark.kernel
def test_many_chunks_on_many_threads_agree_with_the_reference(small_chunks):
    documents = zipf_corpus(200, 150) + zipf_corpus(200, 50, CYRILLIC)
    names, expected = reference.tfidf(documents, ngram_range=(1, 2))
    model = TfidfVectorizer(ngram_range=(1, 2))
    with threads(3):
        assert_same_matrix(model.fit_transform(iter(documents)), expected)
        assert_same_matrix(model.transform(iter(documents)), expected)
    assert model.get_feature_names_out().tolist() == names


@pytest.mark.kernel
@pytest.mark.parametrize("model", [TfidfVectorizer(ngram_range=(1, 2), max_features=5000), HashingVectorizer()])
def test_threads_do_not_change_a_bit(model):
    documents = zipf_corpus(500, 100)

    def compute():
        X = model.fit_transform(documents)
        return X.data, X.indices, X.indptr, TfidfTransformer().fit_transform(X).data

    assert_same_bits_on_any_threads(compute)


@pytest.mark.kernel
@pytest.mark.parametrize("prefix", ["w", "a_shared_beginning_of_many_bytes_"])
def test_no_two_words_are_merged(prefix):
    # Long words are first compared by 32 bits of hash, on which about five of these pairs agree.
    words = [f"{prefix}{i:06}" for i in range(200_000)]
    model = CountVectorizer()
    X = model.fit_transform([" ".join(words[::-1]), " ".join(words)])
    assert model.get_feature_names_out().tolist() == words
    assert X.nnz == X.sum() == 2 * len(words)
    assert model.transform([" ".join(word.replace("0", "x", 1) for word in words[:100_000])]).nnz == 0


@pytest.mark.kernel
def test_words_that_begin_one_another_are_told_apart():
    words = sorted(stem * n + end for stem in "a\0" for n in range(1, 40) for end in ("", "\1", "\U0010ffff"))
    assert CountVectorizer(analyzer=list).fit([words[::-1]]).get_feature_names_out().tolist() == words


@pytest.mark.kernel
def test_words_may_begin_and_end_anywhere_in_a_vector():
    documents = [" " * gap + "Ab" * size + end for gap in range(70) for size in (1, 32, 1100) for end in ("", "\u2003")]
    assert_same_matrix(TfidfVectorizer().fit_transform(documents), reference.tfidf(documents)[1])


def test_a_stream_is_never_held_whole(small_chunks):
    tracemalloc.start()
    with threads(2):
        X = CountVectorizer().fit_transform(f"{i % 10}th " + "word " * 2000 for i in range(1000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert X.sum() == 2001 * 1000
    assert peak < 1_000_000  # of ten million characters


@pytest.mark.parametrize("vectorizer", VECTORIZERS)
def test_indices_widen_when_the_entries_outgrow_them(vectorizer):
    expected = vectorizer().fit_transform(DOCUMENTS)
    with mock.patch.object(_matrix, "INT32_LIMIT", 6):
        found = vectorizer().fit_transform(DOCUMENTS)
    assert expected.indices.dtype == expected.indptr.dtype == np.int32
    assert found.indices.dtype == found.indptr.dtype == np.int64
    assert_same_matrix(found, expected)


@pytest.mark.parametrize("documents", [repeat("an endless stream"), ["ab" * 2_000_000]], ids=["endless", "long"])
def test_ctrl_c_stops_a_fit_and_leaves_no_model(documents):
    model = CountVectorizer(analyzer="char", ngram_range=(1, 400))
    assert_interruptible(lambda: model.fit(documents), after=0.1)
    assert not hasattr(model, "vocabulary_")


def test_verbose_counts_the_documents(capsys):
    TfidfVectorizer(verbose=True).fit(DOCUMENTS)
    assert "4/4" in capsys.readouterr().err
