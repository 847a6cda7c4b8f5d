"""scikit-learn's metrics, each as one that the kernels measure, if need be between images of the rows."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from scipy import linalg
from sklearn.metrics import DistanceMetric

from brisklearn._base import parameters as rules
from brisklearn._base.types import Float64Array, FloatArray
from brisklearn._native import neighbors as kernels
from brisklearn._native.core import Call
from brisklearn._native.linalg import affine_map

MetricLike: TypeAlias = "str | Callable[..., float] | DistanceMetric"

# A centre to subtract from rows, and then a vector or a matrix to multiply them by.
LinearMap: TypeAlias = tuple[Float64Array, Float64Array]

_SYNONYMS = {
    "l1": "manhattan",
    "cityblock": "manhattan",
    "l2": "euclidean",
    "infinity": "chebyshev",
    "p": "minkowski",
    "sokalmichener": "rogerstanimoto",
}
_NAMED_POWERS = {1.0: "manhattan", 2.0: "euclidean", math.inf: "chebyshev"}
_MEASURED_AS = {
    "sqeuclidean": "euclidean",
    "seuclidean": "euclidean",
    "mahalanobis": "euclidean",
    "haversine": "euclidean",
    "correlation": "cosine",
}
_PARAMETERS = {"minkowski": {"p", "w"}, "seuclidean": {"V"}, "mahalanobis": {"VI", "V"}}

# How the kernels are told to take each row's own mean from it.
_ABOUT_OWN_MEAN = np.empty(0), np.empty(0)

# Rows enough for their median to lie among the rest.
_CENTRE_ROWS = 31
# An eigenvalue this far below zero, as a share of the greatest, is more than the rounding of an inverse.
_MOST_NEGATIVE_SHARE = 1e-6

METRIC = (
    rules.one_of(*sorted({*kernels.METRICS, *_SYNONYMS, *_MEASURED_AS, "pyfunc"}))
    | rules.CALLABLE
    | rules.instance_of(DistanceMetric, "a DistanceMetric")
)
METRIC_PARAMS = rules.NONE | rules.instance_of(dict, "a dict")
POWER = rules.real(0, ends="(]")
BOUNDED_METRICS = ("euclidean", "cosine", "manhattan")  # those that the kernels bound by matrix products
SPARSE_METRICS = ("euclidean", "sqeuclidean", "cosine", "manhattan", "precomputed")


def effective_metric(metric: MetricLike, p: float | None, given: dict[str, Any] | None) -> tuple[Any, dict[str, Any]]:
    """Return a metric's main name, or its function, and its parameters."""
    params = dict(given or {})
    if metric == "pyfunc":
        rules.CALLABLE.check("metric_params['func']", params.get("func"))
        metric = params.pop("func")
    if not isinstance(metric, str):
        return metric, params
    name = _SYNONYMS.get(metric, metric)
    if unknown := params.keys() - _PARAMETERS.get(name, set()):
        raise ValueError(f"metric_params holds {sorted(unknown)}, which the metric {metric!r} does not take.")
    if name != "minkowski":
        return name, params
    params = {"p": p, "w": None} | params
    POWER.check("p", params["p"])
    return (_NAMED_POWERS[params["p"]], {}) if params["w"] is None and params["p"] in _NAMED_POWERS else (name, params)


def kernel_metric(metric: str, params: dict[str, Any]) -> tuple[str, float]:
    """Return the kernels' metric that orders the rows' images as `metric` orders the rows, and its power."""
    if metric == "minkowski":
        return _NAMED_POWERS.get(params["p"], metric), params["p"]
    return _MEASURED_AS.get(metric, metric), 2


