"""What the neighbour classes share: keeping the training rows, and searching them."""

import warnings
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.neighbors import BallTree, KDTree
from sklearn.neighbors._base import KNeighborsMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call
from brisklearn._base.estimator import Estimator
from brisklearn._base.types import Float64Array, IndexArray, Int32Array, Matrix, MatrixLike, SparseMatrix
from brisklearn._base.validation import csr_type, query_features, training_features
from brisklearn._native.core import Call
from brisklearn.neighbors._metrics import METRIC, METRIC_PARAMS, POWER, MetricLike, effective_metric
from brisklearn.neighbors._references import References

GRAPH_MODE = rules.one_of("connectivity", "distance")

# With more columns a tree is seldom worth keeping, so it is tried only by a search that can afford to waste one.
_MOST_EAGER_COLUMNS = 15
_LEAST_PLANTING_QUERIES = 4000


class NeighborSearch(KNeighborsMixin, Estimator):
    """An estimator that finds the training rows nearest to others.

    Nothing of the mixin is used, but functions such as `kneighbors_graph` know a fitted search by it.
    """

    _rules: ClassVar[dict[str, rules.Rule]] = {
        "n_neighbors": rules.NONE | rules.integer(1),
        "algorithm": rules.one_of("auto", "ball_tree", "kd_tree", "brute"),
        "leaf_size": rules.integer(1),
        "metric": METRIC,
        "p": rules.NONE | POWER,
        "metric_params": METRIC_PARAMS,
        "n_jobs": rules.N_JOBS,
    }

    n_neighbors: int | None
    algorithm: str
    metric: MetricLike
    p: float
    metric_params: dict[str, Any] | None
    n_jobs: int | None

    def kneighbors(self, X: MatrixLike = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Return the distances and numbers of each row's nearest training rows, nearest first.

        Without `X`, each training row is searched for among the others. Without `return_distance`,
        only the numbers are returned.
        """
        rows, distances = self._k_nearest(X, n_neighbors)
        numbers = rows.astype(np.intp)
        return (distances, numbers) if return_distance else numbers

    def kneighbors_graph(
        self, X: MatrixLike = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> SparseMatrix:
        """Return what `kneighbors` finds as a sparse matrix of ones, or in "distance" `mode` of distances."""
        GRAPH_MODE.check("mode", mode)
        rows, distances = self._k_nearest(X, n_neighbors)
        return self._graph(rows.ravel(), distances.ravel(), np.arange(0, rows.size + 1, rows.shape[1]), mode)

    def _keep_rows(self, X: MatrixLike) -> None:
        metric, params = effective_metric(self.metric, self.p, self.metric_params)
        if self.p is not None and "p" in (self.metric_params or ()):
            warnings.warn("metric_params holds a p, so the parameter p is ignored.", SyntaxWarning, stacklevel=4)
        if isinstance(X, (NeighborSearch, KDTree, BallTree)):
            X = X._fit_X if isinstance(X, NeighborSearch) else np.asarray(X.data)
        self._require_plain_zeros(X)
        self._fit_X: Matrix = training_features(self, X, any_order=True)
        call = native_call(self.n_jobs)
        references = References.of(call, self._fit_X, metric, params)
        if metric == "precomputed":
            check_non_negative(self._fit_X, "precomputed distances")
        k, (count, columns) = self.n_neighbors or 1, references.rows.shape
        likely_to_pay = columns <= _MOST_EAGER_COLUMNS and 2 * k < count
        if likely_to_pay if self.algorithm == "auto" else self.algorithm != "brute":
            references = references.with_tree(call, k)
        if self.algorithm == "ball_tree":  # only the user can know that a function is a true metric
            references = references.with_pivots()
        self.effective_metric_, self.effective_metric_params_ = metric, params
        self._linear_map, self._tree, self._pivots = references.linear_map, references.tree, references.pivots
        self.n_samples_fit_: int = count

    def _references(self, call: Call, queries: "Matrix | None", k: int) -> References:
        rows, metric, params = self._fit_X, self.effective_metric_, self.effective_metric_params_
        references = References(metric, params, rows, self._linear_map, self._tree, self._pivots)
        was_put_off = self.algorithm == "auto" and self._tree is None and rows.shape[1] > _MOST_EAGER_COLUMNS
        if was_put_off and (rows if queries is None else queries).shape[0] >= _LEAST_PLANTING_QUERIES:
            return references.with_tree(call, k)
        return references

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        if "_fit_X" in state:
            state.update(_linear_map=None, _pivots=None)

    def _k_nearest(self, X: MatrixLike, k: int | None = None) -> tuple[Int32Array, Float64Array]:
        queries = self._queries(X)
        k = self.n_neighbors if k is None else k
        rules.integer(1).check("n_neighbors", k)
        candidates = self.n_samples_fit_ - (X is None)
        if k is None or k > candidates:
            raise ValueError(
                f"n_neighbors = {k}, but there are only {candidates} rows to choose from "
                f"(n_samples = {self.n_samples_fit_} in fit)."
            )
        call = native_call(self.n_jobs)
        rows, distances = self._references(call, queries, k).nearest(call, queries, k)
        if self.effective_metric_ == "precomputed" and rows.min() < 0:
            raise ValueError(f"Row {rows[:, -1].argmin()} of the sparse distances holds fewer than {k} neighbours.")
        return rows, distances

    def _queries(self, X: MatrixLike) -> "Matrix | None":
        if X is None:
            check_is_fitted(self)
            return None
        self._require_plain_zeros(X)
        return query_features(self, X, any_order=True)

    def _require_plain_zeros(self, X: MatrixLike) -> None:
        if self.metric == "precomputed" and getattr(X, "format", None) in ("bsr", "dia"):
            raise TypeError(f"The {X.format!r} format cannot tell a distance of 0 from a gap. Build the graph as CSR.")

    def _graph(self, rows: Int32Array, distances: Float64Array, starts: IndexArray, mode: str) -> SparseMatrix:
        values = distances if mode == "distance" else np.ones(len(rows))
        index_type = sparse.get_index_dtype(maxval=len(rows))
        return csr_type()((values, rows, starts.astype(index_type)), (len(starts) - 1, self.n_samples_fit_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags
