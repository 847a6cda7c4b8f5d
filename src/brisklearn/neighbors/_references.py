"""Rows that are ready to be searched under any metric."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from brisklearn._base.types import Float64Array, FloatArray, IndexArray, Int32Array, Matrix
from brisklearn._native import core
from brisklearn._native import neighbors as kernels
from brisklearn.neighbors import _callables, _metrics


class References(NamedTuple):
    """A metric as `effective_metric` gives it, and the rows to search. Only a tree holds their images.

    Where `queries` is None, each of the rows is searched for among the others.
    """

    metric: Any
    params: dict[str, Any]
    rows: Matrix
    linear_map: _metrics.LinearMap | None = None
    tree: Float64Array | None = None
    pivots: _callables.Pivots | None = None

    @classmethod
    def of(cls, call: core.Call, X: Matrix, metric: Any, params: dict[str, Any]) -> "References":
        """Check `X`, and prepare it."""
        if metric == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"With metric='precomputed', X must be a square distance matrix, not of shape {X.shape}.")
        core.require_finite(call, X, allow_nan=metric == "nan_euclidean")
        if not isinstance(metric, str) or metric in _metrics.SPARSE_METRICS:
            return cls(metric, params, X)
        if not isinstance(X, np.ndarray):
            raise ValueError(f"The metric {metric!r} is not valid for sparse input. Use X.toarray().")
        if metric == "haversine" and X.shape[1] != 2:
            raise ValueError(f"'haversine' needs 2 columns, latitude and longitude in radians, but X has {X.shape[1]}.")
        return cls(metric, params, X, _metrics.linear_map(metric, params, X))

    def images(self, call: core.Call, X: Matrix) -> Matrix:
        """Return what stands for the finite rows `X` under the kernels' metric."""
        if not _metrics.has_images(self.metric, self.linear_map):
            return X
        return _metrics.images(call, self.metric, self.linear_map, _dense(X))

    def with_tree(self, call: core.Call, k: int) -> "References":
        """Add a tree if that would speed a search for `k` neighbours."""
        if not isinstance(self.metric, str) or self.metric == "correlation":
            return self
        name, power = _metrics.kernel_metric(self.metric, self.params)
        return self._replace(tree=kernels.plant_tree(call, self.images(call, self.rows), k, name, power=power))

    def with_pivots(self) -> "References":
        """Add pivots if the metric is a function that seems to obey the triangle inequality."""
        if not (callable(self.metric) and isinstance(self.rows, np.ndarray)):
            return self
        return self._replace(pivots=_callables.choose_pivots(self.metric, self.params, self.rows))

    def nearest(self, call: core.Call, queries: "Matrix | None", k: int) -> tuple[Int32Array, Float64Array]:
        """Return what the kernel of this name does."""
        X, queries, name, power, row_map = self._for_kernel(call, queries, int(k) + (queries is None))
        rows, distances = kernels.nearest(call, X, k, name, queries, power=power, tree=self.tree, row_map=row_map)
        return rows, self._from_kernel(distances)

    def within(
        self, call: core.Call, queries: "Matrix | None", radii: Float64Array
    ) -> tuple[Int32Array, Float64Array, IndexArray]:
        """Return what the kernel of this name does."""
        X, queries, name, power, row_map = self._for_kernel(call, queries, radii)
        reach = _metrics.radii_for_kernel(self.metric, radii)
        rows, distances, starts = kernels.within(
            call, X, reach, name, queries, power=power, tree=self.tree, row_map=row_map
        )
        distances = self._from_kernel(distances)
        if reach is radii:
            return rows, distances, starts
        outside = np.flatnonzero(distances > (radii if len(radii) == 1 else radii.repeat(np.diff(starts))))
        return np.delete(rows, outside), np.delete(distances, outside), starts - np.searchsorted(outside, starts)

    def _for_kernel(
        self, call: core.Call, queries: "Matrix | None", wanted: int | Float64Array
    ) -> tuple[Matrix, "Matrix | None", str, float, _metrics.LinearMap | None]:
        X = self.rows
        if self.metric == "precomputed" and queries is not None:
            return queries, queries, "precomputed", 2, None
        if not isinstance(X, np.ndarray):
            core.check_structure(X, "X")  # it may have been loaded, or changed since the fit
            if isinstance(queries, np.ndarray):
                queries = sparse.csr_array(queries)
        if not isinstance(self.metric, str):
            table = self._table(call, X if queries is None else queries, wanted)
            return table, None if queries is None else table, "precomputed", 2, None
        name, power = _metrics.kernel_metric(self.metric, self.params)
        if queries is None or not _metrics.has_images(self.metric, self.linear_map):
            return self.images(call, X), queries, name, power, None
        core.require_finite(call, queries)
        row_map = _metrics.row_map(self.metric, self.linear_map) if name in _metrics.BOUNDED_METRICS else None
        if self.tree is None and row_map is None:
            X = self.images(call, X)
        return X, self.images(call, queries), name, power, row_map

    def _from_kernel(self, distances: Float64Array) -> Float64Array:
        if not isinstance(self.metric, str):
            distances[distances == _callables.FARTHEST] = np.inf
        elif self.metric == "precomputed" and distances.min(initial=0) < 0:  # any such is among the nearest
            raise ValueError("Negative values in data passed as precomputed distances, which must be positive or 0.")
        return _metrics.distances_from_kernel(self.metric, distances)

    def _table(self, call: core.Call, queries: Matrix, wanted: int | Float64Array) -> Matrix:
        core.require_finite(call, queries)
        if self.pivots is not None:
            with suppress(_callables.NotAMetricError):
                X = _dense(self.rows)
                return _callables.pruned_table(call, self.metric, self.params, _dense(queries), X, self.pivots, wanted)
        return _callables.table(self.metric, self.params, queries, self.rows)


def _dense(X: Matrix) -> FloatArray:
    return X if isinstance(X, np.ndarray) else X.toarray()
