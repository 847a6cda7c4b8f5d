"""The hierarchy of merges, in SciPy's format."""

import math
import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import ClusterWarning, optimal_leaf_ordering
from scipy.spatial.distance import pdist, squareform
from sklearn.utils.validation import assert_all_finite

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call_with_progress
from brisklearn._base.types import Float64Array, FloatArray, MatrixLike
from brisklearn._base.validation import as_matrix
from brisklearn._native import cluster as kernels
from brisklearn._native.core import Call

METHOD = rules.one_of("ward", "single", "complete", "average", "weighted")
_ANY_METHOD = METHOD | rules.one_of("centroid", "median")
METRIC = rules.instance_of(str, "a metric's name") | rules.CALLABLE

SYNONYMS = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock"}
_EUCLIDEAN_METHODS = ("ward", "centroid", "median")
_GIVEN = ("precomputed", "condensed")

# Any machine has this much, so small inputs are spared the look-up.
_LEAST_CHECKED_BYTES = 2**26


def linkage(
    y: MatrixLike,
    method: str = "single",
    metric: str | Callable[..., float] = "euclidean",
    optimal_ordering: bool = False,
    *,
    n_jobs: int | None = None,
    verbose: bool | int = False,
) -> Float64Array:
    """Join the two nearest clusters until one is left, and return the merges as SciPy does.

    Parameters
    ----------
    y : array-like of shape (n, n_features) or (n * (n - 1) / 2,)
        The rows to cluster, or their distances as `scipy.spatial.distance.pdist` lists them.
    method : {"single", "complete", "average", "weighted", "ward", "centroid", "median"}, default="single"
        How the distance between two clusters follows from those between their rows.
    metric : str or callable, default="euclidean"
        Any metric of `pdist`, or "precomputed" if `y` is a square matrix of distances.
    optimal_ordering : bool, default=False
        Whether SciPy then flips branches to bring similar leaves together, which is slow.
    n_jobs : int or None, default=None
        The most threads to use. None allows every usable core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        Each merge's two clusters, their distance and the size of their union, in the order made. Rows
        are clusters 0 to n - 1, and merge i makes cluster n + i.

    Examples
    --------
    >>> from brisklearn.cluster import linkage
    >>> linkage([[0], [1], [5]], "average")
    array([[0. , 1. , 1. , 2. ],
           [2. , 3. , 4.5, 3. ]])
    """
    _ANY_METHOD.check("method", method, "linkage")
    METRIC.check("metric", metric, "linkage")
    is_condensed = len(shape := y.shape if hasattr(y, "shape") else np.shape(y)) == 1
    if is_condensed:
        X, metric = dense_rows(np.reshape(y, (1, -1)), "y"), "condensed"
    else:
        X = dense_rows(y)
        if shape[0] < 2:
            raise ValueError("Clustering needs at least 2 rows, but X has 1 sample.")
        if metric != "precomputed" and _looks_like_distances(X):
            message = "X looks like a matrix of distances, but is read as rows of features. Pass metric='precomputed'."
            warnings.warn(message, ClusterWarning, stacklevel=2)
    if isinstance(metric, str):
        metric = SYNONYMS.get(metric, metric)
    if method in _EUCLIDEAN_METHODS and metric not in ("euclidean", *_GIVEN):
        raise ValueError(f"The method {method!r} needs Euclidean distances, but the metric is {metric!r}.")
    if method != "single" and (method != "ward" or metric in _GIVEN):
        _require_memory(math.isqrt(2 * X.size) + 1 if is_condensed else len(X), matrices=1)
    with native_call_with_progress(n_jobs, verbose, "Clustering", "merge") as call:
        merges = _merge(call, X, method, metric)
    if optimal_ordering:
        return np.asarray(optimal_leaf_ordering(merges, _condensed(X, metric)), np.float64)
    return merges


def dense_rows(X: MatrixLike, name: str = "X") -> FloatArray:
    if sparse.issparse(X):
        raise TypeError("Sparse data was passed, but clustering needs dense data. Use X.toarray().")
    matrix = as_matrix(X, name)
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()  # from a frame of sparse columns


def _merge(call: Call, X: FloatArray, method: str, metric: str | Callable[..., float]) -> Float64Array:
    if metric in ("euclidean", "sqeuclidean", "cityblock"):
        return kernels.linkage(call, X, method, str(metric))
    if metric == "cosine":
        merges = kernels.linkage(call, unit_rows(X), method, "sqeuclidean")
        merges[:, 2] /= 2  # between unit vectors, |a - b|^2 = 2 (1 - cos)
        return merges
    if metric not in _GIVEN:
        _require_memory(len(X), matrices=0.5 if method == "single" else 1.5)
        X, metric = pairwise(X, metric)[None], "condensed"
    elif metric == "precomputed" and not np.isfinite(X).all():
        X = np.triu(X, 1)  # only that part counts
    if method in _EUCLIDEAN_METHODS and X.min() < 0 and _condensed(X, metric).min() < 0:
        raise ValueError(f"The method {method!r} needs Euclidean distances, but some of those given are negative.")
    return kernels.linkage(call, X, method, str(metric))


def _condensed(X: FloatArray, metric: str | Callable[..., float]) -> FloatArray:
    if metric in _GIVEN:
        return np.asarray(X[0] if metric == "condensed" else squareform(X, checks=False))
    return pairwise(X, metric)


def _looks_like_distances(X: FloatArray) -> bool:
    return X.shape[0] == X.shape[1] and not X.diagonal().any() and X.min() == 0 < X.max() and np.allclose(X, X.T)


def unit_rows(X: FloatArray) -> Float64Array:
    assert_all_finite(X, input_name="X")
    greatest = np.abs(X).max(axis=1, keepdims=True).astype(np.float64)
    if not greatest.all():
        raise ValueError(f"The cosine distance is undefined for row {greatest.argmin()} of X, which is all zeros.")
    scaled = X / greatest
    return np.asarray(scaled / np.linalg.norm(scaled, axis=1, keepdims=True))


def pairwise(X: FloatArray, metric: Any) -> Float64Array:
    assert_all_finite(X, input_name="X")
    distances: Float64Array = pdist(X, metric)
    if not np.isfinite(distances).all():
        raise ValueError(f"The metric {metric!r} is NaN or infinite for some pair of rows of X.")
    return distances


def _require_memory(rows: int, matrices: float) -> None:
    """Refuse now what the system would grant, only to kill the process as the pages are filled."""
    needed = 8 * matrices * rows**2
    if needed > _LEAST_CHECKED_BYTES and needed > (limit := _memory_limit()):
        raise MemoryError(
            f"The distances between {rows} rows need {needed / 1e9:.1f} GB, but there are {limit / 1e9:.1f} GB "
            "of memory. Ward and single linkage on Euclidean rows need no such matrix."
        )


def _memory_limit() -> float:
    """Return the bytes of the machine or of its container. Windows refuses an allocation by itself."""
    limit = math.inf
    with suppress(AttributeError, OSError, ValueError):
        limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        limit = min(limit, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return limit
