"""Distances from a metric that is the user's own, which the kernels then read as precomputed."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances

from brisklearn._base.types import Float64Array, FloatArray, IndexArray, Int32Array, Matrix, SparseMatrix
from brisklearn._native import core
from brisklearn._native import neighbors as kernels

# The numbers of a few rows, and every row's distances to them. By the triangle inequality, two rows are no
# nearer than the Chebyshev distance between those.
Pivots: TypeAlias = tuple[IndexArray, Float64Array]

# Stands in for an infinite distance, which the kernels refuse.
FARTHEST = np.finfo(np.float64).max

# Each pivot costs a call for every row and query. More than these seldom rule out enough to repay that.
_PIVOTS = 10
# As a share of the greatest distance: what rounding, even in float32, may add to a bound.
_SLACK = 1e-6


def table(metric: Any, params: dict[str, Any], queries: Matrix, X: Matrix) -> Float64Array:
    """Return the distance of each query to each row."""
    if not callable(metric):
        return _checked(metric.pairwise(queries, X))
    if isinstance(X, np.ndarray):
        return _checked(cdist(queries if isinstance(queries, np.ndarray) else queries.toarray(), X, metric, **params))
    return _checked(pairwise_distances(queries, X, metric, **params))


def choose_pivots(metric: Callable[..., float], params: dict[str, Any], X: FloatArray) -> Pivots:
    """Take as each pivot the row that is farthest from those before."""
    count = min(_PIVOTS, len(X))
    numbers, distances = np.zeros(count, np.intp), np.empty((len(X), count))
    for i in range(count):
        numbers[i] = distances[:, :i].min(axis=1, initial=np.inf).argmax()
        distances[:, i] = table(metric, params, X, X[numbers[i], None])[:, 0]
    return numbers, distances


def pruned_table(
    call: core.Call,
    metric: Callable[..., float],
    params: dict[str, Any],
    queries: FloatArray,
    X: FloatArray,
    pivots: Pivots,
    wanted: int | Float64Array,
) -> SparseMatrix:
    """Return the entries of `table` that may be among the `wanted` nearest, or within the `wanted` radii."""

    def measure(rows: Int32Array, counts: int | IndexArray) -> Float64Array:
        pairs = zip(np.arange(len(queries)).repeat(counts).tolist(), rows.tolist(), strict=True)
        return _checked(np.fromiter((metric(queries[i], X[j], **params) for i, j in pairs), np.float64, len(rows)))

    numbers, references = pivots
    asked = references if queries is X else table(metric, params, queries, X[numbers])
    if isinstance(wanted, np.ndarray):
        radii = wanted
    else:
        likely = kernels.nearest(call, references, wanted, "chebyshev", asked)[0]
        radii = measure(likely.ravel(), wanted).reshape(likely.shape).max(axis=1)
    with np.errstate(over="ignore"):
        reach = radii + _SLACK * max(references.max(), asked.max())
    rows, _, starts = kernels.within(call, references, reach, "chebyshev", asked)
    return sparse.csr_array((measure(rows, np.diff(starts)), rows, starts), (len(queries), len(X)))


def _checked(distances: FloatArray) -> Float64Array:
    if not (distances > -np.inf).all():
        raise ValueError("The metric returned NaN, or minus infinity, for some pair of rows.")
    return np.asarray(np.minimum(distances, FARTHEST, dtype=np.float64))
