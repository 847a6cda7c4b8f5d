"""Linear models: logistic regression, the linear SVM and least squares."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from bench import inputs
from bench.comparison import (
    OURS,
    REFERENCE,
    Comparison,
    Quality,
    as_test,
    calling,
    drop_ins,
    fitting,
    on_all_threads_and_one,
)
from bench.support import find, peak_megabytes
from brisklearn.reference import descent as reference
from tests.descent.problems import model_of


def by_reference(solve, **options):
    def fit(data):
        coef, intercept = solve(data.X, data.y, **options)
        return SimpleNamespace(coef_=coef, intercept_=intercept)

    return calling(REFERENCE, fit)


def with_optimum(data, solve, loss, **penalty):
    """Add the objective that the fit is to minimise, and its least value."""
    data.loss, data.penalty = loss, penalty
    data.least = objective(data, by_reference(solve).prepare(data)())
    return data


def objective(data, model):
    return reference.objective(data.X, data.y, data.loss, **data.penalty)(model_of(model))[0]


def excess(data, model):
    return max(objective(data, model) / data.least - 1, 0)


EXCESS = Quality("relative excess over the least loss", excess, slack=1e-3, limit=5e-3)

logistic = partial(fitting, path="linear_model.LogisticRegression", max_iter=2000)

LOGISTIC = Comparison(
    job="`LogisticRegression.fit`",
    input="a table of 50 mixed columns",
    make_input=lambda rows: with_optimum(
        inputs.labelled_table(rows, 50), reference.logistic_regression, reference.log_loss, l2=1.0
    ),
    sizes=(20_000, 100_000, 500_000),
    small=2000,
    contenders=[
        *on_all_threads_and_one(logistic(OURS)),
        by_reference(reference.logistic_regression, tol=1e-6),
        logistic("sklearn"),
        logistic("sklearn", solver="newton-cholesky").called("newton-cholesky"),
        logistic("sklearn", solver="newton-cg").called("newton-cg"),
        logistic("sklearnex"),
    ],
    quality=EXCESS,
)

LEAST_SQUARES = Comparison(
    job="`LinearRegression.fit`",
    input="a table of 50 mixed columns",
    make_input=lambda rows: with_optimum(inputs.table(rows, 50), reference.least_squares, reference.squared_loss),
    sizes=(300_000,),
    small=2000,
    contenders=[
        *drop_ins("linear_model.LinearRegression", ["sklearn", "sklearnex"]),
        by_reference(reference.least_squares),
    ],
    quality=Quality(EXCESS.name, excess, slack=1e-9, limit=1e-9),
)

LINEAR_SVC = Comparison(
    job="`LinearSVC.fit`",
    input="sparse word counts in 10 classes",
    make_input=lambda rows: with_optimum(
        inputs.topics(rows, words=10_000, classes=10),
        partial(reference.linear_svc, tol=1e-6),
        reference.squared_hinge_loss,
        l2=1.0,
        penalise_intercept=True,
    ),
    sizes=(10_000,),
    small=200,
    contenders=[*drop_ins("svm.LinearSVC", random_state=0), by_reference(reference.linear_svc, tol=1e-6)],
    quality=EXCESS,
)

test_logistic_regression = as_test(LOGISTIC)
test_least_squares = as_test(LEAST_SQUARES)
test_linear_svc = as_test(LINEAR_SVC)


def prepare_large_fit(path, order):
    X = np.empty((1_000_000, 100), order=order)
    np.random.default_rng(0).standard_normal(out=X)
    y = X[:, 0] + np.sin(9 * X[:, 1]) > 0
    return partial(find("brisklearn", path)().fit, X, y if path.endswith(("LogisticRegression", "SVC")) else 1.0 * y)


@pytest.mark.large
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    "path", ["linear_model.LinearRegression", "linear_model.Ridge", "linear_model.LogisticRegression", "svm.LinearSVC"]
)
def test_a_fit_adds_less_than_a_tenth_of_its_input(benchmark, path, order):
    benchmark.group = "linear fit of 1,000,000 x 100: peak memory"
    megabytes = benchmark.pedantic(peak_megabytes, (prepare_large_fit, path, order))
    benchmark.extra_info["megabytes"] = megabytes
    print(f"{path}, order {order}: {megabytes:.0f} MB")
    assert megabytes < 1_000_000 * 100 * 8 / 2**20 / 10
