"""Which of scikit-learn's test modules are run, and which of their tests are expected to fail.

expected/FAMILY.toml lists tests under their reason, which is a phrase of docs/differences.md:

    "private names" = ["test_svm.py::test_one", "test_svm.py::test_two[*-rbf]"]

An entry without brackets stands for every case of its test, and * for any text.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import sklearn

SKLEARN = Path(sklearn.__file__).parent


def _modules(**tests):
    return [f"{package}/tests/test_{name}.py" for package, names in tests.items() for name in names.split()]


FAMILIES = {
    "linear": _modules(linear_model="base common logistic ridge sag sgd"),
    "svm": _modules(svm="bounds sparse svm", neural_network="mlp rbm"),
    "tree": _modules(tree="export monotonic_tree split tree"),
    "ensemble": _modules(ensemble="forest gradient_boosting weight_boosting"),
    "space": _modules(
        neighbors="neighbors neighbors_pipeline",
        cluster="hierarchical",
        decomposition="fastica pca truncated_svd",
        manifold="t_sne",
    ),
    "text": _modules(feature_extraction="text"),
}


class Expected(NamedTuple):
    reason: str
    entry: str
    pattern: re.Pattern


@cache
def expected_failures():
    """Return every family's entries, by the path of the test module that each names."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("expected/*.toml")):
        modules = {Path(module).name: module for modules in FAMILIES.values() for module in modules}
        modules |= {Path(module).name: module for module in FAMILIES[path.stem]}
        for reason, entries in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for entry in entries:
                module, test = entry.split("::")
                pattern = re.compile(re.escape(test).replace(r"\*", ".*") + r"(\[.*\])?", re.DOTALL)
                found.setdefault(modules[module], []).append(Expected(reason, entry, pattern))
    return found
