"""The neighbour search by itself."""

from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.neighbors._base import RadiusNeighborsMixin

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call
from brisklearn._base.estimator import fitting
from brisklearn._base.types import Float64Array, IndexArray, Int32Array, MatrixLike, SparseMatrix
from brisklearn.neighbors._metrics import MetricLike
from brisklearn.neighbors._search import GRAPH_MODE, NeighborSearch


class NearestNeighbors(NeighborSearch, RadiusNeighborsMixin):
    """Find the training rows that are nearest to other rows, exactly.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours `kneighbors` finds unless told otherwise.
    radius : float, default=1.0
        How far `radius_neighbors` looks unless told otherwise.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        "brute" compares every pair. The others use a k-d tree where it is quicker. "ball_tree" also says
        that a function given as `metric` obeys the triangle inequality, which spares most calls to it.
    leaf_size : int, default=30
        Has no effect.
    metric : str or callable, default="minkowski"
        The name of any of scikit-learn's metrics, "precomputed", or a function of two rows.
    p : float, default=2
        The power of "minkowski".
    metric_params : dict or None, default=None
        "w" for "minkowski", "V" for "seuclidean", "VI" or "V" for "mahalanobis", or a function's keywords.
    n_jobs : int or None, default=None
        The most threads to use. None allows every usable core.

    Attributes
    ----------
    effective_metric_, effective_metric_params_
        The metric's main name, such as "euclidean" for "minkowski" with ``p=2``, and its parameters.
    n_samples_fit_, n_features_in_ : int
        The shape of the training data.

    Examples
    --------
    >>> from brisklearn.neighbors import NearestNeighbors
    >>> NearestNeighbors(n_neighbors=2).fit([[0, 0], [3, 4], [9, 9]]).kneighbors([[3, 0]])
    (array([[3., 4.]]), array([[0, 1]]))
    """

    _rules: ClassVar[dict[str, rules.Rule]] = NeighborSearch._rules | {"radius": rules.NONE | rules.real(0, ends="[]")}

    def __init__(
        self,
        *,
        n_neighbors: int | None = 5,
        radius: float | None = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: MetricLike = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Keep the rows of `X` to be searched."""
        self._keep_rows(X)
        return self

    def radius_neighbors(
        self,
        X: MatrixLike = None,
        radius: ArrayLike | None = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> Any:
        """Return, as arrays of arrays, the distances and numbers of the training rows within a radius of each row.

        Each row may have a radius of its own. They are always nearest first, whatever `sort_results` is.
        The rest is as for `kneighbors`.
        """
        rows, distances, starts = self._within(X, radius)
        numbers = _pieces(rows.astype(np.intp), starts)
        return (_pieces(distances, starts), numbers) if return_distance else numbers

    def radius_neighbors_graph(
        self,
        X: MatrixLike = None,
        radius: ArrayLike | None = None,
        mode: str = "connectivity",
        sort_results: bool = False,
    ) -> SparseMatrix:
        """Return what `radius_neighbors` finds as a sparse matrix of ones, or in "distance" `mode` of distances."""
        GRAPH_MODE.check("mode", mode)
        return self._graph(*self._within(X, radius), mode)

    def _within(self, X: MatrixLike, radius: ArrayLike | None) -> tuple[Int32Array, Float64Array, IndexArray]:
        """Return all queries' neighbours and distances end to end, and where each query's start."""
        queries = self._queries(X)
        radius = self.radius if radius is None else radius
        radii = np.array(radius, np.float64).ravel()
        if not (radii >= 0).all():
            raise ValueError(f"The radius must be a number that is not negative, or one for each row. Got {radius!r}.")
        call = native_call(self.n_jobs)
        return self._references(call, queries, self.n_neighbors or 1).within(call, queries, radii)


def _pieces(values: NDArray[Any], starts: IndexArray) -> NDArray[np.object_]:
    return np.fromiter((values[begin:end] for begin, end in pairwise(starts.tolist())), object, len(starts) - 1)
