"""Nearest neighbours by brute force."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from brisklearn._base.types import Float64Array, FloatArray, IndexArray

# Queries whose distances are held at once.
_BLOCK = 1024


def nearest(
    X: FloatArray, k: int, metric: str = "euclidean", queries: FloatArray | None = None
) -> tuple[IndexArray, Float64Array]:
    """Return the `k` rows of `X` nearest each query, or each row of `X` but for itself, and their distances."""
    asked = X if queries is None else queries
    rows, distances = np.empty((len(asked), k), np.intp), np.empty((len(asked), k))
    for first in range(0, len(asked), _BLOCK):
        block = slice(first, first + _BLOCK)
        table = _distances(asked[block].astype(np.float64), X.astype(np.float64), metric)
        if queries is None:
            np.fill_diagonal(table[:, block], np.inf)
        some = np.argpartition(table, k - 1)[:, :k]
        rows[block] = np.take_along_axis(some, np.take_along_axis(table, some, 1).argsort(), 1)
        distances[block] = np.take_along_axis(table, rows[block], 1)
    return rows, distances


def within(X: FloatArray, radius: float, metric: str, queries: FloatArray) -> list[IndexArray]:
    """Return the rows of `X` within `radius` of each query, nearest first."""
    found = []
    for first in range(0, len(queries), _BLOCK):
        for distances in _distances(queries[first : first + _BLOCK].astype(np.float64), X.astype(np.float64), metric):
            inside = np.flatnonzero(distances <= radius)
            found.append(inside[distances[inside].argsort()])
    return found


def _distances(A: Float64Array, B: Float64Array, metric: str) -> Float64Array:
    if metric not in ("euclidean", "cosine"):
        name: Any = "cityblock" if metric == "manhattan" else metric
        return np.asarray(cdist(A, B, name))
    if metric == "cosine":
        return np.asarray(1 - A @ B.T / np.outer(np.linalg.norm(A, axis=1), np.linalg.norm(B, axis=1)))
    A, B = A - B.mean(axis=0), B - B.mean(axis=0)
    return np.asarray(np.sqrt(np.maximum((A * A).sum(axis=1)[:, None] + (B * B).sum(axis=1) - 2 * A @ B.T, 0)))


def classify(X: FloatArray, codes: IndexArray, queries: FloatArray, k: int) -> IndexArray:
    """Return the commonest class code among each query's `k` nearest rows of `X`."""
    votes = np.eye(codes.max() + 1)[codes[nearest(X, k, queries=queries)[0]]].sum(axis=1)
    return np.asarray(votes.argmax(axis=1))


def regress(X: FloatArray, y: Float64Array, queries: FloatArray, k: int) -> Float64Array:
    """Return the mean target of each query's `k` nearest rows of `X`."""
    return np.asarray(y[nearest(X, k, queries=queries)[0]].mean(axis=1))
