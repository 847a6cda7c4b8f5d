"""Hierarchies in which only clusters that a graph links may be joined."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, squareform

from brisklearn._base.types import Float64Array, FloatArray, IndexArray, Int32Array, MatrixLike, SparseMatrix
from brisklearn._base.validation import as_matrix
from brisklearn._native import cluster as kernels
from brisklearn._native import core, neighbors
from brisklearn.cluster._linkage import SYNONYMS, pairwise, unit_rows

_Metric = str | Callable[..., float]

# The differences that are held at once: few enough to stay in cache.
_BLOCK_VALUES = 2**15
# For each metric that is measured here, the power of the differences that it sums, and the power of that sum.
_POWERS = {"euclidean": (2, 0.5), "sqeuclidean": (2, 1), "cosine": (2, 1), "cityblock": (1, 1)}


def linkage_within(
    call: core.Call, X: FloatArray, connectivity: MatrixLike, method: str, metric: _Metric
) -> tuple[Float64Array, int]:
    """Return the merges in the order made, and how many pieces the graph was in. A function measures two rows."""
    core.require_finite(call, X)
    if isinstance(metric, str):
        metric = SYNONYMS.get(metric, metric)
        if metric == "cosine":
            X = unit_rows(X) * 0.5**0.5  # at this length, |a - b|^2 = 1 - cos
        elif metric not in (*_POWERS, "precomputed"):
            X, metric = squareform(pairwise(X, metric)), "precomputed"
    if metric == "precomputed" and X.shape[0] != X.shape[1]:
        raise ValueError(f"A matrix of distances must be square, but X has shape {X.shape}.")
    graph = _lower_triangle(call, connectivity, len(X))
    edges = np.column_stack(graph.nonzero())
    count, pieces = connected_components(graph, directed=False)
    if count > 1:
        message = f"The connectivity matrix has {count} connected components. Their nearest rows are now linked."
        warnings.warn(message, stacklevel=4)
        edges = np.vstack([edges, *_bridges(call, X, pieces, metric)])
    edges = edges.astype(np.int32, copy=False)
    lengths = None if method == "ward" else _lengths(X, edges, metric)
    return kernels.linkage_along(call, X, edges, lengths, method), count


def _lower_triangle(call: core.Call, connectivity: MatrixLike, rows: int) -> SparseMatrix:
    """Return each edge once, whichever way it was given."""
    matrix = as_matrix(connectivity, "connectivity", any_order=True)
    core.require_finite(call, matrix, "connectivity")
    if matrix.shape != (rows, rows):
        raise ValueError(f"The connectivity matrix has shape {matrix.shape}, but X has {rows} rows.")
    first, second = matrix.nonzero()
    ends = np.maximum(first, second), np.minimum(first, second)
    graph: SparseMatrix = sparse.csr_array((first != second, ends), matrix.shape)
    graph.eliminate_zeros()
    return graph


def _bridges(call: core.Call, X: FloatArray, pieces: Int32Array, metric: _Metric) -> Iterator[IndexArray]:
    """Yield, for each piece, the shortest edge to each of the pieces before it."""
    order = pieces.argsort(kind="stable")
    starts = np.searchsorted(pieces[order], np.arange(pieces.max() + 2))
    for piece in range(1, len(starts) - 1):
        earlier, members = order[: starts[piece]], order[starts[piece] : starts[piece + 1]]
        if metric in _POWERS:
            name = "manhattan" if metric == "cityblock" else "euclidean"
            found, distances = neighbors.nearest(call, X[members], 1, name, X[earlier])
            nearest, gaps = found[:, 0], distances[:, 0]
        else:
            table = X[np.ix_(earlier, members)] if isinstance(metric, str) else cdist(X[earlier], X[members], metric)
            nearest, gaps = table.argmin(axis=1), table.min(axis=1)
        best = np.lexsort((gaps, pieces[earlier]))[starts[:piece]]
        yield np.column_stack([members[nearest[best]], earlier[best]])


def _lengths(X: FloatArray, edges: Int32Array, metric: _Metric) -> Float64Array:
    if callable(metric):
        return np.array([metric(X[a], X[b]) for a, b in edges.tolist()], np.float64)
    if metric == "precomputed":
        return np.asarray(X[edges.min(axis=1), edges.max(axis=1)], np.float64)
    inner, outer = _POWERS[metric]
    unit = np.ldexp(0.5, np.frexp(float(np.abs(X).max()))[1])  # keeps the squares in range
    scaled, lengths, step = np.divide(X, unit, dtype=np.float64), np.empty(len(edges)), 1 + _BLOCK_VALUES // X.shape[1]
    for first in range(0, len(edges), step):
        a, b = edges[first : first + step].T
        lengths[first : first + step] = (np.abs(scaled[a] - scaled[b]) ** inner).sum(axis=1)
    with np.errstate(over="ignore"):
        return np.asarray(lengths**outer * unit ** (inner * outer))
