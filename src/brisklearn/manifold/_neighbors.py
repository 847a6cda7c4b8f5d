"""The neighbours that t-SNE's affinities are spread over."""

import numpy as np
from sklearn.preprocessing import normalize

from brisklearn._base.types import Float64Array, FloatArray, Int32Array, Matrix
from brisklearn._native import core
from brisklearn._native import neighbors as kernels
from brisklearn.manifold._projection import principal_coordinates
from brisklearn.neighbors._metrics import BOUNDED_METRICS, distances_from_kernel, kernel_metric
from brisklearn.neighbors._references import References

# Up to here the exact search is a small part of a fit, and past it the approximate one is much quicker.
MOST_EXACT_ROWS = 20_000
# Principal coordinates enough to tell which rows may be near each other.
_GUIDE_COLUMNS = 64


def among_themselves(call: core.Call, references: References, k: int, exact: bool) -> tuple[Int32Array, Float64Array]:
    """Return each row's `k` nearest other rows and their distances."""
    metric, params = references.metric, references.params
    if not exact and isinstance(metric, str) and (name := kernel_metric(metric, params)[0]) in BOUNDED_METRICS:
        X = references.images(call, references.rows)
        rows, distances = kernels.nearest_approximately(call, X, k, name, _guide(call, X, name))
        return rows, distances_from_kernel(metric, distances)
    return references.nearest(call, None, k)


def _guide(call: core.Call, X: Matrix, metric: str) -> FloatArray:
    if metric == "cosine":
        X = normalize(normalize(X, "max"), copy=False)  # the first keeps the squares in range
    if isinstance(X, np.ndarray) and X.shape[1] <= 2 * _GUIDE_COLUMNS:
        return X
    return principal_coordinates(X, min(_GUIDE_COLUMNS, X.shape[1]), call.threads)
