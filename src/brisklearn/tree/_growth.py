"""What the grower is told, and scikit-learn's parameters in those terms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brisklearn._base.call import native_call_with_progress
from brisklearn._base.parameters import ARRAY, NON_NEGATIVE, NONE, Rule, integer, one_of, real
from brisklearn._base.types import Float64Array, Int32Array, Matrix
from brisklearn._base.validation import regression_targets
from brisklearn._native import tree as kernels
from brisklearn.tree._tree import Tree

STOPPING_RULES: dict[str, Rule] = {
    "max_depth": NONE | integer(1),
    "min_samples_split": integer(2) | real(0, 1, "(]"),
    "min_samples_leaf": integer(1) | real(0, 1, "()"),
    "min_weight_fraction_leaf": real(0, 0.5, "[]"),
    "min_impurity_decrease": NON_NEGATIVE,
    "ccp_alpha": NON_NEGATIVE,
    "max_features": NONE | integer(1) | real(0, 1, "(]") | one_of("sqrt", "log2"),
    "max_leaf_nodes": NONE | integer(2),
}
CLASS_CRITERION = one_of("gini", "entropy", "log_loss")
REGRESSION_CRITERION = one_of("squared_error", "friedman_mse", "absolute_error", "poisson")
MONOTONIC_CST = NONE | ARRAY
# The kernels' criteria. All the others choose the splits that squared error does.
_CRITERIA = {"entropy": "entropy", "log_loss": "entropy", "absolute_error": "absolute_error", "poisson": "poisson"}
# Squares of differences this small come near to underflow, where every node would look pure.
LEAST_TARGET_RANGE = 1e-130


@dataclass(frozen=True)
class Growth:
    """The kernel's `GrowthOptions`. None is no limit."""

    criterion: str = "squared_error"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0
    min_impurity_decrease: float = 0
    ccp_alpha: float = 0
    max_features: int | None = None
    max_leaf_nodes: int | None = None
    best_first: bool = False
    share_missing: bool = False
    random_cuts: bool = False
    monotonic: tuple[int, ...] = ()


@dataclass(frozen=True)
class Targets:
    """The kernel's `Targets`: for each row, `outputs` labels below ``width / outputs``, or `width` values."""

    width: int
    labels: Int32Array | None = None
    values: Float64Array | None = None
    weights: Float64Array | None = None
    outputs: int = 1

    def count_rows(self, X: Matrix) -> int:
        """Count the rows that take part: those whose weight is not zero."""
        return int(X.shape[0] if self.weights is None else np.count_nonzero(self.weights))


def target_values(y: ArrayLike, rows: int, *, several: bool, criterion: str = "squared_error") -> Float64Array:
    """Return the targets of a regression, if the criterion can measure their spread."""
    values = regression_targets(y, rows, several=several)
    least, greatest = float(values.min()), float(values.max())
    if criterion == "poisson" and (least < 0 or greatest == 0):
        fault = "Some of y are negative" if least < 0 else "The sum of y is not positive"
        raise ValueError(f"{fault}, but the Poisson criterion is for counts and rates.")
    if 0 < greatest - least < LEAST_TARGET_RANGE:
        raise ValueError("The targets y differ by so little that their squares underflow. Scale them up.")
    return values


def growth_options(parameters: Mapping[str, Any], rows: int, columns: int) -> Growth:
    """Read those that are there of `criterion`, `splitter`, `monotonic_cst` and the `STOPPING_RULES`."""
    options = {name: parameters[name] for name in STOPPING_RULES if name in parameters}
    for name in ("min_samples_split", "min_samples_leaf"):
        if not isinstance(options.get(name, 1), Integral):
            options[name] = math.ceil(options[name] * rows)
    options["max_features"] = _count_features(options.get("max_features"), columns)
    return Growth(
        criterion=_CRITERIA.get(parameters.get("criterion", ""), "squared_error"),
        random_cuts=parameters.get("splitter") == "random",
        monotonic=_directions(parameters.get("monotonic_cst"), columns),
        **options,
    )


def _directions(constraints: ArrayLike | None, columns: int) -> tuple[int, ...]:
    if constraints is None:
        return ()
    directions = np.asarray(constraints)
    if directions.shape != (columns,):
        raise ValueError(f"monotonic_cst has shape {directions.shape}, but X has {columns} features.")
    if not set(directions.tolist()) <= {-1, 0, 1}:
        raise ValueError(f"monotonic_cst may hold only -1, 0 or 1, but it is {directions}.")
    return tuple(directions.astype(int).tolist())


def _count_features(max_features: Any, columns: int) -> int:
    if max_features is None:
        return columns
    if isinstance(max_features, str):
        return max(1, int(math.sqrt(columns) if max_features == "sqrt" else math.log2(columns)))
    return int(max_features) if isinstance(max_features, Integral) else max(1, int(max_features * columns))


def grow_tree(
    X: Matrix,
    categorical: NDArray[np.bool_] | None,
    targets: Targets,
    growth: Growth,
    *,
    seed: int = 0,
    n_jobs: int | None,
    verbose: bool | int,
) -> Tree:
    """Grow one tree."""
    with native_call_with_progress(n_jobs, verbose, "Growing a tree", "row") as call:
        arrays, float32_misses = kernels.grow(call, X, categorical, targets, growth, seed)
    return Tree(arrays, X.shape[1], classifies=targets.labels is not None, float32_misses=float32_misses)
