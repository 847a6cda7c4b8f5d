"""Predictions from the targets of the nearest training rows."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags

from brisklearn._base import parameters as rules
from brisklearn._base.estimator import fitting
from brisklearn._base.types import Float64Array, Int32Array, MatrixLike
from brisklearn._base.validation import encode_labels, regression_targets
from brisklearn.neighbors._metrics import MetricLike
from brisklearn.neighbors._search import NeighborSearch


class _Predictor(MultiOutputMixin, NeighborSearch):
    _rules: ClassVar[dict[str, rules.Rule]] = NeighborSearch._rules | {
        "weights": rules.one_of("uniform", "distance") | rules.CALLABLE | rules.NONE
    }

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str | Callable[[Float64Array], ArrayLike] | None = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
        metric: MetricLike = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def _weighted_neighbors(self, X: MatrixLike) -> tuple[Int32Array, Float64Array]:
        self._rules["weights"].check("weights", self.weights, type(self).__name__)
        rows, distances = self._k_nearest(X)
        if callable(self.weights):
            return rows, _checked_weights(self.weights(distances), rows.shape)
        weights = np.ones(rows.shape)
        if self.weights == "distance":
            # Relative to the nearest, so that none overflows and exact matches share all the weight.
            nearest = distances[:, :1]
            np.divide(nearest, distances, out=weights, where=distances > nearest)
        return rows, weights


def _checked_weights(given: ArrayLike, shape: tuple[int, ...]) -> Float64Array:
    weights = np.asarray(given, np.float64)
    if weights.shape != shape:
        raise ValueError(f"The weights function must return the distances' shape, {shape}, not {weights.shape}.")
    if not (np.isfinite(weights).all() and weights.sum(axis=1).all()):
        raise ValueError("The weights function must return finite weights whose sum is not zero for any row.")
    return weights


class KNeighborsClassifier(ClassifierMixin, _Predictor):
    """Predict the class with the most weight among the nearest training rows.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours vote.
    weights : {"uniform", "distance"} or callable, default="uniform"
        Equal votes, votes in inverse proportion to distance, or a function from distances to weights.
    algorithm, leaf_size, p, metric, metric_params, n_jobs
        As for `NearestNeighbors`.

    Attributes
    ----------
    classes_ : ndarray, or a list of them if `y` had several columns
        The sorted labels. A tied vote goes to the first.
    outputs_2d_ : bool
        Whether `y` had several columns.
    effective_metric_, n_samples_fit_, n_features_in_
        As for `NearestNeighbors`.

    Examples
    --------
    >>> from brisklearn.neighbors import KNeighborsClassifier
    >>> KNeighborsClassifier(3).fit([[0], [1], [2], [3]], ["a", "a", "b", "b"]).predict([[0.9]])
    array(['a'], dtype='<U1')
    """

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike) -> Self:
        """Keep the rows of `X` and their labels."""
        self._keep_rows(X)
        table = np.ma.asarray(y) if np.ma.is_masked(y) else np.asarray(y)
        self.outputs_2d_ = table.ndim == 2 and table.shape[1] > 1
        columns = table.T if self.outputs_2d_ else [y]
        classes, codes = zip(*(encode_labels(column, self.n_samples_fit_) for column in columns), strict=True)
        self.classes_: Any = list(classes) if self.outputs_2d_ else classes[0]
        self._codes = np.array(codes)
        return self

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return each row's class. If `X` is None, each training row is judged by the others."""
        labels = [classes[votes.argmax(axis=1)] for classes, votes in self._votes(X)]
        return np.column_stack(labels) if self.outputs_2d_ else np.asarray(labels[0])

    def predict_proba(self, X: MatrixLike) -> Any:
        """Return each class's share of each row's votes; a list of such arrays if `y` had several columns."""
        shares = [votes / votes.sum(axis=1, keepdims=True) for _, votes in self._votes(X)]
        return shares if self.outputs_2d_ else shares[0]

    def _votes(self, X: MatrixLike) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """Yield, for each output, its classes and the weight that each row gives to each."""
        rows, weights = self._weighted_neighbors(X)
        for classes, codes in zip(self.classes_ if self.outputs_2d_ else [self.classes_], self._codes, strict=True):
            cells = codes[rows] + np.arange(len(rows))[:, None] * len(classes)
            yield classes, np.bincount(cells.ravel(), weights.ravel(), len(rows) * len(classes)).reshape(len(rows), -1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class KNeighborsRegressor(RegressorMixin, _Predictor):
    """Predict the weighted mean of the targets of the nearest training rows.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours are averaged.
    weights : {"uniform", "distance"} or callable, default="uniform"
        Equal weights, weights in inverse proportion to distance, or a function from distances to weights.
    algorithm, leaf_size, p, metric, metric_params, n_jobs
        As for `NearestNeighbors`.

    Attributes
    ----------
    effective_metric_, n_samples_fit_, n_features_in_
        As for `NearestNeighbors`.

    Examples
    --------
    >>> from brisklearn.neighbors import KNeighborsRegressor
    >>> KNeighborsRegressor(2).fit([[0], [1], [2], [3]], [0, 10, 20, 30]).predict([[1.4]])
    array([15.])
    """

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike) -> Self:
        """Keep the rows of `X` and their targets, of which each may have several."""
        self._keep_rows(X)
        self._targets = regression_targets(y, self.n_samples_fit_, several=True)
        return self

    def predict(self, X: MatrixLike) -> Float64Array:
        """Return each row's targets. If `X` is None, each training row is judged by the others."""
        rows, weights = self._weighted_neighbors(X)
        sums = np.einsum("ik,ik...->i...", weights, self._targets[rows])
        return np.asarray((sums.T / weights.sum(axis=1)).T)
