import time
from functools import lru_cache

import pytest

from bench.support import MOST_CALLS, SECONDS_A_TRIAL, wait_for_idle_threads

pytest.register_assert_rewrite("bench.comparison")

# Some jobs stop at a fixed number of epochs, and a peer's warnings are its own affair.
OUR_WARNINGS = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
PEERS_WARNINGS = pytest.mark.filterwarnings("ignore")


def pytest_generate_tests(metafunc):
    """Run a comparison for each size and contender. With --benchmark-disable, only its small size is run."""
    comparison = getattr(metafunc.function, "comparison", None)
    if comparison is None:
        return
    untimed = metafunc.config.getoption("benchmark_disable")
    trials = []
    for size in [comparison.small] if untimed else [*comparison.sizes, *comparison.large]:
        for contender in comparison.entrants(size):
            marks = [PEERS_WARNINGS if contender.is_peer else OUR_WARNINGS]
            marks += [pytest.mark.large] if size in comparison.large else []
            trials.append(pytest.param(size, contender, id=f"{size}-{contender.name}", marks=marks))
    metafunc.parametrize(("size", "contender"), trials)


@lru_cache(maxsize=1)
def latest_input(comparison, size):
    return comparison.make_input(size)


@pytest.fixture
def data(request, size):
    return latest_input(request.function.comparison, size)


@pytest.fixture
def measure(benchmark):
    """Time `call` in a group, one for each kernel and size, and return its answer to be checked."""

    def run(group, call):
        benchmark.group = group
        if benchmark.disabled:
            return benchmark(call)
        wait_for_idle_threads()
        start = time.perf_counter()
        call()  # warms caches and thread pools, and shows how many rounds there is time for
        rounds = int(SECONDS_A_TRIAL / (time.perf_counter() - start))
        return benchmark.pedantic(call, rounds=min(max(rounds, 1), MOST_CALLS))

    return run
