"""Linear models by stochastic gradient descent."""

import numpy as np
import pytest

from bench import inputs
from bench.comparison import REFERENCE, Comparison, as_test, calling, drop_ins, error_rate, predictor
from bench.support import peak_megabytes
from brisklearn.linear_model import SGDRegressor
from brisklearn.reference import sgd as reference

EPOCHS = 5


def fit_reference(data):
    signs = np.where(data.y[:, None] == np.unique(data.y), 1.0, -1.0)
    options = {"epochs": EPOCHS, "l2": 1e-4, "intercept_rate": 0.01}
    coef, intercept = reference.train(data.X, signs, "log_loss", lambda t: 1e4 / (t + 999), **options)
    return predictor(lambda X: (X @ coef.T + intercept).argmax(axis=1))


SGD = Comparison(
    job=f"`SGDClassifier.fit`, {EPOCHS} epochs",
    input="sparse word counts in 20 classes",
    make_input=inputs.topics,
    sizes=(8000,),
    small=2000,
    contenders=[
        *drop_ins("linear_model.SGDClassifier", loss="log_loss", max_iter=EPOCHS, tol=None, n_jobs=-1, random_state=0),
        calling(REFERENCE, fit_reference),
    ],
    quality=error_rate(slack=0.01, limit=0.5),
)

test_sparse_classification = as_test(SGD)


def large_fit(order):
    X = np.random.default_rng(0).normal(size=(1_000_000, 100) if order == "C" else (100, 1_000_000))
    X = X if order == "C" else X.T
    y = X[:, 0].copy()
    return lambda: SGDRegressor(max_iter=1, tol=None).fit(X, y)


@pytest.mark.large
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_large_fit_adds_under_a_tenth_of_its_input_to_memory(order):
    assert peak_megabytes(large_fit, order) < 76
