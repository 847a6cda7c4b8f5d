"""What a benchmark is: one job, the libraries that can do it, and how their answers are judged.

Each is written once, in its family's test file. `as_test` hands it to pytest, and `bench.report` to the manual.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
from threadpoolctl import ThreadpoolController

from bench.support import find

OURS, REFERENCE, ONE_THREAD = "brisklearn", "NumPy reference", "1 thread"

# The name that each peer is imported by, and the name that it goes by.
PEERS = {
    "sklearn": "scikit-learn",
    "networkx": "NetworkX",
    "scipy": "SciPy",
    "sklearnex": "scikit-learn-intelex",
    "aoclda": "AOCL-DA",
    "snapml": "Snap ML",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "torch": "PyTorch",
    "openTSNE": "openTSNE",
    "tsne_h2pack": "tsne-h2pack",
    "igraph": "igraph",
    "networkit": "NetworKit",
    "rustworkx": "rustworkx",
    "rustnx": "rustnx",
    "fastcluster": "fastcluster",
}


@dataclass(frozen=True)
class Contender:
    library: str  # OURS, REFERENCE or a key of PEERS
    prepare: Callable  # takes the input, does the untimed set-up, and returns the call to time
    variant: str = ""
    largest: float = math.inf  # a slow contender sits out the sizes above this

    @property
    def name(self):
        library = PEERS.get(self.library, self.library)
        return f"{library}, {self.variant}" if self.variant else library

    @property
    def is_peer(self):
        return self.library in PEERS

    @property
    def installed(self):
        return not self.is_peer or find_spec(self.library) is not None

    def up_to(self, largest):
        return replace(self, largest=largest)

    def called(self, variant):
        return replace(self, variant=variant)


@dataclass(frozen=True)
class Quality:
    name: str
    error: Callable  # from the input and a call's result to a number, lower being better
    slack: float  # two answers whose errors differ by no more than this are equally good
    limit: float | Callable  # a greater error is a wrong answer; a function is given the size

    def is_right(self, error, size):
        return bool(error <= (self.limit(size) if callable(self.limit) else self.limit))


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    job: str  # the call that is timed, in Markdown
    input: str  # what it is given, but for the size
    make_input: Callable  # from a size to a picklable input
    unit: str = "rows"
    sizes: tuple[int, ...]
    small: int  # the size for warming up, and for checking answers without timing them
    large: tuple[int, ...] = ()  # further sizes, for `pytest bench -m large`
    contenders: list[Contender]  # ours is first, and the first peer is the one that users know
    quality: Quality

    def entrants(self, size):
        return [contender for contender in self.contenders if contender.installed and size <= contender.largest]


def as_test(comparison):
    """Return a test, which conftest.py runs for each size and contender."""

    def test(benchmark, measure, data, size, contender):
        answer = measure(f"{comparison.job}: {size:,} {comparison.unit}".replace("`", ""), contender.prepare(data))
        benchmark.extra_info["error"] = error = float(comparison.quality.error(data, answer))
        print(f"\n{contender.name}, {size:,} {comparison.unit}: {comparison.quality.name} {error:.4g}")
        assert comparison.quality.is_right(error, size), f"{comparison.quality.name} is {error}"

    test.comparison = comparison
    return test


def calling(library, function):
    """Return a contender that needs no set-up, and is timed on `function(data)`."""
    return Contender(library, lambda data: partial(function, data))


def fitting(library, path, *, then=None, **options):
    """Return a contender that fits an estimator. Its answer is the model, or else `then(model, data)`."""

    def prepare(data):
        estimator = find(library, path)

        def fit():
            model = estimator(**options)
            model.fit(data.X, data.y)
            return then(model, data) if then else model

        return fit

    return Contender(library, prepare)


def drop_ins(path, peers=("sklearn",), **options):
    """Return our estimator and the peers' of the same path, all with the same options."""
    return [fitting(library, path, **options) for library in (OURS, *peers)]


def on_all_threads_and_one(contender):
    def prepare(data):
        call, pools = contender.prepare(data), ThreadpoolController()

        def limited():
            with pools.limit(limits=1):
                return call()

        return limited

    return contender, Contender(contender.library, prepare, ONE_THREAD)


def predictor(predict):
    """Give a function from rows to predictions the form of a fitted estimator."""
    return SimpleNamespace(predict=predict)


def error_rate(*, slack, limit):
    def error(data, model):
        return np.mean(model.predict(data.X_test) != data.y_test)

    return Quality("held-out error rate", error, slack, limit)


def unexplained_variance(*, slack, limit):
    def error(data, model):
        return np.mean((model.predict(data.X_test) - data.y_test) ** 2) / data.y_test.var()

    return Quality("held-out 1 − R²", error, slack, limit)