def linear_map(metric: str, params: dict[str, Any], X: FloatArray) -> LinearMap | None:
    """Return the map that takes the weights out of a metric. Variances that are not given are those of `X`."""
    if metric == "minkowski" and params["w"] is not None:
        weights = _parameter(params, "w", X.shape[1:])
        if weights.min() < 0:
            raise ValueError("metric_params['w'] must not hold negative weights.")
        factor = np.where(weights > 0, weights ** (1 / params["p"]), 0)
    elif metric == "seuclidean":
        variances = _parameter(params, "V", X.shape[1:]) if params else X.var(axis=0, ddof=1, dtype=np.float64)
        if not (usable := (variances > 0) & (variances < np.inf)).all():
            raise ValueError(f"'seuclidean' needs finite, positive variances, but column {usable.argmin()}'s is not.")
        factor = variances**-0.5
    elif metric == "mahalanobis":
        factor = np.ascontiguousarray(_root(_precision(params, X)))  # so that one row is rounded as many are
    else:
        return None
    sample = np.sort(X[:: 1 + len(X) // _CENTRE_ROWS], axis=0)
    return sample[len(sample) // 2].astype(np.float64), factor


def has_images(metric: object, linear: LinearMap | None) -> bool:
    return linear is not None or metric in ("correlation", "haversine")


def row_map(metric: str, linear: LinearMap | None) -> LinearMap | None:
    """Return the map to the images, if it is one that the kernels can apply as they read a row."""
    if metric == "correlation":
        return _ABOUT_OWN_MEAN
    return linear if linear is not None and linear[1].ndim == 1 else None


def images(call: Call, metric: str, linear: LinearMap | None, X: FloatArray) -> FloatArray:
    """Return the rows between which the kernels' metric is measured. Copies of a row have the same image."""
    if (simple := row_map(metric, linear)) is not None:
        return kernels.images(call, X, simple)
    if linear is not None:
        return affine_map(call, X, linear[1], None, linear[0])
    cosines, sines = np.cos(X.T, dtype=np.float64), np.sin(X.T, dtype=np.float64)
    return np.column_stack([cosines[0] * cosines[1], cosines[0] * sines[1], sines[0]])  # on the unit sphere


def distances_from_kernel(metric: object, distances: Float64Array) -> Float64Array:
    """Turn distances between images into those between rows."""
    if metric == "haversine":
        return 2 * np.arcsin(np.minimum(distances / 2, 1))
    return distances**2 if metric == "sqeuclidean" else distances


def radii_for_kernel(metric: object, radii: Float64Array) -> Float64Array:
    """Undo `distances_from_kernel`, erring on the high side."""
    if metric == "haversine":
        return np.asarray(2 * np.sin(np.minimum(radii, np.pi) / 2) * (1 + 1e-14))
    return np.sqrt(radii) * (1 + 1e-14) if metric == "sqeuclidean" else radii


def _parameter(params: dict[str, Any], name: str, shape: tuple[int, ...]) -> Float64Array:
    values = np.asarray(params[name], np.float64)
    if values.shape != shape or not np.isfinite(values).all():
        raise ValueError(f"metric_params[{name!r}] must be finite, with shape {shape}. Its shape is {values.shape}.")
    return values


def _precision(params: dict[str, Any], X: FloatArray) -> Float64Array:
    square = X.shape[1:] * 2
    if params.get("VI") is not None:
        return _parameter(params, "VI", square)
    covariance = np.cov(X.T).reshape(square) if params.get("V") is None else _parameter(params, "V", square)
    if not np.isfinite(covariance).all():
        raise ValueError("'mahalanobis' needs finite, positive variances, but X has one row or values too large.")
    try:
        return np.asarray(np.linalg.inv(covariance), np.float64)
    except np.linalg.LinAlgError:
        raise ValueError("'mahalanobis' needs a covariance that has an inverse. Give metric_params['VI'].") from None


def _root(precision: Float64Array) -> Float64Array:
    """Return R such that R R' is the symmetric part of `precision`, found as if all columns had the same units."""
    symmetric = (precision + precision.T) / 2
    with suppress(np.linalg.LinAlgError):
        return np.asarray(np.linalg.cholesky(symmetric), np.float64)
    units = np.sqrt(np.abs(precision.diagonal()))
    units[units == 0] = 1
    values, vectors = linalg.eigh(symmetric / units / units[:, None])
    if values[0] < -_MOST_NEGATIVE_SHARE * values[-1]:
        raise ValueError("'mahalanobis' needs an inverse covariance that is positive semi-definite.")
    return np.asarray(units[:, None] * vectors * np.sqrt(np.maximum(values, 0)))
