"""Flat clusters cut from a hierarchy."""

import heapq
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils import Tags

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call_with_progress
from brisklearn._base.estimator import Estimator, fitting
from brisklearn._base.types import Float64Array, FloatArray, IndexArray, MatrixLike
from brisklearn._base.validation import training_features
from brisklearn.cluster._connectivity import linkage_within
from brisklearn.cluster._linkage import METHOD, METRIC, dense_rows, linkage


class AgglomerativeClustering(ClusterMixin, Estimator):
    """Start with each row as a cluster, and keep joining the nearest two.

    Parameters
    ----------
    n_clusters : int or None, default=2
        How many clusters to leave. It must be None if `distance_threshold` is given.
    metric : str or callable, default="euclidean"
        A metric's name, "precomputed", or a function from `X` to its square matrix of distances.
    memory : object, default=None
        Has no effect: nothing is cached.
    connectivity : square matrix, callable or None, default=None
        Two clusters may be joined only if it has an entry other than 0 for a row of each. A function makes it from `X`.
        With it, a function as `metric` is given two rows at a time.
    compute_full_tree : "auto" or bool, default="auto"
        With `connectivity`, whether `children_` goes on past `n_clusters`. "auto" says so if those are few.
    linkage : {"ward", "complete", "average", "weighted", "single"}, default="ward"
        How the distance between two clusters follows from those between their rows.
    distance_threshold : float or None, default=None
        Clusters this far apart, or further, are not joined.
    compute_distances : bool, default=False
        Has no effect: `distances_` is always set.
    n_jobs : int or None, default=None
        The most threads to use. None allows every usable core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_leaves_,)
        The cluster of each row.
    children_ : ndarray of shape (n_leaves_ - 1, 2)
        What each merge joins. Rows are numbered first, and merge i makes ``n_leaves_ + i``.
    distances_ : ndarray of shape (n_leaves_ - 1,)
        The height of each merge.
    n_clusters_, n_leaves_, n_connected_components_, n_features_in_ : int
        The clusters left, the rows, the pieces of `connectivity`, and the columns.

    Examples
    --------
    >>> from brisklearn.cluster import AgglomerativeClustering
    >>> AgglomerativeClustering(2).fit_predict([[0], [1], [10], [12]])
    array([1, 1, 0, 0])
    """

    _rules: ClassVar[dict[str, rules.Rule]] = {
        "n_clusters": rules.NONE | rules.integer(1),
        "metric": METRIC,
        "connectivity": rules.NONE | rules.CALLABLE | rules.ARRAY,
        "compute_full_tree": rules.one_of("auto") | rules.BOOLEAN,
        "linkage": METHOD,
        "distance_threshold": rules.NONE | rules.NON_NEGATIVE,
        "compute_distances": rules.BOOLEAN,
        "n_jobs": rules.N_JOBS,
        "verbose": rules.VERBOSE,
    }

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str | Callable[..., MatrixLike] = "euclidean",
        memory: object = None,
        connectivity: MatrixLike = None,
        compute_full_tree: str | bool = "auto",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances
        self.n_jobs = n_jobs
        self.verbose = verbose

    @fitting
    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Build the hierarchy of the rows of `X`, and cut it."""
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("Exactly one of n_clusters and distance_threshold must be set, and the other None.")
        if self.linkage == "ward" and self.metric not in ("euclidean", "l2"):
            raise ValueError(f"Ward's method needs Euclidean distances, but the metric is {self.metric!r}.")
        X = dense_rows(training_features(self, X))
        rows = len(X)
        if self.n_clusters is not None and self.n_clusters > rows:
            raise ValueError(f"Cannot make n_clusters={self.n_clusters} clusters from {rows} sample(s).")
        merges, self.n_connected_components_ = self._merges(X)
        self.children_, self.distances_ = merges[:, :2].astype(np.intp), merges[:, 2].copy()
        self.n_leaves_ = rows
        if self.distance_threshold is None:
            self.n_clusters_ = self.n_clusters or 1
        else:
            self.n_clusters_ = 1 + int(np.count_nonzero(self.distances_ >= self.distance_threshold))
        kept = rows - int(self.n_clusters_)
        tops = _tops(self.children_[:kept], rows)
        if self._stops_early(rows):
            self.children_, self.distances_ = self.children_[:kept], self.distances_[:kept]
            self.labels_ = np.unique(tops, return_inverse=True)[1]
        else:
            self.labels_ = _labels_by_node(self.children_[kept:], rows)[tops]
        return self

    def _merges(self, X: FloatArray) -> tuple[Float64Array, int]:
        if self.connectivity is not None:
            graph = self.connectivity(X) if callable(self.connectivity) else self.connectivity
            with native_call_with_progress(self.n_jobs, self.verbose, "Clustering", "merge") as call:
                return linkage_within(call, X, graph, self.linkage, self.metric)
        given, metric = (self.metric(X), "precomputed") if callable(self.metric) else (X, self.metric)
        merges = linkage(given, self.linkage, metric, n_jobs=self.n_jobs, verbose=self.verbose)
        if len(merges) != len(X) - 1:
            raise ValueError(f"The metric returned distances between {len(merges) + 1} rows, but X has {len(X)}.")
        return merges, 1

    def _stops_early(self, rows: int) -> bool:
        """Say whether scikit-learn would leave out the last merges, and so number the clusters in another way."""
        if self.connectivity is None or self.n_clusters is None or self.linkage == "single":
            return False
        if self.compute_full_tree == "auto":
            return self.n_clusters >= max(100, rows / 50)
        return not self.compute_full_tree

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags


def _tops(children: IndexArray, rows: int) -> IndexArray:
    """Return the node that holds each row after some merges."""
    ancestors = np.arange(rows + len(children))
    ancestors[children] = np.arange(rows, len(ancestors))[:, None]
    for _ in range(len(children).bit_length()):  # each round doubles the generations that a link spans
        ancestors = ancestors[ancestors]
    return ancestors[:rows]


def _labels_by_node(undone: IndexArray, rows: int) -> IndexArray:
    """Label the nodes that undoing the last merges leaves, as scikit-learn does: by their places in a heap."""
    heap = [-(2 * rows - 2)]
    for first, second in undone[::-1].tolist():
        heapq.heappush(heap, -first)
        heapq.heapreplace(heap, -second)
    labels = np.empty(2 * rows - 1, np.intp)
    labels[np.negative(heap)] = np.arange(len(heap))
    return labels
