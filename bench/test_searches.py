"""A search that spreads fits over worker processes must not lose to one that gives each fit every core."""

import time
from functools import partial

import pytest
from sklearn.model_selection import GridSearchCV, ShuffleSplit

from bench.support import find
from bench.sweep.tables import overlapping

MOST_RATIO = 1.2

# Each is sized so that a fit takes a second or more on two cores.
SEARCHES = {
    "svm.SVC": ((45_000, 24, 3), {"C": [1, 1.2]}),
    "ensemble.RandomForestClassifier": ((100_000, 24, 3), {"min_samples_leaf": [1, 2]}),
    "ensemble.GradientBoostingClassifier": ((100_000, 24, 3), {"learning_rate": [0.1, 0.2]}),
    "neural_network.MLPClassifier": ((60_000, 90, 3), {"alpha": [1e-4, 1e-3], "max_iter": [40], "tol": [0]}),
    "linear_model.LogisticRegression": ((400_000, 90, 40), {"C": [1, 2]}),
}


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


@pytest.mark.large
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", SEARCHES)
def test_two_workers_are_about_as_quick_as_one(benchmark, name):
    shape, grid = SEARCHES[name]
    X, y, _ = overlapping(*shape)[0]
    model = find("brisklearn", name)(random_state=0)
    search = partial(GridSearchCV, model, grid, cv=ShuffleSplit(2, random_state=0), refit=False)
    search(n_jobs=2).fit(X[:1000], y[:1000])  # starts the workers
    alone, together = search(n_jobs=1), search(n_jobs=2)

    benchmark.group = "GridSearchCV(n_jobs=2)"
    ratio = benchmark.pedantic(seconds, (partial(together.fit, X, y),)) / seconds(partial(alone.fit, X, y))
    benchmark.extra_info["ratio"] = ratio
    print(f"{name}: {ratio:.2f} times as long, with fits of {alone.cv_results_['mean_fit_time'].mean():.1f} s")
    assert together.best_score_ == pytest.approx(alone.best_score_)
    assert ratio <= MOST_RATIO
