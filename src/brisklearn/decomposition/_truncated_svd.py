"""The leading singular vectors of a matrix that is not centred."""

from typing import ClassVar, Self

import numpy as np
from sklearn.utils import Tags

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call
from brisklearn._base.estimator import fitting
from brisklearn._base.lapack import lapack_threads
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import FloatArray, MatrixLike, RandomStateLike
from brisklearn._base.validation import query_features, training_features
from brisklearn._native import linalg as kernels
from brisklearn.decomposition import _axes
from brisklearn.decomposition._products import Centred, require_normal_variance, sum_of_squares
from brisklearn.decomposition._projection import Projection


class TruncatedSVD(Projection):
    """Project rows onto the leading singular vectors, without centring them. On TF-IDF this is LSA.

    Parameters
    ----------
    n_components : int, default=2
        How many directions to keep.
    algorithm : {"randomized", "arpack"}, default="randomized"
        Power iteration on a random subspace, which is approximate, or Lanczos iteration, which is exact.
    n_iter : int, default=5
        The rounds of power iteration of "randomized".
    n_oversamples : int, default=10
        The directions that "randomized" follows beyond those asked for.
    power_iteration_normalizer : {"auto", "QR", "LU", "none"}, default="auto"
        Has no effect: QR, the most accurate, is always used.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the start of either algorithm.
    tol : float, default=0.0
        The tolerance of "arpack"; 0 is machine precision.
    n_jobs : int or None, default=None
        The most threads to use. None allows every usable core.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features_in_)
        Orthonormal directions, each with its entry of greatest magnitude positive.
    explained_variance_, explained_variance_ratio_, singular_values_ : ndarray of shape (n_components,)
        The variance of the training rows along each, its share of the total, and the singular value.

    Examples
    --------
    >>> from brisklearn.decomposition import TruncatedSVD
    >>> TruncatedSVD(2).fit([[3, 0, 0], [0, 4, 0], [0, 0, 1]]).singular_values_.round(6)
    array([4., 3.])
    """

    _rules: ClassVar[dict[str, rules.Rule]] = {
        "n_components": rules.integer(1),
        "algorithm": rules.one_of("randomized", "arpack"),
        "n_iter": rules.integer(0),
        "n_oversamples": rules.integer(1),
        "power_iteration_normalizer": rules.one_of("auto", "QR", "LU", "none"),
        "random_state": rules.RANDOM_STATE,
        "tol": rules.NON_NEGATIVE,
        "n_jobs": rules.N_JOBS,
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: str = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: RandomStateLike = None,
        tol: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Find the leading singular vectors of `X`."""
        self.fit_transform(X)
        return self

    @fitting
    def fit_transform(self, X: MatrixLike, y: object = None) -> FloatArray:
        """Find the leading singular vectors of `X`, and return its rows' coordinates along them."""
        X = training_features(self, X, any_order=True)
        call = native_call(self.n_jobs)
        total = sum_of_squares(X, kernels.column_means(call, X))
        require_normal_variance(total, X)
        with lapack_threads(1, X.size * self.n_components):  # the kernels have the threads
            spectrum = self._spectrum(Centred(call, X, None))
        self.components_ = spectrum.components(X.dtype)  # in column order, which `transform` reads soonest
        self.singular_values_ = np.sqrt(spectrum.squares).astype(X.dtype)
        coordinates = self._map(X, self.components_.T)
        variances = coordinates.var(axis=0, dtype=np.float64)
        self.explained_variance_ = variances.astype(X.dtype)
        self.explained_variance_ratio_ = (variances * X.shape[0] / (total or np.inf)).astype(X.dtype)
        return coordinates

    def transform(self, X: MatrixLike) -> FloatArray:
        """Return the coordinates of each row along the components."""
        return self._map(query_features(self, X, for_product=True), self.components_.T)

    def inverse_transform(self, X: MatrixLike) -> FloatArray:
        """Return the rows, in the span of the components, that have the coordinates `X`."""
        return self._map(self._coordinates(X), self.components_)

    def _spectrum(self, matrix: Centred) -> _axes.Spectrum:
        count, seed, (rows, columns) = self.n_components, draw_seed(self.random_state), matrix.shape
        if count > columns:
            raise ValueError(f"n_components={count} must be at most n_features={columns}.")
        if self.algorithm == "randomized":
            return _axes.by_sketch(matrix, count, self.n_oversamples, self.n_iter, seed)
        if count >= min(rows, columns):
            raise ValueError(
                f"With 'arpack', n_components must be less than n_samples={rows} and n_features={columns}."
            )
        return _axes.by_lanczos(matrix, count, self.tol, seed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
