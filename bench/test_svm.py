"""Kernel support vector machines."""

from functools import partial

import pytest
from scipy import sparse

from bench import inputs
from bench.comparison import (
    OURS,
    REFERENCE,
    Comparison,
    as_test,
    calling,
    drop_ins,
    error_rate,
    fitting,
    on_all_threads_and_one,
    predictor,
    unexplained_variance,
)
from bench.support import peak_megabytes
from brisklearn import svm
from brisklearn.reference import svm as reference
from tests.svm.oracle import blobs, documents

SVC = Comparison(
    job="`SVC.fit`",
    input="a table of 20 mixed columns",
    make_input=inputs.labelled_table,
    sizes=(1500, 6000, 24_000),
    small=500,
    contenders=[
        *on_all_threads_and_one(fitting(OURS, "svm.SVC")),
        # It keeps every row of the kernel matrix that it has used.
        calling(REFERENCE, lambda data: reference.svc(data.X, data.y)).up_to(6000),
        *(fitting(peer, "svm.SVC") for peer in ("sklearn", "sklearnex", "aoclda")),
    ],
    quality=error_rate(slack=0.002, limit=0.2),
)

SVR = Comparison(
    job="`SVR.fit`",
    input="a table of 20 mixed columns",
    make_input=inputs.table,
    sizes=(6000,),
    small=500,
    contenders=[
        *drop_ins("svm.SVR", ["sklearn", "sklearnex", "aoclda"]),
        calling(REFERENCE, lambda data: predictor(reference.svr(data.X, data.y))),
    ],
    quality=unexplained_variance(slack=0.001, limit=0.4),
)

test_svc = as_test(SVC)
test_svr = as_test(SVR)


LARGE = {
    "50000 x 20": lambda: blobs(50_000, 20, spread=0.6),
    "200000 x 20": lambda: blobs(200_000, 20, spread=0.6),
    "200000 x 64": lambda: blobs(200_000, 64, spread=0.6),
    "sparse 200000 x 100000": lambda: documents(200_000, 100_000, length=20, classes=2),
}
CACHE_MEGABYTES = 50


def prepare_large_fit(size):
    X, y = LARGE[size]()
    if sparse.issparse(X):
        y = X[:, [1]].toarray().ravel() > 0  # a rule that needs few support vectors, to save time
    return partial(svm.SVC(cache_size=CACHE_MEGABYTES).fit, X, y)


@pytest.mark.large
@pytest.mark.parametrize("size", LARGE)
def test_memory_is_linear_in_the_input_plus_the_cache(benchmark, size):
    benchmark.group = "SVC.fit: peak memory"
    megabytes = benchmark.pedantic(peak_megabytes, (prepare_large_fit, size))
    benchmark.extra_info["megabytes"] = megabytes
    X, _ = LARGE[size]()
    print(f"{size}, {X.size} values: {megabytes:.0f} MB")
    # The values in both precisions, with their columns if sparse, and the solver's state for each row.
    bytes_a_value = 20 if sparse.issparse(X) else 12
    assert megabytes < (bytes_a_value * X.size + 300 * X.shape[0]) / 2**20 + CACHE_MEGABYTES
