"""t-distributed stochastic neighbour embedding."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call, native_call_with_progress
from brisklearn._base.estimator import Estimator, fitting
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, FloatArray, Int32Array, Matrix, MatrixLike, RandomStateLike
from brisklearn._base.validation import as_matrix, query_features, training_features
from brisklearn._native import tsne as kernels
from brisklearn._native.core import Call
from brisklearn.manifold import _neighbors
from brisklearn.manifold._projection import principal_coordinates
from brisklearn.neighbors._metrics import METRIC, METRIC_PARAMS, MetricLike, effective_metric
from brisklearn.neighbors._references import References

# The standard deviation of a starting layout: small enough that no point repels another much yet.
_START_SPREAD = 1e-4
# Points that start in one place never part, so a PCA layout is shaken by this share of its spread.
_START_JITTER = 1e-3
# A new row is placed by its closest few neighbours, since it has no chance to draw the others near.
_PLACEMENT_PERPLEXITY = 5.0


class TSNE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Draw rows as points in a plane or in space, so that neighbours stay neighbours.

    Parameters
    ----------
    n_components : {1, 2, 3}, default=2
        The dimensions of the map.
    perplexity : float, default=30.0
        About how many neighbours each row attends to. It must be less than the number of rows.
    early_exaggeration : float, default=12.0
        Multiplies attraction for the first 250 steps, while clusters form.
    exaggeration : float, default=1.0
        Multiplies attraction after that. Values from 2 to 4 keep the clusters of a large map apart.
    learning_rate : float or "auto", default="auto"
        The step size. "auto" is ``max(n_samples / early_exaggeration / 4, 50)``.
    max_iter : int, default=1000
        The most steps, and at least 250.
    n_iter_without_progress : int, default=300
        Stop once the cost has not fallen for this many steps. It is checked every 50.
    min_grad_norm : float, default=1e-7
        Stop once the gradient is this short.
    metric : str or callable, default="euclidean"
        Any metric of `NearestNeighbors`. With "precomputed", `X` is a square matrix or a sparse graph of distances.
    metric_params : dict or None, default=None
        The metric's parameters.
    init : {"pca", "random"} or array of shape (n_samples, n_components), default="pca"
        The starting layout. "pca" needs features, so it cannot go with "precomputed".
    verbose : int, default=0
        Whether to show progress bars, with the current divergence.
    random_state : int, RandomState, Generator or None, default=None
        Seeds ``init="random"``. Nothing else varies between fits.
    method : {"barnes_hut", "exact"}, default="barnes_hut"
        "exact" gives every pair of rows an affinity and a force, in quadratic time and memory.
    angle : float, default=0.5
        A group of points that subtends less than this repels as one. 0 gives exact gradients.
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How neighbours are found. "auto" is exact up to 20,000 rows.
    callback : callable or None, default=None
        Called as ``callback(steps, kl_divergence, embedding)``. A true result stops the fit there.
    callback_interval : int, default=50
        The steps between calls of `callback`.
    n_jobs : int or None, default=None
        The most threads to use. None allows every usable core.

    Attributes
    ----------
    embedding_ : float32 ndarray of shape (n_samples, n_components)
        The map.
    kl_divergence_ : float
        The Kullback-Leibler divergence of `embedding_`, without exaggeration.
    learning_rate_ : float
        The step size that was used.
    n_iter_ : int
        The number of the last step, counting from 0.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from brisklearn.manifold import TSNE
    >>> X = load_digits().data
    >>> tsne = TSNE().fit(X[:500])
    >>> tsne.embedding_.shape, tsne.transform(X[500:600]).shape
    ((500, 2), (100, 2))
    """

    _rules: ClassVar[dict[str, rules.Rule]] = {
        "n_components": rules.integer(1, 3),
        "perplexity": rules.POSITIVE,
        "early_exaggeration": rules.real(1),
        "exaggeration": rules.POSITIVE,
        "learning_rate": rules.one_of("auto") | rules.POSITIVE,
        "max_iter": rules.integer(250),
        "n_iter_without_progress": rules.integer(-1),
        "min_grad_norm": rules.NON_NEGATIVE,
        "metric": METRIC,
        "metric_params": METRIC_PARAMS,
        "init": rules.one_of("pca", "random") | rules.ARRAY,
        "verbose": rules.VERBOSE,
        "random_state": rules.RANDOM_STATE,
        "method": rules.one_of("barnes_hut", "exact"),
        "angle": rules.real(0, 1, "[]"),
        "neighbors": rules.one_of("auto", "exact", "approximate"),
        "callback": rules.NONE | rules.CALLABLE,
        "callback_interval": rules.integer(1),
        "n_jobs": rules.N_JOBS,
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        early_exaggeration: float = 12.0,
        exaggeration: float = 1.0,
        learning_rate: float | str = "auto",
        max_iter: int = 1000,
        n_iter_without_progress: int = 300,
        min_grad_norm: float = 1e-7,
        metric: MetricLike = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: str | ArrayLike = "pca",
        verbose: int = 0,
        random_state: RandomStateLike = None,
        method: str = "barnes_hut",
        angle: float = 0.5,
        neighbors: str = "auto",
        callback: Callable[[int, float, FloatArray], object] | None = None,
        callback_interval: int = 50,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.exaggeration = exaggeration
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.n_iter_without_progress = n_iter_without_progress
        self.min_grad_norm = min_grad_norm
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.verbose = verbose
        self.random_state = random_state
        self.method = method
        self.angle = angle
        self.neighbors = neighbors
        self.callback = callback
        self.callback_interval = callback_interval
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Embed the rows of `X`, and keep a copy of them for `transform`."""
        is_read_only_file = isinstance(X, np.memmap) and X.mode == "r"
        X = training_features(self, X)
        rows = X.shape[0]
        if rows < 2:
            raise ValueError("t-SNE needs at least 2 rows, but X has 1 sample.")
        if self.perplexity >= rows:
            raise ValueError(f"perplexity ({self.perplexity}) must be less than n_samples ({rows}).")
        automatic_rate = max(rows / self.early_exaggeration / 4, 50.0)
        self.learning_rate_ = automatic_rate if self.learning_rate == "auto" else float(self.learning_rate)

        start = self._starting_layout(X)
        neighbors, probabilities = self._conditionals(X)
        with native_call_with_progress(self.n_jobs, self.verbose, "t-SNE", cost_name="KL") as call:
            self.embedding_, self.kl_divergence_, steps = kernels.embed(
                call,
                neighbors,
                probabilities,
                start,
                angle=self._angle,
                early_exaggeration=self.early_exaggeration,
                exaggeration=self.exaggeration,
                learning_rate=self.learning_rate_,
                max_iter=self.max_iter,
                n_iter_without_progress=self.n_iter_without_progress,
                min_grad_norm=self.min_grad_norm,
                callback=self.callback,
                callback_interval=self.callback_interval,
            )
        self.n_iter_ = steps - 1
        del neighbors, probabilities  # so that the copy adds nothing to the peak of memory
        self._training_rows = None if self.metric == "precomputed" else X if is_read_only_file else X.copy()
        return self

    def fit_transform(self, X: MatrixLike, y: object = None) -> FloatArray:
        """Embed the rows of `X`, and return the map."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: MatrixLike) -> FloatArray:
        """Place new rows in the fitted map, which does not move.

        Each row is placed by itself, and a copy of a training row gets that row's position. With
        ``metric="precomputed"``, `X` holds the distances from the new rows to the training rows.
        """
        X = query_features(self, X)
        perplexity = min(self.perplexity, _PLACEMENT_PERPLEXITY)
        k = min(len(self.embedding_), _neighbor_count(perplexity))
        with native_call_with_progress(self.n_jobs, self.verbose, "Neighbours", "row") as call:
            neighbors, distances = self._nearest_training_rows(call, X, k)
        probabilities = kernels.calibrate(native_call(self.n_jobs), distances, perplexity)
        with native_call_with_progress(self.n_jobs, self.verbose, "Placing", "row") as call:
            positions = kernels.place(call, neighbors, probabilities, self.embedding_, self._angle, self.exaggeration)
        copies = distances[:, 0] == 0
        positions[copies] = self.embedding_[neighbors[copies, 0]]
        return positions

    def _references(self, call: Call, X: Matrix) -> References:
        return References.of(call, X, *effective_metric(self.metric, 2, self.metric_params))

    def _nearest_training_rows(self, call: Call, X: Matrix, k: int) -> tuple[Int32Array, Float64Array]:
        if (training := self._training_rows) is None:
            return References("precomputed", {}, X).nearest(call, X, k)
        return self._references(call, as_matrix(training)).nearest(call, X, k)

    def _starting_layout(self, X: Matrix) -> FloatArray:
        shape = (X.shape[0], self.n_components)
        if not isinstance(self.init, str):
            given: FloatArray = check_array(self.init, dtype=np.float32, input_name="init")
            if given.shape != shape:
                raise ValueError(f"init has shape {given.shape}, but (n_samples, n_components) is {shape}.")
            return given
        if self.init == "random":
            return np.random.default_rng(draw_seed(self.random_state)).normal(0, _START_SPREAD, shape)
        if self.metric == "precomputed":
            raise ValueError('The parameter init="pca" cannot be used with metric="precomputed". Use init="random".')
        layout = principal_coordinates(X, self.n_components, self.n_jobs)
        jitter = np.random.default_rng(0).normal(0, _START_JITTER, shape)
        return np.asarray((layout / (layout[:, 0].std() or 1) + jitter) * _START_SPREAD)

    def _conditionals(self, X: Matrix) -> tuple[Int32Array, FloatArray]:
        """Return each row's neighbours and its probability of picking each."""
        rows = X.shape[0]
        k = rows - 1 if self.method == "exact" else min(rows - 1, _neighbor_count(self.perplexity))
        if self.method == "exact" and self.metric == "precomputed" and sparse.issparse(X):
            raise TypeError('method="exact" needs every distance, so it does not accept a sparse precomputed graph.')
        exact = rows <= _neighbors.MOST_EXACT_ROWS if self.neighbors == "auto" else self.neighbors == "exact"
        with native_call_with_progress(self.n_jobs, self.verbose, "Neighbours", "row") as call:
            neighbors, distances = _neighbors.among_themselves(
                call, self._references(call, X), k, exact or k == rows - 1
            )
        if distances[:, 0].min() < 0:
            raise ValueError("All distances must be positive or 0, but the metric returned a negative one.")
        _require_enough(neighbors, self.perplexity)
        return neighbors, kernels.calibrate(native_call(self.n_jobs), distances, self.perplexity)

    @property
    def _angle(self) -> float:
        return 0.0 if self.method == "exact" else self.angle

    @property
    def _n_features_out(self) -> int:
        return int(self.embedding_.shape[1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _neighbor_count(perplexity: float) -> int:
    """Count the neighbours beyond which a Gaussian of this perplexity has little weight left."""
    return int(3 * perplexity + 1)


def _require_enough(neighbors: Int32Array, perplexity: float) -> None:
    """Reject a precomputed graph in which some row has fewer neighbours than the perplexity."""
    needed = min(int(np.ceil(perplexity)), neighbors.shape[1])
    short = np.flatnonzero(neighbors[:, needed - 1] < 0)
    if len(short):
        raise ValueError(
            f"Row {short[0]} of the precomputed graph has {np.count_nonzero(neighbors[short[0]] >= 0)} neighbours, "
            f"but perplexity={perplexity} needs at least {needed}, and is best with {_neighbor_count(perplexity)}."
        )
