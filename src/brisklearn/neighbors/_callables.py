"""Distances from a metric that is the user's own, which the kernels then read as precomputed."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances

from brisklearn._base.types import Float64Array, FloatArray, IndexArray, Int32Array, Matrix, SparseMatrix
from brisklearn._native import core
from brisklearn._native import neighbors as kernels

# The numbers of a few rows, and every row's distances to them. By the triangle inequality, two rows are no
# nearer than the Chebyshev distance between those.
Pivots: TypeAlias = tuple[IndexArray, Float64Array]

# Stands in for an infinite distance, which the kernels refuse.
FARTHEST = np.finfo(np.float64).max

# Each pivot costs a call for every row and query. One is added each time the rows double, from this many.
_ROWS_FOR_A_PIVOT = 30
# Fewer make too few triangles to test a function by.
_LEAST_PIVOTS = 3
# As a share of the greatest distance: what rounding, even in float32, may add to a bound.
_SLACK = 1e-6


class NotAMetricError(Exception):
    """A function has broken the triangle inequality, so pivots cannot rule out any row."""


def table(metric: Any, params: dict[str, Any], queries: Matrix, X: Matrix) -> Float64Array:
    """Return the distance of each query to each row."""
    if not callable(metric):
        return _checked(metric.pairwise(queries, X))
    if not isinstance(X, np.ndarray):
        return _checked(pairwise_distances(queries, X, metric, **params))
    rows, distances = list(X), np.empty((queries.shape[0], len(X)))
    for i, query in enumerate(queries if isinstance(queries, np.ndarray) else queries.toarray()):
        distances[i] = _measure(metric, params, repeat(query), rows)
    return distances


def _measure(
    metric: Callable[..., float], params: dict[str, Any], firsts: Iterable[FloatArray], seconds: Iterable[FloatArray]
) -> Float64Array:
    return _checked(np.fromiter(map(partial(metric, **params) if params else metric, firsts, seconds), np.float64))


def choose_pivots(metric: Callable[..., float], params: dict[str, Any], X: FloatArray) -> Pivots | None:
    """Take as each pivot the row that is farthest from those before, unless the distances are not a metric's."""
    count = (len(X) // _ROWS_FOR_A_PIVOT).bit_length()
    if count < _LEAST_PIVOTS:
        return None
    rows, numbers, distances = list(X), np.zeros(count, np.intp), np.empty((len(X), count), order="F")
    for i in range(count):
        numbers[i] = distances[:, :i].min(axis=1, initial=np.inf).argmax()
        distances[:, i] = _measure(metric, params, rows, repeat(rows[numbers[i]]))
    return (numbers, np.ascontiguousarray(distances)) if _form_triangles(distances, distances[numbers]) else None


def _form_triangles(distances: Float64Array, between: Float64Array) -> bool:
    """Say whether some rows' `distances` to the pivots, and those `between` the pivots, could be a metric's."""
    greatest = max(distances.max(), between.max())
    if greatest > FARTHEST / 4:
        return False
    slack = _SLACK * greatest
    return all(
        (np.abs(distances - first) <= sides + slack).all() and (distances + first >= sides - slack).all()
        for first, sides in zip(distances.T[:, :, None], between, strict=True)
    )


def pruned_table(
    call: core.Call,
    metric: Callable[..., float],
    params: dict[str, Any],
    queries: FloatArray,
    X: FloatArray,
    pivots: Pivots,
    wanted: int | Float64Array,
) -> SparseMatrix:
    """Return the entries of `table` that may be among the `wanted` nearest, or within the `wanted` radii.

    Raises NotAMetricError if any distance that it measures is one that the pivots do not allow.
    """
    numbers, references = pivots
    asked = references if queries is X else table(metric, params, queries, X[numbers])
    if not _form_triangles(asked, references[numbers]):
        raise NotAMetricError
    slack = _SLACK * max(references.max(), asked.max())

    def measure(rows: Int32Array, bounds: Float64Array, counts: int | IndexArray) -> Float64Array:
        askers = np.arange(len(queries)).repeat(counts).tolist()
        found = _measure(metric, params, map(queries.__getitem__, askers), map(X.__getitem__, rows.tolist()))
        if (found < bounds - slack).any():
            raise NotAMetricError
        return found

    if isinstance(wanted, np.ndarray):
        radii = wanted
    else:
        likely, bounds = kernels.nearest(call, references, wanted, "chebyshev", asked)
        radii = measure(likely.ravel(), bounds.ravel(), wanted).reshape(likely.shape).max(axis=1)
    with np.errstate(over="ignore"):
        reach = radii + 2 * slack
    rows, bounds, starts = kernels.within(call, references, reach, "chebyshev", asked)
    return sparse.csr_array((measure(rows, bounds, np.diff(starts)), rows, starts), (len(queries), len(X)))


def _checked(distances: FloatArray) -> Float64Array:
    if not (distances > -np.inf).all():
        raise ValueError("The metric returned NaN, or minus infinity, for some pair of rows.")
    return np.asarray(np.minimum(distances, FARTHEST, dtype=np.float64))
