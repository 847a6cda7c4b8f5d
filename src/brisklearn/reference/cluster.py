"""Agglomerative clustering by the nearest-neighbour chain, with the updates of Lance and Williams."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

from brisklearn._base.types import Float64Array, FloatArray


def linkage(X: FloatArray, method: str = "single") -> Float64Array:
    """Return SciPy's linkage matrix for the rows of `X`, under the Euclidean distance."""
    if method in ("centroid", "median"):
        return greedy_linkage(X, np.ones((len(X), len(X)), bool), method)
    distances = squareform(pdist(X))
    np.fill_diagonal(distances, np.inf)
    sizes = np.ones(len(X))
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []  # each is the nearest of the one before
    while len(merges) < len(X) - 1:
        chain = chain or [int(np.argmax(sizes > 0))]
        row = distances[chain[-1]]
        nearest = int(row.argmin())
        if len(chain) == 1 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
            continue
        a, b = sorted([chain.pop(), chain.pop()])
        merges.append((distances[a, b], a, b))
        distances[b] = distances[:, b] = _distances_to_union(distances, sizes, a, b, method)
        distances[:, a] = distances[b, b] = np.inf
        sizes[a], sizes[b] = 0, sizes[a] + sizes[b]
    return _number_clusters(sorted(merges, key=lambda merge: merge[0]))


def greedy_linkage(X: FloatArray, linked: NDArray[np.bool_], method: str = "ward") -> Float64Array:
    """Return the merges in the order made, if only clusters that the symmetric `linked` connects may be joined."""
    distances, sizes, linked = squareform(pdist(X)), np.ones(len(X)), linked & ~np.eye(len(X), dtype=bool)
    allowed, merges = np.where(linked, distances, np.inf), []
    for _ in range(len(X) - 1):
        a, b = divmod(int(allowed.argmin()), len(X))
        merges.append((distances[a, b], a, b))
        with np.errstate(invalid="ignore"):  # the distances of clusters that are gone are stale
            distances[b] = distances[:, b] = _distances_to_union(distances, sizes, a, b, method)
        sizes[a], sizes[b] = 0, sizes[a] + sizes[b]
        linked[b] = linked[:, b] = (linked[a] | linked[b]) & (sizes > 0) & (np.arange(len(X)) != b)
        allowed[b] = allowed[:, b] = np.where(linked[b], distances[b], np.inf)
        allowed[a] = allowed[:, a] = np.inf
    return _number_clusters(merges)


def _distances_to_union(distances: Float64Array, sizes: Float64Array, a: int, b: int, method: str) -> Float64Array:
    to_a, to_b, size = distances[a], distances[b], sizes[a] + sizes[b]
    match method:
        case "single":
            united = np.minimum(to_a, to_b)
        case "complete":
            united = np.maximum(to_a, to_b)
        case "average":
            united = (sizes[a] * to_a + sizes[b] * to_b) / size
        case "weighted":
            united = (to_a + to_b) / 2
        case "ward":
            squares = (sizes + sizes[a]) * to_a**2 + (sizes + sizes[b]) * to_b**2 - sizes * to_a[b] ** 2
            united = np.sqrt(squares / (sizes + size))
        case "centroid" | "median":
            share = sizes[a] / size if method == "centroid" else 0.5
            united = np.sqrt(share * to_a**2 + (1 - share) * to_b**2 - share * (1 - share) * to_a[b] ** 2)
        case _:
            raise ValueError(f"Unknown method {method!r}.")
    return np.asarray(united)


def _number_clusters(merges: list[tuple[float, int, int]]) -> Float64Array:
    """Turn merges of the clusters that hold two rows into merges of numbered clusters."""
    rows = len(merges) + 1
    clusters, table = np.arange(rows), np.empty((rows - 1, 4))
    for i, (height, a, b) in enumerate(merges):
        members = (clusters == clusters[a]) | (clusters == clusters[b])
        table[i] = *sorted(clusters[[a, b]]), height, members.sum()
        clusters[members] = rows + i
    return table
