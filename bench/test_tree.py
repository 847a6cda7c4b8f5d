"""The search for a decision tree's splits."""

import joblib
import numpy as np
import pytest

from bench import inputs
from bench.comparison import (
    OURS,
    REFERENCE,
    Comparison,
    as_test,
    calling,
    error_rate,
    fitting,
    on_all_threads_and_one,
    predictor,
)
from bench.support import peak_megabytes
from brisklearn.reference import tree as reference
from brisklearn.tree import SLIQClassifier


def fit_reference(data):
    root = reference.fit_sliq(data.X, data.y, prune=False)
    return predictor(lambda X: reference.predict(root, X).argmax(axis=1))


# Every library grows a whole Gini tree, and tries every threshold.
SLIQ = Comparison(
    job="`SLIQClassifier.fit`, unpruned",
    input="a table of 20 mixed columns",
    make_input=inputs.labelled_table,
    sizes=(10_000, 50_000, 250_000),
    small=2000,
    contenders=[
        *on_all_threads_and_one(fitting(OURS, "tree.SLIQClassifier", pruning=None)),
        calling(REFERENCE, fit_reference),
        fitting("sklearn", "tree.DecisionTreeClassifier", random_state=0),
        fitting("aoclda", "decision_tree.decision_tree", seed=0),
        fitting("snapml", "DecisionTreeClassifier", use_histograms=False, n_jobs=joblib.cpu_count(), random_state=0),
    ],
    quality=error_rate(slack=0.015, limit=0.3),
)

test_unpruned_tree = as_test(SLIQ)


def prepare_large_fit(rows):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, 20))
    y = (X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3] + rng.normal(size=rows) / 4 > 0).astype(int)
    return lambda: SLIQClassifier().fit(X, y)


@pytest.mark.large
def test_ten_million_rows_and_their_fit_take_under_three_times_the_input():
    rows = 10_000_000
    input_megabytes, added = rows * 20 * 8 / 2**20, peak_megabytes(prepare_large_fit, rows)
    print(f"input {input_megabytes:.0f} MB, fit {added:.0f} MB more")
    assert input_megabytes + added < 3 * input_megabytes
