"""Counting and weighting the terms of texts."""

from itertools import cycle, islice
from types import SimpleNamespace

import numpy as np
import pytest

from bench.comparison import OURS, REFERENCE, Comparison, Contender, Quality, as_test, calling, on_all_threads_and_one
from bench.support import find, peak_megabytes
from brisklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from brisklearn.reference import text as reference
from tests.text.corpora import assert_same_matrix, zipf_corpus


def corpus(documents):
    texts = zipf_corpus(documents, 250)
    return SimpleNamespace(texts=texts, weights=reference.tfidf(texts)[1])


def vectorizing(library):
    def prepare(data):
        vectorizer = find(library, "feature_extraction.text.TfidfVectorizer")
        return lambda: vectorizer().fit_transform(data.texts)

    return Contender(library, prepare)


def worst_difference(data, weights):
    return abs(weights - data.weights).max() if weights.shape == data.weights.shape else np.inf


TFIDF = Comparison(
    job="`TfidfVectorizer.fit_transform`",
    input="texts of about 250 words, with Zipf's frequencies",
    make_input=corpus,
    unit="texts",
    sizes=(1000, 4000, 16_000),
    small=100,
    contenders=[
        *on_all_threads_and_one(vectorizing(OURS)),
        calling(REFERENCE, lambda data: reference.tfidf(data.texts)[1]),
        vectorizing("sklearn"),
    ],
    quality=Quality("worst difference from the reference", worst_difference, slack=1e-12, limit=1e-12),
)

test_fit_transform = as_test(TFIDF)


def stream_of_two_gigabytes():
    # Each document says the same things a hundred times over, so the matrix is small beside the text.
    documents = zipf_corpus(500, 100)
    count = 2**31 * len(documents) // (100 * sum(map(len, documents)))

    def run():
        X = TfidfVectorizer().fit_transform(document * 100 for document in islice(cycle(documents), count))
        assert X.shape[0] == count

    return run


def one_document_of_200_megabytes():
    part = " ".join(zipf_corpus(2000, 300)) + " "
    repeats = 200_000_000 // len(part) + 1
    document, expected = part * repeats, CountVectorizer().fit_transform([part]) * repeats
    return lambda: assert_same_matrix(CountVectorizer().fit_transform([document]), expected)


@pytest.mark.large
@pytest.mark.parametrize(("prepare", "most"), [(stream_of_two_gigabytes, 150), (one_document_of_200_megabytes, 800)])
def test_peak_memory(prepare, most):
    megabytes = peak_megabytes(prepare)
    print(f"{prepare.__name__}: {megabytes:.0f} MB")
    assert megabytes < most
