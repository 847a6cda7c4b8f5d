"""What the ensembles share: their trees are one pack of arrays, and become objects only when asked for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import Tags

from brisklearn._base.call import native_call
from brisklearn._base.estimator import Estimator
from brisklearn._base.parameters import BOOLEAN, N_JOBS, NONE, RANDOM_STATE, VERBOSE, Rule, integer
from brisklearn._base.types import Float64Array, IndexArray, Matrix, MatrixLike
from brisklearn._native import core
from brisklearn._native import ensemble as kernels
from brisklearn.tree._encoding import CATEGORICAL_FEATURES, query_table, training_table
from brisklearn.tree._estimator import BaseTree, BaseTreeClassifier, adopt_tree
from brisklearn.tree._growth import STOPPING_RULES
from brisklearn.tree._tree import Tree

# The columns of a pack's `starts` that count the trees' splits and their `float32_misses`.
SPLITS, FLOAT32_MISSES = 0, 3


def tree_count(pack: dict[str, Any]) -> int:
    """Count the trees in a pack."""
    return len(pack["starts"]) - 1


def first_nodes(pack: dict[str, Any]) -> IndexArray:
    """Count the nodes before each tree, and then all of them."""
    return np.asarray(2 * pack["starts"][:, SPLITS].astype(np.intp) + np.arange(len(pack["starts"])))


def joined(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """Return a pack with the trees of two."""
    later = second | {"starts": second["starts"][1:] + first["starts"][-1]}
    return {key: part if key == "width" else np.concatenate([part, later[key]]) for key, part in first.items()}


def packed(trees: Sequence[Tree], n_jobs: int | None) -> dict[str, Any]:
    """Return a pack of trees that have the same columns and outputs."""
    first = trees[0]
    pack = kernels.pack(native_call(n_jobs), [tree.arrays for tree in trees], first.n_features, first.value[0].size)
    pack["starts"][1:, FLOAT32_MISSES] = np.cumsum([tree.float32_misses for tree in trees])
    return pack


def sklearn_trees(trees: Iterable[BaseTree]) -> list[Any]:
    """Convert trees for one of scikit-learn's ensembles, which hands them arrays of codes with no column names."""
    converted = [tree.to_sklearn() for tree in trees]
    for tree in converted:
        vars(tree).pop("feature_names_in_", None)
        if hasattr(tree, "_preprocessor"):
            tree._preprocessor = None
    return converted


class PackedEnsemble(Estimator):
    """An ensemble of trees. A subclass caches their objects, which are not saved, as `_tree_objects`."""

    _rules: ClassVar[dict[str, Rule]] = {
        "n_estimators": integer(1),
        "random_state": RANDOM_STATE,
        "n_jobs": N_JOBS,
        "verbose": VERBOSE,
    }

    n_estimators: int
    n_jobs: int | None
    _pack: dict[str, Any]

    def _keep(self, pack: dict[str, Any]) -> None:
        self._pack = pack
        self._forget("_tree_objects")

    def _unpacked(self, template: BaseTree, seeds: Sequence[int] = ()) -> tuple[Any, ...]:
        """Return fitted copies of `template` that hold the trees. `seeds` are those of the last ones, if known."""
        kind, parameters = type(template), template.get_params()
        misses = np.diff(self._pack["starts"][:, FLOAT32_MISSES]).tolist()
        classifies = isinstance(template, BaseTreeClassifier)
        trees = []
        for t, seed in enumerate([*[None] * (len(misses) - len(seeds)), *seeds]):
            arrays = kernels.unpack(self._pack, t)
            tree = Tree(arrays, self.n_features_in_, classifies=classifies, float32_misses=misses[t])
            trees.append(adopt_tree(kind(**parameters | {"random_state": seed}), tree, self))
        return tuple(trees)

    def _query(self, X: MatrixLike) -> tuple[core.Call, Matrix]:
        table, call = query_table(self, X, any_order=True), native_call(self.n_jobs)
        core.require_finite(call, table, allow_nan=True)
        return call, table

    def _leaves(self, X: MatrixLike) -> IndexArray:
        call, table = self._query(X)
        return kernels.leaves(call, self._pack, table)

    def _importances(self, *, per_tree: bool, factors: Float64Array | None = None) -> Float64Array:
        decreases = kernels.importances(self._pack, self.n_features_in_, per_tree, factors)
        return decreases / (decreases.sum() or 1.0)

    def __len__(self) -> int:
        return len(self.estimators_)

    def __getitem__(self, index: Any) -> Any:
        return self.estimators_[index]

    def __iter__(self) -> Iterator[Any]:
        yield from self.estimators_

    def __bool__(self) -> bool:
        return True  # even unfitted, when it has no length

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_tree_objects"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_pack" in state:
            kernels.check(self._pack, self.n_features_in_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class GrownEnsemble(PackedEnsemble):
    """An ensemble that has the trees' parameters itself, and that a warm start can add to."""

    _rules: ClassVar[dict[str, Rule]] = {
        **PackedEnsemble._rules,
        **STOPPING_RULES,
        "warm_start": BOOLEAN,
        "max_bins": NONE | integer(2, 65_535),
        "categorical_features": CATEGORICAL_FEATURES,
    }

    warm_start: bool

    @property
    def _is_warm(self) -> bool:
        return self.warm_start and "_pack" in vars(self)

    def _training_table(self, X: MatrixLike) -> Matrix:
        # Old trees and new must give a category the same code.
        return query_table(self, X) if self._is_warm else training_table(self, X)

    def _require_room(self, fitted: int) -> None:
        if self.n_estimators < fitted:
            raise ValueError(f"n_estimators={self.n_estimators} is below the {fitted} that the warm start already has.")

    def _tree_template(self, kind: type[BaseTree], *names: str) -> BaseTree:
        shared = (*STOPPING_RULES, "categorical_features", "n_jobs", *names)
        return kind(**{name: getattr(self, name) for name in shared})
